"""What follows from the declaration of a quantity, whether it is built in or the site's own."""

import re
import tomllib

import pytest
from pydantic import ValidationError

from detector.wearer.observation import Reason, SignalFault
from gateway.config.settings import Settings
from gateway.connectors.native.payloads import ReadingDecoder
from gateway.model.commands import Refused
from gateway.model.events import RANK
from gateway.model.quantities import HEAT_INDEX, QUANTITIES, REPLACEABLE, is_emergency
from gateway.model.steps import at_once
from gateway.model.wording import catalogue
from gateway.service.site_file import new_site_file
from tests.monitor.operations.test_blasts import CLEAN, SAFE, blast
from tests.monitor.rig import MINUTE, Rig, well


def dust_of_the_template(**changes):
    section = re.search(r"# \[quantities\.silica].*?\n\n", new_site_file(), re.DOTALL)[0]
    section = section.replace("silica", "dust").replace("warning = 1", "warning = 4")
    settings = tomllib.loads(re.sub(r"(?m)^# ", "", section))
    settings["quantities"]["dust"] |= changes
    return settings


def plain_dust(**keys):
    return {"quantities": {"dust": {"unit": "mg/m³", **keys}}, "limits": {"dust": {"warning": 4}}}


def ventilating(settings):
    rig = Rig(areas={"North": {"face": 850}}, blasting={"ventilate_minutes": 1}, **settings)
    rig.run(MINUTE, t1=SAFE, n1=CLEAN | {"dust": 1})
    for step in ("clear", "fire", "ventilate"):
        blast(rig, step)
    rig.run(3 * MINUTE, t1=SAFE, n1=CLEAN | {"dust": 50})
    return rig


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_built_in_quantity_has_its_words(language):
    words = catalogue(language)
    for quantity in (*QUANTITIES.values(), HEAT_INDEX):
        assert quantity.name.key in words
        assert quantity.opposite is None or f"quantity.{quantity.opposite}" in words
        if quantity.group != "device":
            assert {quantity.action(severity).key for severity in RANK} <= words.keys()


def test_every_finding_of_the_detector_has_its_words():
    for table, findings in (("vitals_anomaly", Reason), ("poor_signal", SignalFault)):
        for finding in findings:
            assert catalogue("en")[f"{table}.{finding.name.lower()}"] == finding


@pytest.mark.parametrize(
    ("settings", "advice"), [(dust_of_the_template(), "Damp the dust down"), (plain_dust(), "Find the cause")]
)
def test_dust_is_not_advised_to_be_cooled(settings, advice):
    rig = Rig(**settings)
    rig.run(MINUTE, n1={"dust": 5})
    assert rig.one("air_limit").action.startswith(advice)


@pytest.mark.parametrize("settings", [dust_of_the_template(), plain_dust(), plain_dust(group="gas")])
def test_dust_gates_re_entry(settings):
    rig = ventilating(settings)
    with pytest.raises(Refused, match="dust is 50 mg/m³ at n1"):
        blast(rig, "reenter")
    rig.run(3 * MINUTE, t1=SAFE, n1=CLEAN)
    with pytest.raises(Refused, match=r"no fresh.*dust"):
        blast(rig, "reenter")
    blast(rig, "reenter", gas={"dust": 1})
    assert rig.open("blast") == []


def test_a_site_can_say_that_its_quantity_does_not_gate_re_entry():
    rig = ventilating(plain_dust(gates_reentry=False))
    blast(rig, "reenter")
    assert rig.open("blast") == []


@pytest.mark.parametrize(("group", "kind"), [("air", "air_limit"), ("gas", "gas")])
def test_only_a_declared_blast_fume_is_quiet_in_an_empty_heading(group, kind):
    rig = ventilating(dust_of_the_template(group=group))
    assert "as expected after the blast" in rig.one(kind).message
    assert rig.alarms() == []
    assert ventilating(plain_dust(group=group)).alarms() == [kind]


@pytest.mark.parametrize(
    ("keys", "below", "worst"), [({}, True, 2), ({}, False, 3), ({"worse": "low"}, False, 2)]
)
def test_the_worst_air_follows_the_way_that_is_bad(keys, below, worst):
    limit = {"below": below, "warning": 0.5 if below else 9}
    rig = Rig(quantities={"flow": {"unit": "m/s", **keys}}, limits={"flow": limit})
    rig.run(MINUTE, n1={"position": 110, "flow": 2}, n2={"position": 111, "flow": 3})
    [zone] = at_once(rig.monitor.views().places.zones([]))
    assert zone.values["flow"].value == worst


@pytest.mark.parametrize(
    "keys", [{"group": "gas", "gates_reentry": False}, {"group": "vital", "blast_fume": True}]
)
def test_a_property_that_does_not_fit_the_group_is_refused(keys):
    with pytest.raises(ValidationError, match="gates"):
        Settings.model_validate(plain_dust(**keys))


def test_a_possible_fire_has_its_own_title():
    rig = Rig()
    rig.run(MINUTE, n1={"position": 100, "air_temp": 70})
    fire = rig.one("air_anomaly")
    assert (str(fire.wording.title), fire.wording.title.render("zh")) == ("Possible fire", "疑似火情")
    assert "气温达 70 °C" in fire.message_in("zh")


def test_alerts_about_limits_read_whole_in_chinese():
    rig = Rig()
    rig.run(3 * MINUTE, n1={"position": 100, "co": 30}, p1={"settlement": -26}, t1=well(9, heart_rate=35))
    for kind, words in (
        ("gas", "一氧化碳过高"),
        ("settlement", "隆起过高"),
        ("vitals_limit", "低于警告限值"),
    ):
        event = rig.one(kind)
        assert words in event.message_in("zh")
        assert not re.search("[a-z]{4}", event.action_in("zh"))


def test_a_quantity_with_only_an_advisory_holds_up_no_re_entry():
    noise = {"quantities": {"noise": {"unit": "dB"}}, "limits": {"noise": {"advisory": 85}}}
    assert not Settings.model_validate(noise).all_quantities["noise"].gates_reentry


@pytest.mark.parametrize(
    ("sent", "runs"),
    [
        ("true", True),
        ("1", True),
        ('"Running"', True),
        ("false", False),
        ("0.0", False),
        ('"stopped"', False),
    ],
)
def test_a_fan_is_read_as_controllers_write_it(sent, runs):
    [reading] = ReadingDecoder(QUANTITIES).decode("f1", f'{{"fan": {sent}}}'.encode(), 0)
    assert reading.values["fan"] is runs
    assert not is_emergency(reading.values)


@pytest.mark.parametrize("sent", ['"fault"', "nan", "-1", '""', "[]"])
def test_a_fan_in_an_unknown_state_is_not_running(sent):
    [reading] = ReadingDecoder(QUANTITIES).decode("f1", f'{{"fan": {sent}}}'.encode(), 0)
    assert (reading.values, reading.faults) == ({}, ("fan",))


@pytest.mark.parametrize("key", REPLACEABLE)
def test_a_site_that_declared_the_name_keeps_its_own_quantity(key):
    rig = Rig(quantities={key: {"unit": "counts"}}, limits={key: {"warning": 900}})
    assert [name for name, limit in rig.settings.limits.items() if limit.quantity == key] == [key]
    rig.run(MINUTE, n1={key: 800})
    assert rig.open() == []
    rig.run(MINUTE, n1={key: 950})
    assert "950 counts" in rig.one("air_limit").message
