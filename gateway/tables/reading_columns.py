"""A recording's columns, from which each reading is made when it is needed."""

from dataclasses import dataclass
from math import inf, isfinite
from typing import Any

from gateway.model.chainage import Chainage
from gateway.model.readings import Reading


@dataclass(slots=True)
class ReadingColumns:
    devices: list[str]
    times: list[float]
    areas: list[str | None]
    positions: list[float | Chainage | None]
    measured: list[tuple[str, list[Any]]]  # by key: numbers or flags, and None for an empty cell
    ages: list[float | None]
    boots: list[float | None]
    seqs: list[float | None]

    def reading(self, row: int) -> Reading:
        values: dict[str, Any] = {}
        time = self.times[row]
        made = Reading(self.devices[row], time, time, values, None, None, self.areas[row], True)
        total = 0.0
        for key, column in self.measured:
            if (cell := column[row]) is not None:
                values[key] = cell
                number: float = cell
                total += number
        if not -inf < total < inf:
            made.faults = tuple([key for key in values if not isfinite(values[key])])
            for key in made.faults:
                del values[key]
        made.age = self.ages[row]
        if isinstance(position := self.positions[row], Chainage):
            made.chainage = position
        boot, seq = self.boots[row], self.seqs[row]
        if boot is not None and seq is not None and isfinite(boot + seq):
            made.boot, made.seq = int(boot), int(seq)
        return made
