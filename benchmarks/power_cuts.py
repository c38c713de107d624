"""A power cut at every write to a tag's flash, and halfway through each."""

from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from os import environ, pathsep
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.report import Table
from gateway.cli.terminal import notify
from simulators.board.power_cuts import Cut
from tests.firmware.conftest import Workshop
from tests.firmware.cuts import CHANGES, Change, come_back, record_changes
from tests.firmware.updating import Depot
from tests.live import LiveGateway
from tests.servers import TOOLS, Mosquitto


def run(options: Namespace) -> Iterator[Table]:
    path = f"{TOOLS / 'bin'}{pathsep}{environ['PATH']}"
    with (
        patch.dict(environ, PATH=path, TUNNELGUARD_WIFI_PASSWORD="wifi secret"),
        ProcessPoolExecutor(CHANGES) as pool,  # a board mostly waits
    ):
        yield Table("Power cuts, on littlefs under MicroPython", list(pool.map(_sweep, range(CHANGES))))


def _sweep(number: int) -> dict[str, object]:
    with (
        TemporaryDirectory() as name,
        Mosquitto(Path(name, "mosquitto")) as broker,
        LiveGateway(Path(name, "gateway"), broker=broker),
        Depot(Workshop(Path(name)), broker.port, "w1", "--sensors", "skin", confirms=False) as depot,
    ):
        change = next(islice(record_changes(depot), number, None))
        outcomes = change.recording.outcomes(Path(name, "surveyed.img"))
        notify(f"{change.name}: {len(outcomes)} starts")
        return {
            "Change": change.name,
            "Cuts": len(change.recording.cuts()),
            "Started from": len(outcomes),
            "Came back whole, and the SOS was stored": sum(_survives(depot, change, cut) for cut in outcomes),
        }


def _survives(depot: Depot, change: Change, cut: Cut) -> bool:
    try:
        come_back(depot, change, cut)
    except (AssertionError, RuntimeError) as error:
        notify(f"{change.name}, {cut}: {error}")
        return False
    return True
