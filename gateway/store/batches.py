"""The newest readings: one row for each commit, which is quick to write. Maintenance packs them."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import msgspec
import numpy as np

from gateway.store.cells import Batch, milliseconds
from gateway.store.codec import decoding, seal, unseal
from gateway.store.columns import EVERYTHING, WHOLE, WORKED_OUT, Columns, Stretch, Where, join

READINGS_A_PART = 4096  # decoded at once
_MATCHING = """FROM batches WHERE last > :after AND last <= :end_of_last
    AND after < :last AND latest >= :start AND earliest < :end"""


# Keys, and the bytes of the whole numbers and the values, reading by reading; and the areas.
Group = tuple[tuple[str, ...], memoryview, memoryview, list[str | None]]
_groups_in = msgspec.msgpack.Decoder(list[Group]).decode


def add(database: sqlite3.Connection, batch: Batch) -> None:
    content = [
        (WORKED_OUT + keys, each.whole, each.values, each.areas) for keys, each in batch.groups.items()
    ]
    span = milliseconds(batch.earliest), milliseconds(batch.latest)
    row = [batch.last, batch.after, batch.last - batch.after, *span, seal(content)]
    database.execute("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?)", row)


@decoding()
def decode(bodies: Iterable[bytes], where: Where = EVERYTHING) -> Columns:
    by_keys = defaultdict(list)
    for body in bodies:
        for group in _groups_in(unseal(body)):
            by_keys[group[0]].append(group)
    parts = []
    for keys, groups in by_keys.items():
        _, whole, values, areas = zip(*groups, strict=True)
        columns = Columns(
            np.frombuffer(b"".join(whole), "<i8").reshape(-1, len(WHOLE)).T,
            keys,
            np.frombuffer(b"".join(values), "<f8").reshape(-1, len(keys)).T,
            np.fromiter(chain.from_iterable(areas), object),
        )
        part = where.pick(columns)
        # The record has one zero: adding it turns -0.0 into 0.0, and changes nothing else.
        parts.append(Columns(part.whole, keys, np.add(part.values, 0.0, order="C"), part.areas))
    return join(parts)


def scan(database: sqlite3.Connection, where: Where) -> Iterator[Columns]:
    bodies, count = [], 0
    query = f"SELECT readings, body {_MATCHING} ORDER BY last"
    for readings, body in database.execute(query, _bounded(database, where)):
        bodies.append(body)
        if (count := count + readings) >= READINGS_A_PART:
            yield decode(bodies, where)
            bodies, count = [], 0
    if bodies:
        yield decode(bodies, where)


def stretches(database: sqlite3.Connection, where: Where) -> list[Stretch]:
    query = f"SELECT min(after), max(last), sum(readings) {_MATCHING} GROUP BY last / {READINGS_A_PART}"
    return [Stretch(*row) for row in database.execute(query, _bounded(database, where))]


def listed(database: sqlite3.Connection, where: Where) -> list[tuple[int, int, int, int]]:
    """The last id, the count of readings, and the earliest and latest time."""
    query = f"SELECT last, readings, earliest, latest {_MATCHING}"
    return database.execute(query, _bounded(database, where)).fetchall()


def load(database: sqlite3.Connection, last: int) -> Columns:
    return decode(database.execute("SELECT body FROM batches WHERE last = ?", [last]).fetchone())


def first_after(database: sqlite3.Connection, after: int) -> int | None:
    """No reading here that follows `after` has a lower id."""
    row = database.execute(
        "SELECT after FROM batches WHERE last > ? ORDER BY last LIMIT 1", [after]
    ).fetchone()
    return max(after, row[0]) + 1 if row else None


def end_of(database: sqlite3.Connection, reading: int) -> int:
    """The last id of the batch that has this one, or else of the newest."""
    query = """SELECT coalesce(
        (SELECT min(last) FROM batches WHERE last >= ?), (SELECT max(last) FROM batches), 0)"""
    return int(database.execute(query, [reading]).fetchone()[0])


def edit(database: sqlite3.Connection, ids: Iterable[int], change: Callable[[Columns], Columns]) -> None:
    """Pass the batches that have any of these readings through `change`."""
    query = "SELECT last, body FROM batches WHERE last = ?"
    for end in {end_of(database, reading) for reading in ids}:
        for last, body in database.execute(query, [end]).fetchall():
            new = change(decode([body]))
            whole, values = new.whole.T.astype("<i8").tobytes(), new.values.T.astype("<f8").tobytes()
            body = seal([(new.keys, whole, values, new.areas.tolist())] if len(new) else [])
            database.execute(
                "UPDATE batches SET readings = ?, body = ? WHERE last = ?", [len(new), body, last]
            )


def _bounded(database: sqlite3.Connection, where: Where) -> dict[str, object]:
    return where._asdict() | {"end_of_last": end_of(database, where.last)}
