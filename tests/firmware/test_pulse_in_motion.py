"""The pulse of a wearer who moves. The steps dim the light in blood's own colour, so colour cannot help."""

import pytest

from benchmarks.firmware.running import read_runs, score
from simulators.chips import movement
from simulators.chips.light import Skin
from simulators.chips.trials import PulseInMotion
from tests.live import Client, wait_until
from tests.sheets import needs_data

GAITS = {"walking": (movement.walking, 1.8), "running": (movement.running, 2.8)}


def on_foot(rate, gait="running", sloshing=0.004):
    act, hz = GAITS[gait]
    skin, trunk = Skin(rate, 93_000 + rate), movement.Trunk(act(hz))
    skin.sloshing, skin.step_hz = sloshing, hz
    return skin, trunk, PulseInMotion(skin, trunk)


def wrong(rates, truth):
    return [rate for rate in rates if rate and abs(rate - truth) > 5]


@pytest.mark.parametrize(("gait", "truth"), [("walking", 88), ("walking", 140), ("running", 145)])
async def test_the_pulse_is_found_under_stronger_steps(gait, truth):
    *_, tag = on_foot(truth, gait)
    rates = await tag.rates(20)
    assert not wrong(rates, truth) and all(rates[12:])
    assert tag.pulse.values()["pulse_quality"] > 0.3


@pytest.mark.parametrize("gait", GAITS)
@pytest.mark.parametrize("truth", [35, 46, 52])
async def test_an_overtone_does_not_pass_for_a_slow_pulse(gait, truth):
    *_, tag = on_foot(truth, gait)
    assert not wrong(await tag.rates(30), truth)


@pytest.mark.parametrize("gait", GAITS)
@pytest.mark.parametrize("sloshing", [0, 0.01])
async def test_steps_alone_are_no_pulse(gait, sloshing):
    *_, tag = on_foot(0, gait, sloshing)
    assert set(await tag.rates(40)) == {None}


@pytest.mark.parametrize("truth", [0, 125])
async def test_the_stride_of_a_stroll_is_no_pulse(truth):
    skin, trunk, tag = on_foot(truth, "walking", 0.01)
    skin.step_hz = 1.4
    trunk.do(movement.walking(1.4, 0.1))
    assert not wrong(await tag.rates(25), truth)


async def test_a_tag_that_comes_off_in_a_run_has_no_value_at_once():
    skin, _, tag = on_foot(140)
    assert (await tag.rates(15))[-1]
    skin.worn = False
    assert set(await tag.rates(10)) == {None}


async def test_a_shaking_that_the_accelerometer_misses_is_known_by_its_colour():
    skin, _, tag = on_foot(0)
    skin.shaking, skin.shaking_hz = 0.01, 2.2
    assert set(await tag.rates(25)) == {None}


async def test_the_pulse_is_followed_through_the_cadence():
    skin, _, tag = on_foot(145, sloshing=0.002)
    await tag.rates(15)
    given = 0
    for skin.rate in range(145, 195):
        [rate] = await tag.rates(1)
        given += bool(rate)
        assert rate is None or abs(rate - skin.rate) < 12
    assert given > 35 and rate


async def test_a_leap_in_the_pulse_is_followed():
    skin, _, tag = on_foot(135)
    await tag.rates(15)
    skin.rate = 200
    rates = await tag.rates(20)
    assert not wrong(rates[9:], 200) and rates[-1]


async def test_a_collapse_shows_its_slow_pulse():
    skin, trunk, tag = on_foot(145)
    await tag.rates(15)
    skin.rate, skin.sloshing = 35, 0
    trunk.do(movement.falling())
    rates = await tag.rates(20)
    assert not wrong(rates[10:], 35) and rates[-1]


async def test_the_cadence_does_not_take_over_when_the_accelerometer_stops():
    skin, _, tag = on_foot(135, sloshing=0.01)
    await tag.rates(15)
    tag.sensors.pop()
    assert not wrong(await tag.rates(20), 135)
    skin.rate, skin.sloshing = 65, 0
    assert (await tag.rates(15))[-1] == pytest.approx(65, abs=3)


def test_a_running_tag_sends_its_wearers_pulse(workshop, mosquitto):
    tag = workshop.board("w17", "--sensors", "pulse,motion", port=mosquitto.port)
    tag.chips["pulse"].source, tag.chips["motion"].source, _ = on_foot(140, sloshing=0.005)
    with Client(mosquitto.port, topics=("devices/+/up", "devices/+/event")) as gateway:
        tag.power_on()
        boot = gateway.wait_for("devices/w17/event", seq=0)["boot"]
        gateway.send("w17", {"type": "confirm", "boot": boot, "seq": [[0, 0]], "now": 1798877703120}, "down")
        tag.skip(15)

        def rates():
            batches = [m if isinstance(m, list) else [m] for m in gateway.messages("devices/w17/up")]
            return [r["heart_rate"] for batch in batches for r in batch if r.get("heart_rate")]

        assert not wrong(wait_until(rates), 140)


@needs_data
def test_real_runs():
    given, far_off, mean_error = score(read_runs().values()).values()
    assert given >= 60 and far_off <= 10 and mean_error < 3
