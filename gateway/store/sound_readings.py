"""Reads around damage, so that a damaged pack or batch costs only its own readings."""

import sqlite3
from typing import NamedTuple

from gateway.store import batches, old_rows, packs
from gateway.store.columns import Columns, Where, join
from gateway.store.schema import has_table, is_damage


class Loss(NamedTuple):
    """A pack or batch that cannot be read. Times are Unix milliseconds."""

    number: int
    readings: int
    earliest: int
    latest: int


def select_sound(database: sqlite3.Connection, where: Where, losses: set[Loss]) -> Columns:
    """As `readings.select`, but what is damaged is added to `losses`."""
    parts = [*old_rows.scan(database, where)]
    places = (packs.listed, packs.load), (batches.listed, batches.load)
    for listed, load in places if has_table(database, "packs") else ():
        for row in listed(database, where):
            try:
                parts.append(where.pick(load(database, row[0])))
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                losses.add(Loss(*row))
    if losses:
        database.rollback()  # a commit would raise the damage again
    return join(parts).in_order()
