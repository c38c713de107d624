"""Reads the record, also while the gateway writes it."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from gateway.model.changes import Entry
from gateway.model.sequences import Sequences
from gateway.store import readings as stored
from gateway.store.columns import ENDLESS, Stretch, Where
from gateway.store.readings import StoredReading as StoredReading
from gateway.store.schema import CHECKPOINT_SHELVES, FILE_NAME, open_to_read, transaction
from gateway.store.sequences import load_sequences
from gateway.store.sound_readings import Loss, select_sound

# Each page is a short transaction of its own, so a slow reader never holds back the write-ahead log.
PAGE = 5000


class Selection(NamedTuple):
    device: str | None = None
    start: float | None = None
    end: float | None = None

    def covers(self, time: float) -> bool:
        return (self.start is None or time >= self.start) and (self.end is None or time < self.end)

    @property
    def milliseconds(self) -> tuple[int, int]:
        start = -ENDLESS if self.start is None else round(self.start * 1000)
        return start, ENDLESS if self.end is None else round(self.end * 1000)


class Reader:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._database = open_to_read(folder)
        self._inode = self._path.stat().st_ino

    @property
    def database(self) -> sqlite3.Connection:
        """When a damaged record is set aside, its readers move on to the new one."""
        with suppress(FileNotFoundError):
            if not self._database.in_transaction and (inode := self._path.stat().st_ino) != self._inode:
                old, self._database, self._inode = self._database, open_to_read(self._path.parent), inode
                old.close()
        return self._database

    def close(self) -> None:
        self._database.close()

    def fields(self) -> list[str]:
        with transaction(database := self.database, writes=False):
            return stored.field_names(database)

    def last_id(self, table: str) -> int:
        with transaction(database := self.database, writes=False):
            if table == "readings":
                return stored.last_stored(database)
            return int(database.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0])

    def readings_after(self, after: int) -> list[StoredReading]:
        """A page of readings, in order of arrival."""
        with transaction(database := self.database, writes=False):
            return stored.as_readings(database, stored.following(database, after, PAGE))

    def readings(self, selection: Selection, losses: set[Loss] | None = None) -> Iterator[StoredReading]:
        """Those stored by now, in order of arrival. With `losses`, damage is noted there and skipped."""
        with transaction(database := self.database, writes=False):
            device = stored.device_id(database, selection.device) if selection.device else None
            where = Where(device, *selection.milliseconds)
            stretches, last = stored.stretches(database, where), stored.last_stored(database)
        return chain.from_iterable(_pages(database, where._replace(last=last), stretches, losses))

    def entries_after(self, after: int, kind: str | None = None) -> list[Entry]:
        """A page of the journal."""
        rows = self.database.execute(
            f"""SELECT id, time / 1000.0, kind, body FROM journal
            WHERE id > ?1 AND {"kind = ?2" if kind else "?2 IS NULL"} ORDER BY id LIMIT {PAGE}""",
            [after, kind],
        )
        return [Entry(*row) for row in rows]

    def entries(self, kind: str, after: int = 0) -> Iterator[Entry]:
        while page := self.entries_after(after, kind):
            yield from page
            after = page[-1].number

    def saved(self) -> dict[str, dict[str, bytes]]:
        """The saved state, by collection and name."""
        saved: dict[str, dict[str, bytes]] = defaultdict(dict)
        query = "SELECT shelf, name, body FROM documents WHERE shelf NOT IN (?, ?)"
        for collection, name, body in self.database.execute(query, CHECKPOINT_SHELVES):
            saved[collection][name] = body
        return saved

    def sequences(self) -> Sequences:
        with transaction(self.database, writes=False):
            return load_sequences(self.database)[0]


def _pages(
    database: sqlite3.Connection, where: Where, stretches: list[Stretch], losses: set[Loss] | None
) -> Iterator[list[StoredReading]]:
    """All from one record, since another would number its devices differently."""
    for after, last, _ in stretches:
        part = where._replace(after=after, last=min(last, where.last))
        with transaction(database, writes=False):
            columns = (
                stored.select(database, part) if losses is None else select_sound(database, part, losses)
            )
        for start in range(0, len(columns), PAGE):
            yield stored.as_readings(database, columns.take(slice(start, start + PAGE)))
