"""Holds a gateway in the middle of a step of packing or migration, so that a fault can strike just there.

A step takes milliseconds, and random faults would miss it. The two sides share two bytes of a file.
"""

import mmap
import sqlite3
import time
from functools import partial
from pathlib import Path

ORDER, HELD_IN = 0, 1  # the bytes
FREE, HOLD, WAIT = (
    0,
    1,
    2,
)  # orders. With WAIT a migration takes no further step, so that it meets many faults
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
        path.write_bytes(bytes([HOLD, 0]))
        self._shared = _share(path)

    def hold_next(self, patience: float) -> str | None:
        """The kind of step in which the gateway now stands, if it came to one in time."""
        self._shared[ORDER], deadline = HOLD, time.monotonic() + patience
        while not self._shared[HELD_IN] and time.monotonic() < deadline:
            time.sleep(POLL)
        return KINDS[self._shared[HELD_IN]]

    def release(self, for_good: bool = False) -> None:
        self._shared[:] = bytes([FREE if for_good else WAIT, 0])


def obey(path: Path) -> None:
    """The gateway's side. It watches the statements, since compiled functions cannot be wrapped."""
    shared = _share(path)

    def stay_while(order: int) -> None:
        while shared[ORDER] == order:
            time.sleep(POLL)

    class Watched(sqlite3.Connection):
        swapping, left, has_migrated = None, 0, False

        def execute(self, statement, *parameters):
            if self.has_migrated and not self.in_transaction:
                stay_while(WAIT)
            cursor = super().execute(statement, *parameters)
            for kind, start in SWAPS.items():
                if statement.startswith(start):
                    # Either the readings are gone and no pack is there yet, or the first packs are.
                    self.swapping, self.left = kind, 1 + time.monotonic_ns() // 1000 % 2
                    self.has_migrated |= kind == "migration"
            self.left -= 1
            if self.left == 0 and self.in_transaction and shared[ORDER] == HOLD:
                shared[HELD_IN] = KINDS.index(self.swapping)
                stay_while(HOLD)
                shared[HELD_IN] = 0
            return cursor

    sqlite3.connect = partial(sqlite3.connect, factory=Watched)
