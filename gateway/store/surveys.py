"""Which rows of a survey sheet the record holds already. Retention never deletes them."""

import sqlite3
from collections.abc import Iterable

from pydantic_core import to_json

from gateway.store import index
from gateway.store.schema import quantity_columns, transaction


def stored_settlement(database: sqlite3.Connection, point: str, times: Iterable[int]) -> dict[int, float]:
    """By Unix millisecond. Where a value was corrected, the last."""
    if "settlement" not in quantity_columns(database):
        return {}
    with transaction(database, writes=False):
        rows = database.execute(
            """WITH point AS (SELECT id FROM devices WHERE name = ?2),
                wanted AS (SELECT value FROM json_each(?1))
            SELECT time, settlement FROM readings WHERE id IN (
                SELECT reading FROM reading_index
                WHERE minute IN (SELECT value / 60000 FROM wanted) AND device = (SELECT id FROM point)
                UNION ALL SELECT id FROM readings WHERE id > ?3 AND device = (SELECT id FROM point)
            ) AND time IN wanted AND settlement IS NOT NULL ORDER BY id""",
            [to_json(list(times)).decode(), point, index.indexed(database)],
        )
        return dict(rows)
