"""Readings that format 2 stored, one to a row. They are read here until maintenance has packed them all."""

import sqlite3
from collections.abc import Iterable, Iterator

import numpy as np

from gateway.store.codec import Damaged
from gateway.store.columns import ABSENT, ENDLESS, WHOLE, WORKED_OUT, Columns, Stretch, Where
from gateway.store.cursors import read_cursor
from gateway.store.schema import has_table, old_quantities

TABLE = "readings"
INDEXED = "index"  # a cursor: the last reading that `reading_index` covers
ROWS_A_PART = 2048
IDS_A_STRETCH = 16_384

_WANTED = "time >= :start AND time < :end AND (:device IS NULL OR device = :device)"
# Going from minute to minute finds one device's entries without visiting the others'.
_MINUTES = """WITH RECURSIVE minutes (minute) AS (
        SELECT min(minute) FROM reading_index WHERE minute >= :start / 60000
        UNION ALL SELECT (SELECT min(minute) FROM reading_index WHERE minute > minutes.minute)
        FROM minutes WHERE minute < (:end - 1) / 60000
    ) SELECT minute FROM minutes"""


def scan(database: sqlite3.Connection, where: Where) -> Iterator[Columns]:
    if not has_table(database, TABLE):
        return
    keys = (*WORKED_OUT, *old_quantities(database))
    cells = [
        *(f"coalesce({name}, {ABSENT})" for name in WHOLE),
        *(f'"{key}"' for key in keys),
        "CAST(area AS TEXT)",
    ]
    conditions = ["id > :after AND id <= :last"]
    indexed = read_cursor(database, INDEXED)
    if where.after < indexed and where.last - where.after > 8 * IDS_A_STRETCH and _is_narrow(where):
        conditions = [
            f"id IN (SELECT reading {_in_index(where)} AND reading > :after AND reading <= :last)",
            f"id > {indexed} AND id <= :last",
        ]
    for condition in conditions:
        query = f"SELECT {', '.join(cells)} FROM {TABLE} WHERE {condition} AND {_WANTED}"
        found = database.execute(query, where._asdict())
        while rows := found.fetchmany(ROWS_A_PART):
            *numbers, areas = zip(*rows, strict=True)
            try:
                whole, values = (
                    np.array(numbers[: len(WHOLE)], np.int64),
                    np.array(numbers[len(WHOLE) :], float),
                )
            except (ValueError, OverflowError):
                raise Damaged("a stored reading is damaged: it has text in place of a number") from None
            yield Columns(whole, keys, values, np.array(areas, object))


def stretches(database: sqlite3.Connection, where: Where) -> list[Stretch]:
    if (first := first_after(database, 0)) is None:
        return []
    found, after, last = [], first - 1, last_id(database)
    if _is_narrow(where):
        query = f"""SELECT min(reading) - 1, max(reading), count(*) {_in_index(where)}
            GROUP BY reading / {IDS_A_STRETCH}"""
        found = [Stretch(*row) for row in database.execute(query, where._asdict())]
        after = max(after, read_cursor(database, INDEXED))
    return found + [
        Stretch(at, at + IDS_A_STRETCH, IDS_A_STRETCH) for at in range(after, last, IDS_A_STRETCH)
    ]


def first_after(database: sqlite3.Connection, after: int) -> int | None:
    query = f"SELECT min(id) FROM {TABLE} WHERE id > ?"
    return database.execute(query, [after]).fetchone()[0] if has_table(database, TABLE) else None


def last_id(database: sqlite3.Connection) -> int:
    query = f"SELECT coalesce(max(id), 0) FROM {TABLE}"
    return database.execute(query).fetchone()[0] if has_table(database, TABLE) else 0


def replace(database: sqlite3.Connection, old: Columns, new: Columns, keys: Iterable[str]) -> None:
    """`new` is `old`, less some readings and some values of those keys."""
    for key in keys:
        cleared = new["id"][~new.has([key])]
        database.executemany(f'UPDATE {TABLE} SET "{key}" = NULL WHERE id = ?', zip(cleared.tolist()))
    gone = np.setdiff1d(old["id"], new["id"])
    database.executemany(f"DELETE FROM {TABLE} WHERE id = ?", zip(gone.tolist()))


def _is_narrow(where: Where) -> bool:
    return (where.device, where.start, where.end) != (None, -ENDLESS, ENDLESS)


def _in_index(where: Where) -> str:
    whose = "" if where.device is None else "AND device = :device"
    return f"FROM reading_index WHERE minute IN ({_MINUTES}) {whose}"
