"""The free heap on the simulated board."""

from argparse import Namespace
from collections.abc import Iterator
from os import environ, pathsep
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.report import Table
from tests.firmware.conftest import Workshop
from tests.servers import TOOLS, Mosquitto

BOARDS = {
    "w1": ("Wearable with all five sensors", "--sensors", "pulse,skin,motion,uwb,battery"),
    "air-1": ("Node with two transmitters", "--gas", "ch4", "--gas", "co,unit=2"),
}


def run(options: Namespace) -> Iterator[Table]:
    yield Table("Free heap of 100 KB, when connected", list(_heaps()))


def _heaps() -> Iterator[dict[str, object]]:
    path = f"{TOOLS / 'bin'}{pathsep}{environ['PATH']}"
    with (
        TemporaryDirectory() as folder,
        patch.dict(environ, PATH=path, TUNNELGUARD_WIFI_PASSWORD="wifi secret"),
        Mosquitto(Path(folder, "mosquitto")) as broker,
    ):
        workshop = Workshop(Path(folder))
        for name, (title, *fitted) in BOARDS.items():
            board = workshop.board(name, *fitted, port=broker.port)
            board.power_on()
            try:
                board.wait_for_line("link: connected")
                board.skip(60)
                yield {"Device": title, "Free bytes": board.free_heap()}
            finally:
                board.power_off()
