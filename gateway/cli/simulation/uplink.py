"""The simulated devices' connection. It sends in order and at least once, across restarts of the broker."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from pydantic_core import to_json

from gateway.model.address import Address
from gateway.model.errors import InputError
from gateway.mqtt.connection import BrokerError, Connection, Session, connect, stay_connected
from simulators.outputs import Json

MOST_UNACKNOWLEDGED = 2000  # messages; past this the sender waits for the broker
LOOK_EVERY = 0.02  # s


class Uplink:
    def __init__(self, topics: tuple[str, ...]) -> None:
        self.sent = 0
        self.on_message: Callable[[str, bytes], None] | None = None
        self._topics = topics
        self._connection: Connection | None = None
        self._unacknowledged: dict[int, tuple[str, bytes]] = {}

    async def send(self, topic: str, content: Json) -> None:
        if len(self._unacknowledged) >= MOST_UNACKNOWLEDGED:
            await self.drain(down_to=MOST_UNACKNOWLEDGED // 2)
        self.send_now(topic, to_json(content))

    def send_now(self, topic: str, payload: bytes) -> None:
        self.sent += 1
        self._unacknowledged[self.sent] = topic, payload
        self._publish(self.sent)

    async def drain(self, down_to: int = 0) -> None:
        while not await self._has_drained(down_to):  # noqa: ASYNC110 - only while the broker is away
            await asyncio.sleep(LOOK_EVERY)
        if len(self._unacknowledged) > down_to:
            topic, _ = next(iter(self._unacknowledged.values()))
            raise InputError(f"the broker refuses messages on {topic}. Give a login that may write there")

    async def _has_drained(self, down_to: int) -> bool:
        if self._connection:
            with suppress(BrokerError):
                await self._connection.drain(down_to)
                return True
        return False

    async def use(self, connection: Connection) -> None:
        if self._topics:
            await connection.subscribe(*self._topics)
        self._connection = connection
        for number in list(self._unacknowledged):
            self._publish(number)
        try:
            while True:
                messages = await connection.receive()
                connection.acknowledge(messages)
                for message in messages:
                    if self.on_message:
                        self.on_message(message.topic, message.payload)
        finally:
            self._connection = None

    def _publish(self, number: int) -> None:
        if self._connection:
            self._connection.publish(*self._unacknowledged[number], done=partial(self._acknowledged, number))

    def _acknowledged(self, number: int) -> None:
        self._unacknowledged.pop(number, None)


@asynccontextmanager
async def open_uplink(address: Address, *topics: str) -> AsyncIterator[Uplink]:
    """Subscribes to `topics`, and ends only when the broker has acknowledged all that was sent."""
    try:
        async with connect(address) as trial:
            if topics:
                await trial.subscribe(*topics)
    except (BrokerError, TimeoutError) as error:
        cause = str(error) or f"the broker at {address} does not answer"
        raise InputError(f"{cause}. Check --broker, and that the broker is running") from None
    uplink = Uplink(topics)
    try:
        async with asyncio.TaskGroup() as group:
            connecting = group.create_task(stay_connected(address, Session(), uplink.use))
            await uplink.drain()
            yield uplink
            await uplink.drain()
            connecting.cancel()
    except ExceptionGroup as errors:
        if isinstance(first := errors.exceptions[0], InputError):
            raise first from None
        raise
