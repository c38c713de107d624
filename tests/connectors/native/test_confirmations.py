import json

from gateway.connectors.native import confirmations as module
from gateway.model.address import Address
from gateway.model.readings import Reading
from gateway.model.topics import Topics
from gateway.mqtt.connection import connect
from tests.servers import HOST, Mosquitto


async def test_confirmations_are_spaced_out_but_an_emergency_has_its_own_at_once(mosquitto, monkeypatch):
    monkeypatch.setattr(module, "AT_MOST_EVERY", 3600)
    confirmations = module.Confirmations(Topics("main"), lambda *_: [[0, stored]])
    async with connect(Address(HOST, mosquitto.port)) as connection:
        await connection.subscribe("tunnel/main/devices/w1/down")
        for stored in range(5):
            if stored == 1:  # it has arrived, but earlier commits are still under way
                confirmations.hurry(Reading("w1", 0, 0, {"sos": True}, boot=7, seq=3))
            confirmations.add({("w1", 7)})
            confirmations.send(connection)
        connection.publish("tunnel/main/devices/w1/down", '{"seq": "end"}')

        got = []
        while "end" not in got:
            got += [json.loads(message.payload)["seq"] for message in await connection.receive()]

    assert got == [[[0, 0]], [[0, 3]], "end"]


async def test_every_device_gets_its_last_confirmation_through_a_narrow_window(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "AT_MOST_EVERY", 0.05)
    confirmations = module.Confirmations(Topics("main"), lambda *_: [[0, stored]])
    devices = [f"w{number}" for number in range(300)]
    with Mosquitto(tmp_path, "max_inflight_messages 20") as broker:
        async with connect(Address(HOST, broker.port)) as connection:
            await connection.subscribe("tunnel/main/devices/+/down", "tick")
            for stored in range(3):  # noqa: B007 - the ranges follow it
                confirmations.add({(device, 7) for device in devices})
                confirmations.send(connection)

            latest = {}
            while latest != {device: [[0, 2]] for device in devices}:
                confirmations.send(connection)
                connection.publish("tick", '{"seq": null}')
                connection.acknowledge(messages := await connection.receive())
                latest |= {Topics.device_of(each.topic): json.loads(each.payload)["seq"] for each in messages}
                latest.pop(None, None)
