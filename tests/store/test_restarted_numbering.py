"""A device restarts `seq` under the same `boot`: nothing is lost, and true repeats are stored once."""

import json
from contextlib import closing
from random import Random

import pytest

from gateway.connectors.native.payloads import ReadingDecoder
from gateway.model.changes import Changes
from gateway.model.quantities import QUANTITIES
from gateway.store import writer
from gateway.store.salvage import set_aside
from gateway.store.writer import Writer
from tests.records import stored_fields

START = 1_798_877_703.0
RANDOM_BOOT = 2**29 + 7
decode = ReadingDecoder(QUANTITIES).decode

# What a device says of the time, given the true time and the seconds since its numbering began.
CLOCKS = {
    "right": lambda now, uptime: {"ts": now},
    "none": lambda now, uptime: {},
    "age": lambda now, uptime: {"age_ms": 40},
    "frozen": lambda now, uptime: {"ts": START},
    "restarting": lambda now, uptime: {"ts": START - 86_400 + uptime},
    "uptime": lambda now, uptime: {"ts": uptime},
}


class Gateway:
    """A record that is opened anew for each commit, as after a kill, or else kept open."""

    def __init__(self, folder, is_killed):
        self.folder, self.now, self.boot = folder, START, 1
        self.writer, self._is_killed = Writer(folder), is_killed

    def take(self, *payloads, live=True, moved=0):
        message = json.dumps([{"boot": self.boot} | fields for fields in payloads])
        readings = decode("w1", message.encode(), self.now)
        for reading in readings:
            reading.live = live
            reading.time += moved
        if self._is_killed:
            self.writer.close()
            self.writer = Writer(self.folder)
        self.writer.commit(Changes(readings))

    def run(self, numbers, clock="right", co=None, **options):
        """A reading each 2 s. Gives what was sent."""
        sent = []
        for seq in numbers:
            self.now += 2
            value = self.now - START if co is None else co
            sent.append({"seq": seq, "co": value} | CLOCKS[clock](self.now, 2 * seq))
            self.take(sent[-1], **options)
        return sent

    @property
    def stored(self):
        return [seq for (seq,) in stored_fields(self.folder, "seq")]

    @property
    def confirmed(self):
        return self.writer.stored_ranges("w1", self.boot)


@pytest.fixture(params=["running", "killed", "killed after a checkpoint"])
def gateway(request, tmp_path, monkeypatch):
    if "checkpoint" in request.param:
        monkeypatch.setattr(writer, "CHECKPOINT_EVERY", 7)
    opened = Gateway(tmp_path, is_killed=request.param != "running")
    yield opened
    opened.writer.close()


@pytest.mark.parametrize("clock", CLOCKS)
def test_every_run_is_stored_and_only_the_newest_is_confirmed(gateway, clock):
    gateway.boot = RANDOM_BOOT  # and yet it never changes
    for length in (20, 1, 3, 19, 4):
        sent = gateway.run(range(length), clock)
        assert gateway.confirmed == [[0, length - 1]]
        gateway.take(*sent, live=False)

    assert gateway.stored == [seq for length in (20, 1, 3, 19, 4) for seq in range(length)]


@pytest.mark.parametrize("clock", ["right", "none", "age", "frozen", "uptime"])
def test_a_counter_that_wraps_in_unchanging_air_loses_nothing(gateway, clock):
    gateway.run([*range(20)] * 2, clock, co=0)

    assert gateway.stored == [*range(20)] * 2


def test_a_restart_is_seen_by_its_date_though_its_first_readings_are_lost(gateway):
    gateway.run(range(25), co=0)
    gateway.now += 60
    gateway.run([20, 21], co=0)

    assert (len(gateway.stored), gateway.confirmed) == (27, [[20, 21]])


@pytest.mark.parametrize("clock", CLOCKS)
def test_a_call_under_a_used_number_is_stored_once(gateway, clock):
    gateway.run(range(25), clock)
    call = {"seq": 20, "sos": True} | CLOCKS[clock](gateway.now + 1, 40)
    gateway.take(call, call)
    gateway.take(call)

    assert (gateway.stored[25:], gateway.confirmed) == ([20], [[20, 20]])


def test_each_press_of_a_button_that_always_sends_the_same_is_stored(gateway):
    for pause in (0, 1, 600):
        gateway.now += pause
        gateway.take({"seq": 0, "sos": True})

    assert gateway.stored == [0, 0]


def test_resent_greetings_readings_and_calls_are_stored_once_however_they_are_restamped(gateway):
    gateway.take({"seq": 0, "age_ms": 900})
    sent = gateway.run(range(1, 20))
    sent.append({"seq": 20, "sos": True, "ts": gateway.now})
    gateway.take(sent[-1])
    sent += gateway.run(range(21, 24))
    gateway.now += 3600

    gateway.take({"seq": 0, "ts": START + 2}, {"seq": 0, "age_ms": 1000 * (gateway.now - START)})
    gateway.take(*[fields | {"ts": fields["ts"] + 3} for fields in sent])
    gateway.take({"seq": 20, "sos": True, "age_ms": 3000}, live=False)

    assert (gateway.stored, gateway.confirmed) == ([*range(24)], [[0, 23]])


@pytest.mark.parametrize(("first", "shift"), [(0, 36_000), (18, 20)])
def test_resends_dated_by_their_age_are_stored_once_after_a_delay_or_a_step_of_the_clock(
    gateway, first, shift
):
    gateway.boot = RANDOM_BOOT
    sent = gateway.run([*range(20), 21, 22], "age")
    sent.append({"seq": 23, "sos": True, "age_ms": 40})
    gateway.take(sent[-1])
    sent.insert(20, {"seq": 20, "co": 1})  # lost on its first way
    gateway.now += 12 + shift
    for fields in sent[first:]:
        gateway.take(fields | {"age_ms": 12_000 + 2000 * (23 - fields["seq"])})
    gateway.run(range(24, 26), "age")

    assert (sorted(gateway.stored), gateway.confirmed) == ([*range(26)], [[0, 25]])


@pytest.mark.parametrize(("boot", "stored"), [(1, [20, 21, 22, 23]), (RANDOM_BOOT, [22, 23])])
def test_a_restart_is_seen_though_each_reading_is_as_old_as_a_resend(gateway, boot, stored):
    gateway.boot = boot
    gateway.run(range(40), "age", co=0)
    for seq in range(20, 24):
        gateway.now += 60
        gateway.take({"seq": seq, "co": 0, "age_ms": 30_000})

    assert gateway.stored[40:] == stored


@pytest.mark.parametrize("clock", ["none", "age"])
def test_a_fixed_boot_that_looks_random_costs_only_seconds_of_unchanged_values(gateway, clock):
    gateway.boot = RANDOM_BOOT
    gateway.run([*range(20)] * 3, clock, co=0)

    assert gateway.stored == [*range(20), *range(6, 20), *range(20)]


def test_each_press_of_a_button_that_is_slow_to_connect_is_stored(gateway):
    gateway.boot = RANDOM_BOOT
    for _ in range(3):
        gateway.now += 600
        gateway.take({"seq": 0, "sos": True, "age_ms": 8000})

    assert gateway.stored == [0, 0, 0]


def test_the_greeting_of_a_new_run_is_not_answered_with_the_old_ranges(gateway):
    gateway.take({"seq": 0, "age_ms": 900})
    gateway.run(range(1, 10))
    gateway.now += 2
    gateway.take({"seq": 0, "age_ms": 900})

    assert gateway.confirmed == [[0, 0]]


def test_what_comes_late_from_before_a_restart_leaves_the_new_ranges_alone(gateway):
    old = gateway.run(range(25))
    overtaken = {"seq": 25, "ts": gateway.now + 1, "co": 3}
    new = gateway.run(range(3))
    gateway.take(*old, overtaken, *new, overtaken)

    assert (gateway.stored[25:], gateway.confirmed) == ([0, 1, 2, 25], [[0, 2]])


def test_a_device_that_insists_on_an_old_number_gets_its_confirmation(gateway):
    old = gateway.run(range(20))
    gateway.run(range(3))
    gateway.take(*old[-1:] * 3)
    assert gateway.confirmed == [[0, 2], [19, 19]]

    gateway.run(range(3, 22))
    assert gateway.stored[24:] == [*range(3, 22)]


def test_a_corrected_time_neither_doubles_nor_loses_a_reading(gateway):
    gateway.take(*gateway.run(range(20), moved=3600))
    gateway.run([0, 1, 18, 19], moved=3600)

    assert gateway.stored == [*range(20), 0, 1, 18, 19]


@pytest.mark.parametrize("clock", CLOCKS)
def test_no_mix_of_restarts_and_redeliveries_loses_a_reading(tmp_path, clock):
    random, gateway, sent = Random(clock), Gateway(tmp_path, is_killed=False), []
    with closing(gateway.writer):
        for _ in range(12):
            for seq in range(random.randint(1, 45)):
                sent += gateway.run([seq], clock)
                if random.random() < 0.1:
                    gateway.take(*sent[-random.randint(1, 30) :], live=False)

    assert {co for (co,) in stored_fields(tmp_path, "co")} == {fields["co"] for fields in sent}


def test_a_salvaged_record_still_tells_a_repeat_from_a_restart(gateway):
    sent = gateway.run(range(5), "none")
    gateway.writer.close()
    set_aside(gateway.folder)
    gateway.writer = Writer(gateway.folder)
    gateway.take(*sent)
    gateway.run(range(2), "none")

    assert gateway.stored == [0, 1]
