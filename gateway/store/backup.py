"""Copies of the record and the logins: made while the gateway runs, and checked before they are trusted."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from gateway.model.errors import InputError
from gateway.model.times import iso
from gateway.provisioning.broker_files import BrokerFiles
from gateway.provisioning.files import make_private_folder
from gateway.store.codec import Damaged
from gateway.store.files import draft_in, explained, new_file, replace_record
from gateway.store.folder import claim
from gateway.store.logins import pack_logins, unpack_logins
from gateway.store.maintenance import GB, pack_everything
from gateway.store.readings import tally
from gateway.store.schema import (
    CAN_SHRINK,
    FILE_NAME,
    bring_up_to_date,
    connect,
    format_of,
    is_damage,
    open_to_read,
)

# Shows progress. It takes ticks that come until the work is done, and the work's name, and yields the ticks.
Show = Callable[[Iterable[None], str], Iterable[None]]
TICK_EVERY = 0.1  # s


@dataclass(frozen=True, slots=True)
class Copy:
    file: Path
    bytes: int
    readings: int
    last_reading: str | None
    logins: list[str]  # the other files and folders that it holds
    set_aside: Path | None = None  # what a restored copy replaced


def back_up(folder: Path, path: Path, keep_free: float, show: Show) -> Copy:
    """The record as of one instant, all packed, and without the pages that deleted readings have left."""
    with closing(open_to_read(folder)) as record, new_file(path) as draft:
        # Eating into the gateway's own reserve would have it delete readings.
        _check_room(record, path.parent, keep_free if draft.stat().st_dev == folder.stat().st_dev else 0)
        contents = _copy(record, folder / FILE_NAME, draft, show, packs=True)
        logins = pack_logins(folder, draft)
    return Copy(path, path.stat().st_size, *contents, logins)


def restore(folder: Path, path: Path, show: Show) -> Copy:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    with claim(folder), explained(path), closing(connect(path, "ro")) as backup, draft_in(folder) as draft:
        if not format_of(backup, path):
            raise InputError(f"{path} is not a Tunnelguard record")
        _check_room(backup, folder, 0)
        contents = _copy(backup, path, draft, show, packs=False)
        with closing(connect(draft, "rw")) as database:
            # A new salt keeps new alerts from taking the ids of those raised since the backup.
            database.execute("DELETE FROM documents WHERE (shelf, name) = ('gateway', 'salt')")
        logins = unpack_logins(draft, folder)
        if os.geteuid() == 0:  # under sudo, the files must still be the gateway's
            for each in draft.parent.rglob("*"):
                os.chown(each, folder.stat().st_uid, folder.stat().st_gid)
        aside = replace_record(folder, draft, "replaced", logins)
        if (broker := BrokerFiles(folder)).whole_config.exists():
            make_private_folder(broker.queues)  # a Mosquitto service does not start without it
        return Copy(path, path.stat().st_size, *contents, logins, aside)


def _check_room(database: sqlite3.Connection, folder: Path, keep_free: float) -> None:
    [size] = database.execute(
        """SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    ).fetchone()
    if (free := shutil.disk_usage(folder).free) < size + keep_free:
        raise InputError(
            f"{folder} has {free / GB:.2f} GB free, and {(size + keep_free) / GB:.2f} GB are needed. "
            "Make room, or use another disk"
        )


def _copy(
    source: sqlite3.Connection, name: Path, draft: Path, show: Show, packs: bool
) -> tuple[int, str | None]:
    try:
        with suppress(sqlite3.OperationalError):  # it cannot change the source, but holds for the copy
            source.execute(CAN_SHRINK)
        _run(show, "Copying", source, "VACUUM INTO ?", str(draft.absolute()))
        with closing(connect(draft, "rw")) as copy:
            if _run(show, "Checking", copy, "PRAGMA integrity_check(1)") != [("ok",)]:
                raise Damaged
            if packs:
                bring_up_to_date(copy, draft, journal="MEMORY")  # a draft that fails is thrown away
                for _ in show(pack_everything(copy), "Packing"):
                    pass
            count, last = tally(copy)
    except sqlite3.Error as error:
        if is_damage(error):
            raise InputError(f"{name} is damaged, so no copy was kept") from None
        raise
    return count, None if last is None else iso(last)


def _run(show: Show, doing: str, database: sqlite3.Connection, statement: str, *values: str) -> list[object]:
    """In a thread, so that a statement of many minutes can be watched and interrupted."""
    with ThreadPoolExecutor(1) as thread:
        rows = thread.submit(lambda: database.execute(statement, values).fetchall())

        def ticks() -> Iterator[None]:
            while wait([rows], TICK_EVERY).not_done:
                yield

        try:
            for _ in show(ticks(), doing):
                pass
        finally:
            database.interrupt()
    return rows.result()
