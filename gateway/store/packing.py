"""Moves readings into packs, a step at a time. Only the swap at the end of a step locks the record."""

import sqlite3

from gateway.store import batches, old_rows, packs
from gateway.store.cursors import read_cursor
from gateway.store.readings import whole_step
from gateway.store.rollups import CORRECTIONS
from gateway.store.schema import has_table, transaction

PAGES_A_STEP = 2000


def first_unpacked(database: sqlite3.Connection) -> int | None:
    with transaction(database, writes=False):
        return old_rows.first_after(database, 0) or batches.first_after(database, 0)


def pack(database: sqlite3.Connection) -> None:
    """The oldest batches."""
    with transaction(database, writes=False):
        if (first := batches.first_after(database, 0)) is None:
            return
        last = batches.end_of(database, first - 1 + packs.READINGS_A_STEP)
        rows, corrections = _read(database, first - 1, last)
    with transaction(database):
        if (batches.first_after(database, 0), read_cursor(database, CORRECTIONS)) == (first, corrections):
            database.execute("DELETE FROM batches WHERE last <= ?", [last])
            packs.add(database, rows)


def is_migrating(database: sqlite3.Connection) -> bool:
    return has_table(database, old_rows.TABLE)


def migrate(database: sqlite3.Connection, most: int) -> None:
    """The oldest rows of format 2. A trigger empties their index, and the tables go after the last row."""
    with transaction(database, writes=False):
        if first := old_rows.first_after(database, 0):
            last = min(first - 1 + most, old_rows.last_id(database))
            rows, corrections = _read(database, first - 1, last)
    with transaction(database):
        if not first:
            for table in (old_rows.TABLE, "reading_index"):
                database.execute(f"DROP TABLE IF EXISTS {table}")
        elif (old_rows.first_after(database, 0), read_cursor(database, CORRECTIONS)) == (first, corrections):
            database.execute(f"DELETE FROM {old_rows.TABLE} WHERE id <= ?", [last])
            packs.add(database, rows)


def _read(database: sqlite3.Connection, after: int, last: int) -> tuple[list[packs.Row], int]:
    """The packs, and the count of corrections. If that has changed by the swap, the step is taken again."""
    return packs.make(whole_step(database, after, last), after, last), read_cursor(database, CORRECTIONS)


def shrink(database: sqlite3.Connection) -> bool:
    """Give some free pages back to the disk, and say whether any were. A file from format 2 cannot."""
    [(can,)] = database.execute(
        "SELECT auto_vacuum AND freelist_count FROM pragma_auto_vacuum, pragma_freelist_count"
    )
    if can:
        database.executescript(f"PRAGMA incremental_vacuum({PAGES_A_STEP})")
    return bool(can)
