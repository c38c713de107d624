"""Each device's place and gases, a minute at a time."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from math import isnan
from typing import Any, NamedTuple

from gateway.model.times import HOUR, MINUTE
from gateway.monitor.rules.exposure_air import GasLevel, Place
from gateway.store.columns import Where
from gateway.store.cursors import read_cursor
from gateway.store.readings import device_names, scan
from gateway.store.rollups import CURSOR, PARTS, SPANS_A_BLOCK, measured_keys, rolled_keys, summarise
from gateway.store.schema import transaction


class Minute(NamedTuple):
    start: int
    places: dict[str, Place]  # of each device that was heard in it
    levels: dict[tuple[str, str], GasLevel]  # by device and quantity


ROLLED = f"FROM rollups JOIN devices ON devices.id = device WHERE span = {MINUTE} AND block = ?"
Sums = dict[tuple[int, str, str], Sequence[float]]  # the parts of a roll-up, by minute, device and quantity


def minutes_of(database: sqlite3.Connection, hour: int, keys: Collection[str]) -> list[Minute]:
    """The sixty of that hour since 1970."""
    minutes = {start: Minute(start, {}, {}) for start in range(hour * HOUR, (hour + 1) * HOUR, MINUTE)}
    with transaction(database, writes=False):
        for start, device, area, zone in database.execute(f"SELECT start, name, area, zone {ROLLED}", [hour]):
            minutes[start].places[device] = area, zone
        sums = _rolled(database, hour, [key for key in rolled_keys(database) if key in keys])
        _add_newest(database, hour, [key for key in measured_keys(database) if key in keys], minutes, sums)
    for (start, device, key), (count, least, total, most) in sums.items():
        if not isnan(total):  # which a sum of huge values can be
            minutes[start].levels[device, key] = GasLevel(least, total / count, most)
    return list(minutes.values())


def _rolled(database: sqlite3.Connection, hour: int, keys: list[str]) -> Sums:
    """Most rows are those of tags that measure none of these, and stay in SQLite."""
    columns = "".join(f', "{key}.{part}"' for key in keys for part in PARTS)
    has_any = " OR ".join(f'"{key}.count" > 0' for key in keys) or "false"
    return {
        (row[0], row[1], key): row[at : at + len(PARTS)]
        for row in database.execute(f"SELECT start, name {columns} {ROLLED} AND ({has_any})", [hour])
        for key, at in zip(keys, range(2, len(row), len(PARTS)), strict=True)
        if row[at] and row[at + 2] is not None
    }


def _add_newest(
    database: sqlite3.Connection, hour: int, keys: list[str], minutes: dict[int, Minute], sums: Sums
) -> None:
    """Those readings are not rolled up yet, though others of their minute may be."""
    where = Where(None, hour * HOUR * 1000, (hour + 1) * HOUR * 1000, after=read_cursor(database, CURSOR))
    placed_at: dict[tuple[int, str], tuple[int, int]] = {}
    for part in scan(database, where):
        latest, parts = summarise(part, keys)
        cells = latest["time"].tolist(), latest["id"].tolist(), latest.areas, latest.listed("zone")
        by_summary = parts.transpose(2, 0, 1).tolist()
        for device, levels, time, number, area, zone in zip(
            device_names(database, latest), by_summary, *cells, strict=True
        ):
            start = time // 60_000 * MINUTE
            if (time, number) >= placed_at.get((start, device), (time, number)):
                placed_at[start, device], minutes[start].places[device] = (time, number), (area, zone)
            for key, (count, least, total, most) in zip(keys, levels, strict=True):
                if count > 0:
                    old = sums.get((start, device, key), (0, least, 0, most))
                    sums[start, device, key] = (
                        old[0] + count,
                        min(old[1], least),
                        old[2] + total,
                        max(old[3], most),
                    )


def fill_from_hour(database: sqlite3.Connection, minutes: list[Minute], keys: Collection[str]) -> bool:
    """Where a device's minutes have expired, its hour stands for each of them up to its last reading.

    Says whether any had.
    """
    hour, heard = minutes[0].start // HOUR, set[str]().union(*(minute.places for minute in minutes))
    keys = [key for key in rolled_keys(database) if key in keys]
    columns = "".join(f', "{key}.min", "{key}.sum" / "{key}.count", "{key}.max"' for key in keys)
    rows = database.execute(
        f"""SELECT name, area, zone, latest / 1000 {columns} FROM rollups JOIN devices ON devices.id = device
        WHERE span = {HOUR} AND block = ? AND start = ?""",
        [hour // SPANS_A_BLOCK, hour * HOUR],
    ).fetchall()
    expired = [row for row in rows if row[0] not in heard]
    for device, area, zone, latest, *values in expired:
        levels = {(device, key): level for key, level in _by_key(keys, values)}
        for minute in minutes[: latest % HOUR // MINUTE + 1]:
            minute.places[device] = area, zone
            minute.levels.update(levels)
    return bool(expired)


def _by_key(keys: list[str], values: list[Any]) -> Iterator[tuple[str, GasLevel]]:
    for number, key in enumerate(keys):
        if (level := GasLevel(*values[3 * number : 3 * number + 3])).mean is not None:
            yield key, level
