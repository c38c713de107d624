"""What the gateway has been told, and so can be held to."""

from collections import defaultdict, deque
from dataclasses import dataclass
from math import dist, inf

from tests.worlds.devices import MINUTE, SETTLED_AFTER, Node, Tag
from tests.worlds.plan import CELL, THROUGH_ROCK
from tests.worlds.truth import CLEAR_DISTANCE, CRITICAL, SAFE, STEP, WARNING, Hazard, grade

EDGE = 100.0  # m from a boundary within which a report's age, or a small error, can hide a crossing
TOLD_WITHIN = 10.0  # s
SHELVED_FOR = 10 * MINUTE
RANKS = {"advisory": SAFE, "warning": WARNING, "critical": CRITICAL}


@dataclass
class BadValue:
    """It must sound by the time that is `due`."""

    due: float
    name: str | None  # of the device; None for a test by hand
    least: int
    hazard: Hazard
    is_late: bool = False


class Evidence:
    def __init__(self, world):
        self.calls = []  # the reports with an SOS that arrived in this step
        self.values = defaultdict(lambda: deque(maxlen=40))  # the time and value, by name and quantity
        self.reports = defaultdict(lambda: deque(maxlen=3))  # the last that came at once, by tag
        self.bad_values = []
        self.air_tests = []  # the time and the cell of each by hand
        self._truth, self._rig = world.truth, world.rig
        self._fixed_at = defaultdict(lambda: world.truth.now)
        self._newest = defaultdict(dict)  # by name and quantity, then by device: twins share a name
        self._shelves = {}  # the value that was seen and until when it is shelved, by name and quantity

    def note_arrival(self, report, is_queued):
        now, device = self._truth.now, report.device
        is_current = now - report.taken < STEP and not is_queued
        device.steady_for += is_current
        if report.caller:
            self.calls.append(report)
        if isinstance(device, Tag) and is_current and "position" in report.content:
            self._note_sign_of_life(device, report)
        elif report.has_fix:  # it has waited in the broker, and still says where the tag was
            self._fixed_at[device] = max(self._fixed_at[device], report.taken)
        for quantity, hazard in report.hazards.items():
            value = report.content[quantity]
            self.values[device.name, quantity].append((now if is_queued else report.taken, value))
            self._newest[device.name, quantity][device] = value
            if hazard and grade(quantity, value) and not report.has_arrived:
                self._note_bad_value(report, hazard, value, is_current)
        if isinstance(device, Node) and is_current and device.steady_for >= SETTLED_AFTER:
            for quantity in [key for key, value in report.content.items() if value is None]:
                self.values[device.name, quantity].append((now, None))

    def fixes(self, tag):
        """The cells of its last three reports, if they were true, prompt and beyond doubt."""
        now = self._truth.now
        if tag is None or tag.has_twin or not tag.is_worn or tag.steady_for < SETTLED_AFTER + 2:
            return []
        cells = [report.cell for report in self.reports[tag] if report.has_fix and now - report.taken <= 30]
        return cells if len(cells) == 3 and now - tag.leapt_at > 2 * MINUTE else []

    def note_shelf(self, event):
        """Each device is shelved at its level then, unless the operator was shown a milder one."""
        quantity, shown = event.details.get("quantity"), max(RANKS[event.severity], WARNING)
        for name in event.devices or [event.device]:
            values = [value for _, value in self.values.get((name, quantity), ()) if value is not None]
            values = [value for value in values if grade(quantity, value) <= shown]  # others are past alarms
            values += self._newest[name, quantity].values()
            worst = (min if quantity == "o2" else max)(values, default=None)
            if worst is not None and grade(quantity, worst) <= shown:
                self._shelves[name, quantity] = worst, self._truth.now + SHELVED_FOR
                self._excuse(name, quantity)

    def note_retired(self, name):
        self._excuse(name)
        for hazard in self._truth.hazards:
            hazard.measured_by.discard(name)

    def note_moved(self, node):
        """A person may close the warning that it leaves behind, but no withdrawal."""
        for hazard in self._truth.hazards:
            hazard.measured_by.discard(node.name)
            hazard.shown_by.pop(node, None)
            hazard.read_at.pop(node, None)

    def note_air_test(self, cell, hazards):
        now = self._truth.now
        self.air_tests.append((now, cell))
        for hazard in hazards:
            if least := grade(hazard.quantity, hazard.level):
                self.bad_values.append(BadValue(now + TOLD_WITHIN, None, least, hazard))
                hazard.measured_by.add("a tester")
            if least == CRITICAL and hazard.shown_at is None:
                hazard.shown_at = now

    def _excuse(self, name, quantity=None):
        self.bad_values = [
            each
            for each in self.bad_values
            if each.name != name or quantity not in (None, each.hazard.quantity)
        ]

    def _note_sign_of_life(self, tag, report):
        now, person = self._truth.now, tag.carrier
        self.reports[tag].append(report)
        if report.content["position"] is not None:
            self._fixed_at[tag] = now
        if (
            person is None
            or person.tag is not tag
            or self._truth.plan.depths[report.cell] < 25
            or tag.steady_for < SETTLED_AFTER
        ):
            return
        if report.has_fix:
            has_moved = not person.checked_out or dist(report.cell, person.checked_out) * CELL > EDGE
            person.is_evident |= tag.is_worn or has_moved
        elif report.content.get("heart_rate") and now - max(self._fixed_at[tag], tag.linked_since) > 150:
            person.is_evident |= now - person.vouched_at > 16 * MINUTE

    def _note_bad_value(self, report, hazard, value, is_current):
        name, quantity, now = report.device.name, hazard.quantity, self._truth.now
        hazard.is_read = True
        if is_current and isinstance(report.device, Node):
            hazard.read_at[report.device] = now
        seen, until = self._shelves.get((name, quantity), (0, -inf))
        if now <= until and grade(quantity, value) <= grade(quantity, seen) and value <= 2 * seen:
            return
        if hazard.is_fumes or (quantity in ("co", "o2", "no2", "air_temp") and self._has_fumes(report.cell)):
            return
        # A lone hot value between two cool ones is a glitch, and an old survey is history.
        is_lasting = hazard.ends > now + TOLD_WITHIN and now - report.taken < MINUTE
        if (quantity == "air_temp" or hazard.is_ground) and not is_lasting:
            return
        if is_current and isinstance(report.device, Node):
            hazard.measured_by.add(name)
        least = grade(quantity, value) if is_current else WARNING
        self.bad_values.append(BadValue(now + TOLD_WITHIN, name, least, hazard, not is_current))
        if least == CRITICAL and hazard.shown_at is None:
            hazard.shown_at = now
        if least == CRITICAL and isinstance(report.device, Node):
            hazard.shown_by.setdefault(report.device, now)

    def _has_fumes(self, cell):
        """Whether it is in the area of a firing, or in its zone and open to it."""
        plan = self._truth.plan
        return any(
            event.area in (None, plan.places[cell][0])
            or (
                cell in plan.spread(plan.drives[event.area].shot)
                and plan.blast_zone(event.area).get(cell, inf) <= CLEAR_DISTANCE + THROUGH_ROCK
            )
            for event in self._rig.open("blast")
            if event.details["phase"] in ("fired", "ventilating")
        )
