"""Taking back entries of an inspection."""

import pytest

from gateway.model.commands import Refused
from tests.monitor.rig import HOUR, Rig


def entries(rig, area="Pit"):
    known = rig.monitor.views().places.inspected(area)
    return {key: value for key, (value, _) in (known.indexes | known.findings).items()}


def test_what_stood_before_comes_back_and_alerts_follow_at_once():
    rig = Rig()
    rig.inspect(area="Pit", indexes={"R43": 5}, findings={"B4": "yes"})
    rig.advance(HOUR)
    rig.inspect(area="Pit", indexes={"R43": 95}, findings={"B4": "no"})
    rig.restart(clean=False)
    assert [alert.kind for alert in rig.open()] == ["risk_level"]

    rig.act("withdraw_entries", area="Pit", entries=["r43", " B4"])
    assert entries(rig) == {"R43": 5, "B4": "yes"}
    assert [alert.kind for alert in rig.open() if alert.severity != "advisory"] == ["network_risk"]

    rig.act("withdraw_entries", area="Pit", entries=["B4", "b4"])
    assert (entries(rig), rig.open("network_risk")) == ({"R43": 5}, [])


def test_a_late_entry_takes_its_place_in_time_and_a_repeated_one_counts_once():
    rig = Rig()
    for age, value in (3, 1), (1, 3), (1, 3), (2, 2):
        rig.inspect(area="Pit", ts=rig.time - age * HOUR, indexes={"R11": value})
    for value in 2, 1:
        rig.act("withdraw_entries", area="Pit", entries=["R11"])
        assert entries(rig) == {"R11": value}


@pytest.mark.parametrize("is_stamped", [True, False])
def test_a_retained_message_does_not_bring_it_back_but_a_new_inspection_does(is_stamped):
    rig = Rig()
    message = {"area": "Pit", "findings": {"B4": "yes"}} | ({"ts": rig.time} if is_stamped else {})
    rig.inspect(**message)
    rig.act("withdraw_entries", area="Pit", entries=["B4"])
    rig.restart(down_for=HOUR, clean=False)
    rig.inspect(retained=True, **message)
    assert (entries(rig), rig.open()) == ({}, [])
    rig.inspect(**message)
    assert entries(rig) == {"B4": "yes"}


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"area": "Pit", "entries": ["B4", "C1"]}, "no inspection in Pit has an entry for C1"),
        ({"area": "Shaft", "entries": ["B4"]}, "Those that have any: Pit"),
        ({"entries": ["B4"]}, "Those that have any: Pit"),
    ],
)
def test_a_refusal_changes_nothing(given, problem):
    rig = Rig()
    rig.inspect(area="Pit", findings={"B4": "yes"})
    with pytest.raises(Refused, match=problem):
        rig.act("withdraw_entries", **given)
    assert entries(rig) == {"B4": "yes"}
