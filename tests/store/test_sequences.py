from itertools import pairwise
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.model.readings import Reading
from gateway.model.sequences import MOST_BOOTS, Sequences


def empty(device, boot, seq):
    return Reading(device, 0, 0, {}, boot, seq)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(["7", "007"]), st.integers(0, 1), st.integers(0, 12)), max_size=60))
def test_it_agrees_with_a_set_and_keeps_the_fewest_ranges(numbers):
    sequences, seen = Sequences(), set()
    for number in numbers:
        assert sequences.add(empty(*number)) == (number not in seen)
        seen.add(number)

    held = set()
    for device, boots in sequences.boots.items():
        for boot in boots:
            ranges = sequences.ranges(device, boot)
            assert all(before[1] + 1 < after[0] for before, after in pairwise(ranges))
            held |= {(device, boot, seq) for first, last in ranges for seq in range(first, last + 1)}
    assert held == seen


def test_a_long_run_in_order_is_known_up_to_its_last_reading():
    def sent(seq, boot=7, co=1.0):
        return Reading("air", seq, 100, {"co": co}, boot, seq, stamped=True, ts=seq)

    sequences = Sequences()
    assert all(sequences.add(sent(seq)) for seq in range(30))
    assert (sequences.boots["air"][7].span, sequences.ranges("air", 7)) == ([0, 29], [[0, 29]])
    assert all(map(sequences.add, [sent(30), sent(31, boot=8), sent(31), sent(32), sent(34)]))
    assert not any(sequences.add(sent(seq)) for seq in (34, 32))
    assert all(sequences.add(sent(seq)) for seq in (35, 36, 37))
    assert sequences.ranges("air", 7) == [[0, 32], [34, 37]]
    assert sequences.add(sent(38)) and sequences.add(sent(38, co=2.0))


def test_a_device_that_keeps_rebooting_is_remembered_within_bounds():
    sequences = Sequences()

    assert all(sequences.add(empty("w1", boot, 0)) for boot in range(100))

    assert len(sequences.boots["w1"]) == MOST_BOOTS
    assert not sequences.add(empty("w1", 99, 0))


def test_a_restart_unheard_on_a_clock_that_stopped_in_the_past_is_no_repeat():
    def sent(seq, ts, arrived):
        return Reading("air", ts, arrived, {"o2": 20.9}, 7, seq, stamped=True, ts=ts)

    sequences = Sequences()
    assert all(sequences.add(sent(seq, 1000 + 5 * seq, 1000 + 5 * seq)) for seq in range(300))

    assert not any(sequences.add(sent(seq, 1500, 3000)) for seq in (100, 101, 102, 100))
    trickle = [sequences.add(sent(seq, 2000, 4000 + 5 * seq)) for seq in range(50, 56)]
    assert trickle == [False, False, True, True, True, True]


@pytest.mark.parametrize("seed", range(40))
def test_a_random_boot_is_stored_once_through_delays_redeliveries_and_steps_of_the_clock(seed):
    """The tag dates each reading by its age, and sends it again until it hears that it is stored."""
    dice, sequences, stored = Random(seed), Sequences(), []
    held, on_the_way, delivered, step = {}, [], [], 0.0
    for now in range(400):
        held[now] = now
        due = [seq for seq, sent in held.items() if (now - sent) % 12 == 0]
        if dice.random() < 0.7:
            on_the_way += [(seq, now - seq + 0.05) for seq in due]
        if dice.random() < 0.05:
            step = dice.uniform(-12, 12) * 3600
        if dice.random() < 0.8:
            continue
        on_the_way.sort(key=lambda message: message[0] != 200)  # the SOS overtakes
        redelivered = delivered[-dice.randint(1, 20) :] if dice.random() < 0.3 else []
        delivered, on_the_way, arrived = on_the_way, [], 1e9 + now + step
        for seq, age in redelivered + delivered:
            values = {"heart_rate": 70.0 + seq % 17} | ({"sos": True} if seq == 200 else {})
            reading = Reading("w1", arrived - age, arrived, values, 2**29, seq, live=dice.random() < 0.9)
            if sequences.add(reading, trust_boot=True):
                stored.append(seq)
        if dice.random() < 0.5:
            held = {seq: sent for seq, sent in held.items() if seq not in stored}

    assert len(stored) == len(set(stored)) > 300
