"""Tags and nodes, with the faults that real ones have."""

import json
from dataclasses import dataclass, field, replace
from math import inf

from tests.worlds.air import SIGNALS
from tests.worlds.truth import CLEAN, SPAN, STEP

MINUTE, HOUR = 60, 3600
AT_THE_PORTAL = 50.0  # m within which a wrong position outside cannot be told from a step
SETTLED_AFTER = 4  # reports, by which the gateway must have made sense of a clock that has changed


@dataclass(eq=False)
class Report:
    """One reading, and the truth behind it."""

    device: "Device"
    taken: float
    content: dict
    cell: tuple
    has_fix: bool  # it holds the true position
    hazards: dict = field(default_factory=dict)  # by quantity
    caller: object = None  # whoever pressed SOS
    fan: object = None  # of the area that it is from
    test: object = None  # whose cap was on the head
    is_cut: bool = False
    maybe_lost: set = field(default_factory=set)  # bad values that the gateway may yet rescue from it
    has_arrived: bool = False  # before, so its values have had their alarms


def _cut(report, text):
    """What is left of it in a payload that is cut."""
    hazards = {
        key: each
        for key, each in report.hazards.items()
        if f'"{key}": {json.dumps(report.content[key])},' in text
    }
    caller = report.caller if '"sos": true' in text else None
    content = {key: report.content[key] for key in hazards}
    lost = {key for key, each in report.hazards.items() if each and key not in hazards}
    cut = replace(report, content=content, has_fix=False, hazards=hazards, caller=caller)
    return replace(cut, is_cut=True, maybe_lost=lost)


class Device:
    def __init__(self, world, name, every):
        self.name, self.every = name, every
        self.world, self.truth, self.dice = world, world.truth, world.dice
        self.is_on = True
        self.dating = self.dice.choice(["ts", "ts", "ts", "age_ms", None])
        self.is_numbered = self.dice.random() < 0.6
        self.boot, self.seq = self.dice.getrandbits(30), 0
        self.clock_error, self.frozen_at = 0.0, None
        self.steady_for = SETTLED_AFTER  # reports since its clock or its numbering last changed
        self.spelling = str
        self.writes_chainage = self.dice.choice([None, None, "with its area", "alone"])
        self.has_erred = self.has_bad_clock = False
        self.array_of = 1
        self.cuts_next = False
        self.offline_until = self.linked_since = -inf
        self.has_twin = False
        self.tests = []  # with test gas
        self._repeats_at, self._sent = inf, None
        self._held = []
        self._due = self.truth.now

    @property
    def has_link(self):
        return self.is_on and self.truth.now >= self.offline_until

    def test_at(self, time):
        return next((test for test in self.tests if test.start <= time < test.end), None)

    def step(self):
        if self._sent and self.has_link and self.truth.now >= self._repeats_at:
            self.world.publish(self, *self._sent)
            self._repeats_at = inf
        if self.is_on and self.is_due():
            self._due = self.truth.now + self.every
            self.send(self.measure())
        elif self.has_link and len(self._held) >= self.array_of:
            self._flush()

    def is_due(self):
        return self.truth.now >= self._due

    def send(self, report):
        """A device that cannot date a reading keeps none for later, but for a call."""
        if self.is_numbered:
            report.content |= {"boot": self.boot, "seq": self.seq}
            self.seq += 1
        if self.dating == "ts":
            report.content["ts"] = self.frozen_at or report.taken + self.clock_error
        if self.has_link or self._can_date or report.caller:
            self._held.append(report)
        if self.has_link and (len(self._held) >= self.array_of or report.caller or not self._can_date):
            self._flush()

    def read(self, cell, quantities):
        area = self.truth.plan.places[cell][0]
        report = Report(self, self.truth.now, {"area": self.spelling(area)}, cell, False)
        for key in quantities:
            if key in SIGNALS:
                report.content[key], report.hazards[key] = self.world.air.read(area, key), None
                report.fan = self.truth.fans.get(area)
                continue
            hazard = report.hazards[key] = self.truth.hazard_at(cell, key)
            report.content[key] = hazard.level if hazard else CLEAN[key]
        return report

    def write_position(self, report, position, cell=None):
        drive = self.truth.plan.drives[self.truth.plan.places[cell or report.cell][0]]
        is_chainage = self.writes_chainage and drive.chainage
        report.content["position"] = drive.write(position) if is_chainage else position
        if is_chainage and self.writes_chainage == "alone":
            del report.content["area"]

    @property
    def _can_date(self):
        return self.dating and not self.frozen_at

    def _flush(self):
        reports, self._held = self._held, []
        for report in reports:
            if "ts" not in report.content and (self.dating or report.taken < self.truth.now):
                report.content["age_ms"] = round((self.truth.now - report.taken) * 1000)
        if self.array_of > 1:
            self._publish(reports, json.dumps([report.content for report in reports]))
            return
        if len(reports) > 1 and self.dice.random() < 0.4 and not self.frozen_at:
            reports.insert(0, reports.pop())  # the newest overtakes the backlog
        for report in reports:
            self._publish([report], json.dumps(report.content))

    def _publish(self, reports, text):
        # A backlog that has lost its only date, with no `ts` ever, cannot be told from the present.
        if self.cuts_next and ("ts" in reports[0].content or reports[0].taken == self.truth.now):
            self.cuts_next, text = False, text[: self.dice.randrange(len(text))]
            reports = [_cut(report, text if len(reports) == 1 else "") for report in reports]
        self.world.publish(self, text.encode(), reports)
        is_dated = "ts" in reports[0].content and not self.frozen_at  # or else a repeat looks current
        if reports[0].test and is_dated and self.truth.now < self._repeats_at - MINUTE:
            self._sent = text.encode(), reports

    # Faults. Each says what it did, for the story.

    def faults(self):
        return [self.set_clock, self.freeze_clock, self.misspell, self.renumber, self.drop_out, self.cut]

    def set_clock(self):
        self.dating, self.frozen_at, self.steady_for = "ts", None, 0
        self.has_bad_clock = True
        self.clock_error = self.dice.choice([0, 0, -40, 45, -10 * MINUTE, -10 * MINUTE, -HOUR, -72 * HOUR])
        return f"'s clock is now out by {self.clock_error} s"

    def freeze_clock(self):
        self.dating, self.frozen_at, self.steady_for = "ts", self.truth.now + self.clock_error, 0
        self.has_bad_clock = True
        return "'s clock freezes"

    def misspell(self):
        spellings = [str, str, str.lower, str.upper, " ".join, lambda name: name[0] + name[2:]]
        self.spelling = self.dice.choice(spellings)
        return f" spells North as {self.spelling('North')!r}"

    def renumber(self):
        self.is_numbered, self.seq, self.steady_for = True, 0, 0
        self._held = [report for report in self._held if report.caller]
        for report in self._held:
            report.content |= {"boot": self.boot, "seq": self.seq}
            self.seq += 1
        return " numbers from 0 again"

    def drop_out(self, seconds=None):
        seconds = seconds or self.dice.choice([10, 30, 90, 5 * MINUTE, 20 * MINUTE])
        self.offline_until = self.linked_since = self.truth.now + seconds
        return f" loses its link for {seconds:g} s"

    def repeat(self):
        self._repeats_at = self.truth.now + self.dice.choice([3, 5, 9]) * MINUTE
        return f" will repeat a payload with test gas in {self._repeats_at - self.truth.now:g} s"

    def cut(self):
        self.cuts_next = True
        return "'s next payload is cut"


class Node(Device):
    def __init__(self, world, name, cell, quantities):
        super().__init__(world, name, world.dice.choice([5, 10, 10]))
        self.cell, self.quantities = cell, quantities
        self.built_in, self.moved_at = cell, -inf  # the place that it sends
        self.speaks_on_change = self.was_slow = False
        self.failed = None  # the quantity whose sensor has failed
        self._last = None

    def is_due(self):
        if not self.speaks_on_change:
            return super().is_due()
        before, self._last = self._last, self.measure().content
        return before != self._last

    def measure(self):
        report = self.read(self.cell, self.quantities)
        area, position = self.truth.plan.places[self.built_in]
        report.content["area"], report.has_fix = self.spelling(area), True
        self.write_position(report, position, self.built_in)
        if self.tests and self.tests[-1].capped[0] <= self.truth.now <= self.tests[-1].capped[1]:
            self._read_bottle(report, self.tests[-1])
        if self.failed:
            report.content[self.failed] = None
            del report.hazards[self.failed]
        return report

    def _read_bottle(self, report, test):
        """Past its time, only the one gas is still on."""
        report.test = test
        for key in SPAN.keys() & self.quantities if report.taken < test.end else [test.quantity]:
            report.content[key], report.hazards[key] = (SPAN if key == test.quantity else CLEAN)[key], None

    def faults(self):
        return [*super().faults(), self.send_arrays, self.slow_down, self.fail, self.get_twin]

    def send_arrays(self):
        self.array_of, self.was_slow = self.dice.choice([1, 3, 6]), True
        return f" sends arrays of {self.array_of}"

    def slow_down(self):
        self.every, self.speaks_on_change = self.dice.choice([(10, False), (21 * MINUTE, False), (10, True)])
        self._due, self.was_slow = self.truth.now, True
        return " reports only on change" if self.speaks_on_change else f" reports every {self.every} s"

    def fail(self):
        self.failed = self.dice.choice([None, *self.quantities])
        return f" has a failed sensor: {self.failed}"

    def get_twin(self):
        area = self.dice.choice([name for name, drive in self.truth.plan.drives.items() if drive.face > 200])
        drive = self.truth.plan.drives[area]
        twin = Node(self.world, self.name, drive.cell(drive.face / 4), self.quantities)
        twin.has_twin = self.has_twin = twin.has_erred = True
        self.world.devices.append(twin)
        return f" shares its name with a new node in {area}, which{twin.set_clock()}"


class Tag(Device):
    def __init__(self, world, name, carrier=None):
        super().__init__(world, name, world.dice.choice([5, 10]))
        self.carrier = carrier
        self.is_pocketed = False
        self.lies_at = self.truth.plan.lamp_room  # while nobody carries it
        self.senses = self.dice.choice([[], [], ["ch4"], ["co", "o2"]])
        self.senses_body = True
        self.names_area = 1.0  # the share of its reports that do
        self.no_fix_until = -inf
        self.leaps_next = False
        self.leapt_at = -inf
        self.orders = set()  # the ids of those that say to leave
        self.drills = set()  # kept apart, since a drill tells nobody of a danger
        self._skin, self._last_area = 33.0, None

    @property
    def is_worn(self):
        return self.carrier is not None and not self.is_pocketed

    @property
    def cell(self):
        return self.carrier.cell if self.carrier else self.lies_at

    def put_down(self):
        self.lies_at, self.carrier, self.is_pocketed = self.cell, None, False

    def measure(self):
        report, dice = self._locate(self.senses), self.dice
        if not self.senses_body:
            return report
        self._skin = 33.0 if self.is_worn else max(20.0, self._skin - 0.06 * self.every)
        is_moved = self.is_worn or (self.carrier is not None and self.carrier.is_moving)
        report.content |= {
            "heart_rate": round(dice.gauss(self.world.strain.pulse_of(self.carrier), 1.5))
            if self.is_worn
            else None,
            "body_temp": round(self._skin + dice.gauss(0, 0.05), 2),
            "motion": 0.03 if is_moved else 0.001,
        }
        if self.world.strain.lacks_motion(self):
            del report.content["motion"]
        return report

    def press(self):
        report = self._locate([])
        report.content, report.caller = {"sos": True} | report.content, self.carrier
        self.send(report)

    def hear(self, order):
        if not self.has_link:
            return
        if order["type"] == "all_clear":
            self.orders.discard(order["ends"])
            self.drills.discard(order["ends"])
        elif "drill" in order:
            self.drills.add(order["id"])
        elif order["type"] == "evacuate" or order["text"].startswith("Danger"):
            self.orders.add(order["id"])
        reply = "answered" if self.carrier and order["type"] != "all_clear" else "received"
        self.world.publish(self, json.dumps({reply: order["id"]}).encode(), [])

    def _locate(self, quantities):
        position = self.truth.plan.places[self.cell][1]
        report = self.read(self.cell, quantities)
        if self.truth.now < self.no_fix_until:
            report.content["position"] = None
            del report.content["area"]
        elif self.leaps_next:
            self.leaps_next, self.leapt_at = False, self.truth.now
            self.write_position(report, self.dice.choice([-1, -1, 0, self.dice.randrange(900)]))
            if self.carrier and self.carrier.depth < AT_THE_PORTAL:
                self.carrier.is_evident = False
        else:
            self.write_position(report, round(self.dice.gauss(position, 0.3), 1))
            report.has_fix = True
        area = self.truth.plan.places[self.cell][0]
        if self.dice.random() >= self.names_area:
            report.content.pop("area", None)
            if area != self._last_area:
                self.leapt_at = self.truth.now  # as far as anyone can tell from its metres
        self._last_area = area
        return report

    def faults(self):
        return [*super().faults(), self.lose_fix, self.leap, self.leap, self.leap_and_die, self.get_twin]

    def lose_fix(self):
        seconds = self.dice.choice([30, 3 * MINUTE, 20 * MINUTE])
        self.no_fix_until = self.truth.now + seconds
        return f" has no position for {seconds} s"

    def leap(self):
        """Never twice running: two wrong positions that agree cannot be told from a true one."""
        self.leaps_next = self.truth.now - self.leapt_at > MINUTE + 2 * STEP
        return "'s next position leaps" if self.leaps_next else " is well"

    def leap_and_die(self):
        said = self.leap()
        self.send(self.measure())
        return f"{said}, and it{self.drop_out()}"

    def get_twin(self):
        """Only while this one is heard, and for good: alone, the twin could not be told from it."""
        if self.has_twin or not self.has_link or self.truth.now < self.no_fix_until:
            return " is well"
        twin = Twin(self.world, self)
        twin.has_twin = self.has_twin = True
        self.faults = lambda: [self.misspell, self.cut]
        self.world.devices.append(twin)
        return " shares its name with a tag in the lamp room"


class Twin(Tag):
    """A spare that was given the name of a tag in use."""

    def __init__(self, world, original):
        super().__init__(world, original.name)
        self.every, self.senses, self.original = original.every, [], original

    def is_due(self):
        return self.original.is_on and super().is_due()

    def faults(self):
        return [self.misspell]
