"""A monitor that takes new settings and models, and one that an input makes fail."""

import gc
import tomllib
from contextlib import closing
from dataclasses import replace

import pytest

from gateway.cli.simulation.offline import ClosedLoop
from gateway.config.models import load_models
from gateway.config.settings import Settings
from gateway.model.readings import Inspection, Reading, Tick
from gateway.model.steps import at_once
from gateway.model.tally import Tally
from gateway.monitor.belief.placings import Placings
from gateway.monitor.journal import Journal
from gateway.monitor.rules.ground.areas import Areas
from gateway.monitor.rules.sensor_faults import Faults
from gateway.monitor.site import Site
from gateway.service.judging import Judge
from gateway.store.ledger import Ledger
from gateway.store.writer import Writer
from simulators.scenarios import SCENARIOS

START = 1_798_877_703.0
VITAL_SIGN = "a pulse of 171"
# Caches, and timers whose loss only brings a review forward or lets a forecast stand a little longer.
MADE_ANEW = {
    "AirSupply": {"_scopes"},
    "Areas": {"known", "_graded", "_worst_steps"},
    "ExposureLog": {"revision"},
    "Exposures": {"_reviewed", "_reviewed_at"},
    "Fleet": {"_reviewed_at"},
    "HandTests": {"_review_at"},
    "Points": {"_waiting", "_has_ticked", "_next_review"},
    "RisingGas": {"_renewed_at"},
    "Silence": {"_rests_until", "_suspects", "_suspects_of"},
    "Transfers": {"_reviewed_at"},
    "ZoneAir": {"_reached", "_revision"},
}
MODELS = load_models(Settings())


def settings_of(text):
    return Settings.model_validate(tomllib.loads(text))


class Bench:
    def __init__(self, folder, config="", start=START):
        folder.mkdir(exist_ok=True)
        self.now, self.events, self.stored = Tick(start, start, start), [], []
        with closing(Writer(folder)) as writer:
            self.ledger = Ledger(writer)
        self.judge = Judge(settings_of(config), MODELS, lambda: self.now, self.ledger, Tally(), self.apply)

    def apply(self, changes):
        self.ledger.note(changes)
        self.events += [event for _, event in changes.events]
        self.stored += changes.readings

    def at(self, elapsed):
        self.now = Tick(*[START + elapsed] * 3)
        self.judge.tick()

    def reading(self, device, seq=None, area=None, **values):
        return Reading(device, self.now.time, self.now.time, values, 7, seq, area)

    def send(self, device, **values):
        self.judge.take([self.reading(device, **values)])

    def reload(self, config="", models=MODELS):
        self.judge.renew(settings_of(config), models)

    def open(self):
        return sorted((event.kind, event.device) for event in self.judge.monitor.alerts()["alerts"])


def remembered(monitor):
    """All the plain data in every part, saved or not."""
    return {
        (type(part).__name__, name): value if not isinstance(value, dict) else dict(value)
        for part in monitor._site.parts.values()
        for name in dir(part)
        if not name.startswith("__") and name not in MADE_ANEW.get(type(part).__name__, ())
        if isinstance(value := getattr(part, name), dict | list | set | float | int | None)
    }


@pytest.mark.parametrize("name", ["evacuation", "gas-leak"])
def test_reloads_all_through_a_scenario_change_no_alert_and_forget_nothing(tmp_path, name):
    def play(reloads):
        scenario = SCENARIOS[name]
        site = scenario.begin()
        bench = Bench(tmp_path / str(reloads), start=site.timeline.start)
        loop = ClosedLoop(Settings(), MODELS, site, narrate=lambda _: None)
        for step in range(1, 21):
            loop.monitor = bench.judge.monitor
            for changes in loop.run(scenario.duration * step // 100 * 5):
                bench.apply(changes)
            if reloads:
                bench.now, before = Tick(*[site.timeline.now] * 3), remembered(loop.monitor)
                bench.reload()
                assert remembered(bench.judge.monitor) == before
        return [event.model_dump(mode="json", exclude={"id"}) for event in bench.events]

    events = play(reloads=False)

    assert events
    assert play(reloads=True) == events


def test_a_hold_and_a_silence_that_began_before_a_reload_end_on_time(tmp_path):
    config = "[limits.co]\nhold = 60\n[devices.air-9]\nreports_every = 20\n"
    bench = Bench(tmp_path, config)
    bench.at(0)
    bench.send("air-9", humidity=50)
    bench.send("air-1", co=500)
    bench.at(55)
    bench.reload(f"group_within = 10\n{config}")
    bench.send("air-1", co=500)
    assert bench.open() == []

    bench.at(61)
    bench.send("air-1", co=500)

    assert bench.open() == [("gas", "air-1"), ("silent", "air-9"), ("withdrawal", None)]


def test_a_quantity_that_is_taken_out_takes_its_alert_along_and_spoils_no_reading(tmp_path):
    bench = Bench(tmp_path, '[quantities.dust]\nunit = "mg"\n[limits.dust]\nwarning = 5')
    bench.send("air-1", dust=9)
    assert bench.open() == [("air_limit", "air-1")]
    decoded_before = bench.reading("air-1", dust=9, co=500)

    bench.reload()
    bench.judge.take([decoded_before])

    assert (bench.open(), bench.judge.trouble) == ([("gas", "air-1"), ("withdrawal", None)], None)


def test_devices_move_to_the_zones_of_a_reload(tmp_path):
    bench = Bench(tmp_path)
    bench.send("air-1", position=120, co=1)

    bench.reload("zone_length = 100")
    bench.send("air-2", position=20, co=1)

    assert [device.zone for device in at_once(bench.judge.monitor.views().devices.listed())] == [2, 1]


def test_areas_are_assessed_again_at_once(tmp_path):
    bench = Bench(tmp_path, "[network]\nadvisory = 50\nwarning = 60\ncritical = 70")
    findings = {name: MODELS.network.nodes[name].worst for name in ("C11", "C6", "B10")}
    bench.judge.take([Inspection(START, START, findings=findings)])
    assert bench.open() == []

    bench.reload("[network]\nadvisory = 1.01")

    assert bench.open() == [("network_risk", None)]


def plant(monkeypatch, owner, method, goes_off):
    sound = getattr(owner, method)

    def faulty(self, *given):
        if goes_off(self, *given):
            raise ArithmeticError(VITAL_SIGN)
        return sound(self, *given)

    monkeypatch.setattr(owner, method, faulty)


# In code that is not compiled, since no other can be patched.
BUGS = {
    "in the first pass": (
        Placings,
        "locate",
        lambda _, device, reading, sample: "rainfall" in reading.values,
    ),
    "in the second pass": (Areas, "judge", lambda _, sample: "rainfall" in sample.values),
    "in what it leaves to be saved": (
        Journal,
        "collect",
        lambda journal: any(
            "rainfall" in getattr(saved.get("bad"), "times", ()) for saved in journal._collections
        ),
    ),
}


@pytest.mark.parametrize("bug", BUGS.values(), ids=BUGS)
def test_a_value_that_makes_the_monitor_fail_costs_nothing_else(tmp_path, monkeypatch, caplog, bug):
    bench = Bench(tmp_path, "[devices.bad]\nposition = 100")
    plant(monkeypatch, *bug)
    batch = [
        bench.reading("before", 0, sos=True),
        bench.reading("bad", 0, rainfall=1, sos=True, co=500),
        bench.reading("after", 0, fall=True),
    ]

    bench.judge.take([replace(reading) for reading in batch])
    bench.judge.take([batch[2]])

    assert bench.open() == [
        ("fall", "after"),
        ("gas", "bad"),
        ("sos", "bad"),
        ("sos", "before"),
        ("withdrawal", None),
    ]
    assert [event.revision for event in bench.events] == [1] * 5
    assert [(r.device, r.seq, r.values) for r in bench.stored[:3]] == [(r.device, 0, r.values) for r in batch]
    assert str(bench.judge.trouble) == "a reading of bad"
    assert "ArithmeticError" in caplog.text
    assert VITAL_SIGN not in caplog.text


def test_time_that_cannot_be_judged_is_named_and_proves_no_life(tmp_path, monkeypatch):
    bench = Bench(tmp_path)
    plant(monkeypatch, Faults, "tick", lambda *_: True)
    ticked_at = bench.judge.ticked_at

    bench.at(1)
    bench.send("w1", sos=True)

    assert (str(bench.judge.trouble), bench.judge.ticked_at) == ("silence and deadlines", ticked_at)
    assert bench.open() == [("sos", "w1")]


def test_a_reload_frees_the_monitor_that_it_replaces(tmp_path):
    bench, counts = Bench(tmp_path), []
    for _ in range(3):
        bench.send("w1", heart_rate=70.0, position=100.0, co=1.0, air_temp=20.0)
        bench.reload()
        counts.append(sum(type(each) is Site for each in gc.get_objects()))
    assert counts[0] == counts[-1]
