"""The heap that the firmware holds, on a MicroPython whose pointers are as wide as the ESP32's."""

from argparse import Namespace
from collections.abc import Iterator
from os import environ, pathsep
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.report import Table
from tests.fetch_servers import fetch_32_bit_micropython
from tests.firmware.conftest import Workshop
from tests.servers import TOOLS, Mosquitto

BOARDS = {
    "w1": ("Wearable with all five sensors", "--sensors", "pulse,skin,motion,uwb,battery"),
    "air-1": ("Node with two transmitters", "--gas", "ch4", "--gas", "co,unit=2"),
    "air-2": ("Node with an SHT31 alone",),
}


def run(options: Namespace) -> Iterator[Table]:
    yield Table("Heap in use on a 32-bit MicroPython, a minute after connecting", list(_heaps()))


def _heaps() -> Iterator[dict[str, object]]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        programs = fetch_32_bit_micropython(folder / "micropython").parent, TOOLS / "bin", environ["PATH"]
        with (
            patch.dict(
                environ, PATH=pathsep.join(map(str, programs)), TUNNELGUARD_WIFI_PASSWORD="wifi secret"
            ),
            Mosquitto(folder / "mosquitto") as broker,
        ):
            workshop = Workshop(folder)
            for device, (title, *fitted) in BOARDS.items():
                board = workshop.board(device, *fitted, port=broker.port)
                board.power_on()
                try:
                    board.wait_for_line("link: connected")
                    board.skip(60)
                    yield {"Device": title, "Bytes": board.used_heap()}
                finally:
                    board.power_off()
