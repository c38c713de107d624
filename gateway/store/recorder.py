"""Commits in a thread of its own, and lets the gateway carry on when the disk fails or stalls."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from math import inf
from typing import NoReturn

from gateway.model.changes import Changes
from gateway.model.errors import InputError
from gateway.model.sequences import Boot
from gateway.store.salvage import set_aside
from gateway.store.schema import is_damage
from gateway.store.writer import Writer

log = logging.getLogger(__name__)

STALLED_AFTER = 3.0  # s
RETRY_AFTER = 1.0  # s
RENEW_AT_MOST_EVERY = 600.0  # s, or a dying disk would fill with damaged records
# Input waits for the disk once this many readings do.
FULL_AT = 10_000
# While the disk fails, the newest of each are held for when it recovers.
MOST_HELD_READINGS = 200_000
MOST_HELD_ENTRIES = 50_000


class Recorder:
    """`on_stored` is called after each commit, also an empty one, and never during one."""

    def __init__(
        self,
        writer: Writer,
        on_stored: Callable[[set[Boot]], None],
        on_trouble: Callable[[str | None], None],
        on_renewed: Callable[[], None],
    ) -> None:
        self.dropped = 0
        self._writer = writer
        self._on_stored = on_stored
        self._on_trouble = on_trouble
        self._on_renewed = on_renewed
        self._is_damaged = False
        self._renewed_at = -inf
        self._thread = ThreadPoolExecutor(1, "writer")
        self._pending = Changes()
        self._acknowledgements: list[Callable[[], None]] = []
        self._committing: list[Callable[[], None]] = []
        self._failing = False
        self._is_writing = False
        self._wanted = asyncio.Event()
        self._progressed = asyncio.Event()
        self._idle = True

    def add(self, changes: Changes) -> None:
        """Queue for the next commit."""
        pending = self._pending
        pending.readings += changes.readings
        pending.entries += changes.entries
        pending.replaced += changes.replaced
        pending.documents |= changes.documents
        if self._failing:
            self.dropped += max(0, len(pending.readings) - MOST_HELD_READINGS)
            del pending.readings[:-MOST_HELD_READINGS], pending.entries[:-MOST_HELD_ENTRIES]
        elif changes.readings and not self._is_writing:
            self._writer.prepare(pending.readings)

    def commit(self, acknowledge: Callable[[], None] | None = None) -> None:
        """Start a commit, and call `acknowledge` after it. Acknowledgements keep their order."""
        if acknowledge and self._failing:
            acknowledge()  # or the broker would stop delivering, emergencies too
        elif acknowledge:
            self._acknowledgements.append(acknowledge)
        self._idle = False
        self._wanted.set()

    def note_damage(self, cause: str) -> None:
        """Have the record set aside before the next commit."""
        if time.monotonic() - self._renewed_at >= RENEW_AT_MOST_EVERY:
            log.error("Damage in the record: %s", cause)
            self._is_damaged = True
            self.commit()

    async def room(self) -> None:
        if len(self._pending.readings) >= FULL_AT:
            self.commit()
            await self._until(lambda: len(self._pending.readings) < FULL_AT)

    async def flush(self) -> bool:
        """Wait for all that is queued, and say whether it was stored."""
        self.commit()
        await self._until(lambda: self._idle)
        return not self._failing

    async def run(self) -> NoReturn:
        with self._thread:
            while True:
                await self._wanted.wait()
                self._wanted.clear()
                await self._commit_pending()
                self._idle = not self._wanted.is_set()
                self._progressed.set()

    async def _commit_pending(self) -> None:
        batch, self._pending = self._pending, Changes()
        self._committing, self._acknowledgements = self._acknowledgements, []
        self._progressed.set()
        is_needed = batch.readings or batch.entries or batch.documents or self._is_damaged or self._failing
        try:
            stored = await self._write(batch) if is_needed else set()
        except (sqlite3.Error, OSError, InputError) as error:
            if is_damage(error):
                self.note_damage(str(error))
            batch, self._pending = self._pending, batch
            self._fail(str(error))
            self.add(batch)
            await asyncio.sleep(RETRY_AFTER)
            self._wanted.set()
            return
        self._on_stored(stored)
        if self._failing:
            self._failing = False
            log.info("The record is being written again; %d readings were dropped", self.dropped)
            self._on_trouble(None)
        self._release(self._committing)

    async def _write(self, batch: Changes) -> set[Boot]:
        loop = asyncio.get_running_loop()
        stalled = loop.call_later(STALLED_AFTER, self._fail, "a write is taking too long")
        self._is_writing = True
        try:
            if self._is_damaged:
                await self._renew()
            return await loop.run_in_executor(self._thread, self._writer.commit, batch)
        finally:
            self._is_writing = False
            stalled.cancel()

    async def _renew(self) -> None:
        loop = asyncio.get_running_loop()
        if time.monotonic() - self._renewed_at >= RENEW_AT_MOST_EVERY:  # else only reopening has failed
            await loop.run_in_executor(self._thread, set_aside, self._writer.folder)
            self._renewed_at = time.monotonic()
        await loop.run_in_executor(self._thread, self._writer.reopen)
        self._is_damaged = False
        self._on_renewed()

    def _fail(self, cause: str) -> None:
        if not self._failing:
            self._failing = True
            log.error("Cannot write the record: %s", cause)
            self._release(self._committing)
            self._release(self._acknowledgements)
            self._on_trouble(cause)
            self._progressed.set()

    @staticmethod
    def _release(acknowledgements: list[Callable[[], None]]) -> None:
        for acknowledge in acknowledgements:
            acknowledge()
        acknowledgements.clear()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not (self._failing or condition()):
            self._progressed.clear()
            await self._progressed.wait()
