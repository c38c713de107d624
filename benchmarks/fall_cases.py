"""The tag's fall detector on the staged falls and daily movements of UMAFall.

Casilari, Santoyo-Ramón and Cano-García 2017.
"""

import csv
import gzip
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from statistics import median_low
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

from benchmarks.cases import DATA
from benchmarks.report import Table
from firmware.signals import falls
from gateway.cli.terminal import progress

FILE = DATA / "signals" / "falls.csv.gz"
RANGE = 8000  # mg: the tag's chip gives no more
IMPACTS = [tenths / 10 for tenths in range(8, 23)]
TURNED = np.array([[2, -1, 2], [2, 2, -1], [-1, 2, 2]]) / 3  # 60° about the diagonal

Samples = NDArray[np.float64]


@dataclass(frozen=True)
class Trial:
    person: str
    is_fall: bool
    ms: Samples
    mg: Samples

    def samples(self, before_ms: int = 0, after_ms: int = 0, held: bool = False) -> Samples:
        """At 100 a second, from about 20. The first and last values fill any time outside the recording."""
        times = np.arange(self.ms[0] - before_ms, self.ms[-1] + after_ms + 1, 10)
        if held:
            return self.mg[np.searchsorted(self.ms[1:], times, "right")]
        return np.column_stack([np.interp(times, self.ms, axis) for axis in self.mg.T])


FEEDS: dict[str, Callable[[Trial], Samples]] = {
    "interpolated": Trial.samples,
    "each value held": lambda trial: trial.samples(held=True),
    "tag turned by 60°": lambda trial: trial.samples() @ TURNED,
    "gain 10% low": lambda trial: trial.samples() * 0.9,
    "gain 10% high": lambda trial: trial.samples() * 1.1,
    "80 mg off on each axis": lambda trial: trial.samples() + 80,
    "begun 5.5 s earlier": lambda trial: trial.samples(before_ms=5500),
    "then frozen for 15 s": lambda trial: trial.samples(after_ms=15_000),
}


def load() -> list[Trial]:
    trials = []
    with gzip.open(FILE, "rt") as file:
        for (_, person, is_fall), rows in groupby(
            csv.DictReader(file), itemgetter("trial", "person", "is_fall")
        ):
            values = np.array([*map(itemgetter("ms", "x", "y", "z"), rows)], float)
            trials.append(Trial(person, is_fall == "1", values[:, 0], values[:, 1:]))
    return trials


def raised(samples: Samples) -> bool:
    calls: list[bool] = []
    detector = falls.FallDetector(lambda: calls.append(True), lambda: True)
    for x, y, z in samples.clip(-RANGE, RANGE).astype(int).tolist():
        detector.add(x, y, z)
    return bool(calls)


def table() -> Table:
    trials = load()
    found = {
        name: [raised(feed(trial)) for trial in trials]
        for name, feed in progress(FEEDS.items(), len(FEEDS), "Real falls")
    }
    found["threshold chosen on the other people"] = _leaving_one_person_out(trials)
    return Table("Real falls", [_row(name, trials, calls) for name, calls in found.items()])


def _leaving_one_person_out(trials: Sequence[Trial]) -> list[bool]:
    """Each person is judged with the impact threshold that errs least on the others."""
    calls = {}
    for impact in progress(IMPACTS, len(IMPACTS), "Thresholds"):
        with patch.object(falls, "_IMPACT", impact):
            calls[impact] = np.array([raised(trial.samples()) for trial in trials])
    truth = np.array([trial.is_fall for trial in trials])
    chosen = {}
    for person in {trial.person for trial in trials}:
        others = np.array([trial.person != person for trial in trials])
        errors = {impact: (calls[impact] != truth)[others].sum() for impact in IMPACTS}
        chosen[person] = median_low(impact for impact in IMPACTS if errors[impact] == min(errors.values()))
    return [bool(calls[chosen[trial.person]][index]) for index, trial in enumerate(trials)]


def _row(name: str, trials: Sequence[Trial], calls: Sequence[bool]) -> dict[str, object]:
    def among(is_fall: bool) -> str:
        found = [call for trial, call in zip(trials, calls, strict=True) if trial.is_fall == is_fall]
        return f"{sum(found)} of {len(found)}"

    return {"Fed": name, "Falls raised": among(True), "Other movements raised": among(False)}
