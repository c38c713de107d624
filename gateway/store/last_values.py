"""What each device had last reported at a moment: from its readings, or else from their summaries."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from gateway.model.times import DAY, HOUR, MINUTE
from gateway.store import rollups
from gateway.store.columns import Columns, Where, join, run_starts
from gateway.store.cursors import read_cursor
from gateway.store.readings import device_id, device_names, scan
from gateway.store.rollups import SPANS_A_BLOCK
from gateway.store.schema import stored_quantities, transaction

REACH = 7 * DAY  # s; what is older than this is not looked for


class LastValue(NamedTuple):
    """A reading has a `span` of 0. A summary has the time and the place of the last reading in it."""

    time: float
    span: int
    area: str | None
    zone: int | None
    least: float
    mean: float
    most: float

    def outranks(self, other: "LastValue") -> bool:
        """Of two that cover the same time, the finer is the better."""
        if self.span == other.span:
            return self.time > other.time
        coarse, fine = (self, other) if self.span > other.span else (other, self)
        return (self is fine) == (fine.time >= coarse.time // coarse.span * coarse.span)


@dataclass(slots=True)
class Heard:
    time: float = 0.0
    area: str | None = None
    span: int = 0
    values: dict[str, LastValue] = field(default_factory=dict)


class LastValues:
    """Only `keys` are read. `devices` has the answer, for one device or for all."""

    def __init__(
        self, database: sqlite3.Connection, keys: Collection[str], time: float, device: str | None = None
    ) -> None:
        self.devices: defaultdict[str, Heard] = defaultdict(Heard)
        self._database, self._time = database, time
        self._keys = [key for key in stored_quantities(database) if key in keys]
        self._rolled = [key for key in rollups.rolled_keys(database) if key in keys]
        with transaction(database, writes=False):
            rolled = read_cursor(database, rollups.CURSOR)
            self._read_summaries(HOUR, time - REACH, time, device)
            self._read_summaries(MINUTE, time // HOUR * HOUR, time, device)
            self._read_readings(Where(start=int(time // MINUTE - 1) * 60_000, last=rolled), device)
            self._read_readings(Where(after=rolled), device)
            for name, start in self._summed_up(HOUR):
                self._read_summaries(MINUTE, start, start, name)
            for name, start in self._summed_up(MINUTE):
                self._read_readings(Where(None, start * 1000, (start + MINUTE) * 1000, last=rolled), name)

    def _summed_up(self, span: int) -> set[tuple[str, int]]:
        """The minutes or hours that a value is taken from. The record may have them in more detail."""
        return {
            (name, int(value.time // span * span))
            for name, heard in self.devices.items()
            for value in heard.values.values()
            if value.span == span
        }

    def _read_readings(self, where: Where, device: str | None) -> None:
        where = where._replace(
            device=device_id(self._database, device) if device else None,
            start=max(where.start, ceil((self._time - REACH) * 1000)),
            end=min(where.end, round(self._time * 1000) + 1),
        )
        newest = join(self._newest(part) for part in scan(self._database, where))
        newest = self._newest(newest).in_order()
        names, times = device_names(self._database, newest), (newest["time"] / 1000).tolist()
        cells = [newest.listed(key) for key in self._keys]
        for name, at, area, zone, *values in zip(
            names, times, newest.areas, newest.listed("zone"), *cells, strict=True
        ):
            self._note(
                name,
                at,
                0,
                area,
                zone,
                {key: [value] * 3 for key, value in zip(self._keys, values, strict=True)},
            )

    def _newest(self, columns: Columns) -> Columns:
        """Each device's newest reading for each set of keys."""
        shapes = [columns["device"], *(columns.has([key]) for key in self._keys if key in columns.keys)]
        order = np.lexsort((columns["id"], -columns["time"], *shapes))
        return columns.take(order[run_starts(*(row[order] for row in shapes))])

    def _read_summaries(self, span: int, start: float, end: float, device: str | None) -> None:
        """A device's newest row for each set of keys. Beside a `max`, SQLite gives that very row."""
        first, last = (int(time // (span * SPANS_A_BLOCK)) for time in (start, end))
        parts = ('"{0}.min"', '"{0}.sum" / "{0}.count"', '"{0}.max"')
        cells = [part.format(key) for key in self._rolled for part in parts]
        whose = "device = (SELECT id FROM devices WHERE name = :device)" if device else "TRUE"
        rows = self._database.execute(
            f"""SELECT {", ".join(["name", "max(latest) / 1000.0", "area", "zone", *cells])}
            FROM rollups CROSS JOIN devices ON devices.id = device
            WHERE span = {span} AND block IN ({",".join(map(str, range(first, last + 1)))})
            AND latest BETWEEN :first AND :last AND {whose}
            GROUP BY {", ".join(["device", *(f"{cell} IS NULL" for cell in cells[::3])])}""",
            {"first": (self._time - REACH) * 1000, "last": round(self._time * 1000), "device": device},
        )
        for name, at, area, zone, *numbers in rows.fetchall():
            levels = {key: numbers[3 * place : 3 * place + 3] for place, key in enumerate(self._rolled)}
            self._note(name, at, span, area, zone, levels)

    def _note(
        self,
        name: str,
        at: float,
        span: int,
        area: str | None,
        zone: int | None,
        levels: dict[str, list[Any]],
    ) -> None:
        heard = self.devices[name]
        if at >= heard.time:
            heard.time, heard.area, heard.span = at, area, span
        for key, level in levels.items():
            value = LastValue(at, span, area, zone, *level)
            if value.mean is not None and (key not in heard.values or value.outranks(heard.values[key])):
                heard.values[key] = value


def recent_fixes(
    database: sqlite3.Connection, time: float
) -> dict[str, list[tuple[float, str | None, float]]]:
    """Each device's times, areas and positions in the minute before, oldest first."""
    with transaction(database, writes=False):
        parts = scan(database, Where(None, ceil((time - MINUTE) * 1000), round(time * 1000) + 1))
        found = join(part.take(part.has(["position"])) for part in parts)
        found = found.take(np.lexsort((found["id"], found["time"])))
        names = device_names(database, found)
    fixes = defaultdict(list)
    for name, at, area, position in zip(
        names, (found["time"] / 1000).tolist(), found.areas, found["position"].tolist(), strict=True
    ):
        fixes[name].append((at, area, position))
    return fixes
