"""One round of maintenance on the record: make room, roll up, pack, and delete what is old."""

import shutil
import sqlite3
from contextlib import closing
from itertools import chain, islice
from math import inf
from pathlib import Path

from gateway.config.settings import Settings
from gateway.store import batches, checkpoints, packing, packs, rollups
from gateway.store.cursors import read_cursor
from gateway.store.retention import RUNNING, Retention, Steps
from gateway.store.schema import FILE_NAME, bring_up_to_date, last_reading, open_to_change

GB = 1e9
# Deleting stops at `free_gb`, so the alert needs more than that to clear, or it would come and go.
CLEARS_AT = 1.25
# Packing waits so long for a whole step's readings, since more of them pack better.
PACK_EVERY = 240.0  # s
# After so many steps of the migration, the rest of maintenance has its turn.
MIGRATION_STEPS = 50
ROWS_ON_A_FULL_DISK = 4096  # of a step of the migration, which must then fit in the write-ahead log as it is


class Maintenance:
    def __init__(self, folder: Path) -> None:
        self.is_short_of_room = False
        self.is_migrating = False
        self._folder = folder
        self._packed = -inf  # the clock when nothing was last left waiting
        self._started: float | None = None  # the clock less the running time of all runs

    def round(self, settings: Settings, clock: float) -> Steps:
        """`clock` is in seconds, from any monotonic clock."""
        with closing(_open(self._folder)) as database:
            if self._started is None:
                self._started = clock - read_cursor(database, RUNNING)
            retention = Retention(database, settings, round(clock - self._started))
            # First, because on a full disk all else may fail.
            yield from self._make_room(database, retention, settings.storage.free_gb * GB)
            retention.mark()
            yield from retention.note_alerts()
            is_due = clock - self._packed >= PACK_EVERY
            yield from _pack(database, leaving=0 if is_due else packs.READINGS_A_STEP - 1)
            if is_due:
                self._packed = clock
            yield from islice(_migrate(database), MIGRATION_STEPS)
            self.is_migrating = packing.is_migrating(database)
            yield from retention.expire()
            if is_due:
                yield from _shrink(database)
            while checkpoints.extend(database, settings.areas):
                yield

    def _make_room(self, database: sqlite3.Connection, retention: Retention, wanted: float) -> Steps:
        room = self._room(database)
        self.is_short_of_room = room < wanted * (CLEARS_AT if self.is_short_of_room else 1)
        if room < wanted:
            # Migrating frees much, and loses nothing.
            for _ in chain(_migrate(database, ROWS_ON_A_FULL_DISK), retention.make_room()):
                yield
                if self._room(database) >= wanted:
                    break

    def _room(self, database: sqlite3.Connection) -> int:
        """New readings fill the pages that old ones left."""
        query = "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
        return shutil.disk_usage(self._folder).free + int(database.execute(query).fetchone()[0])


def catch_up(folder: Path) -> None:
    """Roll up and pack all that waits, now. It deletes nothing."""
    with closing(_open(folder)) as database:
        for _ in pack_everything(database):
            pass


def pack_everything(database: sqlite3.Connection) -> Steps:
    yield from chain(_pack(database, leaving=0), _migrate(database), _shrink(database))


def _open(folder: Path) -> sqlite3.Connection:
    database = open_to_change(folder)
    bring_up_to_date(database, folder / FILE_NAME)
    # The next commit makes this work durable too. Lost before that, it is done again.
    database.executescript(
        "PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -500;"
    )
    return database


def _pack(database: sqlite3.Connection, leaving: int) -> Steps:
    """Roll up and pack, until at most so many of the readings that are there now are left."""
    last = last_reading(database) - leaving
    while True:
        rolled, first = read_cursor(database, rollups.CURSOR), batches.first_after(database, 0) or inf
        # Rolling up keeps a step ahead, since batches are quicker to read than packs.
        if rolled < min(last, first - 1 + packs.READINGS_A_STEP):
            rollups.roll_up(database)
        elif first <= last:
            packing.pack(database)
        else:
            return
        yield


def _migrate(database: sqlite3.Connection, most: int | None = None) -> Steps:
    while packing.is_migrating(database):
        packing.migrate(database, most or packs.READINGS_A_STEP)
        yield


def _shrink(database: sqlite3.Connection) -> Steps:
    while packing.shrink(database):
        yield
