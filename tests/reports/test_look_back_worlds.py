"""Looking back, held against what was so in the random worlds, and what the gateway showed at the time.

`python -m tests.reports.test_look_back_worlds 40` tries more of them.
"""

import sys
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import pytest

from gateway.model.changes import Changes
from gateway.model.steps import at_once
from gateway.reports.look_back.moment import look_back
from gateway.store import checkpoints, in_force, writer
from gateway.store.maintenance import catch_up
from gateway.store.reader import Reader
from tests.monitor.rig import DAY, MINUTE, START, Rig, models
from tests.records import let_pass, query
from tests.worlds.promises import NEAR
from tests.worlds.truth import STEP
from tests.worlds.world import World


class Then(NamedTuple):
    time: float
    inside: set[str]  # well inside, and with some sign of it
    faces: dict[str, float]
    shown: dict  # the live muster, by name
    alerts: set[str]
    nodes: dict
    closures: dict


class RecordedWorld(World):
    is_thinned = False

    def __init__(self, seed, folder):
        self.changes, take = Changes(), Rig.take

        def keep(rig, changes):
            take(rig, changes)
            self.changes.readings += changes.readings
            self.changes.entries += changes.entries
            self.changes.documents |= changes.documents

        self.taking = patch.object(Rig, "take", keep)
        with self.taking:
            super().__init__(seed)
        self.folder, self.places, self.moments, self.settings = folder, {}, [], {START: self.rig.settings}

    def record(self, seconds, moments):
        steps = round(seconds / STEP)
        chosen = Random(self.seed).sample(range(steps), moments)
        with self.taking:
            for step in range(steps):
                self._step()
                now = self.truth.now
                self.places[now] = {each.name: (each.area, each.position) for each in self.truth.people}
                if self.rig.settings is not self.settings[max(self.settings)]:
                    self.settings[now] = self.rig.settings
                if step in chosen and self._down_until is None:
                    self.moments.append(self._note())
            self.rig.take(self.rig.monitor.save_everything())
        # Half of the readings are then packed, and half are not.
        readings, half = self.changes.readings, len(self.changes.readings) // 2
        with closing(writer.Writer(self.folder)) as record:
            record.commit(Changes(readings[:half]))
            catch_up(self.folder)
            record.commit(replace(self.changes, readings=readings[half:]))
        for time, settings in self.settings.items():
            in_force.record(self.folder, time, settings, models())

    def _note(self):
        views = self.rig.monitor.views()
        return Then(
            self.truth.now,
            {each.name for each in self.truth.people if each.is_evident and each.depth > 2 * NEAR},
            {area.name: area.face for area in at_once(views.places.areas({})) if area.name},
            {line.name: line for line in self.rig.monitor.muster().people if line.name},
            {event.id for event in self.rig.open()},
            {node.name: node for node in at_once(views.devices.listed(nodes_only=True))},
            {closure.id: closure for closure in views.places.closures()},
        )

    def compare(self):
        """Each finding: what was compared, whether it agreed, and the case."""
        with closing(Reader(self.folder)) as reader:
            for then in self.moments:
                found = look_back(reader, self.rig.settings, models(), then.time, then.time)
                for what, agrees, case in self._compare(then, found):
                    yield what, agrees, f"world {self.seed} at {then.time - START:g} s: {case}"

    def _compare(self, then, found):
        lines = {worker.name: worker for worker in found.workers if worker.name}
        yield "names", lines.keys() == then.shown.keys(), (list(lines), list(then.shown))
        faces = {area.name: area.face for area in found.areas if area.name}
        yield "faces", faces == then.faces, (faces, then.faces)
        alerts = {alert.id for alert in found.alerts}
        yield (
            "alerts",
            alerts == then.alerts,
            {(e.kind, e.id in alerts) for e in self.rig.events if e.id in alerts ^ then.alerts},
        )
        for closure in found.closures:
            if live := then.closures.get(closure.id):
                yield "closure", closure == live, (closure, live)
        for name in then.inside:
            yield "inside", name in lines and lines[name].status != "out", name
        for name in lines.keys() & then.shown.keys():
            line, live = lines[name], then.shown[name]
            yield "status", (line.status, line.tag) == (live.status, live.tag), (line, live)
            if line.position is not None and not line.unconfirmed:
                yield "place", self._was_there(then, line), (line, self.places[then.time].get(name))
            if not self.is_thinned and (live.position or 0) > 0 and not live.unconfirmed:
                yield "located", line.position is not None, (line, live)
        for node in found.nodes:
            if live := then.nodes.get(node.name):
                yield "sensor's place", (node.area, node.position) == (live.area, live.position), (node, live)
                for key in () if self.is_thinned else node.values.keys() & live.values.keys():
                    past, shown = node.values[key], live.values[key]
                    yield "value", past.stale or past.value == shown.value, (node.name, key, past, shown)
                    yield "old value", past.stale or not shown.stale, (node.name, key, past, shown)

    def _was_there(self, then, line):
        """When it says that they were, and within the range that it gives."""
        located = then.time - line.position_age_s
        least, most = line.between or (line.position, line.position)
        near = [each.get(line.name) for time, each in self.places.items() if abs(time - located) <= 3 * STEP]
        return any(
            line.area in (None, area) and least - NEAR <= position <= most + NEAR
            for area, position in filter(None, near)
        )

    def thin(self):
        with patch.object(checkpoints, "STRETCH", 20):
            let_pass(self.folder, 0, areas=self._settings["areas"])
        yield "whole"
        let_pass(self.folder, 8)
        query(self.folder, "DELETE FROM packs")  # also those that are kept around alerts
        self.is_thinned = True
        yield "minutes"


@pytest.mark.parametrize("seed", [0, 5, 10])
def test_looking_back_agrees_with_a_sound_world_before_and_after_thinning(tmp_path, seed):
    world = RecordedWorld(seed, tmp_path)
    world.record(12 * MINUTE, moments=6)
    for _ in world.thin():
        findings = list(world.compare())
        assert {"inside", "place", "sensor's place"} <= {what for what, _, _ in findings}
        assert not [(what, case) for what, agrees, case in findings if not agrees]


if __name__ == "__main__":
    tally = Counter()
    for seed in range(int(sys.argv[1])):
        with TemporaryDirectory() as folder:
            world = RecordedWorld(seed, Path(folder))
            world.record(DAY / 24, moments=12)
            for stage in world.thin():
                for what, agrees, case in world.compare():
                    tally["faulty" if world.is_faulty else "sound", stage, what, agrees] += 1
                    if not agrees:
                        print(stage, what, case, file=sys.stderr)
    for key in sorted({key[:3] for key in tally}):
        print(*key, f"{tally[*key, True]} of {tally[*key, True] + tally[*key, False]}")
