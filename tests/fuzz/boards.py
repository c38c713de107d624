"""What the firmware reads from its broker and its wires."""

import asyncio
import json
from contextlib import chdir, suppress
from functools import cache, partial
from io import BytesIO
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from firmware.runtime.mqtt import Client
from firmware.signals.modbus import OutOfStep, Unit
from firmware.signals.rtu import EXCEPTION, split_replies, with_crc
from firmware.update import files, settings
from firmware.update.offer import RefusedError, read_terms
from gateway.provisioning.packages import Package, settings_package
from gateway.provisioning.signing import SigningKey
from tests.fuzz.target import as_file, finish, spoilt, spoilt_json, target

# What `Updater.run` turns into a refusal.
REFUSALS = (RefusedError, OSError, MemoryError, ValueError, TypeError, KeyError, AttributeError)
LEVEL = {"quantity": "co", "critical": True, "below": False, "level": 100, "margin": 5}
SETTINGS = {
    "place": {"area": "N", "position": 5},
    "place_keys": ["area", "position"],
    "levels": [LEVEL | {"hold_ms": 0, "clear_after_ms": 9}],
    "access_points": {"02:00:00:00:00:01": {"area": "N", "position": 50}},
}


@target(
    b'\x32\x12\x00\x01d\x00\x09{"type":"warn"}\xd0\x00', b'\x30\x90\x20\x00\x01d{"a":1,"text":' + bytes(4200)
)
def firmware_mqtt(data):
    client = Client(SimpleNamespace(now=int), lambda payload: None, lambda: None)
    client.close()
    client._stream = SimpleNamespace(read=BytesIO(data).read, write=len)
    client._wait = partial(asyncio.sleep, 0)
    with suppress(OSError):  # as at the end of the input
        while True:
            finish(client.poll())


@target(b"\x01" + with_crc(b"\x01\x03\x02\x00\x2a"), b"\x01\x01\x83\x02")
def firmware_modbus(data):
    for heard in (data[1:129], with_crc(data[1:127])):
        replies, rest = split_replies(heard)
        assert heard.endswith(rest) and all(with_crc(reply) in heard for reply in replies)


@target(with_crc(b"\x01\x03\x02\x00\x2a") * 3, with_crc(b"\x01\x83\x06") + with_crc(b"\x01\x04\x02\0\0"))
def modbus_answers(data):
    """Whatever comes and whenever, a read ends, and gives only an answer of its own shape."""
    wire = BytesIO(data)

    async def listen(*_):
        for reply in split_replies(wire.read(len(data) % 16))[0]:
            unit.hear(reply[1:])

    line = SimpleNamespace(timeout=1, pause=listen, ask=listen, listen=listen)
    unit = Unit(1, line, count().__next__, is_doubted=len(data) > 16)
    for _ in range(4):
        with suppress(OutOfStep):
            answer = finish(unit.read((3, 0, 1)))
            assert answer is None or answer[0] == 3 | EXCEPTION or answer[:2] == b"\x03\x02"


@cache
def _offer() -> tuple[dict, str]:
    with TemporaryDirectory() as folder:
        key = SigningKey(Path(folder))
    return key.offer(Package("settings", b"{}", 1), "topic", "challenge"), key.public


@target(b"\0\0\2\1", b"\5\1", b"\xff\1")
def firmware_offers(data):
    """The bytes spoil a true offer, or flip bits of its text. No other terms than the signed ones pass."""
    offer, signer = _offer()
    text = bytearray(json.dumps(offer).encode())
    for step, bits in zip(data[::2], data[1::2], strict=False):
        text[step * len(text) // 256] ^= bits
    for make in (lambda: spoilt(offer, data), lambda: json.loads(text)):
        with suppress(*REFUSALS):
            terms = read_terms(make(), signer, "topic", "challenge")
            assert terms == json.loads(offer["terms"]) | {"id": offer["id"]}


@target(settings_package(SETTINGS).data, settings_package(SETTINGS).data.replace(b"\n", b"\0\0\3\1\n", 1))
def firmware_settings(data):
    """What passes as sound is kept through restarts, so it must then be usable."""
    first, _, rest = data.partition(b"\n")
    path = as_file(spoilt_json(first) + b"\n" + rest, settings.FILE)
    with chdir(path.parent):
        if finish(settings.are_sound(settings.FILE, ["co"])):
            assert settings.load()["place_keys"] is not None
            settings.Places().of(b"\2\0\0\0\0\1")


@target(b"3 start.mpy\nabc2 runtime/link.mpy\nde", b"1 ../main.py\nx")
def firmware_code(data):
    """Nothing is written outside the spare folder."""
    with TemporaryDirectory() as folder, chdir(folder):
        Path(files.DOWNLOAD).write_bytes(data)
        with suppress(*REFUSALS):
            finish(files.unpack({"id": "0" * 16, "asked": 0}))
        assert {path.name for path in Path().iterdir()} == {files.DOWNLOAD, files.SPARE}
