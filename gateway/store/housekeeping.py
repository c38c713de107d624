"""Runs the record's maintenance in the background, and raises the alerts that concern it."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NoReturn

from gateway.config.models import Models
from gateway.config.settings import Settings
from gateway.model.errors import InputError
from gateway.model.tasks import in_executor, in_thread, wait_at_most
from gateway.model.wording import Words, text
from gateway.store import in_force
from gateway.store.maintenance import Maintenance
from gateway.store.salvage import damaged_records
from gateway.store.schema import is_damage

log = logging.getLogger(__name__)

ROUND_EVERY = 60.0  # s
PAUSE = 0.03  # s between steps, in which a commit that is waiting gets its turn


class Housekeeping:
    def __init__(
        self, folder: Path, on_damage: Callable[[str], None], on_trouble: Callable[[str, Words | None], None]
    ) -> None:
        self._folder = folder
        self._on_damage = on_damage
        self._on_trouble = on_trouble
        self._maintenance = Maintenance(folder)
        # The C library keeps freed memory for each thread, so a pool would hold it several times over.
        self._thread = ThreadPoolExecutor(1, "maintenance")
        self._unrecorded: list[tuple[float, Settings, Models]] = []
        self._woken = asyncio.Event()
        self._failure: str | None = None

    def follow(self, settings: Settings, models: Models) -> None:
        """Record that these are in force from now on, and retain as they say. Call it before `run`."""
        self._settings = settings
        self._unrecorded.append((time.time(), settings, models))
        self._woken.set()

    async def run(self) -> NoReturn:
        while True:
            self._woken.clear()
            damaged = ", ".join(folder.name for folder in damaged_records(self._folder))
            self._on_trouble("record", text("cause.set_aside", folders=damaged) if damaged else None)
            failures = [await self._try(work) for work in (self._record_in_force, self._round)]
            if (failure := failures[0] or failures[1]) and failure != self._failure:
                log.warning("The record's maintenance must wait: %s", failure)
            self._failure = failure
            self._report_room()
            await wait_at_most(
                self._woken, PAUSE if self._maintenance.is_migrating and not failure else ROUND_EVERY
            )

    async def _round(self) -> None:
        with closing(self._maintenance.round(self._settings, time.monotonic())) as steps:
            while await in_executor(self._thread, partial(next, steps, True)) is None:
                self._report_room()
                await asyncio.sleep(PAUSE)

    async def _record_in_force(self) -> None:
        while self._unrecorded:
            await in_thread(in_force.record, self._folder, *self._unrecorded[0])
            del self._unrecorded[0]

    async def _try(self, work: Callable[[], Awaitable[None]]) -> str | None:
        """A failing disk must not end the gateway. Gives the cause of a failure."""
        try:
            await work()
        except (sqlite3.Error, OSError, InputError) as error:
            if is_damage(error):
                self._on_damage(str(error))
            return str(error)
        return None

    def _report_room(self) -> None:
        cause = text("cause.deleting_early", gigabytes=f"{self._settings.storage.free_gb:g}")
        self._on_trouble("disk", cause if self._maintenance.is_short_of_room else None)
