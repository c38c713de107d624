"""What the network's alert rests on: causes, failures and monitored items."""

from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path
from random import Random

import pytest

from detector.network.cutoffs import PAPER_CUTOFFS
from detector.network.learning import learn
from detector.network.model import DynamicNetwork, Node
from detector.network.records import Records, sample
from detector.network.structure import build
from gateway.config.models import load_models, site_network
from gateway.config.network import Network
from gateway.config.settings import Settings
from gateway.model.errors import InputError
from gateway.model.events import RANK
from gateway.model.readings import Inspection
from gateway.monitor.rules.ground.network_judgement import Basis, check_next, judge, node_chances, outlook
from gateway.tables.recordings import read_recording
from tests.monitor import rig as rigs
from tests.monitor.rig import DAY, HOUR, Rig, models

CASES = Path(__file__).with_name("cases")
STARTER = models().network
CAUSES = [name for name in STARTER.nodes if name[0] == "C"]
NOTHING_FAILED = {f"B{number}": "no" for number in range(1, 12)}
SOUND = {name: STARTER.nodes[name].states[-1] for name in CAUSES}


@cache
def network_of(kind):
    if kind == "starter":
        return STARTER
    if kind == "learnt":
        return learn(STARTER, sample(STARTER, 1000, seed=1))
    if kind == "few records":  # many of its rows slope the wrong way
        return learn(STARTER, sample(STARTER, 60, seed=2), prior_weight=0.5)
    records = sample(STARTER, 600, seed=3)
    columns = [name for name in STARTER.nodes if name[0] != "T"]
    words = {name: [records.states[name][code] for code in records.codes[name]] for name in columns}
    return build(Records.of(words), ("F", "low"))


@pytest.fixture
def rig_with(monkeypatch):
    def make(kind="starter", **settings):
        network = network_of(kind) if isinstance(kind, str) else kind
        own = replace(models(), network=site_network(network, Settings.model_validate(settings)))
        monkeypatch.setattr(rigs, "models", lambda *_: own)
        return Rig(**settings)

    return make


def severity(rig):
    return next((alert.severity for alert in rig.open("network_risk")), None)


def standing(rig):
    return RANK.get(severity(rig), 0), rig.monitor.state()["risk"]["p_low"]


def basis(network=STARTER, **findings):
    return Basis(tuple(network.monotone.initial()), findings)


def node(chances, *parents):
    table = tuple((chance, 1 - chance) for chance in chances)
    return Node(label="own", states=("yes", "no"), worst="yes", parents=parents, table=table)


@pytest.mark.parametrize("kind", ["starter", "learnt"])
@pytest.mark.parametrize(
    ("case", "least"),
    [
        ("causes-but-no-failure", "critical"),
        ("water-before-inrush", "warning"),
        ("weak-struts", "warning"),
        ("loaded-slope", "warning"),
        ("unstable-wall", "critical"),
        ("wall-and-inrush", "critical"),
    ],
)
def test_each_case_alerts_however_sound_the_rest_is_found(rig_with, kind, case, least):
    rig = rig_with(kind)
    [inspection] = read_recording(CASES / f"{case}.csv", rig.settings, rigs.models())
    for findings in inspection.findings, SOUND | NOTHING_FAILED | inspection.findings:
        rig.inspect(findings=findings)
        assert RANK[severity(rig)] >= RANK[least]


@pytest.mark.parametrize("kind", ["starter", "learnt", "few records"])
def test_dangerous_causes_are_critical_with_no_failure_and_no_strut_overloaded(rig_with, kind):
    rig = rig_with(kind)
    rig.inspect(findings={name: STARTER.nodes[name].worst for name in CAUSES} | NOTHING_FAILED | {"C3": "no"})
    assert severity(rig) == "critical"


@pytest.mark.parametrize("kind", ["starter", "learnt"])
def test_one_or_two_common_causes_or_a_breach_of_procedure_raise_nothing(kind):
    network = network_of(kind)
    common = [name for name in CAUSES if STARTER.nodes[name].table[0][0] > 0.15]
    for names in combinations([*common, "B10"], 2):
        findings = {name: STARTER.nodes[name].worst for name in names}
        assert judge(network, Network(), basis(network, **findings)).severity is None, names


@pytest.mark.parametrize("kind", ["starter", "learnt", "few records", "new arcs"])
def test_a_worse_finding_or_an_absent_failure_never_lowers_the_alert(rig_with, kind):
    random = Random(kind)
    names = [name for name in STARTER.nodes if name[0] in "CB" and name != "C3"]
    for _ in range(4):
        rig = rig_with(kind)
        steps = {name: STARTER.nodes[name].states[::-1] for name in random.sample(names, 20)}
        rig.inspect(findings={name: steps[name][0] for name in steps if name[0] == "C"})
        before, states = standing(rig), dict.fromkeys(steps, 0)
        for name in random.choices(list(steps), [1 if each[0] == "B" else 3 for each in steps], k=25):
            states[name] = min(states[name] + 1, len(steps[name]) - 1)
            absent = {each: "no" for each in random.sample(list(NOTHING_FAILED), 2) if not states.get(each)}
            rig.inspect(findings=absent | {name: steps[name][states[name]]})
            now = standing(rig)
            assert now[0] >= before[0] and now[1] >= before[1], name
            before = now
            if random.random() < 0.1:
                rig.restart()


@pytest.mark.parametrize("kind", ["starter", "few records", "new arcs"])
def test_a_worse_measurement_never_lowers_the_alert(rig_with, kind):
    rig, random = rig_with(kind, strut_load={"total": 1000}), Random(kind)
    ranges = {"C10": (1.2, 0.3), "C13": (-15, -1), "C20": (15, 23), "C21": (30, 2), "C22": (40, 2)}
    ranges = {name: (2, 1.5 * each.cuts[-1]) for name, each in PAPER_CUTOFFS.items()} | ranges
    ranges |= {"C5": (0.1, 0.9), "C18": (0.1, 0.9)}
    sensed = {"settlement": (0, 40), "convergence": (0, -40), "wall_movement": (0, 40)}
    sensed |= {"strut_load": (0, 1200), "water_level": (-15, -1)}
    shares = dict.fromkeys(ranges | sensed, 0.0)

    def report(name):
        start, end = (ranges | sensed)[name]
        value = start + (end - start) * shares[name]
        rig.send(name, **{name: value}) if name in sensed else rig.inspect(findings={name: value})

    for name in shares:
        report(name)
    before = standing(rig)
    for name in random.choices(list(shares), k=70):
        shares[name] = min(1, shares[name] + random.uniform(0.1, 0.4))
        report(name)
        now = standing(rig)
        assert now[0] >= before[0] and now[1] >= before[1], name
        before = now
    assert not rig.open("inspection") and before[0] > 0


def test_no_tables_at_all_let_a_worse_finding_lower_the_chance():
    random = Random(0)
    for _ in range(25):
        nodes = {}
        for name in "abcdefg":
            parents = random.sample(list(nodes), min(len(nodes), random.randint(0, 2)))
            nodes[name] = node([random.random() for _ in range(2 ** len(parents))], *parents)
        own = DynamicNetwork(data="chance", target="f", slice_days=7, nodes=nodes)
        findings = {name: random.choice(["yes", "no"]) for name in random.sample(list(nodes), 3)}
        for name, (worst, best) in own.monotone.orders.items():
            low, high = (own.monotone.chances([1.0], findings | {name: each})["f"] for each in (best, worst))
            assert low <= high + 1e-9


def test_a_further_failure_sounds_again_and_the_message_tells_found_from_suspected():
    rig = Rig()
    rig.inspect(findings={"B5": "yes", "C12": "yes", "C13": "high"})
    alert = rig.one("network_risk")
    assert alert.message == "Failure found on the site: Water inrush (B5). Found: Pump failure (C12)"
    rig.act("acknowledge", alert=alert.id)
    rig.inspect(findings={"B4": "yes"} | dict.fromkeys(("C4", "C7", "C16", "C17", "C20"), "low"))
    assert rig.history("network_risk") == ["raised", "acknowledged", "escalated"]
    [area] = rig.monitor.state()["risk"]["areas"]
    assert set(area["found"]) == {"B4", "B5", "C4", "C7", "C12", "C16", "C17", "C20"}
    assert "C9" in area["suspected"]
    assert " and 2 more. Suspected: Broken pile (C9)" in rig.one("network_risk").message


@pytest.mark.parametrize(
    ("quantity", "value", "name"),
    [
        ("convergence", 9, "B7"),
        ("wall_movement", -9, "B4"),
        ("settlement", 7, "B9"),
        ("strut_load", 10, "C3"),
    ],
)
def test_a_point_sets_its_node_by_its_own_control_value_and_is_not_critical_twice(quantity, value, name):
    rig = Rig(**{quantity: {"points": {"own": {"total": 10}}}})
    rig.send("other", **{quantity: value})
    assert severity(rig) is None
    rig.send("own", **{quantity: value})
    assert name in rig.monitor.state()["risk"]["areas"][0]["found"]
    rig.run(60, own={quantity: 2 * value})
    assert severity(rig) == "warning"


def test_a_water_level_goes_by_the_cut_offs_unless_it_is_a_height_above_the_sea():
    for level, expected in (-7.9, ("C13",)), (-12, ()), (412, ()):
        rig = Rig()
        rig.send("well", water_level=level)
        assert rig.monitor.state()["risk"]["areas"][0]["found"] == expected


def test_lasting_causes_and_failures_stay_in_the_outlook_and_a_storm_passes():
    def chances(**findings):
        return [each.p_low for each in outlook(STARTER, Network(), basis(**findings))]

    assert chances(C10="low", C6="yes") == pytest.approx(
        [STARTER.p_low(STARTER.initial(), {"C10": "low"})] * 4
    )
    assert outlook(STARTER, Network(), basis(B4="yes"))[-1].severity == "critical"
    assert chances(C12="yes") == sorted(chances(C12="yes"), reverse=True) != [STARTER.baseline] * 4


def test_what_if_and_what_to_check_next():
    inrush = basis(B5="yes", C13="high")
    assert check_next(STARTER, inrush)[0].node == "C12"
    nodes = node_chances(STARTER, inrush)
    assert (nodes["B5"].is_bad, nodes["C13"].is_bad, nodes["C12"].is_suspected) == (True, False, True)
    assert judge(STARTER, Network(), inrush.supposing({"B5": None})).severity is None


def test_a_sites_own_network_keeps_its_defences_and_signs_and_can_name_its_failures(rig_with):
    nodes = {
        "pump_runs": node([0.9]),
        "leak": node([0.1]),
        "damp": node([0.9, 0.02], "leak"),
        "seepage": node([0.5, 0.01], "leak"),
        "flood": node([0.05, 0.01, 0.8, 0.1], "pump_runs", "seepage"),
    }
    own = DynamicNetwork(data="a guess", target="flood", slice_days=7, nodes=nodes)
    for findings in {}, {"pump_runs": "no"}, {"pump_runs": "yes"}, {"damp": "yes"}, {"seepage": "yes"}:
        chance = judge(own, Network(), basis(own, **findings)).p_low
        assert chance == pytest.approx(own.p_low(own.initial(), findings))

    rig = rig_with(
        own, network={"failures": {"seepage": True}, "advisory": 20, "warning": 20, "critical": 20}
    )
    rig.inspect(findings={"seepage": "yes", "flood": "no"})
    assert severity(rig) == "critical"


def test_a_site_states_its_rates_cut_offs_and_lasting_causes(rig_with):
    stated = {"rates": {"C12": {"failure": 0.001, "repair": 0.009}}, "lasting": {"C6": True}}
    rig = rig_with(network=stated | {"cutoffs": {"C4": [5, 10]}}, settlement={"total": 20})
    network = rigs.models().network
    later = network.advance(network.initial(), {"C12": "yes"})
    assert network.p_worst(later, {}, "C12") == pytest.approx(0.939, abs=0.001)
    assert network.p_worst(network.advance(network.initial(), {}), {}, "C12") == pytest.approx(0.1)
    assert network.monotone.lasting({"C6": "yes"})
    rig.inspect(findings={"C4": 11, "B9": "-2.1 cm"})
    assert rig.monitor.state()["risk"]["areas"][0]["found"] == ("B9", "C4")


@pytest.mark.parametrize(
    ("stated", "problem"),
    [
        ({"rates": {"C99": {"repair": 1}}}, "network.rates.C99: the network has no such node"),
        ({"rates": {"B5": {"repair": 1}}}, "depends on no other"),
        ({"cutoffs": {"C4": [20, 15]}}, "network.cutoffs.C4.*must rise"),
        ({"cutoffs": {"C4": 20}}, "3 states need 2 cuts"),
        ({"cutoffs": {"C1": {"cuts": [1], "states": ["a", "b"]}}}, "states are yes, no"),
    ],
)
def test_a_setting_that_does_not_fit_the_network_is_refused(stated, problem):
    with pytest.raises(InputError, match=problem):
        load_models(Settings.model_validate({"network": stated}))


def test_a_withdrawn_entry_is_not_carried_into_later_slices():
    rig = Rig()
    rig.inspect(findings={"C12": "yes"})
    rig.run(8 * DAY, 12 * HOUR)
    rig.act("withdraw_entries", entries=["C12"])
    assert standing(rig) == (0, round(STARTER.baseline, 4))


@pytest.mark.parametrize("kind", ["starter", "few records", "new arcs"])
def test_most_causes_of_one_failure_sound_whatever_was_learnt(kind):
    network = network_of(kind)
    for failure in "B2", "B3", "B4", "B5", "B6", "B7", "B9":
        causes = STARTER.nodes[failure].parents
        for names in combinations(causes, min(3, len(causes))):
            findings = SOUND | NOTHING_FAILED | {name: STARTER.nodes[name].worst for name in names}
            assert judge(network, Network(), basis(network, **findings)).severity in ("warning", "critical")


def test_another_failure_sounds_though_the_first_is_put_right_in_the_same_inspection():
    rig = Rig()
    rig.inspect(findings={"B4": "yes"})
    rig.act("acknowledge", alert=rig.one("network_risk").id)
    rig.restart()
    rig.inspect(findings={"B4": "yes"})
    rig.inspect(findings={"B4": "no", "B5": "yes"})
    assert [state for state in rig.history("network_risk") if state != "amended"][-2:] == [
        "acknowledged",
        "escalated",
    ]


def test_a_failure_that_was_found_absent_but_threatens_is_suspected_for_as_long_as_its_causes_stand():
    rig = Rig()
    rig.inspect(findings={"C12": "yes", "C13": "low", "B5": "no"})
    assert "B5" in rig.monitor.state()["risk"]["areas"][0]["suspected"]
    before = standing(rig)
    rig.run(30 * DAY, DAY)
    assert standing(rig) == before


def test_a_pump_that_the_site_calls_lasting_is_not_repaired_in_the_outlook():
    network = site_network(STARTER, Settings.model_validate({"network": {"lasting": {"C12": True}}}))
    today = judge(network, Network(), basis(C12="yes")).p_low
    assert [each.p_low for each in outlook(network, Network(), basis(C12="yes"))] == pytest.approx(
        [today] * 4
    )


def test_a_measured_finding_keeps_its_figure_and_goes_by_the_areas_own_control_value(tmp_path):
    rig = Rig(wall_movement={"areas": {"School": {"total": 10}, "Field": {"total": 80}}})
    rig.inspect(area="School", findings={"B4": "1.5 cm"})
    rig.inspect(area="Field", findings={"B4": 40})
    assert (rig.one("network_risk").area, severity(rig)) == ("School", "critical")

    rig.run(60, 60)
    rig.inspect(area="School", findings={"B4": "no"})
    rig.restart()
    assert rig.monitor.views().places.inspected("School").figure("B4") is None
    rig.act("withdraw_entries", area="School", entries=["B4"])
    assert rig.monitor.views().places.inspected("School").figure("B4").value == 15

    (tmp_path / "day.csv").write_text("date,B4 (cm),C4\n2027-01-01,1.5,low\n")
    [row] = read_recording(tmp_path / "day.csv", rig.settings, models())
    assert row.measurements == {"B4": 15}


def test_a_stricter_control_value_applies_to_a_standing_figure_until_it_is_undone():
    rig = Rig()
    rig.inspect(findings={"B4": 15})
    for total, expected in (10, "critical"), (30, None):
        rig.renew(wall_movement={"total": total})
        assert severity(rig) == expected


def test_groundwork_leaves_an_inspection_no_inference_and_changes_no_alert(monkeypatch):
    plain, prepared = Rig(), Rig()
    for findings in ({"C12": "yes", "C13": "low"}, {"B4": "yes"}, {"C12": "no", "B4": "no"}):
        inspection = Inspection(plain.time, plain.time, "North", {}, findings)
        plain.process([inspection])
        prepared.monitor.groundwork_for(inspection)()
        assert prepared.monitor.process([]).entries == []
        with monkeypatch.context() as patch:
            patch.setattr("gateway.monitor.rules.ground.network_memo.judge", None)
            prepared.process([inspection])
    assert prepared.events == plain.events != []
