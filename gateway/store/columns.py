"""Readings in memory as columns, and which of them a query wants."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

WHOLE = ("id", "time", "device", "boot", "seq", "zone")  # times are Unix milliseconds
WORKED_OUT = ("score", "core_temp")
ABSENT = -(2**63)  # among whole numbers. Among values it is NaN
ENDLESS = 2**62


@dataclass(frozen=True, slots=True)
class Columns:
    whole: Integers  # a row for each of `WHOLE`
    keys: tuple[str, ...]
    values: Floats  # a row for each key
    areas: NDArray[np.object_]

    def __len__(self) -> int:
        return len(self.areas)

    def __getitem__(self, key: str) -> NDArray[Any]:
        row: NDArray[Any]
        if key in WHOLE:
            row = self.whole[WHOLE.index(key)]
        else:
            row = self.values[self.keys.index(key)] if key in self.keys else np.full(len(self), np.nan)
        return row

    def has(self, keys: Iterable[str]) -> Mask:
        """Which readings have a value for any of these."""
        has = np.zeros(len(self), bool)
        for key in {*keys}.intersection(self.keys):
            has |= ~np.isnan(self[key])
        return has

    def take(self, which: NDArray[Any] | slice) -> "Columns":
        return Columns(self.whole[:, which], self.keys, self.values[:, which], self.areas[which])

    def in_order(self) -> "Columns":
        """Of arrival."""
        ids = self["id"]
        return self if (ids[1:] > ids[:-1]).all() else self.take(ids.argsort(kind="stable"))

    def listed(self, key: str) -> list[Any]:
        """With None for what is absent."""
        row = self[key]
        cells: list[Any] = np.where(
            row == ABSENT if key in WHOLE else np.isnan(row), np.array(None), row
        ).tolist()
        return cells


class Where(NamedTuple):
    device: int | None = None
    start: int = -ENDLESS
    end: int = ENDLESS  # the first millisecond that is not wanted
    after: int = 0
    last: int = ENDLESS  # the last id that is wanted

    def mask(self, whole: Integers) -> Mask:
        ids, times, devices = whole[:3]
        wanted: Mask = (ids > self.after) & (ids <= self.last) & (times >= self.start) & (times < self.end)
        return wanted if self.device is None else wanted & (devices == self.device)

    def pick(self, columns: Columns) -> Columns:
        wanted = self.mask(columns.whole).nonzero()[0]
        return columns if len(wanted) == len(columns) else columns.take(wanted)


EVERYTHING = Where()


class Stretch(NamedTuple):
    """A range of ids, and the most readings that a query would find in it."""

    after: int
    last: int
    readings: int


def join(pieces: Iterable[Columns]) -> Columns:
    parts = [part for part in pieces if len(part)]
    if len(parts) == 1:
        return parts[0]
    return gather(parts, sum(map(len, parts)), len({key for part in parts for key in part.keys}))


def gather(parts: Iterable[Columns], most_readings: int, most_keys: int) -> Columns:
    """Join them with only one in memory at a time. Room that is not used is never touched."""
    whole, values = np.empty((len(WHOLE), most_readings), np.int64), np.empty((most_keys, most_readings))
    areas, count = np.empty(most_readings, object), 0
    rows: dict[str, int] = {}
    for part in parts:
        for key in part.keys:
            if key not in rows:
                values[rows.setdefault(key, len(rows))] = np.nan
        place = slice(count, count := count + len(part))
        whole[:, place], areas[place] = part.whole, part.areas
        values[[rows[key] for key in part.keys], place] = part.values
    return Columns(whole[:, :count], tuple(rows), values[: len(rows), :count], areas[:count])


def run_starts(*rows: NDArray[Any]) -> Integers:
    """Where any of the rows differs from the place before.

    >>> run_starts(np.array([1, 1, 2, 2]), np.array([5, 5, 5, 6])).tolist()
    [0, 2, 3]
    """
    is_start = np.zeros(len(rows[0]), bool)
    is_start[:1] = True
    for row in rows:
        is_start[1:] |= row[1:] != row[:-1]
    return is_start.nonzero()[0]


def runs(order: Integers, *rows: NDArray[Any]) -> Sequence[Integers]:
    """`order`, cut wherever a row changes along it."""
    return np.split(order, run_starts(*(row[order] for row in rows))[1:]) if len(order) else []
