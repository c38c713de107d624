"""Readings packed by device and time.

A step of packing takes a range of ids, sorts it by device, and cuts it into packs. So a query for one device
decodes one pack of each step, slow devices share packs, and the order of arrival is found a step at a time.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np

from gateway.model.quantities import MONITORED
from gateway.store.codec import decode_pack, encode_pack
from gateway.store.columns import ENDLESS, Columns, Stretch, Where, runs
from gateway.store.schema import insert_many

READINGS_A_STEP = 65_536  # which bounds the memory that maintenance needs
READINGS_A_PACK = 1024
HOUR_MS = 3_600_000
# A pack's `reach` is the first of these that its period fits in. Among packs of one reach, those that touch
# a period begin at most that long before it, so an index finds them.
REACHES = [4**power for power in range(9, 32)]  # ms

Row = tuple[int | bytes, ...]
_COLUMNS = "after, last, reach, earliest, latest, low_device, high_device, readings, surveyed, body"
_WANTED = """latest >= :start AND earliest < :end AND last > :after AND after < :last
    AND (:device IS NULL OR :device BETWEEN low_device AND high_device)"""
_BY_TIME = f"""json_each('{REACHES}') AS reaches CROSS JOIN packs INDEXED BY {{}}
    WHERE reach = value AND earliest >= :start - value AND {_WANTED}"""
_BY_ARRIVAL = f"""packs INDEXED BY packs_by_arrival WHERE {_WANTED}
    AND last <= coalesce((SELECT min(last) FROM packs WHERE last >= :last), :last)"""


def make(columns: Columns, after: int, last: int) -> list[Row]:
    """The rows for readings of the step that has those ids."""
    if not len(columns):
        return []
    times, devices, surveyed = columns["time"], columns["device"], columns.has(MONITORED)
    # Late readings lie apart, or they would stretch the period of the others' packs.
    lateness = np.frexp((times.max() - times) // HOUR_MS)[1]
    kinds = 2 * lateness + surveyed
    return [
        _row(columns.take(which), after, last, bool(surveyed[which[0]]))
        for run in runs(np.lexsort((columns["id"], devices, kinds)), kinds)
        for which in np.array_split(run, -(-len(run) // READINGS_A_PACK))
    ]


def _row(pack: Columns, after: int, last: int, is_surveyed: bool) -> Row:
    earliest, latest = int(pack["time"].min()), int(pack["time"].max())
    reach = next(reach for reach in REACHES if reach >= latest - earliest)
    low, high = int(pack["device"][0]), int(pack["device"][-1])
    return after, last, reach, earliest, latest, low, high, len(pack), is_surveyed, encode_pack(pack)


def add(database: sqlite3.Connection, rows: list[Row]) -> None:
    insert_many(database, f"INSERT INTO packs ({_COLUMNS})", _COLUMNS.count(",") + 1, [*chain(*rows)])


def scan(database: sqlite3.Connection, where: Where) -> Iterator[Columns]:
    for (body,) in database.execute(f"SELECT body FROM {_matching(where)}", where._asdict()):
        yield decode_pack(body, where)


def stretches(database: sqlite3.Connection, where: Where) -> list[Stretch]:
    query = f"SELECT after, last, sum(readings) FROM {_matching(where)} GROUP BY last"
    return [Stretch(*row) for row in database.execute(query, where._asdict())]


def step_after(database: sqlite3.Connection, after: int) -> tuple[int, int] | None:
    """The `after` and `last` of the first step that goes beyond this id."""
    query = "SELECT after, last FROM packs WHERE last > ? ORDER BY last LIMIT 1"
    step: tuple[int, int] | None = database.execute(query, [after]).fetchone()
    return step


def surveyed(database: sqlite3.Connection, where: Where) -> list[tuple[int, int, int]]:
    """The number, and the earliest and latest time, of each pack with values of monitored points."""
    query = f"SELECT packs.id, earliest, latest FROM {_BY_TIME.format('surveyed_packs')} AND surveyed"
    return database.execute(query, where._asdict()).fetchall()


def listed(database: sqlite3.Connection, where: Where) -> list[tuple[int, int, int, int]]:
    """The number, the count of readings, and the earliest and latest time. It reads only an index."""
    query = f"SELECT packs.id, readings, earliest, latest FROM {_matching(where)}"
    return database.execute(query, where._asdict()).fetchall()


def load(database: sqlite3.Connection, number: int) -> Columns:
    return decode_pack(*database.execute("SELECT body FROM packs WHERE id = ?", [number]).fetchone())


def edit(database: sqlite3.Connection, numbers: Iterable[int], change: Callable[[Columns], Columns]) -> None:
    for number in numbers:
        query = "DELETE FROM packs WHERE id = ? RETURNING after, last, body"
        [(after, last, body)] = database.execute(query, [number])
        add(database, make(change(decode_pack(body)), after, last))


def _matching(where: Where) -> str:
    is_timed = (where.start, where.end) != (-ENDLESS, ENDLESS)
    return _BY_TIME.format("packs_by_time") if is_timed and not where.after else _BY_ARRIVAL
