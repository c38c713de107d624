"""What the record holds of a monitored point. Retention never deletes it."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gateway.model.quantities import MONITORED
from gateway.store import batches, old_rows, packs
from gateway.store.columns import Columns, Integers, Where, join
from gateway.store.cursors import read_cursor
from gateway.store.readings import device_id
from gateway.store.rollups import CORRECTIONS
from gateway.store.schema import has_table, transaction


class StoredValue(NamedTuple):
    id: int
    time: int  # in Unix milliseconds
    value: float
    area: str | None


class StoredValues:
    """Of any number of points. The newest batches, and each pack, are decoded only once."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._version: list[int | None] = []
        self.recent = join([])
        self.packs: dict[int, Columns] = {}  # by number

    def at(self, point: str, quantity: str, times: Iterable[float]) -> list[StoredValue]:
        """Those of these Unix seconds, in order of arrival."""
        wanted = {round(time * 1000) for time in times}
        values = self.within(point, quantity, {time // 60_000 for time in wanted})
        return [each for each in values if each.time in wanted]

    def within(self, point: str, quantity: str, minutes: Iterable[int]) -> list[StoredValue]:
        """Those of these minutes since 1970, in order of arrival."""
        database, wanted = self._database, np.array(sorted(minutes), np.int64)
        if not len(wanted) or quantity not in MONITORED:
            return []
        with transaction(database, writes=False):
            where = Where(device_id(database, point), int(wanted[0]) * 60_000, int(wanted[-1] + 1) * 60_000)
            parts = [*old_rows.scan(database, where)]
            if has_table(database, "packs"):
                self._refresh()
                parts += map(where.pick, [self.recent, *self._packed(where, wanted)])
        found = join(parts).in_order()
        found = found.take(found.has([quantity]) & np.isin(found["time"] // 60_000, wanted))
        cells = (found[key].tolist() for key in ("id", "time", quantity))
        return list(map(StoredValue, *cells, found.areas))

    def _refresh(self) -> None:
        """Batches that have been packed since would be found twice, and a pack may have been corrected."""
        [(*version,)] = self._database.execute(
            "SELECT (SELECT min(last) FROM batches), (SELECT max(id) FROM packs)"
        )
        version += [read_cursor(self._database, CORRECTIONS)]
        if version != self._version:
            self._version, self.packs = version, {}
            self.recent = join(
                part.take(part.has(MONITORED)) for part in batches.scan(self._database, Where())
            )

    def _packed(self, where: Where, minutes: Integers) -> Iterator[Columns]:
        for number, earliest, latest in packs.surveyed(self._database, where):
            if minutes.searchsorted(earliest // 60_000) < minutes.searchsorted(latest // 60_000, "right"):
                if number not in self.packs:
                    self.packs[number] = packs.load(self._database, number)
                yield self.packs[number]
