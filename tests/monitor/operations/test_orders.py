"""Evacuations, and the warnings that go down to the tags by themselves."""

import pytest

from gateway.model.commands import Refused
from tests.monitor.rig import MINUTE, Rig, well

CREW = {
    "near": well(10, area="North"),
    "mid": well(320, area="North"),
    "deep": well(800, area="North"),
    "south": well(320, area="South"),
    "lost": well(),
    "out": well(-10, area="North"),
}


def at_work(**settings):
    rig = Rig(**settings)
    rig.run(30, **CREW)
    return rig


def answers(rig, name):
    line = rig.line(name)
    return line.received, line.answered, line.evacuated


@pytest.mark.parametrize(
    ("scope", "tags"),
    [
        ({}, {"near", "mid", "deep", "south", "lost"}),
        ({"area": "North"}, {"near", "mid", "deep", "lost"}),
        ({"area": "North", "zones": [7]}, {"mid", "lost"}),
    ],
)
def test_an_evacuation_reaches_everyone_who_may_be_in_it(scope, tags):
    rig = at_work()
    rig.act("evacuate", **scope)
    assert set(rig.told("evacuate")) == tags
    assert rig.monitor.muster().evacuations[0].remaining == len(tags)


def test_the_order_repeats_until_confirmed_and_the_muster_follows_each_step():
    rig = Rig()
    rig.run(30, t1=well(10))
    rig.act("evacuate", reason="Water")
    order = rig.one("evacuation").id
    rig.restart(clean=False)
    rig.run(20, 5, t1=well(10))
    assert (len(rig.told("evacuate")), answers(rig, "t1")) == (5, (False, False, False))
    rig.send("t1", received=order)
    rig.run(MINUTE, t1=well(10))
    assert (len(rig.told("evacuate")), answers(rig, "t1")) == (1, (True, False, False))
    rig.send("t1", answered=order)
    rig.run(2 * MINUTE, t1=well(-5))
    assert (rig.told("evacuate"), answers(rig, "t1")) == ([], (True, True, True))

    rig.run(10, t1=well(5))
    assert (rig.told("evacuate"), answers(rig, "t1")) == (["t1"], (False, False, False))
    with pytest.raises(Refused, match="1 unaccounted for: the wearer of t1"):
        rig.act("close", alert=order, outcome="Pumped dry")
    rig.act("close", alert=order, outcome="Pumped dry", force=True)
    assert rig.events[-1].note == "Pumped dry (forced, with 1 unaccounted for)"
    rig.send("t1", received=f"{order}-clear")
    rig.run(MINUTE, t1=well(5))
    assert (rig.told("all_clear"), rig.record.shelves["orders"]) == (["t1"], {})


def test_a_worker_whose_tag_has_died_is_missing_and_never_evacuated():
    rig = Rig()
    rig.run(30, t1=well(10))
    rig.act("evacuate", zones=[7])
    rig.run(MINUTE)
    assert (rig.line("t1").status, rig.line("t1").evacuated) == ("missing", False)


def test_what_one_wearer_has_answered_the_next_has_not():
    rig = Rig()
    rig.roster(Li="t1", Wu=None)
    rig.send("t1", **well(10))
    rig.act("evacuate")
    rig.send("t1", answered=rig.one("evacuation").id)
    rig.act("assign", tag="t1", who="Wu", force=True)
    rig.run(10, t1=well(10))
    assert (rig.told("evacuate"), answers(rig, "Wu")) == (["t1", "t1"], (False, False, False))


@pytest.mark.parametrize("kind", ["heading", "pit"])
def test_critical_gas_warns_everyone_in_its_area_at_once(kind):
    rig = at_work(areas={"North": {"kind": kind}, "South": {}})
    rig.send("n1", area="North", position=340, ch4=0.6)
    assert not rig.orders
    rig.send("n1", ch4=1.2)
    assert set(rig.told("warn")) == {"near", "mid", "deep", "lost"}


@pytest.mark.parametrize(
    ("danger", "clean"), [({"h2s": 20}, {"h2s": 0}), ({"air_temp": 70}, {"air_temp": 20})]
)
@pytest.mark.parametrize("is_switched_off", [True, False])
def test_clean_air_where_a_tag_has_fled_to_gives_no_all_clear(danger, clean, is_switched_off):
    rig = Rig()
    rig.run(30, t1=well(800, **danger))
    [alert] = [event for event in rig.open() if event.severity == "critical"]
    with pytest.raises(Refused):
        rig.act("close", alert=alert.id, outcome="Too soon")
    rig.run(20 if is_switched_off else 10 * MINUTE, t1=well(-10, **clean))
    rig.restart()
    rig.run(11 * MINUTE)
    [alert, withdrawal] = rig.open()
    assert (alert.position, alert.details["closable"], rig.told("all_clear")) == (800, True, [])
    with pytest.raises(Refused, match="where the danger was, at 800 m"):
        rig.act("close", alert=withdrawal.id, outcome="It reads clean outside")
    rig.act("close", alert=withdrawal.id, outcome="Tested by hand", gas=clean)
    assert (rig.told("all_clear"), rig.open()) == (["t1"], [])


@pytest.mark.parametrize("second", [20, 7], ids=["as bad", "milder"])
def test_a_sensor_that_leaves_gas_twice_keeps_both_places_closed(second):
    rig = Rig(areas={"North": {"face": 1000}})
    rig.run(30, n1={"h2s": 0})
    for position, level in ((800, 20), (660, second)):
        rig.act("move_device", device="n1", position=position, force=True)
        rig.run(30, n1={"h2s": level})
        rig.act("move_device", device="n1", position=10, force=True)
        rig.run(MINUTE, n1={"h2s": 0})
    rig.restart()
    rig.run(11 * MINUTE, n1={"h2s": 0})

    assert rig.one("gas").severity == "critical"
    rig.act("air_test", position=660, gas={"h2s": 0}, instrument="GX-1", tester="Mei")
    with pytest.raises(Refused, match="800 m"):
        rig.act("close", alert=rig.one("withdrawal").id, outcome="Tested at the second place")


def test_an_all_clear_waits_for_other_dangers_but_not_for_a_battery():
    rig = Rig()
    rig.run(MINUTE, t1=well(100, battery=10))
    rig.act("evacuate")
    rig.send("n1", ch4=1.2)
    rig.run(12 * MINUTE, n1={"ch4": 0}, t1=well(100))
    rig.act("close", alert=rig.one("withdrawal").id, outcome="Ventilated")
    assert not rig.told("all_clear")
    rig.act("close", alert=rig.one("evacuation").id, outcome="Ventilated", force=True)
    assert rig.told("all_clear") == ["t1", "t1"]


def test_an_order_says_when_it_was_given_so_that_a_tag_tells_a_repeat_from_a_return():
    rig = Rig()
    rig.run(MINUTE, t1=well(5))
    rig.act("evacuate", reason="A drill")
    rig.run(20, t1=well(5))
    assert len(rig.orders) > 1 and len({order["given"] for _, order in rig.orders}) == 1

    rig.send("t1", answered=rig.one("evacuation").id)
    rig.run(10, t1=well(-5))
    rig.run(20, t1=well(5))

    assert len({order["given"] for _, order in rig.orders}) == 2
