"""One MQTT connection at QoS 1. It is never reused, so its pending acknowledgements die with it."""

import asyncio
import logging
import re
import ssl
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, NoReturn

from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from gateway.model.address import Address
from gateway.model.errors import cause_of
from gateway.model.wording import text
from gateway.mqtt.packets import FIRST_FAILURE, MqttMessage, acknowledgements, publish_packet
from gateway.mqtt.wire import KEPT_OF_A_PACKET, Wire, WiredClient

log = logging.getLogger(__name__)

KEEP_ALIVE = 15  # s; a dead link is noticed within twice this
ANSWER_WITHIN = 10.0  # s, for a login or a subscription
MQTT5_ANSWER_WITHIN = 2.0  # s; some older brokers do not refuse MQTT 5, but wait for bytes that never come
RETRY_AFTER = 0.5  # s; short, because nobody is watched meanwhile
NEVER_EXPIRES = 0xFFFFFFFF
RECEIVE_MAXIMUM = 65_535  # unacknowledged messages; the protocol's most, so that commits set no ceiling
MOST_UNACKNOWLEDGED = 1000  # of our own, unless the broker asks for fewer
PACKET_IDS = range(1000, 2**16)  # of what we publish; paho counts its few subscriptions from 1
# Past this, messages wait in the broker. Little enough that one lot is stored while the next is judged.
MOST_UNREAD_BYTES = 400_000
LARGEST_PACKET = 2**28  # bytes; the protocol's most, unless the broker asks for less
PACKET_OVERHEAD = 12  # bytes beside the topic and the payload
NOT_IN_A_TOPIC = re.compile(r"[+#\x00-\x1f\x7f-\x9f\ufdd0-\ufdef\ufffe\uffff]")

Done = Callable[[], None] | None


class BrokerError(ConnectionError):
    """The broker cannot be reached, refused, or went away."""


@dataclass(frozen=True, slots=True)
class Session:
    """With a `client_id`, the broker keeps the session and queues messages while we are away."""

    client_id: str = ""
    will: tuple[str, str] | None = None  # a retained topic and payload
    kept_of_a_packet: int = KEPT_OF_A_PACKET


class Connection:
    def __init__(self, address: Address, session: Session, mqtt5: bool) -> None:
        self.mqtt5 = mqtt5
        self._address = address
        self._session = session
        self._changed = asyncio.Event()
        self._wire = Wire(mqtt5, self._on_data, session.kept_of_a_packet)
        self._login: ReasonCode | None = None
        self._unanswered: tuple[str, ...] = ()
        self._refused: str | None = None
        self._is_paused = False
        self._window = MOST_UNACKNOWLEDGED
        self._largest = LARGEST_PACKET
        self._warned: set[str] = set()
        self._has_traffic = False
        self._packet_ids = chain.from_iterable(repeat(PACKET_IDS))
        self._waiting: deque[tuple[bytes, bytes, bool, Done]] = deque()
        self._in_flight: dict[int, tuple[bytes, Done]] = {}
        self._client = WiredClient(
            CallbackAPIVersion.VERSION2,
            session.client_id,
            clean_session=None if mqtt5 else not session.client_id,
            protocol=MQTTProtocolVersion.MQTTv5 if mqtt5 else MQTTProtocolVersion.MQTTv311,
            reconnect_on_failure=False,
            manual_ack=True,
        )
        self._client.wire = self._wire
        self._client.on_connect = self._on_login
        self._client.on_subscribe = self._on_subscribed

    async def subscribe(self, *topics: str) -> None:
        """The answer comes behind all that the broker has queued, so a first message also ends the wait.

        A refusal then raises at a later wait.
        """
        self._unanswered = topics
        self._client.subscribe([(topic, 1) for topic in topics])
        self._wire.transport.resume_reading()
        async with asyncio.timeout(ANSWER_WITHIN):
            await self._until(lambda: not self._unanswered or bool(self._wire.messages))

    async def receive(self) -> list[MqttMessage]:
        """All that has arrived, waiting for at least one. Each must be acknowledged, in order."""
        if self._is_paused:
            self._is_paused = False
            self._wire.transport.resume_reading()
            for _ in range(2):  # turns of the loop, to notice and to read what has waited in the socket
                await asyncio.sleep(0)
        await self._until(lambda: bool(self._wire.messages))
        return self._wire.take()

    def rest(self) -> None:
        """Leave input in the socket until the next `receive`, which saves a wake-up a message."""
        if not self._waiting:  # else the broker's receipts are needed to send on
            self._pause()

    @property
    def unread_bytes(self) -> int:
        return self._wire.unread_bytes

    def acknowledge(self, messages: list[MqttMessage]) -> None:
        if packets := acknowledgements(messages):
            self._has_traffic = True
            self._wire.send(packets)

    def publish(self, topic: str, payload: bytes | str, retain: bool = False, done: Done = None) -> None:
        """Send without waiting. `done` is called once the broker has accepted the message."""
        self._queue(topic, payload.encode() if isinstance(payload, str) else payload, retain, done)
        self._send_waiting()

    def publish_all(self, messages: Iterable[tuple[str, bytes]]) -> None:
        """In one write to the socket."""
        for topic, payload in messages:
            self._queue(topic, payload, False, None)
        self._send_waiting()

    @property
    def is_busy(self) -> bool:
        """Whether a further message would have to queue."""
        return len(self._in_flight) >= self._window or not self._wire.is_open

    async def drain(self, down_to: int = 0) -> None:
        await self._until(lambda: len(self._in_flight) + len(self._waiting) <= down_to)

    async def log_in(self) -> None:
        address, session, client = self._address, self._session, self._client
        await asyncio.get_running_loop().create_connection(
            lambda: self._wire, address.host, address.port, ssl=address.trusted or address.tls or None
        )
        if address.user:
            client.username_pw_set(address.user, address.password)
        if session.will:
            client.will_set(*session.will, qos=1, retain=True)
        options: dict[str, Any] = {}
        if self.mqtt5:
            properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            properties.ReceiveMaximum = RECEIVE_MAXIMUM
            properties.SessionExpiryInterval = NEVER_EXPIRES if session.client_id else 0
            options = {"clean_start": not session.client_id, "properties": properties}
        client.connect(address.host, address.port, KEEP_ALIVE, **options)
        async with asyncio.timeout(MQTT5_ANSWER_WITHIN if self.mqtt5 else None):
            await self._until(lambda: self._login is not None)
        if self._login is not None and self._login.is_failure:
            raise BrokerError(text("cause.broker.login", address=address, why=self._login))

    async def keep_alive(self) -> NoReturn:
        while True:
            await asyncio.sleep(1)
            # Acknowledgements either way prove the link, and a ping would time out behind a backlog.
            if not self._has_traffic:
                self._client.loop_misc()
            self._has_traffic = False

    def close(self) -> None:
        if hasattr(self._wire, "transport"):
            if not self._session.will:  # saying goodbye would cancel the will, even after a crash
                self._client.disconnect()
            self._wire.close()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while self._refused or not condition():
            if self._refused:
                raise BrokerError(
                    text("cause.broker.subscription", address=self._address, topic=str(self._refused))
                )
            if not self._wire.is_open:
                raise BrokerError(text("cause.broker.closed", address=self._address))
            self._changed.clear()
            await self._changed.wait()

    def _on_data(self) -> None:
        while self._wire.for_paho and self._wire.is_open:
            self._client.loop_read()
        self._take_receipts()
        self._send_waiting()
        if self._wire.unread_bytes > MOST_UNREAD_BYTES:
            self._pause()
        self._changed.set()

    def _pause(self) -> None:
        self._is_paused = True
        self._wire.transport.pause_reading()

    def _queue(self, topic: str, payload: bytes, retain: bool, done: Done) -> None:
        """Leaves out what would make the broker hang up, and again on each new connection."""
        name = topic.encode(errors="replace")
        if NOT_IN_A_TOPIC.search(topic):
            self._warn_once("Not sending to a topic that MQTT does not allow", name)
        elif len(name) + len(payload) + PACKET_OVERHEAD > self._largest:
            self._warn_once(f"Not sending what is over the broker's limit of {self._largest:,} bytes", name)
        else:
            self._waiting.append((name, payload, retain, done))

    def _send_waiting(self) -> None:
        packets = []
        for _ in range(min(len(self._waiting), self._window - len(self._in_flight))):
            (topic, payload, retain, done), packet_id = self._waiting.popleft(), next(self._packet_ids)
            self._in_flight[packet_id] = topic, done
            packets.append(publish_packet(topic, payload, packet_id, retain, self.mqtt5))
        if packets:
            self._wire.send(b"".join(packets))

    def _take_receipts(self) -> None:
        receipts, self._wire.receipts = self._wire.receipts, []
        self._has_traffic |= bool(receipts)
        for receipt in receipts:
            topic, done = self._in_flight.pop(receipt.packet_id, (b"", None))
            if receipt.reason >= FIRST_FAILURE:
                self._warn_once(
                    f"The broker refuses a message (reason {receipt.reason:#x}); check its ACL", topic
                )
            elif done:
                done()

    def _on_login(self, _client: Any, _user: Any, _flags: Any, reason: ReasonCode, properties: Any) -> None:
        self._login = reason
        self._window = min(self._window, getattr(properties, "ReceiveMaximum", self._window))
        self._largest = getattr(properties, "MaximumPacketSize", self._largest)

    def _on_subscribed(self, _client: Any, _user: Any, _id: int, reasons: list[ReasonCode], _: Any) -> None:
        answers, self._unanswered = zip(self._unanswered, reasons, strict=False), ()
        self._refused = next((topic for topic, answer in answers if answer.is_failure), self._refused)

    def _warn_once(self, problem: str, topic: bytes) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            log.warning("%s: %r", problem, topic.decode())


async def _open(address: Address, session: Session, mqtt5: bool) -> Connection:
    connection = Connection(address, session, mqtt5)
    try:
        async with asyncio.timeout(ANSWER_WITHIN):
            await connection.log_in()
    except BaseException:
        connection.close()
        raise
    return connection


@asynccontextmanager
async def connect(address: Address, session: Session | None = None) -> AsyncIterator[Connection]:
    """Connect with MQTT 5, or with 3.1.1 to a broker that turns it away."""
    session = session or Session()
    try:
        try:
            connection = await _open(address, session, address.may_speak_mqtt5)
        except (BrokerError, TimeoutError):
            connection = await _open(address, session, mqtt5=False)
    except BrokerError:
        raise
    except ssl.SSLCertVerificationError as error:
        raise BrokerError(
            text("cause.broker.untrusted", address=address, why=error.verify_message)
        ) from error
    except OSError as error:
        raise BrokerError(
            text(
                "cause.broker.unreachable",
                address=address,
                why=cause_of(error) or text("cause.broker.no_answer"),
            )
        ) from error
    pinging = asyncio.create_task(connection.keep_alive())
    try:
        yield connection
    finally:
        pinging.cancel()
        connection.close()


async def stay_connected(
    address: Address, session: Session, use: Callable[[Connection], Awaitable[None]]
) -> NoReturn:
    """Run `use` on a connection, and again on a new one whenever that is lost."""
    reported = None
    while True:
        try:
            async with connect(address, session) as connection:
                if reported:
                    log.info("Connected to the broker at %s", address)
                reported = None
                await use(connection)
        except (BrokerError, TimeoutError) as error:
            if str(error) != reported:
                log.warning("Trying again: %s", str(error) or f"the broker at {address} does not answer")
            reported = str(error)
        await asyncio.sleep(RETRY_AFTER)
