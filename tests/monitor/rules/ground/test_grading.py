"""Floors, the site's own bands and rules, and monitored points in the risk level."""

import random
from copy import deepcopy
from pathlib import Path

import pytest

from detector.risk.indexes import INDEXES
from gateway.config.models import load_models
from gateway.model.errors import InputError
from gateway.model.events import RANK
from gateway.monitor.rules.ground.grading import assess_risk
from gateway.service.site_file import parse_settings
from tests.detector.test_risk import noisy_model
from tests.monitor.rig import DAY, HOUR, Rig
from tests.monitor.rules.ground.test_areas import in_band, outlook

PUMP = {"say": "Rain with a pump down", "at_least": {"rainfall": 60}, "found": {"C12": "yes"}}


def test_an_entered_heave_is_held_against_the_areas_own_control_value():
    rig = Rig(settlement={"areas": {"Soft": {"total": 200, "heave": 10}}})
    rig.inspect(area="Soft", indexes=in_band(1) | {"R41": 100})
    assert not rig.open()
    rig.inspect(area="Soft", indexes={"R41": -12})
    assert (rig.one("risk_level").severity, outlook(rig, "Soft")["basis"]) == ("critical", "floor")
    assert outlook(rig, "Soft")["indexes"]["R41"] == {
        "value": -12,
        "band": 4,
        "floor": 4,
        "is_measured": False,
    }


@pytest.mark.parametrize("quantity", ["settlement", "convergence", "strut_load"])
def test_a_point_sets_the_level_by_its_own_control_value_and_adds_an_alarm_only_to_stop_work(quantity):
    rig = Rig(**{quantity: {"points": {"p1": {"total": 200, "rate": 0}}}})
    for value, level in (100, None), (175, 3), (210, 4):
        rig.run(1, 1, p1={quantity: value})
        assert (outlook(rig)["level"], rig.open("risk_level")) == (level, [])
    rig.run(1, 1, p1={quantity: 400})
    assert rig.one("risk_level").action == "Stop work"
    assert "p1 at 200% of its control value" in rig.one("risk_level").message


def test_an_old_workforce_beside_quiet_sensors_never_sounds():
    rig = Rig()
    rig.act("roster", people=[{"id": "1", "name": "Li", "age": 60}])
    rig.send("gauge", rainfall=0)
    assert (outlook(rig)["level"], rig.one("risk_level").severity) == (None, "advisory")


def test_a_site_states_its_bands_and_floors():
    rig = Rig(
        risk={"bands": {"R42": [5, 10, 15, 20], "R31": [80, 70, 60, 50]}, "floor": {"R43": {"III": "IV"}}}
    )
    rig.inspect(area="A", indexes=in_band(1) | {"R42": 17, "R31": 85})
    rig.inspect(area="B", indexes=in_band(1) | {"R42": 0, "R43": 70})
    assert [outlook(rig, "A")["indexes"][key]["band"] for key in ("R42", "R31")] == [4, 1]
    assert (outlook(rig, "A")["model_level"], outlook(rig, "B")["level"]) == (2, 4)


def test_a_rule_needs_all_its_conditions_and_speaks_in_the_engineers_words():
    rig = Rig(risk={"rules": [PUMP | {"areas": ["pit"]}]})
    for area in "Pit", "Shaft":
        rig.inspect(area=area, findings={"C12": "yes"})
    rig.run(1, 1, gauge={"rainfall": 59.9})
    rig.run(300, 100)
    assert not rig.open("risk_level")
    rig.run(1, 1, gauge={"rainfall": 0.2})
    alert = rig.one("risk_level")
    assert (alert.area, alert.action, alert.details["basis"]) == ("Pit", "Stop work", "rule")
    assert "Rain with a pump down" in alert.message
    rig.inspect(area="Pit", findings={"C12": "no"})
    assert not rig.open("risk_level")


def test_a_rule_sees_each_point_at_once_and_holds_for_a_worse_state():
    rule = {"say": "Drawdown", "level": "IV", "below": {"water_level": -9}, "found": {"A1": "medium"}}
    rig = Rig(risk={"rules": [rule]})
    rig.inspect(findings={"A1": "low"})
    rig.run(1, 1, w1={"water_level": -2}, w2={"water_level": -8.999})
    assert outlook(rig)["rules"] == ()
    rig.run(1, 1, w2={"water_level": -9.001})
    assert (outlook(rig)["rules"], outlook(rig)["level"]) == (("Drawdown",), 4)


def test_an_entry_that_meets_a_rule_stands_when_stale_and_over_a_restart():
    rig = Rig(risk={"rules": [{"say": "Poor concrete", "below": {"R31": 98}}]})
    rig.inspect(indexes={"R31": 97.5})
    rig.restart(down_for=4 * DAY, clean=False)
    rig.run(2 * HOUR, HOUR)
    assert (outlook(rig)["stale"], rig.one("risk_level").action) == (("R31",), "Stop work")


def test_what_if_changes_nothing():
    rig = Rig(risk={"rules": [PUMP]})
    rig.send("s1", settlement=70)
    site = rig.monitor._site
    area = rig.monitor.views().places.inspected(None)
    before = deepcopy(area.outlook)

    assert assess_risk(site, area, {}, rig.time, {"R41": 5}).outlook.level == 2
    assert (
        assess_risk(site, area, {}, rig.time, {"R41": 5, "R42": 70}, {"C12": "yes"}).outlook.basis == "rule"
    )
    assert (area.outlook, area.indexes, area.findings) == (before, {}, {})


@pytest.mark.parametrize("is_trained", [False, True])
def test_worsening_an_index_or_a_measurement_never_lowers_the_level_or_its_alert(is_trained, tmp_path):
    rng, own = random.Random(0), {"s2": {"total": 100}}
    if is_trained:
        noisy_model().save(tmp_path / "risk.json")
    for _ in range(4):
        rig = Rig(
            models={"risk": tmp_path / "risk.json"} if is_trained else {},
            settlement={"points": own, "rate": 0},
            risk={"rules": [{"say": "Both", "level": 4, "at_least": {"R43": 50, "settlement": 15}}]},
        )
        bands, sizes, seen = dict.fromkeys(rng.sample(list(INDEXES), 5), 1), {"s1": 0.0, "s2": 0.0}, []
        rig.run(1, 1, s1={"settlement": 0}, s2={"settlement": 0}, gauge={"rainfall": 0})
        rig.inspect(indexes={key: in_band(1)[key] for key in bands})
        for _ in range(40):
            key = rng.choice([*bands, *sizes, "gauge", rng.choice(list(INDEXES))])
            if key in sizes:
                sizes[key] += rng.uniform(0, 12)
                rig.run(1, 1, **{key: {"settlement": sizes[key] * (-1 if key == "s2" else 1)}})
            elif key == "gauge":
                rig.run(1, 1, gauge={"rainfall": rng.uniform(0, 40)})
            else:
                bands[key] = min(bands.get(key, 2) + 1, 5)
                rig.inspect(indexes={key: in_band(bands[key])[key]})
            rig.inspect(findings={"C1": "no"})  # after which an alert could fall at once
            ranks = [RANK[alert.severity] for alert in rig.open("risk_level")]
            seen.append((outlook(rig)["level"], max(ranks, default=0)))

        assert all(list(each) == sorted(each) for each in zip(*seen, strict=True))
        assert seen[-1] > seen[0]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("bands.R24 = [1, 2, 3, 4]", "'R24' is not one of R11"),
        ("bands.R42 = [1, 3, 2, 4]", "R42: give four rising numbers"),
        ("bands.R11 = [1, 2, 3, 400]", "R11: give four rising numbers"),
        ("control_shares = [0.5, 1]", "control_shares: give four rising numbers"),
        ("floor.R43 = { V = 'VI' }", "'VI' is not one of I, II"),
        ("floor.R43 = { IV = 4, V = 3 }", "R43: a worse band cannot have a lower level"),
        ("rules = [{ say = 'x' }]", "needs `at_least`, `below` or `found`"),
        ("rules = [{ at_least.R42 = 9 }]", "say"),
        ("rules = [{ say = 'x', above.R42 = 9 }]", "above"),
        ("rules = [{ say = 'x', at_least.rain = 9 }]", "at_least.rain: 'rain' is not one of .*rainfall"),
        ("rules = [{ say = 'x', at_least.R31 = 90 }]", "put it under `below`"),
        ("rules = [{ say = 'x', below.convergence = 9 }]", "put it under `at_least`"),
        ("rules = [{ say = 'x', at_least.R43 = 180 }]", "always or never"),
        ("rules = [{ say = 'x', found.C99 = 'yes' }]", "C99: the network has no such node"),
        ("rules = [{ say = 'x', found.C12 = 'no' }]", "unsafe states: yes"),
        ("rules = [{ say = 'x', found.C12 = 'yes', areas = ['Nrth'] }]\n[areas.North]\nface = 9", "'Nrth'"),
    ],
)
def test_a_mistake_in_the_settings_is_named(setting, message):
    with pytest.raises(InputError, match=message):
        load_models(parse_settings(f"[risk]\n{setting}", Path("site.toml")))


def test_good_news_alone_raises_nothing_and_is_not_shown_as_safe():
    rig = Rig()
    rig.inspect(indexes={"R43": 5})
    assert (outlook(rig)["level"], rig.open()) == (2, [])
    rig.inspect(indexes={"R43": 25})
    assert rig.one("risk_level").severity == "advisory"


@pytest.mark.parametrize("key", ["rainfall", "R42"])
def test_a_rule_stands_until_a_silent_gauge_reports_again(key):
    rig = Rig(risk={"rules": [{"say": "Storm", "at_least": {key: 60}}]})
    rig.run(1, 1, gauge={"rainfall": 70})
    rig.restart(down_for=2 * DAY, clean=False)
    rig.run(2 * HOUR, HOUR)
    assert rig.one("risk_level").action == "Stop work"
    rig.run(2 * HOUR, HOUR / 2, gauge={"rainfall": 0})
    assert not rig.open("risk_level")


def test_a_further_stop_work_rule_sounds_again_but_not_with_a_sensors_noise():
    water = {"say": "Drawdown", "below": {"water_level": -9}}
    lesser = {"say": "Mind the pump", "level": "II", "found": {"C12": "yes"}}
    rig = Rig(risk={"rules": [{"say": "Poor concrete", "below": {"R31": 98}}, water, lesser]})
    rig.inspect(indexes={"R31": 97})
    rig.inspect(findings={"C12": "yes"})
    assert "escalated" not in rig.history("risk_level")
    for level in [-8.99, -9.01] * 5:
        rig.run(5, 5, well={"water_level": level})
    assert rig.history("risk_level").count("escalated") == 1


def test_a_shared_gauge_meets_a_rule_in_an_area_that_nobody_has_inspected():
    rig = Rig(risk={"rules": [{"say": "Storm", "at_least": {"rainfall": 60}, "areas": ["Portal"]}]})
    rig.inspect(area="Shaft", findings={"C12": "no"})
    rig.run(1, 1, gauge={"rainfall": 70})
    assert [alert.area for alert in rig.open("risk_level") if alert.severity == "critical"] == ["Portal"]
