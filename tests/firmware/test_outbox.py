"""What is sent when, against the gateway's own count of what it has seen."""

import json
import random
from unittest.mock import Mock

import pytest

from firmware.runtime.outbox import Outbox
from gateway.connectors.native.payloads import ReadingDecoder
from gateway.model.quantities import QUANTITIES
from gateway.model.sequences import Sequences

EPOCH = 1_798_877_703_120
decode = ReadingDecoder(QUANTITIES).decode


class Clock:
    time, is_set = 2**32 - 100_000, False  # the ring's own times are about to wrap

    def now(self):
        return self.time

    def learn(self, unix_ms):
        self.is_set = True

    def unix_ms(self, at):
        return EPOCH + at if self.is_set else None

    def stamp(self, at):
        return ("ts", EPOCH + at) if self.is_set else ("age_ms", self.time - at)


class Tag:
    def __init__(self):
        self.clock, self.seen, self.readings = Clock(), Sequences(), []
        self.outbox = Outbox(self.clock, ["co"], 2000)

    def read(self, count=1, value=1.5):
        for _ in range(count):
            self.clock.time += 2000
            self.outbox.add_reading({"co": value})

    def send(self, most=1000, is_lost=lambda: False):
        """The `seq` of all that goes out."""
        numbers = []
        while most and (message := self.outbox.next_message()):
            most, content, lost = most - 1, json.loads(message[1]), is_lost()
            for reading in content if isinstance(content, list) else [content]:
                numbers.append(reading["seq"])
                [decoded] = decode("w", json.dumps(reading).encode(), (EPOCH + self.clock.time) / 1000)
                if not lost and self.seen.add(decoded):
                    self.readings.append(reading | {"qos": message[2]})
        return numbers

    def confirm(self):
        for boot, run in self.seen.boots.get("w", {}).items():
            self.outbox.confirm(boot, run.ranges[-64:], EPOCH + self.clock.time)

    def connect(self):
        self.outbox.start_over()
        sent = self.send()
        self.confirm()
        return sent


@pytest.fixture
def tag(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Tag()


def test_an_emergency_goes_first_and_then_the_backlog_in_order(tag):
    tag.read(300)
    tag.outbox.add_emergency({"sos": True})

    assert tag.connect() == [301, 0]
    assert tag.send() == list(range(1, 301))
    assert [r["ts"] - tag.readings[2]["ts"] for r in tag.readings[2:]] == list(range(0, 600_000, 2000))


def test_on_a_slow_link_new_readings_overtake_after_five_seconds(tag):
    tag.read(300)
    tag.connect()
    tag.read()
    assert tag.send(1) == [1, 2, 3]
    tag.read(2)
    assert tag.send(2) == [303, 4, 5, 6]


def test_gas_waits_for_no_backlog(tag):
    tag.read(300)
    tag.outbox.is_urgent = True
    assert tag.connect() == [0, 300]


def test_a_gateway_that_confirms_nothing_gets_each_new_reading_once(tag):
    tag.read(50)
    tag.outbox.start_over()
    tag.read(2)
    sent = [seq for _ in range(30) for seq in tag.read() or tag.send() if seq]

    assert sent == list(range(53, 83))
    assert {(r["qos"], r["age_ms"]) for r in tag.readings if r["seq"]} == {(0, 0)}


def test_a_full_ring_drops_the_oldest_and_counts(tag):
    capacity = tag.outbox.ring.capacity
    tag.read(capacity + 7, float("inf"))
    tag.connect()

    assert tag.outbox.ring.dropped == 7 and tag.send() == list(range(8, capacity + 8))
    assert tag.readings[-1]["co"] is None


def test_many_presses_are_bounded_and_a_cancelled_fall_displaces_no_real_one(tag):
    emergencies = tag.outbox.emergencies
    for flag in ["fall"] * 10 + ["sos"] * 10:
        tag.outbox.add_emergency({flag: True})
    tag.outbox.add_emergency({"fall": True}, hold_ms=15_000)
    emergencies.cancel(emergencies.held())

    assert tag.connect() == [1, 10, 11, 20, 21, 0]


def test_an_sos_is_sent_though_the_flash_fails(tag, tmp_path):
    (tmp_path / "emergencies.json.new").mkdir()
    tag.outbox.add_emergency({"sos": True})
    assert tag.connect() == [1, 0]


def test_an_sos_is_sent_though_there_is_no_memory_to_save_it(tag, monkeypatch):
    monkeypatch.setattr("firmware.runtime.flash.open", Mock(side_effect=MemoryError), raising=False)
    tag.outbox.add_emergency({"sos": True})
    assert tag.connect() == [1, 0]


@pytest.mark.parametrize("seed", range(5))
def test_over_a_link_that_loses_a_third_everything_arrives_with_its_time(tag, seed):
    chance, began = random.Random(seed), tag.clock.time
    tag.connect()
    for step in range(700):
        loss = 0.33 if step < 600 else 0
        tag.read()
        if chance.random() < loss / 10:
            tag.outbox.start_over()
        tag.send(chance.randrange(2, 8), lambda loss=loss: chance.random() < loss)
        if step % 3 == 0 and chance.random() >= loss:
            tag.confirm()

    assert sorted((r["seq"], r["ts"]) for r in tag.readings if r["seq"]) == [
        (seq, EPOCH + began + 2000 * seq) for seq in range(1, 701)
    ]
    assert tag.outbox.ring.count < 4 and tag.outbox.ring.dropped == 0
