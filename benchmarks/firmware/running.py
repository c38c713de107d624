"""Recorded treadmill runs, fed to the pulse finder and scored against their ECG."""

import csv
import gzip
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks.cases import DATA
from firmware.signals.pulse import PulseFinder

RUNS_FILE = DATA / "signals" / "running.csv.gz"
RATE = 50  # rows/s

Run = NDArray[np.float64]  # columns: light, x, y, z, and the ECG's rate or NaN


@dataclass(frozen=True)
class Feed:
    """How a run is played."""

    speed: float = 1  # of the whole recording, so of the pulse and the cadence
    drift: float = 1  # the accelerometer's clock against the light's
    gain: float = 1  # of the acceleration
    start: int = 0  # s
    batch: int = 10  # samples of light between deliveries of acceleration
    lost: int = 0  # samples of light in every 20 s
    has_accelerometer: bool = True


def read_runs() -> dict[str, Run]:
    runs = defaultdict(list)
    with gzip.open(RUNS_FILE, "rt") as file:
        for row in csv.DictReader(file):
            values = [float(row[key] or "nan") for key in ("light", "x", "y", "z", "ecg_rate")]
            runs[row["recording"]].append(values)
    return {name: np.array(rows) for name, rows in runs.items()}


def score(runs: Iterable[Run], feed: Feed | None = None) -> dict[str, float]:
    errors = [error for run in runs for error in _errors(run, feed or Feed())]
    given = np.array([error for error in errors if error is not None])
    return {
        "With a value, %": 100 * len(given) / len(errors),
        "Over 10 off, %": 100 * float(np.mean(given > 10)),
        "Mean error": float(given.mean()),
    }


def _errors(run: Run, feed: Feed) -> Iterator[float | None]:
    """One for each of the ECG's rates, which come every 2 s. None where the finder has no value."""
    run = run[feed.start * RATE :]
    rows = np.arange(len(run))
    light = np.interp(np.arange(0, len(run), feed.speed), rows, run[:, 0])
    swings = 500 * (light - light.mean()) / light.std()
    moments = np.arange(0, len(run), feed.speed * feed.drift / 2)
    axes = np.transpose([feed.gain * np.interp(moments, rows, run[:, axis]) for axis in (1, 2, 3)])
    moves = axes.round().astype(int).tolist() if feed.has_accelerometer else []
    truths = {int(row / feed.speed): feed.speed * run[row, 4] for row in rows[~np.isnan(run[:, 4])]}
    finder, moved = PulseFinder(), 0
    for at, swing in enumerate(swings.tolist()):
        if at % feed.batch == 0:
            due = int(2 * (at + feed.batch) / feed.drift)
            for move in moves[moved:due]:
                finder.move(*move)
            moved = due
        if at % (20 * RATE) < feed.lost:
            finder.note_gap()
        else:
            finder.add(round(100_000 - swing / 2), round(100_000 - swing))
        if at in truths:
            yield None if finder.rate is None else abs(finder.rate - truths[at])
