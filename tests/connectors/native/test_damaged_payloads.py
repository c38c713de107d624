"""JSON that is cut or spoilt loses no call for help, and gives no value that was not sent."""

import json
import time
from contextlib import closing
from random import Random

import pytest

from gateway.connectors.native.payloads import OverLimit, PayloadError, ReadingDecoder, emergencies_in
from gateway.model.changes import Changes
from gateway.model.quantities import QUANTITIES
from gateway.store.writer import Writer
from tests.records import stored_fields

NOW = 1_798_877_703.0
DECODER = ReadingDecoder(QUANTITIES)


def decode(payload):
    try:
        return DECODER.decode("w1", payload, NOW)
    except OverLimit:
        raise
    except PayloadError:
        return []


@pytest.mark.parametrize(
    "payload",
    [
        b'{"area":"North","position":840,"co":150,"sos":true',
        b'{"area":"North","position":840,"co":150,"sos":tr',
        b'{"area":"North","position":840,"co":150,"sos":true,"o2":1',
        b'{"area":"North","position":840,"co":150,"sos":true,}',
        b'{"area":"North","o2":ovf,"ch4":-ovf,"h2s":nan,"no2":inf,"position":840,"co":150,"sos":true}',
        b'{"note":"lost quote,"area":"North","position":840,"co":150,"sos":True}',
        b'{"o2":2"area":"North","position":840,"co":150,"sos":true}',
        b'\xff\x00rea":7,"area":"North","position":840,"co":150,"sos":1}}',
        b'[{"area":"North","position":840,"co":150,"sos":true},]',
        b'{"log":[1,{"co":0}],"note":"\\"co\\":0,}","area":"North","position":840,"co":150,"sos":"on',
    ],
)
def test_a_call_keeps_its_place_and_its_gas(payload):
    [reading] = decode(payload)

    assert (reading.area, reading.values) == ("North", {"position": 840, "co": 150, "sos": True})
    assert (reading.time, reading.rescued) == (NOW, True)


@pytest.mark.parametrize("ending", [b"}", b",}", b""])
@pytest.mark.parametrize(
    ("value", "is_call"),
    [
        *((value, True) for value in b'2 -1 0.5 "2" "ON" "yes" "help" TRUE ovf nan t [1] {"a":1}'.split()),
        *((value, False) for value in b'0 0.0 "0" "" "off" "No" false False f null None [] {}'.split()),
    ],
)
def test_a_flag_sounds_unless_it_is_plainly_lowered(value, is_call, ending):
    [reading] = decode(b'{"co":1,"fall":' + value + ending)

    assert reading.values.get("fall", False) is is_call


def test_a_call_that_the_damage_puts_inside_another_value_still_sounds():
    assert any(reading.values.get("sos") for reading in decode(b'{"co":{"sos":true}'))


def test_a_call_in_any_spelling_is_found_past_the_limits():
    assert emergencies_in(b'{"SOS": 2, "fall": "no", "log": [[[[', "w1", NOW)[0].values == {"sos": True}


def some_object(random, seq):
    fields = {
        "boot": 123_456,
        "seq": seq,
        "ts": NOW - 1000 + seq,
        "area": random.choice(["North 12", 'a "b", {c}', "掌子面"]),
        "position": random.choice([840, -12.5, 1e-7]),
        "co": random.randint(100, 999),
        "sos": random.random() < 0.5,
        "fall": False,
    }
    return dict(random.sample(sorted(fields.items()), len(fields)))


@pytest.mark.parametrize("seed", range(40))
def test_no_prefix_gives_a_wrong_value_or_loses_a_complete_one(seed):
    random = Random(seed)
    sent = [some_object(random, seq) for seq in range(101, 101 + random.randint(1, 3))]
    style = {"separators": random.choice([(",", ":"), (", ", ": ")]), "ensure_ascii": seed % 2}
    is_array = len(sent) > 1 or seed % 3 == 0
    payload = json.dumps(sent if is_array else sent[0], **style).encode()
    texts = [json.dumps(fields, **style).encode() for fields in sent]

    for end in range(len(payload)):
        readings = decode(payload[:end])
        for index, (fields, text) in enumerate(zip(sent, texts, strict=True)):
            part = payload[payload.index(text) : end][: len(text)]
            values = readings[index].values if index < len(readings) else {}
            assert values.items() <= fields.items()
            assert values.get("sos") or b'"sos":true' not in part.replace(b" ", b"")
            assert "co" in values or b'"co":%d,' % fields["co"] not in part.replace(b" ", b"")
        assert len(readings) <= len(sent)
        for reading, fields, text in zip(readings, sent, texts, strict=False):
            assert reading.area in (None, fields["area"])
            assert (reading.boot, reading.seq) == (
                (fields["boot"], fields["seq"]) if text in payload[:end] else (None, None)
            )
            assert reading.time <= NOW - 600 or not is_array
            assert reading.ts is None or sent[0]["ts"] <= reading.ts <= fields["ts"]


def test_an_element_that_lost_its_time_is_no_newer_than_the_one_before():
    whole, cut = decode(b'[{"age_ms":9000,"co":1},{"co":0,"position":-5,"age_ms":80')

    assert cut.time == whole.time == NOW - 9


def test_a_cut_reading_is_not_confirmed_and_its_resend_is_stored(tmp_path):
    payload = b'[{"boot":7,"seq":0,"co":1},{"boot":7,"seq":1,"co":2,"o2":20.9}]'
    with closing(Writer(tmp_path)) as writer:
        writer.commit(Changes(decode(payload[:-4])))
        assert writer.stored_ranges("w1", 7) == [[0, 0]]
        writer.commit(Changes(decode(payload)))

    assert stored_fields(tmp_path, "seq", "o2") == [(0, None), (None, None), (1, 20.9)]


@pytest.mark.parametrize("payload", [b'{"co":ovf,"log":' + b"[" * 300, b'{"co":1,' + b'"co":1,' * 20_001])
def test_the_limits_hold_for_a_damaged_payload(payload):
    with pytest.raises(OverLimit):
        decode(payload)


@pytest.mark.parametrize("piece", [b" ", b'\\"', b"1", b'"a', b', "', b'"k":"\\'])
def test_no_pattern_makes_the_rescue_quadratic(piece):
    began = time.process_time()
    [reading, *_] = decode(b'{"sos":true,' + piece * (100_000 // len(piece)))

    assert reading.values["sos"]
    assert time.process_time() - began < 2


@pytest.mark.parametrize("extra", [{}, {"firmware": "1.2"}])
def test_each_element_says_how_far_it_lies_behind_the_newest(extra):
    payload = [{"ts": NOW - 70} | extra, {"ts": 1000 * (NOW - 10)}, {"age_ms": 40_000}]

    readings = decode(json.dumps(payload).encode())

    assert [(reading.behind, reading.ts) for reading in readings] == [
        (60, NOW - 70),
        (0, NOW - 10),
        (30, None),
    ]
