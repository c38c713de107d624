"""Falls and motion, from a synthetic trunk through the fake LIS3DH and the driver, and from recordings."""

from statistics import mean

import pytest

from benchmarks.fall_cases import load, raised
from firmware.sensors.motion import Motion
from simulators.chips import movement as m
from simulators.chips.buses import FakeI2C
from simulators.chips.i2c import Lis3dh
from simulators.chips.trials import Timer, fall_times
from tests.sheets import needs_data

# What follows a walk, and the seconds within which it must be raised.
FALLS = {
    "lies still": ([(m.falling(), 30)], 5),
    "writhes": ([(m.falling(m.writhing()), 30)], 6),
    "backwards": ([(m.falling(m.lying(-90)), 30)], 5),
    "topples": ([(m.toppling(m.writhing(-90)), 30)], 6),
    "while crawling on a scaffold": (
        [(m.slumping(2, m.crawling()), 20), (m.jumping(3, m.lying(80)), 30)],
        27,
    ),
    "after stooping and hammering": (
        [(m.writhing(45), 5), (m.hammering(), 15), (m.falling(m.writhing()), 30)],
        26,
    ),
    "tries to rise": ([(m.falling(m.writhing()), 2.3), (m.writhing(40), 1), (m.writhing(), 30)], 7),
    "lands sitting, senseless": ([(m.falling(m.lying(20)), 30)], 9),
    "from a scaffold": ([(m.dropping(0.8, 0.05, 12, m.lying(30)), 30)], 7),
    "is knocked down": ([(m.dropping(0.3, 0.9, 6, m.writhing()), 30)], 6),
    "down a stair": ([(m.jumping(), 0.6), (m.falling(m.writhing(40)), 0.8), (m.falling(), 30)], 7),
    "while running": ([(m.running(), 15), (m.falling(m.writhing()), 30)], 21),
    "while hammering": ([(m.hammering(), 15), (m.falling(), 30)], 21),
    "slumps": ([(m.slumping(), 40)], 14),
    "slumps slowly": ([(m.slumping(6, m.lying(-70)), 40)], 18),
}
WORK = {
    "walking": [(m.walking(2.1, 0.5), 30)],
    "running": [(m.running(), 20)],
    "climbing": [(m.climbing(), 30)],
    "hammering": [(m.hammering(), 30)],
    "hammering fast": [(m.hammering(2.3, 8), 30)],
    "riding": [(m.riding(), 45)],
    "jumping down a step": [(m.jumping(0.3), 15), (m.jumping(1), 15), (m.jumping(0.6, m.walking()), 5)],
    "bending after a jump": [(m.jumping(), 4), (m.writhing(70), 10)],
    "working bent over": [(m.writhing(70), 30)],
    "lying down to work": [(m.slumping(2, m.writhing()), 30)],
    "kneeling": [(m.dropping(0.3, 0.6, 3, m.writhing(30)), 20)],
    "crawling": [(m.walking(), 25), (m.dropping(1, 0.85, 1.3, m.crawling()), 15)],
    "stooping over a jackhammer": [(m.breaking(), 10), (m.breaking(65), 10)],
    "sitting still": [(m.dropping(0.1, 0.5, 2.2, m.lying(-20)), 30)],
}


@pytest.mark.parametrize(("askew", "walk"), [(0, 8), (65, 8.4), (180, 8.8)])
@pytest.mark.parametrize("fall", FALLS)
async def test_a_fall_is_raised_once(fall, askew, walk):
    acts, within = FALLS[fall]
    (time,) = await fall_times([(m.walking(), walk), *acts], 90_000 + askew, askew)
    assert 0 < time - walk <= within


@pytest.mark.parametrize(("askew", "walk"), [(0, 8), (110, 8.5)])
@pytest.mark.parametrize("work", WORK)
async def test_work_is_no_fall(work, askew, walk):
    acts = [(m.walking(), walk), *WORK[work], (m.standing(), 15)]
    assert await fall_times(acts, 90_000 + askew, askew) == []


@needs_data
def test_real_falls_are_raised_and_other_movements_are_not():
    trials = load()
    assert mean(raised(trial.samples()) for trial in trials if trial.is_fall) >= 0.95
    assert mean(raised(trial.samples()) for trial in trials if not trial.is_fall) <= 0.01


@pytest.mark.parametrize("fall", [m.falling(), m.slumping()])
async def test_a_second_fall_is_raised_too(fall):
    assert len(await fall_times([(m.standing(), 3), (fall, 20)] * 2)) == 2


async def test_a_tag_on_a_shelf_has_not_slumped_but_one_torn_off_has_fallen():
    assert await fall_times([(m.walking(), 8), (m.slumping(), 30)], may_be_worn=lambda: False) == []
    assert await fall_times([(m.walking(), 8), (m.falling(), 8)], may_be_worn=lambda: False)


async def test_upright_is_learned_after_starting_on_a_table():
    acts = [(m.lying(), 15), (m.walking(), 8), (m.lying(0), 15), (m.slumping(), 15)]
    (time,) = await fall_times(acts)
    assert time > 38


@pytest.mark.parametrize(
    ("act", "count"), [(m.falling(m.writhing()), 1), (m.lying(), 1), (m.writhing(70), 0), (m.jumping(), 0)]
)
async def test_a_stall_neither_hides_a_fall_nor_makes_one(act, count):
    timer, trunk, falls = Timer(), m.Trunk(m.walking()), []
    sensor = Motion(FakeI2C(Lis3dh(timer, trunk)), lambda: falls.append(timer.ms))
    await sensor.start()
    await timer.run(sensor, 8)
    trunk.do(act)
    timer.ms += 3000
    await timer.run(sensor, 12)
    assert len(falls) == count


@pytest.mark.parametrize(
    ("act", "low", "high"), [(m.lying(), 0, 0.005), (m.standing(), 0.005, 0.015), (m.walking(), 0.15, 0.4)]
)
async def test_motion_tells_lying_still_from_rest_and_work(act, low, high):
    timer = Timer()
    sensor = Motion(FakeI2C(Lis3dh(timer, m.Trunk(act, askew=40))), lambda: None)
    await sensor.start()
    assert all(low < motion < high for motion in await timer.run(sensor, 20))
