"""Alert events in order, from any place that a client has reached.

A client holds nothing here but its place, so a slow one costs no memory.
"""

import asyncio
import re
import secrets
import sqlite3
from contextlib import closing, suppress
from itertools import takewhile
from typing import NoReturn

from gateway.model.errors import InputError
from gateway.model.events import AlertEvent
from gateway.model.tasks import in_thread, wait_at_most
from gateway.model.wording import text
from gateway.service.gateway import Gateway
from gateway.store.reader import Reader

PAGE = 200  # events

Numbered = tuple[int, AlertEvent]


class EventFeed:
    """A place is the number of a journal entry.

    Events go out before they are stored, so after a crash the newest numbers are given again. An id
    therefore also names the run, and the place up to which all was stored when it was sent.
    """

    def __init__(self, gateway: Gateway) -> None:
        self._folder = gateway.folder
        self._recent = gateway.announced
        self._run = secrets.token_hex(4)
        self._began = self._stored = self._last_stored()
        self._news = asyncio.Event()
        gateway.watchers.append(lambda _event: self.wake())

    @property
    def newest(self) -> int:
        return self._recent[-1][0] if self._recent else self._began

    def id_of(self, place: int) -> str:
        return f"{self._run}-{place}-{min(place, self._stored)}"

    def place_of(self, event_id: str) -> int:
        parts = re.fullmatch(r"(\w+)-([0-9]{1,18})-([0-9]{1,18})", event_id)
        if not parts:
            raise InputError(text("http.event_id"))
        return min(int(parts[2]), self.newest) if parts[1] == self._run else min(int(parts[3]), self._began)

    async def after(self, place: int) -> tuple[list[Numbered], int]:
        """A page of the events that follow a place, and the place after them."""
        recent = self._recent
        forgotten = recent[0][0] - 1 if len(recent) == recent.maxlen else self._began
        if place < forgotten:
            events = await asyncio.to_thread(self._from_the_record, place, forgotten)
            return events, events[-1][0] if events else forgotten
        events = list(takewhile(lambda found: found[0] > place, reversed(recent)))[::-1][:PAGE]
        return events, events[-1][0] if events else place

    async def wait(self, place: int, timeout: float) -> None:
        """Until there is an event after the place, or a call of `wake`."""
        if place >= self.newest:
            await wait_at_most(self._news, timeout)

    async def follow_the_record(self) -> NoReturn:
        while True:
            await asyncio.sleep(1)
            if self._stored < self.newest:
                with suppress(sqlite3.Error, InputError):  # a failing disk has its own alert
                    self._stored = await in_thread(self._last_stored)

    def wake(self) -> None:
        self._news.set()
        self._news.clear()

    def _last_stored(self) -> int:
        with closing(Reader(self._folder)) as reader:
            return reader.last_id("journal")

    def _from_the_record(self, after: int, last: int) -> list[Numbered]:
        with closing(Reader(self._folder)) as reader:
            entries = reader.entries_after(after, "alert")[:PAGE]
        return [
            (entry.number, AlertEvent.model_validate_json(entry.body))
            for entry in entries
            if entry.number <= last
        ]
