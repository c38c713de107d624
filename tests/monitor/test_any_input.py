"""No input ends the gateway, leaks a vital sign, or saves what cannot be loaded."""

import json
from pathlib import Path
from random import Random

import pytest
from jsonschema import Draft202012Validator
from pydantic_core import to_json

from detector.risk.indexes import INDEXES
from gateway.model.commands import Refused
from gateway.model.events import AlertEvent
from gateway.monitor.discovery import all_kinds
from tests.monitor.rig import DAY, HOUR, Rig, models

DOCS = Path(__file__).parents[2] / "docs"
SCHEMA = AlertEvent.model_json_schema(mode="serialization")
STEPS = 400

# No other value has these digits, so they show wherever a vital sign has leaked.
VITALS = {"heart_rate": [27.7717, 71.7717, 183.7717], "body_temp": [21.7717, 33.7717, 39.7717]}
VALUES = VITALS | {
    "motion": [0, 0.5],
    "position": [-30, 0, 10, 400, 840, 1e6],
    "battery": [0, 100],
    "air_temp": [-44, 20, 35, 1200],
    "humidity": [0, 95, 105],
    "o2": [0, 20.9],
    "co": [-20, 0, 30, 400],
    "ch4": [0, 2],
    "settlement": [-10_000, 0, 26],
    "rainfall": [0, 2000],
    "strain": [-5, 5],
    "sos": [True, False, False],
    "fall": [True, False, False],
}
ODD_VALUES = [None, "?", 0, 1e308, -1e308, 5e-324]
SORTS = {
    "tag": ["position", "heart_rate", "body_temp", "motion", "battery"],
    "node": ["position", "air_temp", "humidity", "co", "o2", "ch4"],
    "point": ["settlement", "rainfall", "strain"],
}
DEVICES = ["tag1", "tag2", "tag3", "tag4", "node1", "node2", "point1"]
AREAS = [None, None, "North", "North", "Pit"]
SITE = {
    "areas": {"North": {"face": 850}, "Pit": {"kind": "pit"}},
    "devices": {"node1": {"position": 800, "area": "North"}},
    "quantities": {"strain": {"unit": "µε", "group": "ground"}},
    "limits": {"strain": {"warning": 4, "average": 600}},
    "blasting": {"ventilate_minutes": 0},
    "shift": {"trapped_from": 2, "still_after": 30},
}


class Chaos:
    """Each step is well typed, and no more sensible than that."""

    def __init__(self, seed):
        self.dice = Random(seed)
        self.pick = self.dice.choice
        self.rig = Rig(**SITE, health={"model": self.pick(["personal", "personal", "paper"])})

    def step(self):
        steps = {self.send: 8, self.keep_sending: 3, self.wait: 3, self.act: 8, self.inspect: 0.5}
        steps |= {self.step_the_clock: 0.3, self.restart: 0.4, self.renew: 0.2}
        self.dice.choices(list(steps), list(steps.values()))[0]()

    def payload(self, device):
        rig, pick, chance = self.rig, self.pick, self.dice.random
        keys = [key for key in VALUES if chance() < (0.7 if key in SORTS[device[:-1]] else 0.02)]
        payload = {key: pick(ODD_VALUES if chance() < 0.1 else VALUES[key]) for key in keys}
        extras = {
            "area": pick(AREAS),
            "ts": pick([42, rig.time - 29 * DAY, rig.time - 100, rig.time, rig.time + 59]),
            "age_ms": pick([0, 500, DAY * 1000]),
            "seq": self.dice.randrange(50),
            pick(["received", "answered"]): pick([order["id"] for _, order in rig.orders[-9:]] or ["x"]),
        }
        return payload | {key: value for key, value in extras.items() if chance() < 0.2} | {"boot": 1}

    def send(self):
        device = self.pick(DEVICES)
        self.rig.send(device, retained=self.dice.random() < 0.1, **self.payload(device))

    def keep_sending(self):
        self.rig.run(90, 30, **{device: self.payload(device) for device in self.dice.sample(DEVICES, 4)})

    def wait(self):
        self.rig.is_listening = self.dice.random() < 0.9
        seconds = self.pick([1, 40, 40, 200, 700, 11 * HOUR, 8 * DAY])
        self.rig.run(seconds, seconds)

    def step_the_clock(self):
        self.rig.time = max(1000.0, self.rig.time + self.pick([-1e10, -HOUR, -30, HOUR, 400 * DAY]))

    def inspect(self):
        nodes = self.dice.sample(sorted(models().network.nodes.items()), 3)
        findings = {name: self.pick(node.states) for name, node in nodes}
        indexes = {key: self.pick([0, 45, 100, 1e308]) for key in self.dice.sample(sorted(INDEXES), 5)}
        self.rig.inspect(self.dice.random() < 0.1, area=self.pick(AREAS), indexes=indexes, findings=findings)

    def restart(self):
        self.rig.clock -= self.pick([0, 0, 400 * DAY])
        self.rig.restart(self.pick([0, HOUR]), clean=self.dice.random() < 0.5)

    def renew(self):
        health = {"model": self.pick(["personal", "paper"])}
        self.rig.renew(**SITE, health=health, zone_length=self.pick([50, 20]))

    def command(self):
        pick, listed = self.pick, self.rig.monitor.alerts()
        alert = {"alert": pick([event.id for event in listed["alerts"] + listed["unseen"][:2]] or ["none"])}
        who, area, tag = (
            {"who": pick(["p1", "p2", "Guest", *DEVICES[:5]])},
            {"area": pick(AREAS)},
            pick(DEVICES),
        )
        born = pick([None, "0001-01-01", "1850-01-01", "1970-01-01", "9999-01-01"])
        people = [
            {"id": key, "name": key, "tag": pick([None, *DEVICES]), "born": born} for key in ("p1", "p2")
        ]
        blast = {
            "step": pick(["clear", "fire", "ventilate", "reenter", "cancel", "misfire", "misfire_cleared"]),
            "gas": {"co": 0},
            "shotfirer": "Li",
        } | area
        gas = {pick(["co", "o2", "air_temp", "fire_alarm"]): pick([0, 20, 1e308])}
        commands = {
            "acknowledge": alert,
            "shelve": alert | {"minutes": 1},
            "unshelve": alert,
            "comment": alert | {"note": "Seen"},
            "close": alert | {"outcome": "Safe"},
            "roster": {"people": people[: pick([0, 1, 2, 2])]},
            "assign": {"tag": tag} | pick([who, {}]),
            "visitor": {"name": "Guest", "tag": pick([None, tag])} | area,
            "check_in": who | area,
            "check_out": who,
            "seen": who | {"place": pick(["muster_point", "refuge"])},
            "retire": {"device": tag},
            "evacuate": area | {"zones": pick([[], [1, 17]])},
            "face": area | {"position": pick([0, 900, 1e308])},
            "blast": blast,
            "air_test": area | {"position": pick([0, 800]), "instrument": "GX-1", "tester": "Li", "gas": gas},
            "correct_air_test": {"test": pick([1, 2, 3]), "reason": "A slip"}
            | pick([{"void": True}, {"gas": gas}]),
        }
        do = pick([*commands, "blast", "blast", "close", "check_out", "assign"])
        return {"do": do, **commands[do]}

    def act(self):
        rig = self.rig
        before = self.everything()
        rig.advance(1)
        try:
            rig.act(**self.command())
        except Refused:
            assert self.everything() == before

    def everything(self):
        monitor = self.rig.monitor
        changes = monitor.save_everything()
        assert not (changes.entries or changes.orders)
        return changes.documents, monitor.state(), monitor.muster()


def refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


@pytest.mark.parametrize("seed", range(4))
def test_any_input_gives_valid_events_and_state_that_loads_again(seed):
    chaos, validator = Chaos(seed), Draft202012Validator(SCHEMA)
    for _ in range(STEPS):
        chaos.step()
    rig = chaos.rig
    before = to_json([rig.monitor.alerts(), rig.monitor.muster().underground])
    rig.restart()
    assert to_json([rig.monitor.alerts(), rig.monitor.muster().underground]) == before

    revisions, validated = {}, set()
    for event in rig.events:
        content = json.loads(event.model_dump_json(), parse_constant=refuse)
        shape = event.kind, event.state, *map(type, content.values()), *event.details
        if shape not in validated:  # the validator takes longer than the monitor
            validator.validate(content)
            validated.add(shape)
        assert event.revision == revisions.get(event.id, 0) + 1
        revisions[event.id] = event.revision
        if event.category == "health":
            assert not {"value", "limit"} & event.details.keys()
    public = to_json([rig.events, rig.orders, rig.monitor.state(), rig.monitor.muster()]).decode()
    assert not [value for values in VITALS.values() for value in values if f"{value:.2f}" in public]


@pytest.mark.parametrize("seed", range(2))
def test_a_salvaged_record_that_lacks_any_of_its_documents_still_runs(seed):
    chaos = Chaos(seed)
    for step in range(1, STEPS):
        chaos.step()
        if step % 50 == 0:
            chaos.rig.take(chaos.rig.monitor.save_everything())
            for documents in chaos.rig.record.shelves.values():
                for name in chaos.dice.sample(sorted(documents), chaos.dice.randint(0, len(documents))):
                    del documents[name]
            chaos.rig.restart(clean=False)
            monitor = chaos.rig.monitor
            assert len(monitor.muster().evacuations) == len(chaos.rig.open("evacuation"))
            assert len(chaos.rig.record.shelves["blasts"]) == len(chaos.rig.open("blast"))


def test_the_published_schema_is_the_models():
    assert json.loads((DOCS / "alert-event.schema.json").read_text()) == SCHEMA


def test_every_kind_is_in_the_manual():
    manual = (DOCS / "operate/alerts.md").read_text()
    assert not [kind for kind in all_kinds() if f"`{kind}`" not in manual]
