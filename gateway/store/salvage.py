"""Sets a damaged record aside, and starts a new one with what can still be read.

That is the saved state, the journal, the holds and the settings' history. Readings stay behind:
copying gigabytes would keep the gateway from its work.
"""

import logging
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic_core import from_json

from gateway.model.errors import InputError
from gateway.model.events import AlertEvent
from gateway.store import rollups
from gateway.store.cursors import COLLECTION, read_cursor, write_cursor
from gateway.store.files import draft_in, explained, replace_record
from gateway.store.schema import (
    CHECKPOINT_SHELVES,
    FILE_NAME,
    connect,
    is_damage,
    last_reading,
    open_to_write,
    transaction,
)
from gateway.store.sequences import BARE_RANGES, RUNS, load_sequences, ranges_in, runs_in, save_ranges

log = logging.getLogger(__name__)

T = TypeVar("T")
Row = tuple[Any, ...]
# Given saved state by collection and name, raises ValueError if any of it cannot be loaded.
Load = Callable[[dict[str, dict[str, bytes]]], object]

LABEL = "damaged"
LAST_ENTRY = "salvaged"  # a cursor: the journal's numbers go on from here
# Outputs may have seen numbers that are now lost, and would skip them if they were given again.
NUMBERS_SKIPPED = 1_000_000
PARSERS: dict[str, Callable[[bytes], object]] = {COLLECTION: int, BARE_RANGES: ranges_in, RUNS: runs_in}
UNREADABLE = (sqlite3.DatabaseError, ValueError)


def damaged_records(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{LABEL}-*"))


def despite_damage(folder: Path, start: Callable[[], T], load: Load) -> T:
    """Give what `start` makes from the record, or else from what can be salvaged of it."""
    with explained(folder / FILE_NAME):
        try:
            return start()
        except (sqlite3.Error, InputError) as error:
            if not is_damage(error):
                raise
            set_aside(folder, load)
        except ValueError:  # SQLite does not notice damage within a value
            if not set_aside(folder, load, if_unsound=True):
                raise
        return start()


def set_aside(folder: Path, load: Load = len, if_unsound: bool = False) -> bool:
    """With `if_unsound`, the record stays unless a row of it proves to be spoilt."""
    with draft_in(folder) as draft:
        with (
            closing(connect(folder / FILE_NAME, "ro")) as old,
            closing(open_to_write(draft.parent)) as new,
            transaction(new),
        ):
            old.execute("PRAGMA writable_schema = ON")  # lets a file that was cut short be read
            old.text_factory = lambda text: text.decode(errors="replace")
            spoilt = _copy_journal(old, new) + _copy_documents(old, new, load)
            for table in ("holds", "in_force"):
                for row in _rows(old, table, "id"):
                    _insert(new, table, row)
            _carry_numbers_on(old, new)
        if if_unsound and not spoilt:
            return False
        log.error("The record is damaged, and is set aside in %s", replace_record(folder, draft, LABEL))
    return True


def _rows(database: sqlite3.Connection, table: str, *key: str) -> Iterator[Row]:
    """From the start up to the damage, and then from the end back to it."""
    for order in ("ASC", "DESC"):
        with suppress(*UNREADABLE):
            yield from database.execute(f"SELECT * FROM {table} ORDER BY {f' {order}, '.join(key)} {order}")
            return


def _insert(database: sqlite3.Connection, table: str, row: Row) -> None:
    database.execute(f"INSERT OR IGNORE INTO {table} VALUES ({','.join('?' * len(row))})", row)


def _copy_journal(old: sqlite3.Connection, new: sqlite3.Connection) -> int:
    spoilt = 0
    for row in _rows(old, "journal", "id"):
        try:
            (AlertEvent.model_validate_json if row[2] == "alert" else from_json)(str(row[3]))
        except ValueError:
            spoilt += 1
        else:
            _insert(new, "journal", row)
    return spoilt


def _copy_documents(old: sqlite3.Connection, new: sqlite3.Connection, load: Load) -> int:
    # Checkpoints may rest on entries that are lost. Maintenance makes them again.
    rows = [row for row in _rows(old, "documents", "shelf", "name") if row[0] not in CHECKPOINT_SHELVES]
    sound = _sift([row for row in rows if tuple(map(type, row)) == (str, str, bytes)], load)
    for row in sound:
        _insert(new, "documents", row)
    return len(rows) - len(sound)


def _sift(documents: list[Row], load: Load) -> list[Row]:
    """Those that load, found by halving."""
    saved: dict[str, dict[str, bytes]] = defaultdict(dict)
    try:
        for collection, name, body in documents:
            PARSERS.get(collection, from_json)(body)
            saved[collection][name] = body
        load(saved)
    except ValueError:
        half = len(documents) // 2
        return _sift(documents[:half], load) + _sift(documents[half:], load) if half else []
    return documents


def _carry_numbers_on(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    [last_entry] = new.execute("SELECT coalesce(max(id), 0) FROM journal").fetchone()
    cursors = [
        int(body) for (body,) in new.execute("SELECT body FROM documents WHERE shelf = ?", [COLLECTION])
    ]
    highest = max([last_entry, *cursors])
    with suppress(*UNREADABLE):
        highest = max(highest, last_reading(old))
        save_ranges(new, load_sequences(old)[0])
    highest += NUMBERS_SKIPPED
    new.execute("INSERT INTO sqlite_sequence VALUES ('batches', ?)", [highest])
    for name in (LAST_ENTRY, "sequences", rollups.CURSOR):
        write_cursor(new, name, highest)
    if not read_cursor(new, "alerts"):  # or every alert of the past would be published again
        write_cursor(new, "alerts", last_entry)
