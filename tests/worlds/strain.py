"""People whose pulse races, and promise 6 for them: it sounds, and only once until it is answered."""

from math import inf
from random import Random

from tests.monitor.rig import START
from tests.worlds.devices import MINUTE

USUAL, RACING, LIMIT = 75, 190, 170  # beats/min
SOUNDS_WITHIN = 6 * MINUTE  # the limit's five, and a few readings
LONGEST_GAP = 15  # s between readings that follow one another
SIGNS = {"vitals_anomaly", "vitals_limit", "heat_strain"}


class Strain:
    def __init__(self, world):
        self._world, self._truth = world, world.truth
        dice = Random(f"strain {world.seed}")
        self._begins = START + dice.uniform(5, 70) * MINUTE
        self._ends = self._begins + dice.choice([4, 8, 30]) * MINUTE
        self._turn = dice.randrange(3)
        self._without_motion = {f"w{number}" for number in range(1, 8) if dice.random() < 0.25}
        self._person = None
        self._racing = {}  # by tag: since when every pulse that arrived was past the limit, and the last

    def step(self):
        if self._person is None and self._truth.now >= self._begins:
            self._person = self._truth.people[self._turn]
            self._world.tell(f"{self._person}'s pulse races, for {self._ends - self._begins:.0f} s")

    def pulse_of(self, person):
        return RACING if person is self._person and self._truth.now < self._ends else USUAL

    def lacks_motion(self, tag):
        return tag.name in self._without_motion

    def may_alarm(self, event):
        return self._person is not None and event.person == self._person.name and event.kind in SIGNS

    def note_arrival(self, report, is_queued):
        now, tag = self._truth.now, report.device
        if "heart_rate" in report.content:
            since, last = self._racing.pop(tag, (now, -inf))
            if (report.content["heart_rate"] or 0) >= LIMIT and not (is_queued or tag.has_erred):
                self._racing[tag] = since if now - last <= LONGEST_GAP else now, now

    def check(self, alerts, events):
        for tag, (since, last) in self._racing.items():
            its = [each for each in alerts if each.device == tag.name and each.kind in SIGNS]
            is_due = last == self._truth.now >= max(since, self._world.started_at) + SOUNDS_WITHIN
            if is_due and not any("vitals_limit" in each.kinds for each in its):
                self._world.note_break(6, "a racing pulse does not sound", f"{self._person}, on {tag.name}")
            is_new = any(each.id in {alert.id for alert in its} and each.revision == 1 for each in events)
            if is_new and sum(each.state == "raised" for each in its) > 1:
                self._world.note_break(0, "one racing pulse sounds twice", f"{self._person}, on {tag.name}")
