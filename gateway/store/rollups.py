"""Sums up each device's minutes and hours, following the readings in order of arrival.

Counts and sums add, so a late reading joins its own minute whenever it comes.
"""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gateway.model.quantities import EMERGENCY_FLAGS
from gateway.model.readings import is_set_aside
from gateway.model.times import HOUR, MINUTE
from gateway.store import packs
from gateway.store.columns import WORKED_OUT, Columns, Floats, Where, run_starts
from gateway.store.cursors import read_cursor, write_cursor
from gateway.store.readings import first_after, whole_step
from gateway.store.schema import insert_many, last_reading, stored_quantities, transaction

SPANS_A_BLOCK = 60
CURSOR = "rollups"
CORRECTIONS = "corrections"  # a count, which shows that readings have changed
# A step ends at this many rows, which bounds the time for which it keeps commits waiting. With fewer
# than the site has devices, each reading would be a row of its own.
ROWS_A_STEP = 12_000
ROWS_A_PART = 512  # turned into Python's numbers at once

# How each part of two roll-ups merges.
PARTS = {"count": "{0} + {1}", "min": "min({0}, {1})", "sum": "{0} + {1}", "max": "max({0}, {1})"}


class Summaries(NamedTuple):
    """Of each device's minutes."""

    latest: Columns  # the last reading of each
    parts: Floats  # by key, part and summary. NaN where a key has no value


def measured_keys(database: sqlite3.Connection) -> list[str]:
    keys = (
        key for key in stored_quantities(database) if key not in EMERGENCY_FLAGS and not is_set_aside(key)
    )
    return [*WORKED_OUT, *keys]


def rolled_keys(database: sqlite3.Connection) -> list[str]:
    names = [row[1] for row in database.execute("PRAGMA table_info(rollups)")]
    return [name.removesuffix(".count") for name in names if name.endswith(".count")]


def unrolled(database: sqlite3.Connection) -> int:
    return last_reading(database) - read_cursor(database, CURSOR)


def summarise(columns: Columns, keys: Sequence[str]) -> Summaries:
    order = np.lexsort((columns["id"], columns["time"], columns["device"]))
    starts = run_starts(columns["device"][order], columns["time"][order] // 60_000)
    parts = np.empty((len(keys), len(PARTS), len(starts)))
    for key, (count, least, total, most) in zip(keys, parts, strict=True):
        values = columns[key][order]
        has = ~np.isnan(values)
        count[:] = np.add.reduceat(has, starts, dtype=np.int64)
        least[:], most[:] = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
        with np.errstate(over="ignore", invalid="ignore"):
            total[:] = np.add.reduceat(np.where(has, values, 0), starts)
        total[count == 0] = count[count == 0] = np.nan
    return Summaries(columns.take(order[np.roll(starts, -1) - 1]), parts)


def roll_up(database: sqlite3.Connection) -> None:
    """Take one step. The sums are made in a private table, and only merging them locks the record."""
    with transaction(database, writes=False):
        (after, corrections), measured = _progress(database), measured_keys(database)
        end = last_reading(database)
        after_gap = (first_after(database, after) or end + 1) - 1
        last = min(end, after_gap + packs.READINGS_A_STEP)
        columns = whole_step(database, after_gap, last)
        keys = [key for key in measured if key in columns.keys]
        while (rows := len((summaries := summarise(columns, keys)).latest)) > ROWS_A_STEP:
            last = after_gap + max(ROWS_A_STEP, (last - after_gap) * ROWS_A_STEP * 3 // 4 // rows)
            columns = Where(last=last).pick(columns)
        _write_fresh(database, keys, summaries)
    with transaction(database):
        if _progress(database) != (after, corrections):
            return  # the sums may hold a value that is gone, so the next step makes them again
        for key in sorted({*measured} - {*rolled_keys(database)}):
            for part in PARTS:
                database.execute(f'ALTER TABLE rollups ADD COLUMN "{key}.{part}" REAL')
        for span in (MINUTE, HOUR):
            _merge(database, keys, span, last)
        write_cursor(database, CURSOR, last)


def _progress(database: sqlite3.Connection) -> tuple[int, int]:
    return read_cursor(database, CURSOR), read_cursor(database, CORRECTIONS)


def _write_fresh(database: sqlite3.Connection, keys: list[str], summaries: Summaries) -> None:
    names = ["latest", "device", "area", "zone", *(f'"{key}.{part}"' for key in keys for part in PARTS)]
    database.execute("DROP TABLE IF EXISTS temp.fresh")
    database.execute(f"CREATE TEMP TABLE fresh ({', '.join(names)})")
    for start in range(0, len(summaries.latest), ROWS_A_PART):
        part = slice(start, start + ROWS_A_PART)
        latest = summaries.latest.take(part)
        cells = np.empty((len(names), len(latest)), object)
        cells[0], cells[1], cells[2], cells[3] = (
            latest["time"],
            latest["device"],
            latest.areas,
            latest.listed("zone"),
        )
        cells[4:] = summaries.parts[:, :, part].reshape(-1, len(latest))  # SQLite stores NaN as NULL
        insert_many(database, "INSERT INTO fresh", len(names), cells.T.ravel().tolist())


def _merge(database: sqlite3.Connection, keys: list[str], span: int, last: int) -> None:
    merges = {f'"{key}.{part}"': merge for key in keys for part, merge in PARTS.items()}
    columns, block = "".join(f", {column}" for column in merges), f"latest / {1000 * span * SPANS_A_BLOCK}"
    updates = "".join(
        f"{column} = coalesce({merge.format(column, f'excluded.{column}')}, {column}, excluded.{column}), "
        for column, merge in merges.items()
    )
    database.execute(
        f"""INSERT INTO rollups (span, block, device, start, latest, area, zone {columns})
        SELECT {span}, {block}, device, latest / {1000 * span} * {span}, latest, area, zone {columns}
        FROM fresh WHERE true
        ON CONFLICT DO UPDATE SET {updates} latest = max(latest, excluded.latest),
            area = iif(excluded.latest >= latest, excluded.area, area),
            zone = iif(excluded.latest >= latest, excluded.zone, zone)"""
    )
    database.execute(f"REPLACE INTO blocks SELECT DISTINCT {span}, {block}, ? FROM fresh", [last])
