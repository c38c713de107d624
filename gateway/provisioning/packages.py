"""A device's settings and its code, each as the bytes that travel over the air."""

import hashlib
import json
import subprocess
from base64 import b64encode
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import mpy_cross

from gateway.model.errors import InputError

FIRMWARE = Path(str(files("firmware")))
LOADER = FIRMWARE / "loader.py"  # it goes only by USB
SETTINGS_KEYS = ("place", "place_keys", "levels")
PIECE = 1024  # bytes; in base64 and with its topic, a piece fits the firmware's largest packet
BLOCK = 4096  # bytes of flash that the smallest file may take


@dataclass(frozen=True)
class Package:
    what: Literal["settings", "code"]
    data: bytes
    room: int  # bytes of flash that a device needs to take it
    mpy: int | None = None  # the version of the bytecode

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def id(self) -> str:
        return self.sha256[:16]

    def piece(self, start: int) -> dict[str, Any]:
        """The answer to a device's `fetch`."""
        data = b64encode(self.data[start : start + PIECE]).decode()
        return {"type": "piece", "id": self.id, "from": start, "data": data}


def settings_package(config: dict[str, Any]) -> Package:
    """A line of JSON, then a line for each access point. `config` is what `with_site` gives."""
    lines = [to_json({key: config[key] for key in SETTINGS_KEYS})]
    lines += [f"{bssid} {to_json(place)}" for bssid, place in sorted(config["access_points"].items())]
    data = "".join(f"{line}\n" for line in lines).encode()
    return Package("settings", data, room=len(data) + BLOCK)


def code_package(compiled: dict[str, bytes] | None = None) -> Package:
    """For each file, a line with its size and name, then its bytes. By default, this version's firmware."""
    compiled = compiled or compile_firmware()
    data = b"".join(f"{len(code)} {name}\n".encode() + code for name, code in sorted(compiled.items()))
    folders = {Path(name).parent for name in compiled}
    room = 2 * len(data) + BLOCK * (len(compiled) + 2 * len(folders))  # it lies there packed and unpacked
    return Package("code", data, room, mpy=compiled["start.mpy"][1])


def compile_firmware() -> dict[str, bytes]:
    """By their names within the board's `firmware` folder."""
    names = [source.relative_to(FIRMWARE) for source in FIRMWARE.rglob("*.py") if source != LOADER]
    return {
        name.with_suffix(".mpy").as_posix(): compile_file(FIRMWARE / name, f"firmware/{name.as_posix()}")
        for name in names
    }


def compile_file(source: Path, name: str) -> bytes:
    with TemporaryDirectory() as scratch:
        target = Path(scratch, "compiled.mpy")
        arguments = "-march=xtensawin", "-s", name, "-o", str(target), str(source)
        compiler = mpy_cross.run(*arguments, stderr=subprocess.PIPE, text=True)
        complaint = compiler.communicate()[1]
        if compiler.returncode:
            raise InputError(f"{source} does not compile: {complaint.strip()}")
        return target.read_bytes()


def to_json(content: object) -> str:
    # MicroPython does not join escaped surrogates, and a package's id must not depend on the keys' order.
    return json.dumps(content, ensure_ascii=False, sort_keys=True)
