from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.mqtt.packets import MqttMessage
from gateway.mqtt.wire import Wire

CONNACK, PING_ANSWER = b"\x20\x02\x00\x00", b"\xd0\x00"

# Sizes on both sides of where a length takes another byte.
payloads = st.binary(max_size=9) | st.sampled_from([110, 127, 128, 16_370, 16_384]).map(b"\x32".__mul__)
messages = st.tuples(
    st.text(max_size=6), payloads, st.sampled_from([b"", b"\x00\x01", b"\xff\xff"]), st.booleans()
)


def with_length(body):
    length, rest = b"", len(body)
    while rest > 127:
        length, rest = length + bytes([rest & 127 | 128]), rest >> 7
    return length + bytes([rest]) + body


def publish_packet(topic, payload, packet_id, retained, properties):
    name = topic.encode()
    header = 0x30 | (2 if packet_id else 0) | retained
    return bytes([header]) + with_length(len(name).to_bytes(2) + name + packet_id + properties + payload)


@settings(derandomize=True, deadline=None, database=None, max_examples=80)
@given(st.lists(messages, max_size=5), st.sampled_from([None, 0, 5, 200]), st.data())
def test_messages_come_out_whole_wherever_the_stream_is_cut(sent, property_bytes, data):
    properties = b"" if property_bytes is None else with_length(b"\x01" * property_bytes)
    stream = CONNACK + b"".join(PING_ANSWER + publish_packet(*message, properties) for message in sent)
    places = st.integers(0, len(stream)) | st.integers(0, min(12, len(stream)))
    cuts = sorted({0, len(stream), *data.draw(st.lists(places, max_size=12))})
    wire = Wire(mqtt5=property_bytes is not None, on_change=lambda: None)

    for start, end in pairwise(cuts):
        wire.data_received(stream[start:end])

    assert wire.messages == [MqttMessage(*message) for message in sent]
    assert wire.for_paho == CONNACK + PING_ANSWER * len(sent)
