"""`firmware`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from gateway.cli.device import FIRMWARE_KINDS, Name
from gateway.cli.options import DEFAULT_DATA, Config, Data, Json
from gateway.cli.terminal import notify, print_json
from gateway.model.errors import InputError


def firmware(
    name: Name,
    port: Annotated[
        str | None, Option(help="The board's serial port. Default: the first USB one, unless --out is given.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Keep the files here. They hold secrets.")] = None,
    config: Config = None,
    data: Data = DEFAULT_DATA,
    json: Json = False,
) -> None:
    """Compile a device's firmware, with the site's present limits, and copy it to the board."""
    from tempfile import TemporaryDirectory

    from gateway.provisioning.board_check import check_board, check_pins
    from gateway.provisioning.bundle import build, copy_to_board
    from gateway.provisioning.configuration import with_site
    from gateway.provisioning.registry import Registry
    from gateway.provisioning.signing import SigningKey
    from gateway.service.site_file import find_settings, load_settings

    registry = Registry(data)
    device = registry.config(name)
    if device["kind"] not in FIRMWARE_KINDS:
        raise InputError(f"{name} was added with --kind {device['kind']}, which has no firmware here")
    for notice in check_pins(device):
        notify(notice)
    # With no site.toml at hand, the defaults must not replace the limits that the device was given.
    if find_settings(config):
        settings = load_settings(config)
        registry.check_site(name, settings.site)
        device = with_site(device, settings, _moved_to(data, name))
    else:
        notify(f"There is no site.toml here, so {name} gets the limits and the place of its last build.")
    signer = SigningKey(data).public
    port = port or (None if out else "auto")
    with TemporaryDirectory() as scratch:
        folder = out or Path(scratch)
        files = build(device, registry.authority(name), signer, folder)
        size = sum(file.stat().st_size for file in files)
        if port:
            check_board(port)
            copy_to_board(folder, port)
    registry.update(device | {"signer": signer})  # only now: the gateway takes it for what the board holds
    if json:
        print_json({"name": name, "files": len(files), "bytes": size, "out": out, "port": port})
        return
    places = [f"in {out}"] * bool(out) + ["on the board, which is restarting"] * bool(port)
    print(f"The firmware of {name} ({len(files)} files, {size / 1000:.0f} kB) is {' and '.join(places)}.")


def _moved_to(data: Path, name: str) -> tuple[str | None, float | None] | None:
    """A node that was moved by command must not wake up at its old place."""
    from contextlib import closing

    from gateway.monitor.belief.placings import COLLECTION, PlaceHistory
    from gateway.monitor.journal import SavedDict
    from gateway.store.reader import Reader
    from gateway.store.schema import FILE_NAME

    if not (data / FILE_NAME).exists():
        return None
    with closing(Reader(data)) as reader:
        history = SavedDict(COLLECTION, PlaceHistory, reader.saved()[COLLECTION]).get(name)
    return history.moved_to if history else None
