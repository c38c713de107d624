"""A power cut at every write to a tag's flash, and halfway through each."""

from argparse import Namespace
from collections.abc import Iterator
from os import environ, pathsep
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.report import Table
from gateway.cli.terminal import notify, progress
from tests.firmware.conftest import Workshop
from tests.firmware.cuts import Change, come_back, record_changes
from tests.firmware.updating import Depot
from tests.live import LiveGateway
from tests.servers import TOOLS, Mosquitto


def run(options: Namespace) -> Iterator[Table]:
    path = f"{TOOLS / 'bin'}{pathsep}{environ['PATH']}"
    with (
        TemporaryDirectory() as name,
        patch.dict(environ, PATH=path, TUNNELGUARD_WIFI_PASSWORD="wifi secret"),
        Mosquitto(Path(name, "mosquitto")) as broker,
        LiveGateway(Path(name, "gateway"), broker=broker),
        Depot(Workshop(Path(name)), broker.port, "w1", "--sensors", "skin", confirms=False) as depot,
    ):
        changes = list(record_changes(depot))
        yield Table(
            "Power cuts, on littlefs under MicroPython", [_sweep(depot, change) for change in changes]
        )


def _sweep(depot: Depot, change: Change) -> dict[str, object]:
    outcomes, failures = list(change.recording.outcomes(depot.folder / "surveyed.img")), 0
    for cut in progress(outcomes, len(outcomes), change.name):
        try:
            come_back(depot, change, cut)
        except (AssertionError, RuntimeError) as error:
            notify(f"{change.name}, {cut}: {error}")
            failures += 1
    return {
        "Change": change.name,
        "Cuts": len(change.recording.cuts()),
        "Different sets of files": len(outcomes),
        "Came back whole, and the SOS was stored": len(outcomes) - failures,
    }
