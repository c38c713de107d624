"""Effort as a position shows it, and one alarm for all the signs of one person's strain."""

from itertools import count
from random import Random

import pytest

from tests.monitor.rig import MINUTE, Rig

HOT = {"position": 110, "air_temp": 36, "humidity": 90}


def tag(beats, place=lambda: 100, **more):
    dice = Random(0)
    return lambda: {"heart_rate": beats + dice.uniform(-1, 1), "position": place(), **more}


def going(speed, noise=0.0):
    """The place at each report, which come every 10 s."""
    dice, reports = Random(1), count()
    return lambda: 100 + speed * 10 * next(reports) + dice.gauss(0, noise)


def hopping(every, metres):
    reports = count()
    return lambda: 100 + metres * (next(reports) // every % 2)


def rested(**settings):
    rig = Rig(**settings)
    rig.run(15 * MINUTE, w1=tag(65))
    return rig


def health(rig):
    return [event for event in rig.open() if event.category == "health"]


def soundings(rig):
    sounding = (event for event in rig.events if event.state in ("raised", "escalated") and not event.amended)
    return [(event.kind, event.severity) for event in sounding if event.category == "health"]


def test_a_walk_explains_a_raised_pulse_until_it_ends():
    rig, place = rested(), going(1.2, noise=3)
    rig.run(12 * MINUTE, w1=tag(105, place))
    assert not soundings(rig)
    there = place()
    rig.run(6 * MINUTE, w1=tag(105, lambda: there))
    assert rig.one("vitals_anomaly")


@pytest.mark.parametrize(
    ("make_place", "more"),
    [
        pytest.param(lambda: going(0, noise=8), {}, id="noise"),
        pytest.param(lambda: hopping(2, 25), {}, id="quick hops"),
        pytest.param(lambda: hopping(7, 45), {}, id="slow hops"),
        pytest.param(lambda: hopping(5, 600), {}, id="leaps"),
        pytest.param(lambda: going(2.8), {}, id="a ride"),
        pytest.param(lambda: going(1.2), {"motion": 0.005}, id="a still wrist"),
    ],
)
def test_no_other_change_of_position_puts_off_an_alarm(make_place, more):
    rig = rested()
    rig.run(170, w1=tag(105, make_place(), **more))
    assert rig.one("vitals_anomaly")


def test_metres_in_one_area_and_then_another_are_no_walk():
    rig, place = rested(), going(1.2)
    for area in "ABABAB":
        rig.run(30, w1=tag(105, place, area=area))
    assert rig.one("vitals_anomaly")


@pytest.mark.parametrize(("minutes_before", "beats"), [(5, 105), (0, 140)])
def test_walking_pace_explains_neither_a_late_rise_nor_a_great_one(minutes_before, beats):
    rig, place = rested(), going(1.2)
    rig.run(minutes_before * MINUTE, w1=tag(65, place))
    rig.run(3 * MINUTE, w1=tag(beats, place))
    assert rig.one("vitals_anomaly")


def test_setting_off_does_not_end_an_alarm():
    rig = rested()
    rig.run(5 * MINUTE, w1=tag(105))
    rig.run(10 * MINUTE, w1=tag(105, going(1.2)))
    assert rig.one("vitals_anomaly")


@pytest.mark.parametrize(
    ("beats", "more", "waits"),
    [(100, {}, True), (115, {}, False), (100, {"motion": 0.012}, False), (45, {}, False)],
)
def test_a_rise_like_an_earlier_bout_of_unseen_work_sounds_later(beats, more, waits):
    rig = rested()
    rig.run(2 * MINUTE, w1=tag(110, **more))
    rig.run(10 * MINUTE, w1=tag(65, **more))
    rig.run(3 * MINUTE, w1=tag(beats, **more))
    assert bool(soundings(rig)) != waits
    rig.run(5 * MINUTE, w1=tag(beats, **more))
    assert rig.one("vitals_anomaly")


def strain(rig, minutes, beats=175):
    rig.run(minutes * MINUTE, n1=HOT, w1=tag(beats))


def until(rig, kind):
    for _ in range(60):
        strain(rig, 1)
        if any(kind in event.kinds for event in health(rig)):
            return
    raise AssertionError(f"no {kind}")


PATIENT = {"alerts": {"warning_escalates_after": 3600, "critical_escalates_after": 3600}}


@pytest.mark.parametrize("clean", [None, True, False])
def test_a_high_pulse_and_heat_strain_sound_once_and_again_when_critical(clean):
    rig = rested(**PATIENT)
    for kind in ("vitals_anomaly", "vitals_limit", "heat_strain"):
        until(rig, kind)
        [alert] = health(rig)
        assert (kind, "warning") in [(event.kind, event.severity) for event in rig.events]
        if clean is not None:
            rig.restart(clean=clean)
    assert alert.details["other_kinds"] == ["vitals_anomaly", "vitals_limit"]
    assert alert.message.count("Also: ") == 2
    assert soundings(rig) == [("vitals_anomaly", "warning")]

    rig.act("acknowledge", alert=alert.id)
    strain(rig, 45)
    assert soundings(rig)[1:] == [("heat_strain", "critical")]
    rig.run(10 * MINUTE, w1=tag(65))
    assert rig.one("heat_strain").kinds == {"heat_strain"}
    rig.run(60 * MINUTE, 30, w1=tag(65))
    assert not health(rig)


@pytest.mark.parametrize("answer", [{"do": "acknowledge"}, {"do": "shelve", "minutes": 60}])
def test_a_further_sign_after_an_answer_sounds(answer):
    rig = rested(**PATIENT)
    until(rig, "vitals_limit")
    rig.act(alert=health(rig)[0].id, **answer)
    until(rig, "heat_strain")
    assert soundings(rig) == [("vitals_anomaly", "warning"), ("heat_strain", "warning")]


def test_a_much_higher_pulse_ends_the_shelving_of_an_alert_that_shows_heat_strain():
    rig = rested(**PATIENT)
    until(rig, "heat_strain")
    rig.act("shelve", alert=rig.one("heat_strain").id, minutes=60)
    strain(rig, 1, beats=180)
    assert rig.one("heat_strain").state == "shelved"
    strain(rig, 0.5, beats=210)
    assert rig.one("vitals_limit").state == "raised"


def test_the_alarm_stands_while_any_sign_does():
    rig = rested(**PATIENT)
    until(rig, "vitals_limit")
    rig.run(3 * MINUTE, w1=tag(140))
    assert rig.one("vitals_anomaly").kinds == {"vitals_anomaly"}
    assert len(soundings(rig)) == 1


def test_a_failing_pulse_after_heat_strain_is_another_cause():
    rig = rested(**PATIENT)
    until(rig, "heat_strain")
    rig.run(2 * MINUTE, w1=tag(35))
    assert soundings(rig)[1:] == [("vitals_limit", "warning")]
