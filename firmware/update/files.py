"""Packages in flash. Long work goes a step at a time, so that buttons and orders never wait for it."""

import asyncio
import hashlib
import os

from firmware.runtime import flash
from firmware.update.offer import RefusedError, hexadecimal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DOWNLOAD = "download"
SPARE = "spare"  # the loader never looks at it
LABEL = "/package.json"  # in each folder of code: its `id`, and the request that brought it
STEP = 1024  # bytes


def exists(path: str) -> bool:
    try:
        os.stat(path)
    except OSError:
        return False
    return True


def label(folder: str) -> "dict[str, Any]":
    return dict(flash.load(folder + LABEL, {}))


async def discard(path: str) -> None:
    if not exists(path):
        return
    if os.stat(path)[0] & 0x4000:
        for name in os.listdir(path):
            await discard(path + "/" + name)
        os.rmdir(path)
    else:
        os.remove(path)
    await asyncio.sleep(0)


def append(path: str, data: bytes) -> None:
    with open(path, "ab") as file:
        file.write(data)


async def sha256(path: str) -> str:
    """Of what the flash really holds."""
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while data := file.read(STEP):
            digest.update(data)
            await asyncio.sleep(0)
    return hexadecimal(digest.digest())


async def unpack(terms: "dict[str, Any]") -> None:
    """From the download into the spare folder."""
    os.mkdir(SPARE)
    with open(DOWNLOAD, "rb") as archive:
        while line := archive.readline():
            size, name = line.decode().split()
            with open(_make_way(name), "wb") as file:
                for left in range(int(size), 0, -STEP):
                    if file.write(archive.read(min(left, STEP))) != min(left, STEP):
                        raise RefusedError("invalid")
                    await asyncio.sleep(0)
    flash.save(SPARE + LABEL, {"id": terms["id"], "asked": terms["asked"]})
    if not label(SPARE):
        raise RefusedError("flash")


def _make_way(name: str) -> str:
    path = SPARE
    for part in name.split("/"):
        if part in ("", ".", ".."):
            raise RefusedError("invalid")
        if not exists(path):
            os.mkdir(path)
        path += "/" + part
    return path
