"""Holds a gateway in the middle of each step of packing or migration, until a fault has struck there.

A step takes milliseconds, and random faults would miss it. The two sides share two bytes of a file.
"""

import mmap
import sqlite3
import time
from functools import partial
from pathlib import Path

IS_OVER, HELD_IN = 0, 1  # the bytes
# The statement with which each kind of step begins to swap readings for their packs.
SWAPS = {"packing": "DELETE FROM batches WHERE last <=", "migration": "DELETE FROM readings WHERE id <="}
KINDS = [None, *SWAPS]
POLL = 0.01  # s


def _share(path: Path) -> mmap.mmap:
    with path.open("r+b") as file:
        return mmap.mmap(file.fileno(), 2)


class Steps:
    """The campaign's side."""

    def __init__(self, path: Path) -> None:
        path.write_bytes(bytes(2))
        self._shared = _share(path)

    def wait_for_one(self, patience: float) -> str | None:
        """The kind of step in which the gateway now stands, if it came to one in time."""
        deadline = time.monotonic() + patience
        while not self._shared[HELD_IN] and time.monotonic() < deadline:
            time.sleep(POLL)
        return KINDS[self._shared[HELD_IN]]

    def release(self) -> None:
        self._shared[HELD_IN] = 0

    def hold_no_more(self) -> None:
        self._shared[IS_OVER] = 1


def obey(path: Path) -> None:
    """The gateway's side. It watches the statements, since compiled functions cannot be wrapped."""
    shared = _share(path)

    class Watched(sqlite3.Connection):
        swapping, left = None, 0

        def execute(self, statement, *parameters):
            cursor = super().execute(statement, *parameters)
            for kind, start in SWAPS.items():
                if statement.startswith(start):
                    # Either the readings are gone and no pack is there yet, or the first packs are.
                    self.swapping, self.left = kind, 1 + time.monotonic_ns() // 1000 % 2
            self.left -= 1
            if self.left == 0 and self.in_transaction:
                shared[HELD_IN] = KINDS.index(self.swapping)
                while shared[HELD_IN] and not shared[IS_OVER]:
                    time.sleep(POLL)
            return cursor

    sqlite3.connect = partial(sqlite3.connect, factory=Watched)
