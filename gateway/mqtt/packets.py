"""The two MQTT packets that come in numbers: PUBLISH, and the PUBACK that answers it.

paho builds a lock and a property table for each, which costs more than all else that is done with it.
"""

from dataclasses import dataclass
from typing import Final, NamedTuple

from mypy_extensions import mypyc_attr

PUBLISH: Final = 3
PUBACK: Final = 4
PUBLISH_AT_QOS_1: Final = 0x32  # its lowest bit asks the broker to retain
PUBACK_HEADER: Final = b"\x40\x02"
NO_PROPERTIES: Final = b"\x00"
LONGEST_HEADER = 5  # bytes: the kind of packet, and its length
FIRST_FAILURE = 0x80  # of MQTT 5's reason codes


@mypyc_attr(acyclic=True, serializable=True)
@dataclass(slots=True)
class MqttMessage:
    topic: str
    payload: bytes
    packet_id: bytes  # empty at QoS 0
    retained: bool


@mypyc_attr(acyclic=True, serializable=True)
@dataclass(slots=True)
class PublishReceipt:
    """The broker's answer to a message of ours."""

    packet_id: int
    reason: int


class Packets(NamedTuple):
    messages: list[MqttMessage]
    receipts: list[PublishReceipt]
    others: bytes
    size: int  # of all these in the data, which may end in part of another


def split_packets(data: bytes, mqtt5: bool) -> Packets:
    r"""Raises `IndexError` for what no broker sends.

    >>> data = b"\x32\x07\x00\x01a\x00\x09{}" + b"\x40\x02\x00\x05" + b"\xd0\x00\x32"
    >>> packets = split_packets(data, mqtt5=False)
    >>> packets.messages
    [MqttMessage(topic='a', payload=b'{}', packet_id=b'\x00\t', retained=False)]
    >>> packets.receipts, packets.others, packets.size
    ([PublishReceipt(packet_id=5, reason=0)], b'\xd0\x00', 15)
    """
    messages: list[MqttMessage] = []
    receipts: list[PublishReceipt] = []
    others: list[bytes] = []
    start, size = 0, len(data)
    while start + 1 < size:
        header, length, body = data[start], data[start + 1], start + 2
        if length > 127:
            length, body = read_length(data, start + 1)
        end = body + length
        if end > size:
            break
        if header >> 4 == PUBLISH:
            topic_end = body + 2 + (data[body] << 8 | data[body + 1])
            payload = id_end = topic_end + 2 if header & 6 else topic_end
            if id_end > end:
                raise IndexError("a topic runs past its packet")
            if mqtt5:
                properties, payload = read_length(data, id_end) if data[id_end] else (0, id_end + 1)
                payload += properties
            topic = data[body + 2 : topic_end].decode("utf-8", "replace")
            messages.append(MqttMessage(topic, data[payload:end], data[topic_end:id_end], header & 1 == 1))
        elif header >> 4 == PUBACK:
            receipts.append(
                PublishReceipt(data[body] << 8 | data[body + 1], data[body + 2] if length > 2 else 0)
            )
        else:
            others.append(data[start:end])
        start = end
    return Packets(messages, receipts, b"".join(others), start)


def publish_packet(topic: bytes, payload: bytes, packet_id: int, retain: bool, mqtt5: bool) -> bytes:
    r"""
    >>> publish_packet(b"a", b"{}", 9, retain=False, mqtt5=False)
    b'2\x07\x00\x01a\x00\t{}'
    """
    body = len(topic).to_bytes(2) + topic + packet_id.to_bytes(2) + NO_PROPERTIES * mqtt5 + payload
    return (PUBLISH_AT_QOS_1 | retain).to_bytes() + write_length(len(body)) + body


def acknowledgements(messages: list[MqttMessage]) -> bytes:
    return b"".join([PUBACK_HEADER + message.packet_id for message in messages if message.packet_id])


def payload_bytes(messages: list[MqttMessage]) -> int:
    return sum([len(message.payload) for message in messages])


def read_length(data: bytes, start: int) -> tuple[int, int]:
    """The value and where it ends. One that is cut short ends past the data."""
    value = 0
    for count in range(min(4, len(data) - start)):
        byte = data[start + count]
        value |= (byte & 127) << 7 * count
        if byte < 128:
            return value, start + count + 1
    return value, len(data) + 1


def write_length(length: int) -> bytes:
    return length.to_bytes() if length < 128 else (length & 127 | 128).to_bytes() + write_length(length >> 7)
