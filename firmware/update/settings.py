"""What a device has from `site.toml`: a line of JSON, then a line for each access point."""

import asyncio
import binascii
import json
import math
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FILE = "settings.txt"
BSSID_LENGTH = 17
NUMBERS_OF_A_LEVEL = ("level", "margin", "hold_ms", "clear_after_ms")


def load(path: str = FILE) -> "dict[str, Any]":
    with open(path) as file:
        return dict(json.loads(file.readline()))


class Places:
    """Held in memory. MicroPython reads a file's lines byte by byte, which would hold up the buttons."""

    def __init__(self) -> None:
        with open(FILE, "rb") as file:
            self._lines = file.read(os.stat(FILE)[6])

    def of(self, bssid: bytes) -> "dict[str, Any] | None":
        start = self._lines.find(b"\n" + binascii.hexlify(bssid, ":")) + 1
        if not start:
            return None
        return dict(json.loads(self._lines[start + BSSID_LENGTH : self._lines.find(b"\n", start)]))


async def are_sound(path: str, measured: list[str]) -> bool:
    """Whether this device can work by them. They are kept through a restart, so one would not help."""
    try:
        settings = load(path)
        keys, levels = settings["place_keys"], settings["levels"]
        is_sound = (
            keys in ([], ["area"], ["position"], ["area", "position"])
            and _is_place(settings["place"], keys)
            and isinstance(levels, list)
            and all(_is_level(level, measured) for level in levels)
        )
        with open(path) as file:
            file.readline()
            for line in file:
                is_sound = is_sound and _is_place(json.loads(line[BSSID_LENGTH:]), keys)
                await asyncio.sleep(0)
    except (ValueError, TypeError, KeyError, AttributeError, RuntimeError, OverflowError):
        return False
    return is_sound


def _is_place(place: "dict[str, Any]", keys: list[str]) -> bool:
    is_typed = math.isfinite(place.get("position", 0)) and isinstance(place.get("area", ""), str)
    return is_typed and set(place) <= set(keys)


def _is_level(level: "dict[str, Any]", measured: list[str]) -> bool:
    return (
        level["quantity"] in measured
        and all(isinstance(level[key], bool) for key in ("critical", "below"))
        and all(math.isfinite(level[key]) for key in NUMBERS_OF_A_LEVEL)
    )
