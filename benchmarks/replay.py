"""The speed of `tunnelguard replay`, as a whole command: start-up and reading the file included."""

import csv
import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import builds, crew
from benchmarks.report import Figures, Table, in_turns
from tests.live import tunnelguard

READINGS = 500_000


def run(options: Namespace) -> Iterator[Table]:
    chosen = builds.chosen(options.builds)
    columns: dict[str, Figures] = {build.name: {} for build in chosen}
    with TemporaryDirectory() as folder:
        path = Path(folder, "recording.csv")
        for kind, keys in crew.KINDS.items():
            write_recording(path, options.devices, READINGS, keys)
            turns = {build.name: partial(_replay, path, build, kind) for build in chosen}
            for name, figures in in_turns(turns, options.rounds).items():
                columns[name] |= figures
    title = f"Replay of {READINGS:,} readings of {options.devices:,} devices, median of {options.rounds}"
    yield Table.side_by_side(title, columns)
    if "Released" in columns:
        yield Table.over("Released", columns, "per CPU-second")


def write_recording(path: Path, devices: int, readings: int, keys: Sequence[str] = crew.WEARABLE) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["time", "device", *keys])
        for report in islice(crew.reports(devices, keys), readings):
            table.writerow([report.seq, report.device, *report.values.values()])


def _replay(path: Path, build: builds.Build, kind: str) -> Figures:
    before = _children_cpu()
    finished = tunnelguard("replay", path, "--json", cwd=path.parent, env=os.environ | build.env)
    if f"{READINGS:,} readings" not in finished.stderr:
        raise RuntimeError(f"replay did not take every reading:\n{finished.stderr}")
    return {f"{kind}: readings per CPU-second": READINGS / (_children_cpu() - before)}


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system
