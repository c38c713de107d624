"""Incident holds: periods from which retention deletes nothing."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from gateway.model.errors import InputError
from gateway.model.times import iso
from gateway.store.cursors import read_cursor, write_cursor
from gateway.store.files import explained
from gateway.store.readings import following
from gateway.store.retention import FIRST_PASS, LAST_PASS
from gateway.store.schema import FILE_NAME, open_to_change, open_to_read, transaction


@dataclass(frozen=True, slots=True)
class Hold:
    id: int
    since: str
    until: str
    reason: str
    added: str
    added_by: str
    released: str | None
    released_by: str | None


def list_holds(folder: Path) -> list[Hold]:
    """Released ones too, oldest first."""
    with explained(folder / FILE_NAME), closing(open_to_read(folder)) as database:
        rows = database.execute("SELECT * FROM holds ORDER BY id").fetchall()
    return [
        Hold(*row[:1], *(iso(cell / 1000) if type(cell) is int else cell for cell in row[1:])) for row in rows
    ]


def find_hold(folder: Path, number: int) -> Hold:
    for hold in list_holds(folder):
        if hold.id == number:
            return hold
    raise InputError(f"there is no hold {number}. See `tunnelguard hold list`")


def add_hold(folder: Path, start: float, end: float, reason: str, by: str) -> Hold:
    with _changing(folder) as database:
        [(number,)] = database.execute(
            "INSERT INTO holds (since, until, reason, added, added_by) VALUES (?, ?, ?, ?, ?) RETURNING id",
            [round(start * 1000), round(end * 1000), reason, _now(), by],
        )
    return find_hold(folder, number)


def release_hold(folder: Path, number: int, by: str) -> Hold:
    if (hold := find_hold(folder, number)).released:
        raise InputError(f"hold {number} was released already, by {hold.released_by}")
    with _changing(folder) as database:
        database.execute("UPDATE holds SET released = ?, released_by = ? WHERE id = ?", [_now(), by, number])
        for cursor in (FIRST_PASS, LAST_PASS):  # they have gone past what it held
            write_cursor(database, cursor, 0)
    return find_hold(folder, number)


def _now() -> int:
    return round(time.time() * 1000)


@contextmanager
def _changing(folder: Path) -> Iterator[sqlite3.Connection]:
    with explained(folder / FILE_NAME), closing(open_to_change(folder)) as database, transaction(database):
        yield database


def is_thinned(folder: Path, start: float) -> bool:
    """Whether retention has reached that time already."""
    with explained(folder / FILE_NAME), closing(open_to_read(folder)) as database:
        if not (passed := read_cursor(database, FIRST_PASS)):
            return False
        with transaction(database, writes=False):
            return all(start < oldest / 1000 for oldest in following(database, passed, 1)["time"])
