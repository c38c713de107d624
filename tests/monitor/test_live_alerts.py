"""An alert follows its value, its place and its person, and a shelf covers only what was seen."""

from itertools import cycle

import pytest

from gateway.model.commands import Refused
from gateway.model.steps import at_once
from tests.monitor.messy import CLEAN, north, site
from tests.monitor.rig import HOUR, MINUTE

FACE = {"area": "North", "position": 830}


def shelve(rig, event, **arguments):
    rig.act("shelve", alert=event.id, minutes=60, **arguments)


@pytest.mark.parametrize(
    ("key", "seen", "alike", "worse"),
    [("co", 120, 140, 1500), ("o2", 17.5, 17.2, 12), ("air_temp", 70, 75, 300), ("settlement", 31, 33, 80)],
)
def test_a_shelf_covers_the_level_that_was_seen(key, seen, alike, worse):
    rig = site(settlement={"rate": 0})
    rig.run(20, n1=FACE | {key: seen})
    [alert] = [event for event in rig.open() if event.details.get("quantity") == key]
    shelve(rig, alert)
    rig.restart(clean=False)
    states = []
    for value in alike, worse:
        rig.run(10, n1=FACE | {key: value})
        states += [event.state for event in rig.open() if event.id == alert.id]
    assert states == ["shelved", "raised"]


def test_a_shelf_covers_one_device():
    rig, stuck = site(), FACE | {"ch4": 5}
    rig.send("n1", **stuck)
    shelve(rig, rig.one("gas"))
    states = []
    for ch4 in 0.6, 5:
        rig.run(10, n1=stuck, n2=FACE | {"ch4": ch4})
        states.append({event.device: (event.state, event.severity) for event in rig.open("gas")})
    assert [each["n2"] for each in states] == [("raised", "warning"), ("escalated", "critical")]
    assert states[-1]["n1"][0] == "shelved"


@pytest.mark.parametrize(("seen", "now"), [(30, 120), (120, 1500)])
def test_what_has_got_worse_since_the_operator_looked_is_not_shelved(seen, now):
    rig = site()
    rig.send("n1", **FACE, co=seen)
    shown = rig.one("gas")
    rig.send("n1", co=now)
    with pytest.raises(Refused, match=f"got worse.*{now} ppm"):
        shelve(rig, shown, revision=shown.revision)
    rig.run(10, n1={"co": now})
    shelve(rig, shown, revision=rig.one("gas").revision)


@pytest.mark.parametrize("before", ["every 21 min", "often", "never"])
def test_one_very_hot_value_is_a_fire_if_no_other_follows(before):
    rig = site(devices={"n1": {"reports_every": 4 * HOUR}})
    if before != "never":
        every = 21 * MINUTE if before == "every 21 min" else 10
        rig.run(4 * every, every, n1=FACE | {"air_temp": 20})
    rig.send("n1", **FACE, air_temp=300)
    rig.run(11, 1)
    assert rig.one("air_anomaly").severity == "critical"
    rig.run(63 * MINUTE, 21 * MINUTE, n1=FACE | {"air_temp": 20})
    assert not rig.open("air_anomaly")


@pytest.mark.parametrize(("pulses", "alarms"), [([170, 240], ["vitals_limit"]), ([60, 240], [])])
def test_an_erratic_pulse_sounds_if_all_of_it_is_too_high(pulses, alarms):
    rig, pulse = site(), cycle(pulses)
    rig.run(2 * MINUTE, 1, t1=lambda: north(500, heart_rate=next(pulse)))
    assert rig.alarms() == alarms


def test_an_alert_has_its_present_value_and_its_peak():
    rig = site()
    for co in 30, 120, 900, 1500, 300:
        rig.run(10, n1=FACE | {"co": co})
        published = [event for event in rig.events if event.kind == "gas"][-1]
        assert published.details["value"] == rig.one("gas").details["value"] == co
    assert published.message.endswith("300 ppm, at or over 100 ppm; 1500 ppm at worst")
    rig.send("n1", co=10)
    assert (rig.one("gas").details["value"], rig.one("gas").details["peak"]) == (10, 1500)
    assert rig.history("gas") == ["raised", "escalated"]


def test_an_alarm_that_wavers_all_day_publishes_few_events():
    rig, levels = site(limits={"co_8h": {"enabled": False}}), cycle([30, 33, 31])
    rig.run(24 * HOUR, n1=lambda: FACE | {"co": next(levels)})
    assert len(rig.events) < 500


def test_a_call_follows_its_caller_and_gets_their_name():
    rig = site()
    rig.roster(Li=None, Wu=None)
    rig.send("t1", **north(500, sos=True))
    rig.walk("t1", 500, 420, area="North")
    rig.act("assign", tag="t1", who="Li")
    call = rig.events[-1]
    assert (call.kind, call.position, call.person, call.details["called_from"]) == ("sos", 420, "Li", 500)
    rig.send("t1", sos=True)
    rig.act("assign", tag="t1", who="Wu", force=True)
    rig.walk("t1", 420, 300, area="North")
    assert (rig.one("sos").position, rig.one("sos").person) == (420, "Li")


@pytest.mark.parametrize(("failure", "seconds"), [({"ch4": None}, 10), ({"ch4": "?"}, 10), ({}, 70)])
def test_a_sensor_that_has_failed_shows_as_unknown(failure, seconds):
    rig, rest = site(), {key: CLEAN[key] for key in CLEAN.keys() - {"ch4"}}
    rig.run(MINUTE, n1=CLEAN)
    rig.run(seconds, n1=rest | failure)
    [zone] = at_once(rig.monitor.views().places.zones([]))
    assert (zone.values["ch4"].stale, zone.values["co"].stale) == (True, False)


def test_an_alert_says_when_its_value_is_no_longer_known():
    rig = site()
    rig.run(MINUTE, n1=FACE | {"co": 50})
    rig.run(MINUTE)
    assert rig.one("gas").message.endswith("the present one is unknown")
    rig.run(10, n1=FACE | {"co": 50})
    assert "stale" not in rig.one("gas").details
