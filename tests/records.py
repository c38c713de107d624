"""Records made by hand, aged on a simulated clock, and spoilt."""

import sqlite3
from contextlib import closing
from pathlib import Path

from gateway.config.settings import Settings
from gateway.store.maintenance import Maintenance
from gateway.store.reader import Reader, Selection
from gateway.store.schema import FILE_NAME


def query(folder: Path, statement: str, *values: object) -> list[tuple]:
    with closing(sqlite3.connect(folder / FILE_NAME, timeout=60)) as database, database:
        return database.execute(statement, values).fetchall()


def stored_fields(folder: Path, *names: str) -> list[tuple]:
    """Of each reading, in order of arrival."""
    with closing(Reader(folder)) as reader:
        rows = [row.fields | {"id": row.id} for row in reader.readings(Selection())]
    return [tuple(map(row.get, names)) for row in rows]


def let_pass(folder: Path, days: float, **settings: object) -> Maintenance:
    """As a gateway that starts, and runs for so long with nothing coming in. It keeps readings a week."""
    maintenance = Maintenance(folder)
    settings["storage"] = {"free_gb": 0, "readings_days": 7} | settings.get("storage", {})
    for clock in (0, days * 86_400):
        list(maintenance.round(Settings.model_validate(settings), clock))
    return maintenance


def spoil(folder: Path, table: str) -> None:
    """Overwrite a table's first page, as a failing memory card does."""
    [(page,)] = query(folder, "SELECT rootpage FROM sqlite_schema WHERE name = ?", table)
    while query(folder, "PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
        pass  # another checkpoint is under way
    with (folder / FILE_NAME).open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xa5" * 4096)
