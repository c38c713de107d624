"""`device add`, `list`, `update` and `remove`."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from gateway.cli.control import Row, fetch, outcome_of
from gateway.cli.options import DEFAULT_DATA, Config, Data, Json
from gateway.cli.site_options import Operator, SiteOptions, with_site_options
from gateway.cli.terminal import notify, print_json
from gateway.model.errors import InputError
from gateway.tables.terminal import plain

WIFI_PASSWORD = "TUNNELGUARD_WIFI_PASSWORD"
USUAL_SECONDS = {"wearable": 2, "node": 5}
FIRMWARE_KINDS = ("wearable", "node")
PACKAGES = ("settings", "code")
UNKNOWN = dict.fromkeys(("reported", "asked_by")) | {
    what: {"state": "unknown", "why": None, "percent": None} for what in PACKAGES
}

app = typer.Typer(no_args_is_help=True, help="Give devices their logins and configuration.")
Name = Annotated[str, Argument(metavar="NAME", help="The device's name, as in its topics.")]


@app.command()
def add(
    name: Name,
    kind: Annotated[
        Literal["wearable", "node", "other", "maker", "subscriber", "inspector"],
        Option(
            help="The first two run our firmware, and `other` uses the same topics. A maker's uses --topic. "
            "A subscriber reads alerts, and an inspector sends inspections."
        ),
    ],
    topic: Annotated[
        list[str] | None, Option(metavar="FILTER", help="What a maker's device may read and write.")
    ] = None,
    broker: Annotated[
        str | None, Option(metavar="URL", help="As the device reaches it. Default: the site's.")
    ] = None,
    ca: Annotated[Path | None, Option(help="The broker's authority. Default: [broker] ca_file.")] = None,
    no_tls: Annotated[bool, Option("--no-tls", help="Allow mqtt:// across a network.")] = False,
    ssid: Annotated[str | None, Option(help="The Wi-Fi network. Default: [wifi] ssid.")] = None,
    wifi_password_file: Annotated[
        Path | None, Option(help=f"Without it, the password is in {WIFI_PASSWORD} or is asked for.")
    ] = None,
    sensors: Annotated[
        str | None,
        Option(
            metavar="LIST",
            help="A wearable's: pulse,skin,motion,battery (the default) and uwb. "
            "A node's: sht31 (the default) or sht4x, and battery.",
        ),
    ] = None,
    gas: Annotated[
        list[str] | None,
        Option(metavar="KEY,NAME=VALUE...", help="A Modbus transmitter, such as ch4,unit=2,scale=0.01."),
    ] = None,
    baud: Annotated[int, Option(min=2400, max=115_200, help="Of the Modbus line.")] = 9600,
    parity: Annotated[Literal["none", "even", "odd"], Option(help="Of the Modbus line.")] = "none",
    uwb_axis: Annotated[Literal["x", "y"], Option(help="The anchors' axis along the tunnel.")] = "x",
    uwb_offset: Annotated[int, Option(help="Metres from the portal to that axis's zero.")] = 0,
    pin: Annotated[list[str] | None, Option(metavar="NAME=GPIO", help="Move a pin.")] = None,
    every: Annotated[
        int | None, Option(min=2, max=60, help="Seconds between readings. Default: 2, or 5 for a node.")
    ] = None,
    fall_cancel: Annotated[int, Option(min=0, max=60, help="Seconds in which to cancel a fall.")] = 15,
    config: Config = None,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """Make a device's login and configuration, and let it in at the broker."""
    from gateway.provisioning import configuration
    from gateway.provisioning.hardware import wired_pins
    from gateway.provisioning.network import url_for_devices
    from gateway.provisioning.registry import PASSWORD_FILE, Registry
    from gateway.provisioning.rights import rights_of
    from gateway.service.site_file import load_settings

    settings, registry = load_settings(config), Registry(data)
    folder, files = registry.folder(name), registry.broker_files
    rights = rights_of(kind, settings.site, name, topic or [])
    url = broker or url_for_devices(settings, files)
    login = configuration.describe_broker(url, no_tls, settings.site, name)
    ca = ca or (settings.broker.ca_file if login["tls"] else None)
    authority = configuration.read_authority(ca, login["tls"])
    device: dict[str, Any] = {"name": name, "kind": kind, "site": settings.site, "broker": login}
    if kind in FIRMWARE_KINDS:
        device |= configuration.describe_hardware(kind, sensors, pin or [], gas or [])
        if not (ssid := ssid or settings.wifi.ssid):
            raise InputError("name the Wi-Fi network with --ssid, or as `ssid` under [wifi] in site.toml")
        device |= {
            "wifi": configuration.describe_wifi(ssid, _wifi_password(ssid, wifi_password_file)),
            "modbus": {"baud": baud, "parity": parity},
            "uwb": {"axis": "xy".index(uwb_axis), "offset": uwb_offset},
            "every_ms": 1000 * (every or USUAL_SECONDS[kind]),
            "fall_cancel_ms": 1000 * fall_cancel,
        }
        device = configuration.with_site(device, settings)
    registry.add(device, authority, rights)

    if kind in FIRMWARE_KINDS:
        _point_out_gaps(device)
    is_ours = files.whole_config.exists()
    if json:
        paths = {
            "folder": folder,
            "password_file": folder / PASSWORD_FILE,
            "mosquitto": files.whole_config if is_ours else files.logins_config,
            "gateway_password": files.gateway_password,
        }
        print_json(_summary(device) | paths)
        return
    print(f"Added {name} ({kind}) in {folder}.")
    if not is_ours:
        print(f"Have Mosquitto include {files.logins_config}, and reload it.")
        print(f"The gateway then logs in as `gateway`, with the password in {files.gateway_password}.")
    if kind in FIRMWARE_KINDS:
        print(f"Its GPIO pins: {', '.join(f'{use} {pin}' for use, pin in wired_pins(device).items())}.")
        print(f"Plug the board in, and run `tunnelguard firmware {name}`.")
    else:
        print(f"It logs in at {_summary(device)['broker']} as {name}, with the password in that folder.")
        print(plain(f"It may {', '.join(rights).replace('readwrite ', 'read and write ')}."))


@app.command("list")
@with_site_options
def list_devices(options: SiteOptions) -> None:
    """Show the devices that have a login, and whether their settings and code are up to date."""
    from gateway.provisioning.registry import Registry

    registry = Registry(options.folder)
    devices = [_summary(registry.config(name)) for name in registry.names()]
    updates = _updates(options.folder)
    for row in devices:
        row["update"] = (updates.get(row["name"]) or UNKNOWN) if row["kind"] in FIRMWARE_KINDS else None
    if options.json:
        print_json(devices)
    elif not devices:
        print(f"No devices in {options.folder}. `tunnelguard device add` makes one.")
    else:
        width = max(len(device["name"]) for device in devices)
        for row in devices:
            cells = [f"{row['name']:{width}}", f"{row['kind']:10}", row["broker"], ",".join(row["sensors"])]
            cells += [f"{what}: {_stage(row['update'][what])}" for what in PACKAGES if row["update"]]
            print(plain("  ".join(cells)))


@app.command()
@with_site_options
def update(
    operator: Operator,
    name: Annotated[str | None, Argument(metavar="[NAME]", help="A tag.")] = None,
    all_tags: Annotated[bool, Option("--all", help="Every tag that has other code.")] = False,
    cancel: Annotated[bool, Option("--cancel", help="Withdraw the request.")] = False,
) -> None:
    """Have the running gateway send its firmware to a tag, once that is outside."""
    if bool(name) == all_tags:
        raise InputError("give a tag's name, or --all")
    command = {"do": "cancel_update"} if cancel else {"do": "update_code", "all_tags": all_tags}
    outcome = outcome_of(operator.folder, command | {"tag": name, "by": operator.name})
    operator.tell(f"{outcome['summary']}. See `tunnelguard device list`.", {"events": outcome["events"]})


@app.command()
@with_site_options
def remove(options: SiteOptions, name: Name) -> None:
    """Withdraw a device's login and delete its configuration. Its readings are kept."""
    from gateway.provisioning.registry import Registry

    registry = Registry(options.folder)
    registry.remove(name)
    if options.json:
        print_json({"removed": name})
    elif registry.broker_files.whole_config.exists():
        print(f"Removed {name}. The broker shuts it out once it has reloaded: a private one does so at once.")
    else:
        print(f"Removed {name}. Reload Mosquitto (systemctl reload mosquitto) to shut it out.")


def _updates(folder: Path) -> Row:
    """Only a running gateway knows how they stand."""
    try:
        return {device["name"]: device["update"] for device in fetch(folder, "devices")}
    except InputError:
        return {}


def _stage(stage: Row) -> str:
    from gateway.model.wording import catalogue

    words, why = catalogue("en"), stage["why"]
    percent = None if stage["percent"] is None else f"{stage['percent']}%"
    parts = words[f"term.update.{stage['state']}"], words.get(f"term.update_why.{why}", why), percent
    return ", ".join(filter(None, parts))


def _wifi_password(ssid: str, file: Path | None) -> str:
    from gateway.config.file import read_secret

    if password := read_secret(WIFI_PASSWORD, file):
        return password
    if file or not sys.stdin.isatty():
        raise InputError(f"put the Wi-Fi password in {file or f'--wifi-password-file or {WIFI_PASSWORD}'}")
    return str(typer.prompt(plain(f"Password of the Wi-Fi {ssid}"), hide_input=True, err=True))


def _point_out_gaps(device: dict[str, Any]) -> None:
    from gateway.model.address import Address

    if Address(device["broker"]["host"], 0).is_loopback:
        notify("Only a simulated board can reach a broker on loopback.")
    if "uwb" not in device["sensors"] and "position" not in device["place_keys"]:
        where = "[wifi] access_points" if device["kind"] == "wearable" else "its position under [devices]"
        notify(f"{device['name']} will report no position until site.toml gives {where}.")


def _summary(device: dict[str, Any]) -> dict[str, Any]:
    """It holds no secret."""
    broker = device["broker"]
    return {
        "name": device["name"],
        "kind": device["kind"],
        "site": device["site"],
        "broker": f"{'mqtts' if broker['tls'] else 'mqtt'}://{broker['host']}:{broker['port']}",
        "sensors": device.get("sensors", []) + [transmitter["key"] for transmitter in device.get("gas", [])],
    }
