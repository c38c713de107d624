"""Each scenario, in a closed loop with the real monitor and the default settings."""

from dataclasses import replace
from functools import partial

import pytest

from gateway.cli.simulation.layouts import with_layout
from gateway.cli.simulation.offline import ClosedLoop
from gateway.config.models import load_models
from gateway.config.settings import Settings
from gateway.model.events import RANK
from simulators.scenarios import SCENARIOS
from simulators.timeline import HOUR, MINUTE

# Each alert's kind, at its highest severity.
EXPECTED = {
    "quiet": [],
    "collapsed-worker": ["fall critical", "lying_still warning", "vitals_anomaly warning"],
    "heat": ["air_limit advisory", "air_limit warning", "heat_strain warning"],
    "fan-stop": ["ventilation critical", "withdrawal advisory"],
    "gas-leak": ["gas critical", "gas_rising advisory", "gas_rising warning", "withdrawal advisory"],
    # The rate at both points, and the total at one.
    "storm": [
        "network_risk warning",
        "risk_level critical",
        *["settlement critical"] * 3,
        "withdrawal advisory",
    ],
    "calibration": ["calibration advisory", "place_differs advisory"],
    "collapse": ["silent warning", "trapped critical"],
    "evacuation": ["evacuation critical", "silent warning"],
    "unanswered": ["gas warning", "sos critical"],
    "misfire": ["air_limit advisory", "blast advisory", *["gas advisory"] * 5, "misfire warning"],
    "flat-battery": ["battery warning", "silent warning"],
    "false-exposure": ["air_limit advisory", "air_limit warning"],
    "power-cut": ["cutoff warning", "cutoff warning", "gas warning"],
    "overstay": ["overstay warning"],
    # The fire's heat and its smoke at three nodes, and then the blast's two fumes.
    "twin-bore": [
        *("air_anomaly critical", "air_limit advisory", "blast advisory"),
        *("gas advisory", "gas advisory", "gas critical", "gas critical", "gas warning"),
        *["gas warning"] * 2,  # the 15-minute exposure of two who were in the smoke
        "withdrawal advisory",
    ],
}


class Run:
    def __init__(self, scenario, seed=0):
        self.scenario = SCENARIOS[scenario] if isinstance(scenario, str) else scenario
        self.site = self.scenario.begin(seed)
        self.events = []
        settings = with_layout(self.scenario, Settings())
        self._loop = ClosedLoop(settings, load_models(settings), self.site, self._fail_if_refused)
        self.monitor = self._loop.monitor

    def until(self, elapsed=None):
        for changes in self._loop.run(elapsed or self.scenario.duration):
            self.events += [event for _, event in changes.events]
        return self

    def alerts(self, kind=None):
        """Each alert's first event at its highest severity."""
        peaks = {}
        for event in sorted(self.events, key=lambda event: -RANK[event.severity]):
            peaks.setdefault(event.id, event)
        return [event for event in peaks.values() if kind in (None, event.kind)]

    def alarms(self):
        return [event for event in self.alerts() if event.severity != "advisory"]

    def states(self, kind):
        return [event.state for event in self.events if event.kind == kind and not event.amended]

    @staticmethod
    def _fail_if_refused(remark):
        assert not remark.text.startswith("Refused")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_scenario_raises_its_alerts_and_no_others(name):
    run = Run(name).until()
    assert sorted(f"{event.kind} {event.severity}" for event in run.alerts()) == EXPECTED[name]
    assert run.monitor.muster().underground == (1 if name == "evacuation" else 0)


def test_the_demo_has_an_alarm_from_each_model_within_ten_seconds_of_its_history():
    run = Run("demo").until(SCENARIOS["demo"].history + 10)
    assert sorted(event.kind for event in run.alarms()) == ["network_risk", "risk_level", "vitals_anomaly"]


def test_the_demo_raises_only_what_its_story_tells_and_ends_it_all():
    run = Run("demo").until()
    assert sorted(f"{event.kind} {event.severity}" for event in run.alerts()) == sorted(
        [
            *(
                "lying_still advisory",
                "vitals_anomaly warning",
                "risk_level critical",
                "network_risk warning",
            ),
            *("sos critical", "gas warning", *EXPECTED["twin-bore"]),
        ]
    )
    assert not run.monitor.alerts()["alerts"]
    assert run.monitor.muster().underground == 12


def test_in_a_fire_the_crews_take_the_ways_out_that_the_muster_gives():
    run = Run("twin-bore").until(15 * MINUTE + 25)
    ways = dict(sorted((line.tag, line.way_out) for line in run.monitor.muster().people))
    assert [tag for tag, way in ways.items() if way.cut_off] == ["w011"]
    assert [tag for tag, way in ways.items() if way.refuge] == ["w002", "w004", "w006"]
    assert [tag for tag, way in ways.items() if way.via == ["Right", "CP2", "Left"]] == ["w008", "w010"]

    walked = {tag: {} for tag in ways}
    for second in range(15 * 60 + 30, 22 * 60, 5):
        for line in run.until(second).monitor.muster().people:
            assert not line.unconfirmed
            if line.status != "out":
                walked[line.tag][line.area] = line
    assert list(walked.pop("w011")) == ["CP3"]
    assert {tag: list(areas) for tag, areas in walked.items()} == {tag: ways[tag].via for tag in walked}
    assert [walked[tag]["Right"].refuge for tag in ("w002", "w004", "w006")] == ["R1"] * 3


def test_a_blast_clears_the_neighbouring_bore_and_work_goes_on_further_back():
    run = Run("twin-bore").until(70 * MINUTE)
    [blast] = run.alerts("blast")
    assert (blast.area, sorted(blast.areas)) == ("Left", ["CP2", "CP3", "Left", "Right"])
    assert run.site.operator.blast_phase("Left") == "ventilating"
    working = {line.tag: line.area for line in run.monitor.muster().people if line.status != "out"}
    assert working == {"w003": "Left", "w012": "Right"}
    assert run.site.tags["truck-1"].is_on and len(run.monitor.muster().people) == 12


def test_one_trapped_alert_lists_exactly_the_people_behind_the_fall():
    run = Run("collapse").until(20 * MINUTE)
    behind = [worker for worker in run.site.workers if worker.position > worker.heading.blocked_at]
    assert 3 <= len(behind) < len(run.site.workers) / 2

    [alert] = run.alerts("trapped")
    assert alert.devices == [worker.tag.name for worker in behind]
    assert {row["person"] for row in alert.details["people"]} == {worker.name for worker in behind}
    assert "north-air-face" in [row["device"] for row in alert.details["air"]]
    assert run.monitor.muster().missing == len(behind)


def test_in_an_evacuation_a_worker_whose_tag_has_died_is_missing_and_never_out():
    run = Run("evacuation")
    for minute in range(15, 41):
        people = {line.name: line for line in run.until(minute * MINUTE).monitor.muster().people}
        unwarned = people.pop("Worker 5")
        assert unwarned.status == "missing"
    assert unwarned.received is unwarned.evacuated is False
    assert unwarned.position > 200 and unwarned.position_age_s > 25 * MINUTE
    assert people.pop("A. Visitor").seen == "muster_point"
    assert {(line.status, line.received, line.answered) for line in people.values()} == {("out", True, True)}


def test_alarms_escalate_when_nobody_answers_and_come_back_from_the_shelf():
    run = Run("unanswered").until()
    assert run.states("sos") == ["raised", "escalated", "acknowledged", "cleared"]
    assert run.states("gas") == [
        *("raised", "escalated", "acknowledged"),
        *("shelved", "raised", "acknowledged", "cleared"),
    ]


def test_blast_fumes_are_advisories_until_someone_walks_in():
    run = Run("blast").until(28 * MINUTE)
    assert run.alerts("gas") and not run.alarms()

    run.until()
    [intruder] = run.alerts("blast_zone")
    assert (intruder.severity, intruder.person) == ("critical", "Worker 4")
    assert {event.kind for event in run.alarms()} == {"blast_zone", "gas"}
    phases = [event.details["phase"] for event in run.events if event.kind == "blast"]
    assert list(dict.fromkeys(phases)) == ["clearing", "clear", "fired", "ventilating"]
    assert not run.monitor.alerts()["alerts"]


@pytest.mark.long
def test_two_shifts_give_at_most_six_alarms_an_hour_for_each_200_workers():
    """With a fifth of the crew, and so a fifth of the allowance. `replay two-shifts` runs them all."""
    size, full = 40, SCENARIOS["two-shifts"]
    run = Run(replace(full, play=partial(full.play, size=size, reports_every=10)))

    wearers = []
    for hour in (3, 11):
        working = [line for line in run.until(hour * HOUR).monitor.muster().people if line.status != "out"]
        wearers.append({line.tag: line.id for line in working})
    day, evening = wearers
    assert len(day) == size and day.keys() == evening.keys()
    assert set(day.values()).isdisjoint(evening.values())

    run.until()
    assert len(run.alarms()) / 16 <= 6 * size / 200
    assert not [event for event in run.alarms() if event.severity == "critical"]
    assert run.states("blast") == ["raised", "cleared"] and not run.states("gas_rising")
    assert run.monitor.muster().underground == 0


@pytest.mark.parametrize("seed", [1, 2])
def test_a_leak_is_foretold_before_any_limit(seed):
    leak = Run("gas-leak", seed).until(25 * MINUTE)
    assert next(event.kind for event in leak.events if event.kind.startswith("gas")) == "gas_rising"
    assert leak.alerts("gas")[0].severity == "critical"
