"""Publishes alert events at least once, with the retained state and orders to devices."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NoReturn

from pydantic_core import to_json

from gateway.model.changes import Changes, Entry
from gateway.model.events import AlertEvent
from gateway.model.steps import json_in_steps
from gateway.model.tasks import give_way, timed_in_steps, wait_at_most
from gateway.model.topics import STATE_AT_LEAST_EVERY, Topics
from gateway.mqtt.connection import BrokerError, Connection

MOST_UNSENT = 50_000  # events; older ones remain in the record only
STATE_AT_MOST_EVERY = 0.5  # s
SIGN_OFF_WITHIN = 2.0  # s


class Publisher:
    """`cursor` is the journal entry up to which the broker has every event."""

    def __init__(
        self, topics: Topics, state: Callable[[], dict[str, Any]], cursor: int, unsent: Iterable[Entry]
    ) -> None:
        self._topics = topics
        self._state = state
        self._connection: Connection | None = None
        self._is_online = False
        self._state_changed = asyncio.Event()
        self._newest = cursor
        self._unsent: dict[int, AlertEvent] = {}
        for entry in unsent:
            self._queue(entry.number, AlertEvent.model_validate_json(entry.body))

    @property
    def cursor(self) -> int:
        return next(iter(self._unsent)) - 1 if self._unsent else self._newest

    @contextmanager
    def using(self, connection: Connection) -> Iterator[None]:
        self._connection, self._is_online = connection, False
        for number, event in list(self._unsent.items()):
            self._publish_event(number, event)
        self._state_changed.set()
        try:
            yield
        finally:
            self._connection = None

    def send(self, changes: Changes) -> None:
        for number, event in changes.events:
            self._queue(number, event)
            self._publish_event(number, event)
        for device, order in changes.orders:
            # The monitor repeats an order until the tag confirms it, so none is queued here.
            self.publish(self._topics.device(device, "down"), to_json(order))
        if changes.entries:
            self._state_changed.set()

    def publish(self, topic: str, payload: bytes | str, retain: bool = False) -> None:
        if self._connection:
            self._connection.publish(topic, payload, retain)

    def sign_on(self) -> None:
        if self._connection and not self._is_online:
            self._is_online = True
            self.publish(self._topics.gateway, "online", retain=True)

    async def sign_off(self) -> None:
        """A clean disconnection cancels the last will."""
        if connection := self._connection:
            connection.publish(self._topics.gateway, "offline", retain=True)
            with suppress(TimeoutError, BrokerError):
                async with asyncio.timeout(SIGN_OFF_WITHIN):
                    await connection.drain()

    async def keep_state_current(self) -> NoReturn:
        while True:
            await wait_at_most(self._state_changed, STATE_AT_LEAST_EVERY)
            self._state_changed.clear()
            await give_way()
            state, cost = await timed_in_steps(json_in_steps(self._state()))
            self.publish(self._topics.state, state, retain=True)
            # With thousands of open alerts the state is slow to make, and must not crowd out readings.
            await asyncio.sleep(max(STATE_AT_MOST_EVERY, 20 * cost))

    def _queue(self, number: int, event: AlertEvent) -> None:
        self._unsent[number], self._newest = event, number
        if len(self._unsent) > MOST_UNSENT:
            del self._unsent[next(iter(self._unsent))]

    def _publish_event(self, number: int, event: AlertEvent) -> None:
        if self._connection:
            # A subscriber of any one kind must hear of its start and of the alert's end.
            payload = event.model_dump_json()
            *others, own = (self._topics.alerts(event.severity, kind) for kind in event.kinds_so_far)
            for topic in others:
                self._connection.publish(topic, payload)
            self._connection.publish(own, payload, done=partial(self._sent, number))

    def _sent(self, number: int) -> None:
        self._unsent.pop(number, None)
