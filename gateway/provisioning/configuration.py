"""Works out the `config.json` that a device reads."""

import re
import ssl
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gateway.config.file import read_text
from gateway.config.settings import Settings
from gateway.model.address import Address
from gateway.model.errors import InputError, explain
from gateway.model.topics import Topics
from gateway.provisioning.broker_files import new_password
from gateway.provisioning.hardware import PINS, USUAL_SENSORS, Hardware

CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")
LARGEST_AUTHORITY = 8000  # bytes; a system's whole bundle would not fit the board's memory

Config = dict[str, Any]


def describe_hardware(kind: str, sensors: str | None, pins: list[str], gas: list[str]) -> Config:
    """From the options as they were typed."""
    try:
        hardware = Hardware.model_validate(
            {
                "kind": kind,
                "pins": PINS[kind] | _pairs("--pin", pins),
                "sensors": USUAL_SENSORS[kind] if sensors is None else sensors.replace(",", " ").split(),
                "gas": [_pairs("--gas", f"key={text}".split(",")) for text in gas],
            }
        )
    except ValidationError as error:
        raise InputError(explain(error)) from None
    return hardware.model_dump(exclude_none=True, by_alias=True)


def describe_broker(url: str | None, is_plain_allowed: bool, site: str, name: str) -> Config:
    if not url:
        raise InputError(
            "open the site to the network first, with `tunnelguard init --host NAME`, or name its broker "
            "as the device reaches it, with --broker mqtts://HOST:8883"
        )
    address = Address.of_broker(url)
    if ":" in address.host:
        raise InputError("--broker: the firmware needs an IPv4 address or a name")
    if not (address.tls or address.is_loopback or is_plain_allowed):
        raise InputError(
            f"mqtt://{address} would send the login and vital signs unencrypted. "
            "Use mqtts:// with --ca, or accept that with --no-tls"
        )
    return {
        "host": address.host,
        "port": address.port,
        "tls": address.tls,
        "user": name,
        "password": new_password(),
        "topic": Topics(site).device(name, "").rstrip("/"),
    }


def describe_wifi(ssid: str, password: str) -> Config:
    if len(ssid.encode()) > 32:
        raise InputError("--ssid: a Wi-Fi network's name has at most 32 bytes")
    if not 8 <= len(password.encode()) <= 64:
        raise InputError("a Wi-Fi password has 8 to 64 characters")
    return {"ssid": ssid, "password": password}


def read_authority(path: Path | None, uses_tls: bool) -> str | None:
    """Only the certificates, so that a key in the same file never reaches a device."""
    if uses_tls != bool(path):
        raise InputError("mqtts:// and --ca FILE, the certificate of the broker's authority, go together")
    if not path:
        return None
    certificates = "".join(f"{found}\n" for found in CERTIFICATE.findall(read_text(path)))
    if len(certificates) > LARGEST_AUTHORITY:
        raise InputError(f"{path}: too large for a device. Give only the authority that signed the broker's")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificates)
    except (ssl.SSLError, ValueError, TypeError):
        raise InputError(f"{path}: holds no certificate in PEM form") from None
    return certificates


def with_site(
    config: Config, settings: Settings, moved_to: tuple[str | None, float | None] | None = None
) -> Config:
    """Fill in, or bring up to date, all that comes from `site.toml`. A move by command outranks that file."""
    measured = [transmitter["key"] for transmitter in config["gas"]]
    known = [key for key, of in settings.all_quantities.items() if of.group not in ("vital", "device")]
    for key in set(measured) - set(known):
        raise InputError(f"--gas {key}: choose one of {', '.join(known)}, or declare it under [quantities]")
    fixed = settings.devices.get(config["name"])
    is_node = config["kind"] == "node"
    place = fixed.model_dump(include={"area", "position"}, exclude_none=True) if fixed and is_node else {}
    if moved_to and is_node:
        place = {
            key: part for key, part in zip(("area", "position"), moved_to, strict=True) if part is not None
        }
    access_points = {} if place else settings.wifi.access_points
    places = {bssid: point.model_dump(exclude_none=True) for bssid, point in access_points.items()}
    everywhere = [place, *places.values()]
    return config | {
        "site": settings.site,
        "place": place,
        "access_points": places,
        "place_keys": sorted({key for somewhere in everywhere for key in somewhere}),
        "levels": _siren_levels(settings, measured),
    }


def _siren_levels(settings: Settings, measured: list[str]) -> list[Config]:
    """An average over hours is one person's exposure, which only the gateway knows."""
    return [
        {
            "quantity": limit.quantity,
            "level": level,
            "critical": severity == "critical",
            "below": limit.below,
            "margin": limit.margin,
            "hold_ms": round(limit.hold * 1000),
            "clear_after_ms": round(limit.clear_after * 1000),
        }
        for limit in settings.limits.values()
        if limit.enabled and not limit.average and limit.quantity in measured
        if settings.all_quantities[limit.quantity].group == "gas"
        for severity, level in limit.levels.items()
        if severity != "advisory"
    ]


def _pairs(option: str, texts: Iterable[str]) -> dict[str, str]:
    pairs = [text.partition("=") for text in texts]
    for name in [name for name, equals, _ in pairs if not equals]:
        raise InputError(f"{option} {name}: write it as NAME=VALUE")
    return {name.strip(): value.strip() for name, _, value in pairs}
