"""An MQTT 3.1.1 client for one task and one connection. Every wait has a deadline."""

import asyncio
import errno
import select
import socket
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.runtime.clock import Clock

DEADLINE_MS = 10_000
KEEP_ALIVE_S = 30
PING_AFTER_MS = 10_000  # without an answer from the broker to anything
LARGEST_PACKET = 2048  # bytes, which hold any confirmation; of a larger one only the start is kept
PIECE = 384  # bytes, which hold the topic and all of an order but its text
UNWANTED = b',"text":'  # it comes last and may be long, and there is no display for it

CONNECT, CONNACK, PUBLISH, PUBACK, SUBSCRIBE, SUBACK, PINGREQ, PINGRESP = 1, 2, 3, 4, 8, 9, 12, 13
LOGIN_AND_CLEAN_SESSION = 0xC2  # the gateway repeats whatever matters, and a queued `now` would be wrong


def _text(text: str) -> bytes:
    encoded = text.encode()
    return struct.pack(">H", len(encoded)) + encoded


class Client:
    packet_id = 0

    def __init__(self, clock: "Clock", on_message: "Callable[[bytes], None]", on_wait: "Callable[[], None]"):
        self._clock = clock
        self._on_message = on_message
        self._on_wait = on_wait
        self._socket: Any = socket.socket()
        self._stream: Any = self._socket
        self._deadline = self._answered_at = 0

    async def open(self, address: "Any", secure: "Callable[[Any], Any] | None") -> None:
        self._start_deadline()
        self._socket.setblocking(False)
        try:
            self._socket.connect(address)
        except OSError as error:
            if error.errno != errno.EINPROGRESS:
                raise
        poller = select.poll()
        poller.register(self._socket, select.POLLOUT)
        while not poller.poll(0):
            await self._wait()
        if secure:
            self._stream = secure(self._socket)

    def close(self) -> None:
        self._stream.close()
        self._socket.close()

    async def log_in(self, client_id: str, user: str, password: str) -> None:
        header = _text("MQTT") + struct.pack(">BBH", 4, LOGIN_AND_CLEAN_SESSION, KEEP_ALIVE_S)
        await self._send(CONNECT << 4, header + _text(client_id) + _text(user) + _text(password))
        if await self._expect(CONNACK) != b"\0\0":
            raise OSError("the broker refused the login")

    async def subscribe(self, topic: str) -> None:
        packet_id = self._next_id()
        await self._send(SUBSCRIBE << 4 | 2, packet_id + _text(topic) + b"\1")
        if await self._expect(SUBACK) not in (packet_id + b"\0", packet_id + b"\1"):
            raise OSError("the broker refused the subscription")

    async def publish(self, topic: str, payload: bytes, qos: int) -> None:
        packet_id = self._next_id() if qos else b""
        await self._send(PUBLISH << 4 | qos << 1, _text(topic) + packet_id, payload)
        if qos and await self._expect(PUBACK) != packet_id:
            raise OSError("the broker acknowledged another packet")

    async def poll(self) -> None:
        """Take a message if one has come, and keep the connection alive."""
        self._start_deadline()
        await self._receive()
        if self._clock.now() - self._answered_at >= PING_AFTER_MS:
            await self._send(PINGREQ << 4, b"")
            await self._expect(PINGRESP)

    def _next_id(self) -> bytes:
        self.packet_id = self.packet_id % 0xFFFF + 1  # 0 is forbidden
        return struct.pack(">H", self.packet_id)

    def _start_deadline(self) -> None:
        self._deadline = self._clock.now() + DEADLINE_MS

    async def _wait(self) -> None:
        if self._clock.now() > self._deadline:
            raise OSError("the broker did not answer")
        self._on_wait()
        await asyncio.sleep(0.01)

    async def _send(self, first: int, header: bytes, payload: bytes = b"") -> None:
        self._start_deadline()
        await self._write(first, header, payload)

    async def _write(self, first: int, header: bytes, payload: bytes = b"") -> None:
        packet, length = bytearray([first]), len(header) + len(payload)
        while length > 127:
            packet.append(length & 127 | 128)
            length >>= 7
        packet.append(length)
        # In one piece, or Nagle's algorithm holds the second back.
        packet.extend(header)
        packet.extend(payload)
        rest = memoryview(packet)
        while rest := rest[self._stream.write(rest) or 0 :]:
            await self._wait()

    async def _expect(self, kind: int) -> bytes:
        while True:
            found, body = await self._receive()
            if found == kind:
                self._answered_at = self._clock.now()
                return body
            await self._wait()

    async def _receive(self) -> tuple[int, bytes]:
        """The kind and body of the next packet. The kind is 0 if none has begun to arrive."""
        start = self._read_some(1)
        if not start:
            return 0, b""
        length = 0
        for shift in (0, 7, 14, 21):
            digit = (await self._read(1))[0]
            length |= (digit & 127) << shift
            if digit < 128:
                break
        body = await self._read(min(length, PIECE))
        for left in range(length - len(body), 0, -PIECE):
            piece = await self._read(min(left, PIECE))
            if len(body) < LARGEST_PACKET and UNWANTED not in body:
                body += piece
        if length > len(body):
            body = body.partition(UNWANTED)[0] + b"}"
        if start[0] >> 4 == PUBLISH:
            await self._deliver(body, has_id=bool(start[0] & 6))
        return start[0] >> 4, body

    async def _deliver(self, body: bytes, has_id: bool) -> None:
        start = 2 + int.from_bytes(body[:2], "big")
        if has_id:
            await self._write(PUBACK << 4, body[start : start + 2])
            start += 2
        self._on_message(body[start:])

    async def _read(self, count: int) -> bytes:
        data = b""
        while len(data) < count:
            data += self._read_some(count - len(data))
            if len(data) < count:
                await self._wait()
        return data

    def _read_some(self, most: int) -> bytes:
        data = self._stream.read(most)
        if data == b"":
            raise OSError("the broker hung up")
        return data or b""
