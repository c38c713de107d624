"""The layout of the record, and opening it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from gateway.model.errors import InputError

FILE_NAME = "record.sqlite"
APPLICATION_ID = 0x544E4C47  # "TNLG"
CACHED_STATEMENTS = 512
MOST_ROWS_A_STATEMENT, MOST_CELLS_A_STATEMENT = 256, 4096
# The write-ahead log is a few megabytes. It grows during a backup, and is then cut back to this.
LONGEST_IDLE_LOG = 16 * 2**20
# Deleted values are wiped.
WRITING = f"""PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = {LONGEST_IDLE_LOG};"""

# A change to the tables needs the next number, and a migration from this one.
FORMAT, FIRST_RELEASED = 3, 2
READING_TABLES = """
    -- In the order in which they were first seen.
    CREATE TABLE quantities (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE);

    -- Readings have ids in order of arrival, and times in Unix milliseconds. A batch is those of one commit,
    -- with the ids above `after` and up to `last`.
    CREATE TABLE batches (
        last INTEGER PRIMARY KEY AUTOINCREMENT, after INTEGER NOT NULL, readings INTEGER NOT NULL,
        earliest INTEGER NOT NULL, latest INTEGER NOT NULL, body BLOB NOT NULL
    );
    -- Here `after` and `last` are those of a step of packing, which all its packs share.
    -- The indexes hold all that a search asks, so that it reads no pack in vain.
    CREATE TABLE packs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, after INTEGER NOT NULL, last INTEGER NOT NULL,
        reach INTEGER NOT NULL, earliest INTEGER NOT NULL, latest INTEGER NOT NULL,
        low_device INTEGER NOT NULL, high_device INTEGER NOT NULL,
        readings INTEGER NOT NULL, surveyed INTEGER NOT NULL, body BLOB NOT NULL
    );
    CREATE INDEX packs_by_arrival ON packs (last, low_device, high_device, after, earliest, latest, readings);
    CREATE INDEX packs_by_time
        ON packs (reach, earliest, latest, low_device, high_device, after, last, readings);
    CREATE INDEX surveyed_packs
        ON packs (reach, earliest, latest, low_device, high_device, after, last, surveyed) WHERE surveyed;
"""
OTHER_TABLES = """
    CREATE TABLE devices (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);

    -- Alert events, inspections, assessments and people's actions, each as JSON.
    CREATE TABLE journal (
        id INTEGER PRIMARY KEY, time INTEGER NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL
    );
    CREATE INDEX journal_by_kind ON journal (kind);

    -- What a restart needs, as JSON: open alerts, baselines, ranges of `seq`, the outputs' cursors.
    CREATE TABLE documents (
        shelf TEXT, name TEXT, body BLOB NOT NULL, PRIMARY KEY (shelf, name)
    ) WITHOUT ROWID;

    -- A device's minute or hour: `span` seconds from `start`, with its place at the `latest` reading.
    -- Each quantity adds "KEY.count", "KEY.min", "KEY.sum" and "KEY.max". A block is sixty spans, so
    -- writes stay near the end and yet one device's rows lie together.
    CREATE TABLE rollups (
        span INTEGER, block INTEGER, device INTEGER, start INTEGER,
        latest INTEGER NOT NULL, area TEXT, zone INTEGER,
        PRIMARY KEY (span, block, device, start)
    ) WITHOUT ROWID;
    -- A block is as old as the last reading that arrived for it.
    CREATE TABLE blocks (
        span INTEGER, block INTEGER, reading INTEGER NOT NULL, PRIMARY KEY (span, block)
    ) WITHOUT ROWID;

    -- The last reading that had arrived after so many seconds of running.
    CREATE TABLE marks (running INTEGER PRIMARY KEY, reading INTEGER NOT NULL);
    -- The minutes in which an alert concerned a device.
    CREATE TABLE alerted (device INTEGER, minute INTEGER, PRIMARY KEY (device, minute)) WITHOUT ROWID;
    CREATE TABLE holds (
        id INTEGER PRIMARY KEY, since INTEGER NOT NULL, until INTEGER NOT NULL, reason TEXT NOT NULL,
        added INTEGER NOT NULL, added_by TEXT NOT NULL, released INTEGER, released_by TEXT
    );

    -- The settings and each model, from the time when they came into force.
    CREATE TABLE in_force (
        id INTEGER PRIMARY KEY, time INTEGER NOT NULL, name TEXT NOT NULL, body BLOB NOT NULL
    );
"""
# Format 2 has a row for each reading, with a column for each quantity after nine of its own.
OLD_QUANTITIES = "SELECT name FROM pragma_table_info('readings') WHERE cid >= 9 ORDER BY cid"
# Its rows stay where they are, for maintenance to pack.
FROM_FORMAT_2 = f"""{READING_TABLES}
    INSERT INTO quantities (key) {OLD_QUANTITIES};
    INSERT INTO sqlite_sequence SELECT 'batches', seq FROM sqlite_sequence WHERE name = 'readings';
"""
CAN_SHRINK = "PRAGMA auto_vacuum = INCREMENTAL"  # of a file that is yet to be made
# Documents that `checkpoints` makes from the journal. They are no part of the saved state.
CHECKPOINT_SHELVES = ("journal_stretches", "journal_checkpoints")


def open_to_write(folder: Path) -> sqlite3.Connection:
    path = folder / FILE_NAME
    try:
        database = sqlite3.connect(
            path, isolation_level=None, check_same_thread=False, cached_statements=CACHED_STATEMENTS
        )
        bring_up_to_date(database, path)
    except sqlite3.Error as error:
        raise InputError(f"{path}: cannot open the record: {error}") from error
    return database


def bring_up_to_date(database: sqlite3.Connection, path: Path, journal: str = "WAL") -> None:
    """Make the tables, or those that an older format lacks. It takes no longer for a large record."""
    if not (version := format_of(database, path)):
        database.execute(CAN_SHRINK)
    database.executescript(f"PRAGMA journal_mode = {journal}; {WRITING}")
    if version < FORMAT:
        tables = FROM_FORMAT_2 if version else READING_TABLES + OTHER_TABLES
        stamps = f"PRAGMA user_version = {FORMAT}; PRAGMA application_id = {APPLICATION_ID};"
        database.executescript(f"BEGIN IMMEDIATE; {tables} {stamps} COMMIT;")


def open_to_read(folder: Path) -> sqlite3.Connection:
    return _open_existing(folder, "ro")


def open_to_change(folder: Path) -> sqlite3.Connection:
    """For short transactions beside the writer's."""
    database = _open_existing(folder, "rw")
    database.executescript(WRITING)
    return database


def _open_existing(folder: Path, mode: str) -> sqlite3.Connection:
    path = folder / FILE_NAME
    if path.is_file():
        try:
            database = connect(path, mode)
            if format_of(database, path):
                return database
        except sqlite3.Error as error:
            raise InputError(f"{path}: cannot open the record: {error}") from error
        database.close()
    raise InputError(f"{folder} holds no record. Name the gateway's data folder with --data")


def connect(path: Path, mode: str) -> sqlite3.Connection:
    """Never makes the file."""
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)


def is_damage(error: BaseException) -> bool:
    """Whether the file is corrupt. A full, busy or missing disk is not damage."""
    code = getattr(error.__cause__ or error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def transaction(database: sqlite3.Connection, writes: bool = True) -> Iterator[None]:
    """All or nothing, and one view of the record throughout. Reading may join a transaction."""
    if database.in_transaction and not writes:
        yield
        return
    with database:
        database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        yield


def last_reading(database: sqlite3.Connection) -> int:
    """The highest id ever given, though its reading may be gone."""
    query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name IN ('batches', 'readings')"
    return int(database.execute(query).fetchone()[0])


def has_table(database: sqlite3.Connection, name: str) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_schema WHERE name = ?", [name]).fetchall())


def stored_quantities(database: sqlite3.Connection) -> list[str]:
    if not has_table(database, "quantities"):
        return old_quantities(database)
    return [key for (key,) in database.execute("SELECT key FROM quantities ORDER BY id")]


def old_quantities(database: sqlite3.Connection) -> list[str]:
    return [key for (key,) in database.execute(OLD_QUANTITIES)]


def insert_many(database: sqlite3.Connection, statement: str, width: int, cells: list[Any]) -> None:
    """Many rows a statement: after each statement this thread waits its turn for the interpreter."""
    done, most = 0, min(MOST_ROWS_A_STATEMENT, max(1, MOST_CELLS_A_STATEMENT // width))
    while left := (len(cells) - done) // width:
        # Powers of two keep the number of prepared statements small.
        rows = 1 << min(most, left).bit_length() - 1
        database.execute(_with_values(statement, width, rows), cells[done : done + rows * width])
        done += rows * width


@lru_cache(maxsize=CACHED_STATEMENTS)
def _with_values(statement: str, width: int, rows: int) -> str:
    return f"{statement} VALUES " + ",".join([f"({','.join('?' * width)})"] * rows)


def format_of(database: sqlite3.Connection, path: Path) -> int:
    """That of a release, or 0 for a file with no tables yet. Any other is refused."""
    [version] = database.execute("PRAGMA user_version").fetchone()
    [application] = database.execute("PRAGMA application_id").fetchone()
    if application != APPLICATION_ID and database.execute("SELECT 1 FROM sqlite_schema").fetchone():
        raise InputError(f"{path} is not a Tunnelguard record")
    if version > FORMAT:
        raise InputError(f"{path} was written by a newer Tunnelguard (format {version}). Upgrade this one")
    if 0 < version < FIRST_RELEASED:
        raise InputError(
            f"{path} is in format {version}, from before the first release, and cannot be opened. "
            "Move it aside, or choose another --data"
        )
    return int(version)
