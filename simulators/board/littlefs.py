"""The ESP32's file system on an image of its flash chip. This runs under MicroPython.

Each erasing and programming is also written to a journal, from which `power_cuts` makes the image that
a cut at any moment would have left.
"""

import binascii
import hashlib
import os
import struct

import vfs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

BLOCK = 4096
BLOCK_COUNT, BLOCK_SIZE, ERASE = 4, 5, 6


class Chip:
    def __init__(self, image: str, journal: str | None = None) -> None:
        self.blocks_read: set[int] = set()
        self._blocks = os.stat(image)[6] // BLOCK
        self._image = open(image, "r+b")  # noqa: SIM115 - it stays open until the power goes
        self._journal = open(journal, "ab") if journal else None  # noqa: SIM115

    def close(self) -> None:
        self._image.close()

    def readblocks(self, block: int, buffer: bytearray, offset: int = 0) -> None:
        self.blocks_read.add(block)
        self._image.seek(block * BLOCK + offset)
        self._image.readinto(buffer)

    def writeblocks(self, block: int, data: bytes, offset: int = 0) -> None:
        self._image.seek(block * BLOCK + offset)
        self._image.write(data)
        if self._journal:
            self._journal.write(struct.pack("<II", block * BLOCK + offset, len(data)) + data)

    def ioctl(self, request: int, block: int) -> int:
        if request == ERASE:
            self.writeblocks(block, b"\xff" * BLOCK)
        return {BLOCK_COUNT: self._blocks, BLOCK_SIZE: BLOCK}.get(request, 0)


def make(image: str) -> None:
    vfs.VfsLfs2.mkfs(Chip(image))


def mount(image: str, journal: str) -> "Any":
    """As the root, with the sizes that the ESP32 uses. Gives the computer's own file system."""
    chip, outside = Chip(image, journal), vfs.VfsPosix()
    files = vfs.VfsLfs2(chip)
    vfs.umount("/")
    vfs.mount(files, "/")
    os.chdir("/")
    return outside


def copy(outside: "Any", source: str, target: str) -> None:
    """A folder's contents, 256 bytes at a time, as mpremote copies them."""
    for name, kind, *_ in sorted(outside.ilistdir(source)):
        if kind == 0x4000:
            os.mkdir(f"{target}/{name}")
            copy(outside, f"{source}/{name}", f"{target}/{name}")
            continue
        with outside.open(f"{source}/{name}", "rb") as original, open(f"{target}/{name}", "wb") as file:
            while data := original.read(256):
                file.write(data)


def survey(image: str) -> tuple[dict[str, str], list[int]]:
    """A digest of each file and folder, and the blocks that were read to learn them."""
    chip = Chip(image)
    found = dict(_walk(vfs.VfsLfs2(chip, readsize=1024), ""))
    chip.close()
    return found, list(chip.blocks_read)


def _walk(files: "Any", folder: str) -> "Iterator[tuple[str, str]]":
    for name, kind, *_ in files.ilistdir(folder or "/"):
        path = f"{folder}/{name}"
        if kind == 0x4000:
            yield path[1:] + "/", ""
            yield from _walk(files, path)
        else:
            with files.open(path, "rb") as file:
                yield path[1:], binascii.hexlify(hashlib.sha256(file.read()).digest()).decode()
