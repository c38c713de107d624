import asyncio

import pytest

from gateway.model.address import Address
from gateway.model.errors import InputError
from gateway.mqtt import connection as module
from gateway.mqtt.connection import BrokerError, Session, connect
from tests.servers import HOST, Mosquitto, free_port


async def payloads(connection, count):
    got = []
    while len(got) < count:
        messages = await connection.receive()
        connection.acknowledge(messages)
        got += [message.payload for message in messages]
    return got


@pytest.mark.parametrize("mqtt5", [True, False])
async def test_a_burst_past_the_brokers_window_arrives_in_order(tmp_path, mqtt5):
    sent = [b"%d" % number for number in range(500)] + [b"x" * 3_000_000]
    with Mosquitto(tmp_path, "max_inflight_messages 20") as broker:
        async with connect(Address(HOST, broker.port, may_speak_mqtt5=mqtt5)) as connection:
            await connection.subscribe("a")
            for payload in sent:
                connection.publish("a", payload)

            assert await payloads(connection, len(sent)) == sent
            assert connection.mqtt5 is mqtt5


async def test_a_message_comes_again_until_it_is_acknowledged_on_its_own_connection(mosquitto):
    address, session = Address(HOST, mosquitto.port), Session("keeper")
    async with connect(address, session) as first:
        await first.subscribe("a")
        first.publish("a", "once")
        unacknowledged = await first.receive()
        await first.drain()
    async with connect(address, session) as second:
        await second.receive()
        first.acknowledge(unacknowledged)
    async with connect(address, session) as third:
        assert await payloads(third, 1) == [b"once"]


async def test_what_the_broker_would_not_take_is_not_done_and_breaks_nothing(tmp_path, caplog):
    (tmp_path / "acl").write_text("topic readwrite open\n")
    done = []
    with Mosquitto(tmp_path, f"acl_file {tmp_path / 'acl'}\nmax_packet_size 1000") as broker:
        async with connect(Address(HOST, broker.port)) as connection:
            connection.publish("closed", "x", done=lambda: done.append("closed"))
            connection.publish("open", "x" * 1000, done=lambda: done.append("large"))
            for forbidden in ("open/a+b", "open/#", "open/\0"):
                connection.publish(forbidden, "x", done=lambda: done.append("forbidden"))
            connection.publish("open", "x" * 980, done=lambda: done.append("small"))
            await connection.drain()

    assert done == ["small"]
    assert "ACL: 'closed'" in caplog.text
    assert "does not allow: 'open/a+b'" in caplog.text
    assert "limit of 1,000 bytes" in caplog.text


@pytest.mark.parametrize("greeting", [b"HTTP/1.1 400 Bad Request\r\n\r\n" * 9, b"\x30\x00", b""])
async def test_a_server_that_is_no_broker_is_a_plain_error(greeting, caplog):
    def greet(_, writer):
        writer.write(greeting)
        writer.close()

    port = free_port()
    async with await asyncio.start_server(greet, HOST, port):
        with pytest.raises(BrokerError, match=str(port)):
            async with connect(Address(HOST, port)):
                pass
    assert not caplog.records


@pytest.mark.parametrize(
    "url", ["http://host", "mqtt://", "mqtt://host:port", "mqtt://a..b", "mqtt://gate:123#secret@host"]
)
def test_a_malformed_url_is_refused_without_being_repeated(url):
    with pytest.raises(InputError, match="must be written as") as refusal:
        Address.of_broker(url)

    assert "secret" not in str(refusal.value)


def test_a_url_may_hold_an_escaped_login():
    assert Address.of_broker("mqtt://gate:p%40ss@[::1]/") == Address("::1", 1883, False, "gate", "p@ss")


@pytest.mark.parametrize("is_answering", [True, False])
async def test_a_link_is_given_up_only_when_nothing_is_answered(monkeypatch, is_answering):
    """This broker works through a backlog, and so never gets to a ping."""
    monkeypatch.setattr(module, "KEEP_ALIVE", 1)

    async def serve(_, writer):
        writer.write(b"\x20\x02\x00\x00")
        for packet_id in module.PACKET_IDS[:40]:
            await asyncio.sleep(0.1)
            writer.write((b"\x40\x02" + packet_id.to_bytes(2)) * is_answering)
        await asyncio.Future()

    port = free_port()
    async with (
        await asyncio.start_server(serve, HOST, port),
        connect(Address(HOST, port, may_speak_mqtt5=False)) as connection,
    ):
        connection.publish_all([("a", b"")] * 40)
        [outcome] = await asyncio.gather(connection.drain(), return_exceptions=True)

    assert outcome is None if is_answering else isinstance(outcome, BrokerError)
