"""Forwards alert events, the state and `online` to a broker that many sites share.

An event counts as forwarded once it has come back from there. A broker's acknowledgement is not enough:
it is also given for what an access list drops, and by a node that dies before its cluster has the message.
"""

import asyncio
import logging
import sqlite3
import time
from collections import deque
from contextlib import closing, suppress
from itertools import chain, takewhile
from math import inf
from typing import Any, NoReturn

from pydantic_core import from_json, to_json

from gateway.connectors.forwarding.cluster import stay_on_cluster
from gateway.connectors.forwarding.redaction import without_people
from gateway.connectors.forwarding.settings import Forward
from gateway.connectors.hub import Hub
from gateway.model.errors import InputError, cause_of
from gateway.model.events import AlertEvent
from gateway.model.tasks import in_thread
from gateway.model.topics import STATE_AT_LEAST_EVERY, Topics
from gateway.model.wording import text
from gateway.mqtt.connection import BrokerError, Connection, Session
from gateway.store.reader import Reader

log = logging.getLogger(__name__)

CURSOR = "forward"
WINDOW = 100  # events on their way: some 60 kB, which a slow link clears within the time below
ECHO_WITHIN = 20.0  # s for which nothing may come back, before the next node is tried
RESEND_AFTER = 5.0  # s
LOOK_EVERY = 0.1  # s
STATE_AT_MOST_EVERY = 2.0  # s
MOST_IN_STATE = 100  # alerts of each list, the most urgent, so that no broker finds the message too large
STATE_KEYS = ("time", "site", "risk", "zones", "starter_models")

Numbered = tuple[int, AlertEvent]


class Forwarder:
    def __init__(self, hub: Hub, settings: Forward) -> None:
        self._hub = hub
        self._settings = settings
        self._topics = Topics(hub.settings.site)
        self._ledger = ledger = hub.ledger
        if CURSOR not in ledger.cursors:
            ledger.cursors[CURSOR] = ledger.last_entry  # a site that joins starts from now
        self._taken = ledger.cursors[CURSOR]
        self._next: deque[Numbered] = deque()  # taken, and waiting for room in the window
        self._on_its_way: dict[
            bytes, tuple[int, list[str]]
        ] = {}  # by payload: the entry's number, and the topic
        self._report = hub.reporter("forwarding")
        self._heard_at = self._confirmed_at = -inf
        self._has_alerted = False
        self._failing_since: float | None = None
        self._twin_heard_at: float | None = None

    async def run(self) -> NoReturn:
        # With the folder's identity, so that two sites of one name do not fight over a session.
        client = f"tunnelguard-{self._hub.settings.site}-forward-{self._ledger.identity}"
        session = Session(client, (self._topics.gateway, "offline"))
        await stay_on_cluster(self._settings, session, self._forward, self._note_failure)

    async def _forward(self, connection: Connection) -> NoReturn:
        await connection.subscribe(self._topics.alerts(), self._topics.state)
        self._heard_at, self._confirmed_at = time.monotonic(), -inf
        told_upto, told_at = 0, -inf
        while True:
            now = time.monotonic()
            if now - self._heard_at > ECHO_WITHIN:
                raise BrokerError(text("cause.forwarding.no_echo"))
            # The state goes first, since it holds the open alerts that a backlog would keep waiting.
            has_news = told_upto != self._ledger.last_entry
            if now - told_at >= (STATE_AT_MOST_EVERY if has_news else STATE_AT_LEAST_EVERY):
                told_upto, told_at = self._ledger.last_entry, now
                self._send_state(connection)
            if now - self._confirmed_at > RESEND_AFTER:
                self._confirmed_at = now
                for payload, (_, topics) in self._on_its_way.items():
                    connection.publish_all((topic, payload) for topic in topics)
            await self._send_events(connection)
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_EVERY):
                    await self._listen(connection)

    def _send_state(self, connection: Connection) -> None:
        """`online` goes again each time, since the will of a dead connection may come after it."""
        whole = self._hub.state()
        state = {key: whole[key] for key in STATE_KEYS}
        state |= {key: [*map(self._fit_to_leave, whole[key][:MOST_IN_STATE])] for key in ("alerts", "unseen")}
        state |= {"open": len(whole["alerts"]), "gateway": self._ledger.identity}
        connection.publish(self._topics.gateway, "online", retain=True)
        connection.publish(self._topics.state, to_json(state), retain=True)

    async def _send_events(self, connection: Connection) -> None:
        if len(self._on_its_way) > WINDOW // 2:
            return
        if not self._next and self._taken < self._ledger.last_entry:
            self._next += await self._events_after(self._taken)
            self._taken = self._next[-1][0] if self._next else self._ledger.last_entry
        if not self._on_its_way:
            self._confirmed_at = time.monotonic()
        while self._next and len(self._on_its_way) < WINDOW:
            number, event = self._next.popleft()
            shown = self._fit_to_leave(event)
            topics = [self._topics.alerts(shown.severity, kind) for kind in shown.kinds_so_far]
            payload = to_json(shown)
            self._on_its_way.setdefault(payload, (number, topics))
            connection.publish_all((topic, payload) for topic in topics)
        self._move_cursor()

    async def _events_after(self, after: int) -> list[Numbered]:
        """The newest come from memory, so a failing disk holds none back."""
        recent, events = self._ledger.announced, []
        if not recent or recent[0][0] > after:
            events = await in_thread(self._page_of_the_record, after)
        return events or [*takewhile(lambda found: found[0] > after, reversed(recent))][::-1]

    def _page_of_the_record(self, after: int) -> list[Numbered]:
        try:
            with closing(Reader(self._hub.folder)) as reader:
                entries = reader.entries_after(after, "alert")
            return [(entry.number, AlertEvent.model_validate_json(entry.body)) for entry in entries]
        except (sqlite3.Error, ValueError):  # a failing disk must not end the gateway
            raise InputError(text("cause.forwarding.record")) from None

    async def _listen(self, connection: Connection) -> None:
        messages = await connection.receive()
        connection.acknowledge(messages)
        for message in messages:
            if self._on_its_way.pop(message.payload, None):
                self._confirmed_at = time.monotonic()
                self._note_success()
            elif message.topic == self._topics.state and not message.retained:
                if _sender(message.payload) != self._ledger.identity:
                    self._twin_heard_at = time.monotonic()
                if not self._on_its_way:
                    self._note_success()
        self._move_cursor()

    def _move_cursor(self) -> None:
        oldest = next(chain(self._on_its_way.values(), self._next), None)
        self._ledger.cursors[CURSOR] = oldest[0] - 1 if oldest else self._taken

    def _fit_to_leave(self, event: AlertEvent) -> AlertEvent:
        return event if self._settings.personal else without_people(event)

    def _note_success(self) -> None:
        self._heard_at = time.monotonic()
        if self._failing_since is not None:
            log.info("Forwarding works again")
        self._failing_since, self._has_alerted = None, False
        has_twin = self._twin_heard_at and self._heard_at - self._twin_heard_at < 3 * STATE_AT_LEAST_EVERY
        twin = text("cause.forwarding.twin", site=self._hub.settings.site)
        self._report(twin if has_twin else None)

    def _note_failure(self, error: BrokerError | InputError) -> None:
        if self._failing_since is None:
            self._failing_since = time.monotonic()
            log.warning("Cannot forward: %s. Alerts wait in the record", error)
        is_due = time.monotonic() - self._failing_since >= self._settings.alert_after
        # Once, since each node fails in its own words, and each amendment is one more event to forward.
        if (is_due or isinstance(error, InputError)) and not self._has_alerted:
            self._has_alerted = True
            self._report(cause_of(error))


def _sender(state: bytes) -> Any:
    with suppress(ValueError, AttributeError):
        return from_json(state).get("gateway")
    return None
