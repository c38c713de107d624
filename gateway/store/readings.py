"""Finds readings, wherever they lie: in packs, in the newest batches, or in the rows of format 2.

Maintenance moves them from one to another, so ask within a transaction.
"""

import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from pydantic_core import from_json

from gateway.model.quantities import FLAGS
from gateway.store import batches, old_rows, packs
from gateway.store.codec import Damaged, checked
from gateway.store.columns import ABSENT, WHOLE, WORKED_OUT, Columns, Stretch, Where, gather, join, runs
from gateway.store.schema import has_table, stored_quantities

NO_DEVICE = 0  # an id that none has


class StoredReading(NamedTuple):
    id: int
    time: float
    device: str
    fields: dict[str, Any]  # those of `field_names` that have a value


def scan(database: sqlite3.Connection, where: Where) -> Iterator[Columns]:
    """In parts of bounded size, and in no order."""
    yield from old_rows.scan(database, where)
    if has_table(database, "packs"):
        yield from packs.scan(database, where)
        yield from batches.scan(database, where)


def select(database: sqlite3.Connection, where: Where) -> Columns:
    """In order of arrival."""
    return join(scan(database, where)).in_order()


def whole_step(database: sqlite3.Connection, after: int, last: int) -> Columns:
    """All with those ids, in no order and in as little memory as can be."""
    most_keys = len(WORKED_OUT) + len(stored_quantities(database))
    return gather(scan(database, Where(after=after, last=last)), max(0, last - after), most_keys)


def stretches(database: sqlite3.Connection, where: Where) -> list[Stretch]:
    """Ranges of ids, in order, with all that is wanted. They stay true wherever the readings are moved."""
    found = old_rows.stretches(database, where)
    if has_table(database, "packs"):
        found += packs.stretches(database, where) + batches.stretches(database, where)
    joined = [Stretch(0, 0, packs.READINGS_A_STEP)]
    for after, last, count in sorted(found):
        before = joined[-1]
        if after <= before.last + packs.READINGS_A_STEP and before.readings + count <= packs.READINGS_A_STEP:
            joined[-1] = Stretch(before.after, max(last, before.last), before.readings + count)
        elif last > before.last:
            joined.append(Stretch(max(after, before.last), last, count))
    return joined[1:]


def following(database: sqlite3.Connection, after: int, most: int) -> Columns:
    """The next in order of arrival. There are none only at the end of the record."""
    parts: list[Columns] = []
    width = max(most, batches.READINGS_A_PART)
    while most and (first := first_after(database, after)) is not None:
        after = first - 1 + width
        parts.append(select(database, Where(after=first - 1, last=after)).take(slice(most)))
        most -= len(parts[-1])
        width = min(2 * width, packs.READINGS_A_STEP)  # retention has thinned them here
    return join(parts)


def first_after(database: sqlite3.Connection, after: int) -> int | None:
    """No reading that follows `after` has a lower id."""
    firsts = [old_rows.first_after(database, after)]
    if has_table(database, "packs"):
        step = packs.step_after(database, after)
        firsts += [batches.first_after(database, after), max(after, step[0]) + 1 if step else None]
    return min(filter(None, firsts), default=None)


def last_stored(database: sqlite3.Connection) -> int:
    """No reading has a higher id."""
    last = old_rows.last_id(database)
    if has_table(database, "packs"):
        for table in ("packs", "batches"):
            last = max(last, database.execute(f"SELECT max(last) FROM {table}").fetchone()[0] or 0)
    return last


def tally(database: sqlite3.Connection) -> tuple[int, float | None]:
    """How many readings there are, and the time of the last to arrive. Raises if a checksum is wrong."""
    count = 0
    if has_table(database, old_rows.TABLE):
        [(count,)] = database.execute(f"SELECT count(*) FROM {old_rows.TABLE}")
    for table in ("packs", "batches") if has_table(database, "packs") else ():
        for readings, body in database.execute(f"SELECT readings, body FROM {table}"):
            checked(body)
            count += readings
    for after, last, _ in reversed(stretches(database, Where())):
        if len(newest := select(database, Where(after=after, last=last))):
            return count, int(newest["time"][-1]) / 1000
    return count, None


def device_id(database: sqlite3.Connection, name: str) -> int:
    return int(
        (database.execute("SELECT id FROM devices WHERE name = ?", [name]).fetchone() or [NO_DEVICE])[0]
    )


def device_names(database: sqlite3.Connection, columns: Columns) -> list[str]:
    """Of each reading."""
    ids, places = np.unique(columns["device"], return_inverse=True)
    # As one value, since after each row this thread would wait its turn for the interpreter.
    [(names,)] = database.execute(
        "SELECT json_group_object(id, name) FROM devices WHERE id IN (SELECT value FROM json_each(?))",
        [str(ids.tolist())],
    )
    by_id = from_json(names)
    if len(by_id) < len(ids):
        raise Damaged("the record is damaged: a device's name is lost")
    listed: list[str] = np.array([by_id[str(each)] for each in ids.tolist()], object)[places].tolist()
    return listed


def field_names(database: sqlite3.Connection) -> list[str]:
    return ["boot", "seq", *stored_quantities(database), "area", "zone", *WORKED_OUT]


def as_readings(database: sqlite3.Connection, columns: Columns) -> list[StoredReading]:
    if not len(columns):
        return []
    rows = {name: columns[name] for name in (*WHOLE[3:], *columns.keys)} | {"area": columns.areas}
    has = {name: rows[name] != ABSENT for name in WHOLE[3:]} | {"area": columns.areas.astype(bool)}
    has |= dict(zip(columns.keys, ~np.isnan(columns.values), strict=True))
    names = [name for name in field_names(database) if name in rows]
    shapes = np.packbits([has[name] for name in names], axis=0)
    fields = np.empty(len(columns), object)
    for alike in runs(np.lexsort(shapes), *shapes):
        present = [name for name in names if has[name][alike[0]]]
        cells = [
            (rows[name][alike] != 0 if name in FLAGS else rows[name][alike]).tolist() for name in present
        ]
        each_reading = zip(*cells, strict=True) if cells else [()] * len(alike)
        fields[alike] = [dict(zip(present, each)) for each in each_reading]  # noqa: B905 (`strict` is slow)
    ids, times = columns["id"].tolist(), (columns["time"] / 1000).tolist()
    new = tuple.__new__  # twice as fast as the class's own
    every = zip(ids, times, device_names(database, columns), fields.tolist(), strict=True)
    return [new(StoredReading, each) for each in every]
