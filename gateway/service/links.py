"""The gateway's two connections to its broker: one for emergencies, and one for all else."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NoReturn

from gateway.connectors.native.admission import Admission
from gateway.connectors.native.confirmations import Confirmations
from gateway.connectors.native.messages import SLICE, Intake
from gateway.connectors.native.payloads import LARGEST_PAYLOAD
from gateway.connectors.native.publisher import Publisher
from gateway.model.address import Address
from gateway.model.clocks import Clocks, Link
from gateway.model.readings import Inspection, Item, Reading
from gateway.model.sequences import Boot
from gateway.model.tally import Tally
from gateway.model.tasks import give_way, let_emergencies_pass
from gateway.model.topics import Topics
from gateway.mqtt.connection import Connection, Session, stay_connected
from gateway.mqtt.packets import MqttMessage, payload_bytes
from gateway.service.judging import Judge
from gateway.store.recorder import Recorder

BATCH_EVERY = 0.25  # s; fewer, larger commits cost far less processor time and disk wear
# Under MQTT 3.1.1 a broker sends only some 20 unacknowledged messages, so a long wait would throttle it.
BATCH_EVERY_WITHOUT_MQTT5 = 0.002  # s
BACKLOG = 100_000  # bytes of payload in one take, from which the next follows without a pause
BACKLOG_UNREAD = 20_000  # bytes that arrived while a take was judged, likewise
BACKLOG_SLICE = 512  # readings, from twice `BACKLOG`: each slice has a fixed cost, which slows catching up
SLICE_BESIDE_PAGES = 48  # readings; the threads that work for pages make a slice take twice as long
KEPT_OF_A_PACKET = LARGEST_PAYLOAD + 200_000  # bytes, which show a payload too large whatever its topic

Note = Callable[[Sequence[Item]], None]


class Links:
    def __init__(
        self,
        judge: Judge,
        clocks: Clocks,
        tally: Tally,
        publisher: Publisher,
        recorder: Recorder,
        admission: Admission,
        confirmations: Confirmations,
    ) -> None:
        self.is_stopping = False
        self.has_open_pages = False
        self._judge = judge
        self._clocks = clocks
        self._tally = tally
        self._publisher = publisher
        self._recorder = recorder
        self._admission = admission
        self._topics = Topics(judge.settings.site)
        self._confirmations = confirmations
        self._readings_link: Connection | None = None

    async def run(self, broker: Address, may_connect: asyncio.Event) -> None:
        client, will = f"tunnelguard-{self._judge.settings.site}", (self._topics.gateway, "offline")
        events = Session(f"{client}-events", will, KEPT_OF_A_PACKET)
        readings = Session(f"{client}-readings", None, KEPT_OF_A_PACKET)
        await may_connect.wait()
        async with asyncio.TaskGroup() as group:
            group.create_task(stay_connected(broker, events, self._take_events))
            group.create_task(stay_connected(broker, readings, self._take_readings))

    def confirm(self, stored: set[Boot]) -> None:
        self._confirmations.add(stored)
        if self._readings_link:
            self._confirmations.send(self._readings_link)

    async def hand_in(self, items: Sequence[Item], note: Note | None = None) -> None:
        if inspections := [item for item in items if isinstance(item, Inspection)]:
            await self._judge.prepare(inspections)
        if self.is_stopping:
            await asyncio.Future()  # what is not acknowledged comes again at the next start
        items = self._admission.admit(items, self._judge.settings)
        if note:
            note(items)
        self._judge.take(items)

    async def _take_events(self, connection: Connection) -> NoReturn:
        """Emergencies never wait for a batch or for the disk."""
        intake = self._new_intake(Link.EVENTS)
        with self._publisher.using(connection), self._clocks.listening(Link.EVENTS):
            await connection.subscribe(*intake.topics())
            while True:
                messages = await connection.receive()
                await self._take(
                    connection, messages, intake, SLICE, let_emergencies_pass, self._hurry_confirmations
                )

    async def _take_readings(self, connection: Connection) -> NoReturn:
        intake = self._new_intake(Link.READINGS)
        await connection.subscribe(*intake.topics())
        self._readings_link = connection
        period = BATCH_EVERY if connection.mqtt5 else BATCH_EVERY_WITHOUT_MQTT5
        with self._clocks.listening(Link.READINGS):
            while True:
                messages, began = await connection.receive(), time.monotonic()
                waiting = payload_bytes(messages)
                await give_way()
                await self._take(connection, messages, intake, self._slice_size(waiting), give_way)
                await self._recorder.room()
                if waiting < BACKLOG and connection.unread_bytes < BACKLOG_UNREAD:
                    connection.rest()
                    await asyncio.sleep(began + period - time.monotonic())

    def _slice_size(self, waiting: int) -> int:
        if waiting >= 2 * BACKLOG:
            return BACKLOG_SLICE
        return SLICE_BESIDE_PAGES if self.has_open_pages else SLICE

    def _new_intake(self, link: Link) -> Intake:
        return Intake(self._judge.settings, self._judge.models, self._clocks, self._tally, link)

    async def _take(
        self,
        connection: Connection,
        messages: list[MqttMessage],
        intake: Intake,
        size: int,
        between_slices: Callable[[], Awaitable[None]],
        note: Note | None = None,
    ) -> None:
        intake.follow(self._judge.settings, self._judge.models)
        for items in intake.slices(messages, size):
            await self.hand_in(items, note)
            await between_slices()
            intake.follow(self._judge.settings, self._judge.models)
        self._recorder.commit(partial(connection.acknowledge, messages))
        if self._clocks.is_healthy and not self.is_stopping:
            self._publisher.sign_on()

    def _hurry_confirmations(self, items: Sequence[Item]) -> None:
        for item in items:
            if isinstance(item, Reading):
                self._confirmations.hurry(item)
