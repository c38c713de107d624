"""Misfires, who may go in to look, and the wait that needs a running fan."""

import pytest

from gateway.model.commands import Refused
from gateway.model.steps import at_once
from tests.monitor.operations.test_blasts import AT_THE_FACE, CLEAN, FUMES, SAFE, blast, cleared, fired, phase
from tests.monitor.rig import MINUTE

ON, OFF = {"area": "North", "fan": True}, {"area": "North", "fan": False}


def view(rig):
    return next(area.blast for area in at_once(rig.monitor.views().places.areas({})) if area.name == "North")


def wait(rig, minutes, **devices):
    rig.run(minutes * MINUTE, 20, **{"t1": SAFE, "n1": CLEAN} | devices)


def misfired():
    rig = fired()
    blast(rig, "misfire")
    blast(rig, "ventilate")
    return rig


def test_a_misfire_needs_its_wait_and_then_the_shotfirers_name():
    rig = misfired()
    assert rig.one("misfire").severity == "warning"
    wait(rig, 10)
    rig.restart(clean=False)
    for step, arguments, why in [
        ("reenter", {}, "a misfire stands"),
        ("cancel", {}, "a misfire stands"),
        ("admit", {"people": ["t1"]}, "another 50 min"),
        ("misfire_cleared", {"shotfirer": "Li"}, "another 50 min"),
    ]:
        with pytest.raises(Refused, match=why):
            blast(rig, step, **arguments)
    wait(rig, 50)
    with pytest.raises(Refused, match="name of the shotfirer"):
        blast(rig, "misfire_cleared")
    blast(rig, "misfire_cleared", shotfirer="Li")
    assert rig.open("blast") and not rig.open("misfire")
    blast(rig, "reenter", inspector="Li")
    assert not rig.open("blast")


def test_only_the_admitted_shotfirer_goes_in_quietly_and_holds_up_the_second_firing():
    rig = misfired()
    wait(rig, 60, t2=SAFE)
    blast(rig, "admit", people=["t1"])
    rig.restart()
    rig.walk("t1", 100, 840, {"t2": SAFE, "n1": CLEAN}, area="North")
    assert (rig.open("blast_zone"), rig.told("evacuate"), view(rig).admitted) == ([], [], ["t1"])
    with pytest.raises(Refused, match=r"do not fire.*t1"):
        blast(rig, "fire")
    rig.walk("t2", 100, 600, {"t1": AT_THE_FACE, "n1": CLEAN}, area="North")
    assert "misfired" in rig.one("blast_zone").message
    rig.walk("t2", 600, 100, {"t1": AT_THE_FACE, "n1": CLEAN}, area="North")
    rig.walk("t1", 840, 100, {"t2": SAFE, "n1": CLEAN}, area="North")
    blast(rig, "fire")
    assert (phase(rig), view(rig).admitted, view(rig).misfire_wait_s) == ("fired", [], 300)


def test_a_second_misfire_orders_the_shotfirer_out_again():
    rig = misfired()
    wait(rig, 60)
    blast(rig, "admit", people=["t1"])
    rig.walk("t1", 100, 840, {"n1": CLEAN}, area="North")
    blast(rig, "misfire")
    assert (rig.told("evacuate"), rig.one("blast_zone").device) == (["t1"], "t1")


def test_nobody_is_admitted_into_fumes():
    rig = fired()
    blast(rig, "ventilate")
    wait(rig, 5, n1=FUMES)
    with pytest.raises(Refused, match="400 ppm"):
        blast(rig, "admit", people=["t1"])


def test_a_misfire_found_after_re_entry_empties_the_heading():
    rig = cleared()
    blast(rig, "cancel")
    rig.walk("t1", 100, 840, area="North")
    blast(rig, "misfire")
    assert (rig.told("evacuate"), rig.open("blast_zone")) == (["t1"], [])
    rig.walk("t1", 840, 100, area="North")
    wait(rig, 60)
    with pytest.raises(Refused, match="a misfire stands"):
        blast(rig, "cancel")
    blast(rig, "misfire_cleared", shotfirer="Li")
    blast(rig, "reenter")
    assert not rig.open("blast")


def test_whoever_stays_at_a_misfire_that_was_found_later_raises_the_alarm():
    rig = cleared()
    blast(rig, "cancel")
    rig.walk("t1", 100, 840, area="North")
    blast(rig, "misfire")
    assert rig.orders[-1][1]["text"].startswith("Misfire")
    wait(rig, 9, t1=AT_THE_FACE)
    rig.restart(clean=False)
    assert not rig.open("blast_zone")
    wait(rig, 2, t1=AT_THE_FACE)
    assert "misfired" in rig.one("blast_zone").message


def test_nobody_is_admitted_to_gas_that_no_sensor_reads_any_more():
    rig = fired()
    blast(rig, "ventilate")
    wait(rig, 1, n1=CLEAN | {"ch4": 3})
    rig.run(5 * MINUTE, 20, t1=SAFE)
    with pytest.raises(Refused, match="End that withdrawal first"):
        blast(rig, "admit", people=["t1"])


def test_with_no_fan_signal_the_wait_runs_and_is_called_unverified():
    rig = fired()
    blast(rig, "ventilate")
    rig.restart(down_for=2 * MINUTE)
    assert (view(rig).wait_s, view(rig).unverified) == (180, True)
    assert "unverified" in rig.one("blast").message


@pytest.mark.parametrize("trouble", ["stopped", "unreadable", "deaf", "down", "crashed"])
def test_the_wait_counts_only_while_the_fan_is_known_to_run(trouble):
    rig = fired()
    rig.send("f1", **ON)
    blast(rig, "ventilate")
    wait(rig, 2, f1=ON)
    rig.renew(**rig.settings.model_dump(exclude_unset=True))
    assert (view(rig).wait_s, view(rig).paused, view(rig).unverified) == (180, None, False)
    if trouble in ("down", "crashed"):
        rig.restart(down_for=10 * MINUTE, clean=trouble == "down")
    else:
        rig.is_listening = trouble != "deaf"
        wait(rig, 4, f1={"stopped": OFF, "unreadable": ON | {"fan": None}, "deaf": ON}[trouble])
        assert view(rig).paused in rig.one("blast").message
        rig.is_listening = True
    with pytest.raises(Refused, match="another 3 min"):
        blast(rig, "reenter")
    wait(rig, 4, f1=ON)
    blast(rig, "reenter")
    assert not rig.open("blast")


@pytest.mark.parametrize("fans", [{"f1": ON}, {}])
def test_the_wait_pauses_while_an_anemometer_shows_too_little_air(fans):
    rig, flow = fired(), {"area": "North", "position": 100}
    wait(rig, 1, a1=flow | {"air_speed": 0}, **fans)
    blast(rig, "ventilate")
    wait(rig, 6, a1=flow | {"air_speed": 0}, **fans)
    assert (view(rig).wait_s, view(rig).paused) == (300, "too little air is moving (a1)")
    wait(rig, 6, a1=flow | {"air_speed": 1}, **fans)
    blast(rig, "reenter")
