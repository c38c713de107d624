"""`firmware`: compiling for the ESP32, and copying with mpremote."""

import ast
import json
import os
import subprocess
import tty
from contextlib import contextmanager
from pathlib import Path

import pytest

import firmware
from gateway.model.errors import InputError
from gateway.provisioning.board_check import check_board, check_pins
from gateway.provisioning.registry import Registry
from tests.live import output_of, wait_until

PACKAGE = Path(firmware.__file__).parent

# The Unix port with the ESP32's file system as its root. It cannot restart, so it writes out its files.
USED_BOARD = """
import os, sys, vfs
seen = open({seen!r}, "w")

class Flash:
    data = bytearray(4096 * {blocks})
    def readblocks(self, block, buffer, offset=0):
        start = 4096 * block + offset
        buffer[:] = self.data[start : start + len(buffer)]
    def writeblocks(self, block, buffer, offset=0):
        start = 4096 * block + offset
        self.data[start : start + len(buffer)] = buffer
    def ioctl(self, request, argument):
        return {{4: {blocks}, 5: 4096}}.get(request, 0)

def files(folder):
    for name, kind, *_ in os.ilistdir(folder):
        path = folder + name
        yield from files(path + "/") if kind == 0x4000 else [(path[1:], open(path, "rb").read())]

class implementation:
    _machine, version, _mpy = {model!r}, {version}, sys.implementation._mpy

class system:
    implementation = implementation
    __getattr__ = lambda _, name, real=sys: getattr(real, name)

class machine:
    WDT = lambda timeout: None
    def reset():
        print(dict(files("/")), file=seen)

sys.modules.update(machine=machine, sys=system())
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


@contextmanager
def used_board(
    seen: Path, model="Generic ESP32 module with SPIRAM with ESP32", version=(1, 29, 0), blocks=256
):
    """Gives its serial port. Its memory is twice its flash. At the end it must have been reset."""
    near, far = os.openpty()
    tty.setraw(far)
    program = USED_BOARD.format(seen=str(seen), model=model, version=version, blocks=blocks)
    command = ["micropython", "-X", f"heapsize={8 * blocks}K", "-i", "-c", program]
    with subprocess.Popen(command, stdin=near, stdout=near) as board:
        try:
            yield os.ttyname(far)
            wait_until(lambda: seen.read_text().endswith("\n"))
        finally:
            board.kill()
            os.close(near)
            os.close(far)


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
    with pytest.raises(InputError, match=r"the board on .*no-port does not answer"):
        workshop.run("firmware", "w17", "--port", workshop.folder / "no-port")


def test_mpremote_copies_it_over_a_serial_line_and_keeps_a_waiting_sos(workshop):
    workshop.add("w17")
    out, seen = workshop.folder / "out", workshop.folder / "seen"
    with used_board(seen) as port:
        workshop.run("firmware", "w17", "--port", port, "--out", out)

    assert ast.literal_eval(seen.read_text()) == contents(out) | {"emergencies.json": b"[]"}


@pytest.mark.parametrize(
    ("board", "cause"),
    [
        ({"blocks": 20}, r"only 1\d\d kB of memory, so it has no PSRAM"),
        ({"model": "Generic ESP32S3 module with ESP32S3"}, "is a Generic ESP32S3"),
        ({"version": (1, 22, 2)}, r"runs MicroPython 1\.22"),
    ],
)
def test_a_wrong_board_is_named_and_restarted_unchanged(tmp_path, board, cause):
    with used_board(tmp_path / "seen", **board) as port, pytest.raises(InputError, match=cause):
        check_board(port)

    assert ast.literal_eval((tmp_path / "seen").read_text()).keys() == {
        "firmware/start.py",
        "emergencies.json",
    }


def test_the_pins_that_an_earlier_release_stored_are_kept_or_refused_but_never_moved(workshop):
    def store(name, **pins):
        path = workshop.data / "devices" / name / "config.json"
        config = json.loads(path.read_text())
        config["pins"] |= {"tx": 17, "rx": 16} | pins
        path.write_text(json.dumps(config))
        return config

    out = workshop.folder / "out"
    workshop.add("w17")
    config = store("w17", led=2)
    workshop.run("firmware", "w17", "--out", out)  # it opens no serial line
    assert json.loads((out / "config.json").read_text())["pins"] == config["pins"]
    [notice] = check_pins(config)
    assert "keeps led on GPIO 2" in notice

    assert "tx 19, rx 18" in workshop.add("air-3", "--gas", "co")
    store("air-3")
    with pytest.raises(InputError, match=r"tx on GPIO 17 and rx on GPIO 16.*device remove air-3"):
        workshop.run("firmware", "air-3", "--out", out)


def test_a_flashing_that_fails_is_not_recorded_as_what_the_board_holds(workshop):
    workshop.add("air-3", "--gas", "co")
    before = Registry(workshop.data).config("air-3")
    workshop.config.write_text("[limits.co]\nwarning = 15")
    with pytest.raises(InputError, match="does not answer"):
        workshop.run("firmware", "air-3", "--port", workshop.folder / "no-board")
    assert Registry(workshop.data).config("air-3") == before


def test_a_data_folder_that_cannot_be_read_is_not_taken_for_an_empty_one(workshop):
    workshop.data.mkdir()
    (workshop.data / "devices").touch()  # unlike a permission, this stops root too
    with pytest.raises(InputError, match=r"config\.json: Not a directory"):
        workshop.run("firmware", "w17")
    with pytest.raises(InputError, match="devices: Not a directory"):
        workshop.run("device", "list")
