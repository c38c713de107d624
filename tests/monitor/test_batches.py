"""How the input is cut into batches changes no alert."""

from copy import copy
from functools import cache
from itertools import cycle, islice
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gateway.model.readings import Inspection, Reading
from tests.monitor.rig import MINUTE, Rig, well

LASTS = 20 * MINUTE
TICK_EVERY = 15  # s, so that each device sends several readings between two ticks


def tags(dice, second):
    """A racing pulse, a collapse, a broken sensor, a roof fall behind three, and a walk into gas."""
    minute = second / MINUTE
    walked = 300 + second / 2
    yield "racing", well(100, heart_rate=dice.gauss(125 if 8 < minute < 14 else 65, 2))
    yield (
        "collapsed",
        well(150, heart_rate=dice.gauss(34 if minute > 9 else 70, 1), motion=0.02 * (minute < 9)),
    )
    yield "broken", well(200, body_temp=209 if 3 < minute < 6 else 33, battery=30 - minute)
    yield "walker", well(walked, h2s=15 * (500 < walked < 560), air_temp=dice.gauss(22, 0.2))
    for number in range(3):
        if not 5 < minute < 10 + number:
            yield f"face{number}", well(dice.gauss(900, 3), area="North", co=dice.uniform(0, 5))
    if dice.random() < 0.03:
        yield dice.choice(["racing", "collapsed"]), {dice.choice(["sos", "fall"]): dice.random() < 0.8}
    yield "unsure", {"position": 50} if second < 9 else {"position": 50, "co": 30 * (minute < 2)}


def nodes(dice, second):
    minute = second / MINUTE
    for number in range(2):
        heat = min(max(minute - 12, 0) * 12, 45) * (minute < 16)
        air = {
            "air_temp": dice.gauss(24 + heat, 0.1),
            "humidity": 80,
            "co": dice.gauss(120 * (4 < minute < 7), 2),
        }
        yield f"air{number}", {"position": 100 + 90 * number, **air}
    if second % MINUTE == 0:
        yield "point", {"area": "North", "settlement": 2 * minute}
        yield "gauge", {"rainfall": dice.uniform(0, 30)}


@cache
def shift(seed):
    dice, rig, items = Random(seed), Rig(), []
    for second in range(0, LASTS, 3):
        rig.advance(3)
        messages = [*tags(dice, second), *nodes(dice, second)]
        dice.shuffle(messages)
        for device, payload in messages:
            age = dice.choice([40, 600]) if dice.random() < 0.03 else 0
            numbered = {"boot": 1, "seq": len(items), "ts": rig.time - age}
            items += [rig.reading(device, payload | numbered)] * (1 + (dice.random() < 0.03))
        if second % (4 * MINUTE) == 0:
            indexes, findings = {"R43": dice.uniform(0, 100)}, {"C12": dice.choice(["yes", "no"])}
            items.append(Inspection(rig.time, rig.time, "North", indexes, findings))
        if second % TICK_EVERY == 0:
            items.append(rig.now)
    return items


def outcome(seed, model, sizes):
    rig = Rig(health={"model": model})
    items = [copy(item) for item in shift(seed)]
    waiting, size = iter(items), cycle(sizes)
    while batch := list(islice(waiting, next(size))):
        rig.process(batch)
    derived = [(item.zone, item.score, item.core_temp) for item in items if isinstance(item, Reading)]
    return rig.events, rig.orders, derived, rig.monitor.muster(), rig.monitor.state()


@cache
def one_by_one(seed, model):
    return outcome(seed, model, [1])


def test_the_shift_is_rich_enough_to_tell():
    assert {event.kind for event in one_by_one(0, "personal")[0]} >= {
        *("sos", "fall", "trapped", "lying_still", "vitals_anomaly", "vitals_limit", "gas", "air_anomaly"),
        *("air_limit", "risk_level", "network_risk", "settlement", "sensor_fault", "battery"),
    }


@pytest.mark.parametrize(("seed", "model"), [(0, "personal"), (1, "personal"), (2, "paper")])
@settings(max_examples=3, deadline=None, derandomize=True, database=None)
@given(sizes=st.lists(st.integers(2, 300), min_size=1, max_size=8))
@example(sizes=[1_000_000])
def test_other_batch_sizes_change_no_event_order_or_score(seed, model, sizes):
    assert outcome(seed, model, sizes) == one_by_one(seed, model)
