"""Takes corrected and withdrawn values out of the readings, and out of their minutes and hours."""

import sqlite3
from collections import defaultdict
from functools import partial

import numpy as np

from gateway.model.changes import Replaced
from gateway.model.times import HOUR, MINUTE
from gateway.store import batches, old_rows, packs, rollups
from gateway.store.columns import ABSENT, WORKED_OUT, Columns, Where, join
from gateway.store.cursors import read_cursor, write_cursor
from gateway.store.surveys import StoredValue, StoredValues

Gone = dict[str, set[int]]  # the ids of the readings that lose a value, by its key


def drop_replaced(database: sqlite3.Connection, replaced: list[Replaced]) -> None:
    """Within the writer's transaction, once the new values are in."""
    stored = StoredValues(database)
    gone: Gone = defaultdict(set)
    for each in replaced:
        gone[each.quantity] |= _drop_from_rollups(database, stored, each, gone[each.quantity])
    if not (ids := sorted(set[int]().union(*gone.values()))):
        return
    change = partial(_without, gone)
    batches.edit(database, np.intersect1d(ids, stored.recent["id"]).tolist(), change)
    packs.edit(
        database, [each for each, pack in stored.packs.items() if np.isin(pack["id"], ids).any()], change
    )
    if last_row := old_rows.last_id(database):
        wanted = (Where(after=each - 1, last=each) for each in ids if each <= last_row)
        old = join(part for where in wanted for part in old_rows.scan(database, where))
        old_rows.replace(database, old, change(old), gone.keys() & old.keys)
    write_cursor(database, rollups.CORRECTIONS, read_cursor(database, rollups.CORRECTIONS) + 1)


def _without(gone: Gone, columns: Columns) -> Columns:
    columns = columns.take(np.arange(len(columns)))  # a copy
    is_touched = np.zeros(len(columns), bool)
    for key, ids in gone.items():
        loses = np.isin(columns["id"], list(ids))
        columns[key][loses] = np.nan
        is_touched |= loses
    # A numbered reading stays, since it shows that its number is stored.
    says_more = columns.has({*columns.keys} - {"position", *WORKED_OUT}) | (columns["seq"] != ABSENT)
    return columns.take(says_more | ~is_touched)


def _drop_from_rollups(
    database: sqlite3.Connection, stored: StoredValues, replaced: Replaced, gone_already: set[int]
) -> set[int]:
    """Gives the ids of the readings whose value goes."""
    key, times = replaced.quantity, {round(time * 1000) for time in replaced.times}
    hours = {time // (1000 * HOUR) for time in times}
    minutes = [minute for hour in hours for minute in range(60 * hour, 60 * hour + 60)]
    values = [each for each in stored.within(replaced.device, key, minutes) if each.id not in gone_already]
    newest = {} if replaced.is_withdrawn else {each.time: each.id for each in values}
    gone = {each.id for each in values if each.time in times and each.id != newest.get(each.time)}
    if gone and key in rollups.rolled_keys(database):
        rolled = read_cursor(database, rollups.CURSOR)
        for span in MINUTE, HOUR:
            _sum_again(database, replaced, span, [each for each in values if each.id <= rolled], gone)
    return gone


def _sum_again(
    database: sqlite3.Connection, replaced: Replaced, span: int, values: list[StoredValue], gone: set[int]
) -> None:
    """Retention deletes no reading of the ground, so they are all there to be summed."""
    by_start = defaultdict(list)
    for each in values:
        by_start[each.time // 1000 // span * span].append(each)
    rows = []
    for start, all_of_it in by_start.items():
        if len(kept := [each.value for each in all_of_it if each.id not in gone]) < len(all_of_it):
            parts = (len(kept), min(kept), sum(kept), max(kept)) if kept else (None,) * 4
            rows.append((*parts, span, start // (span * rollups.SPANS_A_BLOCK), replaced.device, start))
    columns = ", ".join(f'"{replaced.quantity}.{part}" = ?' for part in rollups.PARTS)
    database.executemany(
        f"""UPDATE rollups SET {columns} WHERE span = ? AND block = ?
        AND device = (SELECT id FROM devices WHERE name = ?) AND start = ?""",
        rows,
    )
