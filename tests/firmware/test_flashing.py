"""`firmware`: compiling for the ESP32, and copying with mpremote."""

import ast
import json
import os
import subprocess
import tty
from pathlib import Path

import pytest

import firmware
from gateway.model.errors import InputError
from tests.live import output_of, wait_until

PACKAGE = Path(firmware.__file__).parent

# The Unix port with the ESP32's file system as its root. It cannot restart, so it writes out its files.
USED_BOARD = """
import os, sys, vfs
seen = open({seen!r}, "w")

class Flash:
    data = bytearray(4096 * 256)
    def readblocks(self, block, buffer, offset=0):
        start = 4096 * block + offset
        buffer[:] = self.data[start : start + len(buffer)]
    def writeblocks(self, block, buffer, offset=0):
        start = 4096 * block + offset
        self.data[start : start + len(buffer)] = buffer
    def ioctl(self, request, argument):
        return {{4: 256, 5: 4096}}.get(request, 0)

def files(folder):
    for name, kind, *_ in os.ilistdir(folder):
        path = folder + name
        yield from files(path + "/") if kind == 0x4000 else [(path[1:], open(path, "rb").read())]

class machine:
    def reset():
        print(dict(files("/")), file=seen)

sys.modules["machine"] = machine
vfs.VfsLfs2.mkfs(Flash())
vfs.umount("/")
vfs.mount(Flash(), "/")
os.chdir("/")
os.mkdir("firmware")
for name in "firmware/start.py", "emergencies.json":
    with open(name, "w") as file:
        file.write("[]")
"""


def contents(folder: Path) -> dict[str, bytes]:
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_file_compiles_for_the_esp32_and_secrets_stay_private(workshop):
    workshop.add("w17")
    out = workshop.folder / "out"
    result = json.loads(workshop.run("firmware", "w17", "--out", out, "--json"))

    compiled = {name: code for name, code in contents(out / "firmware").items() if code[:2] == b"M\6"}
    sources = {str(source.relative_to(PACKAGE).with_suffix(".mpy")) for source in PACKAGE.rglob("*.py")}
    assert compiled.keys() == sources - {"loader.mpy"}
    assert result["files"] == len(contents(out)) and result["port"] is None
    assert (out / "config.json").stat().st_mode & 0o77 == out.stat().st_mode & 0o77 == 0


def test_a_build_takes_the_sites_present_limits_and_never_the_defaults(
    workshop, tmp_path_factory, monkeypatch
):
    workshop.add("air-3", "--gas", "co")
    out = workshop.folder / "out"

    def levels():
        return [
            level["level"]
            for level in json.loads((out / "settings.txt").read_text().split("\n")[0])["levels"]
        ]

    workshop.config.write_text("[limits.co]\nwarning = 15")
    workshop.run("firmware", "air-3", "--out", out)
    assert levels() == [15, 100]
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    output_of("firmware", "air-3", "--out", out, "--data", workshop.data)
    assert levels() == [15, 100]


def test_a_folder_of_other_files_is_left_alone_and_a_missing_board_is_named(workshop):
    workshop.add("w17")
    with pytest.raises(InputError, match="holds other files"):
        workshop.run("firmware", "w17", "--out", workshop.folder)
    assert workshop.config.exists()
    with pytest.raises(InputError, match=r"could not copy to the board on .*no-port"):
        workshop.run("firmware", "w17", "--port", workshop.folder / "no-port")


def test_mpremote_copies_it_over_a_serial_line_and_keeps_a_waiting_sos(workshop):
    workshop.add("w17")
    out, seen = workshop.folder / "out", workshop.folder / "seen"
    near, far = os.openpty()
    tty.setraw(far)
    command = ["micropython", "-i", "-c", USED_BOARD.format(seen=str(seen))]
    with subprocess.Popen(command, stdin=near, stdout=near) as board:
        try:
            workshop.run("firmware", "w17", "--port", os.ttyname(far), "--out", out)
            wait_until(lambda: seen.read_text().endswith("\n"))
        finally:
            board.kill()
            os.close(near)
            os.close(far)

    assert ast.literal_eval(seen.read_text()) == contents(out) | {"emergencies.json": b"[]"}
