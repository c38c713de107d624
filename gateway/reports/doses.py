"""Sums of one quantity over time, for many sensors or people at once."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf

import numpy as np
from numpy.typing import NDArray

from detector.arrays import Floats
from gateway.model.times import MINUTE
from gateway.monitor.rules.exposure_air import minutes_in

Rows = NDArray[np.intp]
NO_DOSE = 0, 0, inf, -inf  # the first fields of `Dose`


@dataclass(slots=True)
class Dose:
    seconds: float = 0
    sum: float = 0  # of level × seconds
    min: float = inf
    max: float = -inf
    worst_averages: dict[int, float] = field(default_factory=dict)  # by their span in seconds

    def add(self, seconds: float, total: float, low: float, high: float) -> None:
        self.seconds += seconds
        self.sum += total
        self.min, self.max = min(self.min, low), max(self.max, high)


class Doses:
    """A dose for each row. Rows may be added as it goes."""

    def __init__(self, spans: Iterable[float]) -> None:
        self._spans = sorted({round(span) for span in spans})
        self._totals = np.zeros((0, len(NO_DOSE)))
        self._worst = np.zeros((0, len(self._spans)))  # the highest sum over each span
        # The last minutes that an average reaches back to, for the rows that had a dose in them.
        self._recent_rows: Rows = np.zeros(0, np.intp)
        self._recent = np.zeros((0, minutes_in(self._spans[-1])))

    def add(self, rows: Rows, seconds: Floats, levels: Floats) -> None:
        """The next minutes: `seconds` is by row and minute, and `levels` has a `GasLevel` for each of those.

        NaN is an unknown level. A row may come twice, as a person who changed tags does.
        """
        if (more := rows.max(initial=-1) + 1 - len(self._totals)) > 0:
            self._totals = np.vstack([self._totals, np.tile(NO_DOSE, (more, 1))])
            self._worst = np.pad(self._worst, ((0, more), (0, 0)))
        low, mean, high = np.where(seconds > 0, np.moveaxis(levels, -1, 0), np.nan)
        known = np.where(np.isnan(mean), 0, seconds)
        doses = np.fmax(0, mean) * known
        time, total, least, most = self._totals.T
        np.add.at(time, rows, known.sum(axis=1))
        np.add.at(total, rows, doses.sum(axis=1))
        np.fmin.at(least, rows, np.fmin.reduce(low, axis=1))
        np.fmax.at(most, rows, np.fmax.reduce(high, axis=1))
        self._average(rows, doses)

    def of(self, row: int) -> Dose | None:
        if row >= len(self._totals) or not self._totals[row, 0]:
            return None
        seconds, total, low, high = self._totals[row].tolist()
        sums = zip(self._spans, self._worst[row].tolist(), strict=True)
        return Dose(seconds, total, low, high, {span: at / (minutes_in(span) * MINUTE) for span, at in sums})

    def _average(self, rows: Rows, doses: Floats) -> None:
        active, past = np.union1d(self._recent_rows, rows), self._recent.shape[1]
        minutes = np.zeros((len(active), past + doses.shape[1]))
        minutes[np.searchsorted(active, self._recent_rows), :past] = self._recent
        np.add.at(minutes[:, past:], np.searchsorted(active, rows), doses)
        sums = minutes.cumsum(axis=1)
        for column, count in enumerate(map(minutes_in, self._spans)):
            within = (sums[:, past:] - sums[:, past - count : -count]).max(axis=1)
            self._worst[active, column] = np.maximum(self._worst[active, column], within)
        had_some = minutes[:, -past:].any(axis=1)
        self._recent_rows, self._recent = active[had_some], minutes[had_some, -past:]
