"""A link to a broker that can lose packets, break, or turn MQTT 5 away as an old broker does."""

import socket
from contextlib import suppress
from typing import BinaryIO

from tests.proxy import Proxy, hang_up

UNACCEPTABLE_VERSION = b"\x20\x02\x00\x01"


class Relay(Proxy):
    refuses_mqtt5 = False
    swallowed: bytes | None = None

    def swallow(self, text: bytes | None) -> None:
        """From now on, lose each packet that holds `text`, in either direction."""
        self.swallowed = text

    def pass_on(self, source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError), source.makefile("rb") as stream:
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while packet := _read_packet(stream):
                if self.refuses_mqtt5 and b"\x00\x04MQTT\x05" in packet:
                    source.sendall(UNACCEPTABLE_VERSION)
                    break
                if not (text := self.swallowed) or text not in packet:
                    target.sendall(packet)
        hang_up(target)


def _read_packet(stream: BinaryIO) -> bytes:
    header = stream.read(2)
    while len(header) > 1 and header[-1] > 127 and (more := stream.read(1)):
        header += more
    return header + stream.read(sum((byte & 127) << 7 * place for place, byte in enumerate(header[1:])))
