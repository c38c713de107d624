"""What devices send to the gateway."""

import json
from contextlib import suppress
from functools import cache
from types import SimpleNamespace

from pydantic import TypeAdapter
from pydantic_core import to_json

from gateway.config.models import load_models
from gateway.config.settings import Settings
from gateway.connectors.feed import Feed, device_name
from gateway.connectors.makers.intake import MakersIntake
from gateway.connectors.native.inspections import decode_inspection
from gateway.connectors.native.payloads import PayloadError, ReadingDecoder, emergencies_in
from gateway.connectors.native.updates import decode_update
from gateway.connectors.serial.dialect import Dialect, Heard
from gateway.connectors.serial.dwm1001 import UwbListener
from gateway.connectors.serial.json_lines import JsonLines
from gateway.connectors.serial.settings import SerialPort
from gateway.connectors.serial.xbee import Compact, XBee
from gateway.connectors.serial.xbee_frames import Receive
from gateway.model.quantities import QUANTITIES
from gateway.model.readings import Reading
from gateway.model.tally import Tally
from gateway.model.times import iso
from gateway.mqtt.wire import Wire
from tests.fuzz.target import NOW, spoilt_json, target
from tests.rig import Rig

READING = b'{"boot":7,"seq":41,"ts":"2027-01-02T08:15:03Z","age_ms":5,"area":"N","co":"1.5","sos":true}'
MAKERS = """
[mqtt.zigbee2mqtt]
buttons = ["face"]
[mqtt.tasmota]
[mqtt.esphome]
topic = "esp/+"
[mqtt.senml]
topic = "senml/#"
[mqtt.chirpstack]
values.co = { byte = 0, unit = "ppm" }
[mqtt.plain]
topic = "plain/#"
device_key = "id"
time_key = "at"
values.co = { key = "gas.0.co", unit = "ppm" }
values.sos = { key = "button", equals = "red" }
[mqtt.plc]
topic = "plc/+"
time_key = "t"
values.co = { id = "Gas.CO", unit = "ppm" }
values.ch4 = { key = "values.1.v", unit = "%vol" }
values.fire_alarm = { key = "di1", inverted = true }
values.gas_alarm = [{ key = "relay", equals = "open" }, { id = "Gas.Status", mask = 0x06 }]
ignore = ["limits.*"]
"""


_decode, _feed = ReadingDecoder(QUANTITIES).decode, Feed(Settings(), Tally())


def _check(reading: Reading) -> None:
    """It can be stored and shown."""
    iso(reading.time)
    json.dumps([reading.values, reading.device, reading.area], allow_nan=False, ensure_ascii=False).encode()


def _pieces(data: bytes) -> list[bytes]:
    """The first byte says how the rest is cut."""
    size = data[0] + 1 if data else 1
    return [data[start : start + size] for start in range(1, len(data), size)]


def _listen(dialect: Dialect, pieces: list[bytes]) -> None:
    for second, piece in enumerate([*pieces, b""]):
        dialect.prompt(second)
        for said in dialect.feed(piece, second):
            if isinstance(said, Heard):
                for reading in _feed.readings(device_name("port", said.sender, {}), said.fields, NOW):
                    _check(reading)


@cache
def _hub():
    return Rig(MAKERS).hub


@cache
def _models():
    return load_models(_hub().settings)


@target(READING, b'[{"heart_rate": nan, "ts": 1798877703120}, {"received": "7c", "fall": null}]')
def payloads(data):
    readings = emergencies_in(data, "w1", NOW)
    with suppress(PayloadError):
        readings += _decode("w1", data, NOW)
    for reading in readings:
        _check(reading)


@target(
    b'{"running": {"code": "0123456789abcdef", "settings": "0123456789abcdef"}, "boot": 7, "trial": true,'
    b' "challenge": "0123456789abcdef", "refused": {"id": "0123456789abcdef", "why": "flash", "asked": 5}}\0',
    b'{"fetch": "0123456789abcdef", "from": 1024}\0',
)
def updates(data):
    with suppress(PayloadError):
        if found := decode_update("w1", spoilt_json(data), NOW):
            assert TypeAdapter(type(found)).validate_json(to_json(found)) == found  # it can be saved


@target(b'{"ts": 1798877703, "area": "N", "indexes": {"R11": 3.2}, "findings": {"C12": "yes"}}')
def inspections(data):
    with suppress(PayloadError):
        found = decode_inspection(data, NOW, False, _models().network)
        _check(Reading(" ".join(map(str, found.faults)), found.time, NOW, found.indexes, area=found.area))


@target(
    b"\x05\x32\x08\x00\x01a\x00\x09\x00{}\xd0\x00",
    b"\x3f\x30\x82\x01\x00\x01a" + bytes(127),
    b"\x09\x32\x04\x00\x01a\x00\xd0",
)
def packets(data):
    for mqtt5 in (False, True):
        wire = Wire(mqtt5, lambda: None, kept=100)
        wire.connection_made(SimpleNamespace(close=lambda: None))
        for piece in [b"\x20\x02\x00\x00", *_pieces(data)]:
            if wire.is_open:
                wire.data_received(piece)
        assert all(len(message.packet_id) in (0, 2) for message in wire.take())


@target(b"\x07" + Receive(1, 2, 0, READING).encode(True), Compact({"co": 3, "sos": 1}).encode())
def xbee(data):
    for mode in (1, 2):
        _listen(XBee(mode), _pieces(data))
    _listen(XBee(1), [Receive(1, 2, 0, data[:400]).encode(False)])  # past the checksum


@target(b"\x20boot\r\n" + READING + b'\n{"device": "a/b", "ch4": 1}')
def json_lines(data):
    _listen(JsonLines(), _pieces(data))


@target(
    b"\x30dwm> lec\r\n" + b"POS,0,5A2B,1.20,3.40,0.50,80,x0C\r\n" * 2,
    b"\xffDIST,1,AN0,1151,5.00,8.00,2.25,6.44,POS,2.55,2.01,1.71,98\r\n",
    b"\x40\x01\x00\x41\x0d" + bytes(13) + b"\x49\x15\x01" + bytes(20),
)
def dwm1001(data):
    _listen(UwbListener(SerialPort(port="/never/opened", format="dwm1001")), _pieces(data))


@target(
    b'zigbee2mqtt/face\n{"temperature": 27.3, "action": "single", "last_seen": "2027-01-02T08:15:03Z"}',
    b'zigbee2mqtt/face/availability\n{"state": "offline"}',
    b'tele/t1/SENSOR\n{"Time": "2027-01-02T08:15:03", "SHT3X": {"Temperature": 80}, "TempUnit": "F"}',
    b"esp/e1/sensor/temperature/state\n21.5",
    b'senml/s\n[{"bn": "s1:", "bt": 1798877703, "bv": 1, "n": "temperature", "u": "Cel", "v": 2, "t": -5}]',
    b'application/1/device/01/event/up\n{"deviceInfo": {"devEui": "01"}, "fCnt": 7, "data": "ATECIg==",'
    b' "time": "2027-01-02T08:15:03.775023242+00:00", "object": {"humidity": 54.6}}',
    b'plain/p\n{"id": 7, "at": 1798877703, "gas": [{"co": 3}], "button": "red"}',
    b'plc/a\n{"di1": 1, "relay": "open", "limits": {"smoke": 1}, "values": [{"id": "Gas.CO", "v": 3,'
    b' "q": 192, "t": 1798877703000}, {"id": "Gas.CH4", "v": 0.1, "statusCode": 0},'
    b' {"tag": "Gas.Status", "val": 2}]}\0',
    b'tele/z/SENSOR\n{"ZbReceived": {"0x1": {"Device": "0x1", "Name": "b", "CO": 1, "PersonalAlarm": 1}}}\0',
)
def makers(data):
    topic, _, rest = data.partition(b"\n")
    intake, payload = _makers(), spoilt_json(rest)
    for retained in (False, True):
        for reading in intake.readings(topic.decode(errors="replace"), payload, retained, False, NOW):
            _check(reading)


@cache
def _makers() -> MakersIntake:
    return MakersIntake(_hub(), _hub().settings.connectors["mqtt"])
