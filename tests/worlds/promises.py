"""Promises 1 and 4 to 7: what the gateway shows and sends after each step, held against the truth."""

from math import dist, inf

from gateway.model.steps import at_once
from tests.worlds.devices import MINUTE, Node
from tests.worlds.evidence import EDGE, RANKS, TOLD_WITHIN
from tests.worlds.exits import Exits
from tests.worlds.plan import CELL
from tests.worlds.slow_views import SlowViews
from tests.worlds.truth import STEP

CURRENT_FOR = 90.0  # s
NEAR = 1.5 * EDGE  # m
LEAST_STEPS = {"o2": 0.1, "co": 1}  # by which a value must change for an advisory to follow it
SOUNDING = ("raised", "escalated")


class Promises:
    def __init__(self, world, evidence):
        self.lines = {}  # the muster as it was last shown, by name
        self._world, self._truth, self._rig, self._evidence = world, world.truth, world.rig, evidence
        self._plan, self._exits = world.truth.plan, Exits(world)
        self._break, self._slow_views = world.note_break, SlowViews(world)
        self._least_depth = EDGE if world.is_faulty else 25.0  # m; only a fault makes a portal so uncertain
        self._inside_since = {}  # by person, while they are evident and carry their tag
        self._calls = []  # the reports of those that are open
        self._evacuations = {}  # the area and the metres, by the alert's id
        self._drills = {}  # likewise
        self._events_seen = 0
        self._shown = []  # the alerts that were open at the last check

    def note_evacuation(self, alert, area, metres, is_drill):
        self._leave_refuges()
        (self._drills if is_drill else self._evacuations)[alert] = area, metres

    def note_closed(self, event):
        if self._evacuations.pop(event.id, None) or self._drills.pop(event.id, None):
            self._leave_refuges()
        if event.kind == "ventilation":
            self._world.ventilation.note_closed(event)
        if event.kind == "sos":
            self._calls = [call for call in self._calls if not _is_from(event, call)]

    def check(self):
        rig = self._rig
        muster, alerts = rig.monitor.muster(), rig.open()
        self.lines = {line.name: line for line in muster.people}
        events, self._events_seen = rig.events[self._events_seen :], len(rig.events)
        self._check_muster(muster)
        self._slow_views.check(muster)
        self._check_orders()
        self._check_calls(alerts, events)
        self._check_alarms(self._shown + alerts + events)
        self._check_alert_values(alerts)
        self._world.ventilation.check(alerts)
        self._world.heads.check_events(events)
        self._world.strain.check(alerts, events)
        if self._world.chance(per_hour=120):  # the views take longer than all the rest
            self._check_values()
        if self._world.chance(per_hour=90):
            self._exits.check(muster)
        if not self._world.is_faulty:
            self._check_quiet(muster, events)
        self._shown = alerts

    def _leave_refuges(self):
        for person in self._truth.people if not self._evacuations else ():
            person.refuge_at = None

    def _check_muster(self, muster):
        names = [line.name for line in muster.people if line.name]
        if len(names) > len(self._truth.people):
            self._break(7, "one person is listed twice", f"the muster lists {names}")
        for vehicle in self._truth.vehicles:
            if any(line.tag == vehicle.name for line in muster.people):
                self._break(7, "a vehicle is listed as a person", str(vehicle))
        scopes = self._evacuations if self._evacuations or muster.withdrawals else self._drills
        for person in self._truth.people:
            if not person.is_evident or person.depth < self._least_depth:
                continue
            line = self.lines.get(person.name)
            is_ordered_out = any(_is_in(person, *scope) for scope in scopes.values())
            if line is None or line.status == "out":
                self._break(1, "someone inside is shown out", str(person))
            elif line.status == "refuge" and person.refuge_at is None and self._evacuations:
                self._break(1, "a refuge mark outlives its evacuation", str(person))
            elif line.evacuated is not False and is_ordered_out:
                self._break(1, "someone inside is counted as evacuated", str(person))
            elif self._is_shown_as_current(line) and not self._is_near(line, person):
                shown = f"{person}, shown at {line.position} m in {line.area}"
                self._break(7, "a wrong position is shown as current", shown)

    def _is_near(self, shown, person):
        """Of a muster's line or an alert. With no area, it claims only the metres."""
        plan = self._plan
        if shown.position is None:
            return False
        if shown.area not in plan.drives:
            return any(abs(plan.places[cell][1] - shown.position) <= NEAR for cell in person.trail)
        cell = plan.drives[shown.area].cell(shown.position)
        is_by_a_portal = not person.is_inside and plan.depths.get(cell, inf) <= NEAR
        return is_by_a_portal or any(dist(cell, each) * CELL <= NEAR for each in person.trail)

    def _is_shown_as_current(self, line):
        is_sure = line.position is not None and not dict(line).get("unconfirmed") and line.worn
        return is_sure and line.position_age_s <= 10 and self._truth.now - self._world.started_at > 15

    def _check_orders(self):
        now = self._truth.now
        shown = [each for each in self._truth.dangers() if each.shown_at is not None]
        for person in self._truth.people:
            tag = person.tag
            if not (person.is_evident and tag and tag.carrier is person and person.depth > self._least_depth):
                self._inside_since.pop(person, None)
                continue
            since = max(self._inside_since.setdefault(person, now), tag.linked_since, self._world.started_at)
            for hazard in shown if tag.has_link and not tag.orders else ():
                reached = (self._plan.cut_off_by if hazard.is_ground else self._plan.spread)(hazard.cell)
                # One hot value from a fast node waits for the next, which may show it a glitch.
                told_by = hazard.shown_at + TOLD_WITHIN + STEP * (hazard.quantity == "air_temp")
                if now >= max(told_by, since + 30) and all(cell in reached for cell in person.trail):
                    kind = f"someone is not told of {'ground' if hazard.is_ground else 'gas or fire'}"
                    self._break(4, kind, f"{person} is not told of {hazard}")
            for fan, told_by in self._world.ventilation.overdue() if tag.has_link and not tag.orders else ():
                areas = (self._plan.places[cell][0] for cell in person.trail)
                if now >= max(told_by, since + 30) and all(
                    fan in self._truth.fans_of(each) for each in areas
                ):
                    self._break(4, "someone is left without air", f"{person} is not withdrawn for {fan}")

    def _check_calls(self, alerts, events):
        sounding = [event for event in alerts + events if event.kind == "sos" and event.state in SOUNDING]
        arrived, self._evidence.calls = self._evidence.calls, []
        for call in arrived:
            if not any(_is_from(event, call) for event in sounding):
                self._break(5, "a call does not sound", f"{call.caller} pressed {call.device.name}")
            elif call.taken == self._truth.now:
                self._calls.append(call)
        for call in self._calls:
            caller = call.caller
            found = [event for event in alerts if event.kind == "sos" and _is_from(event, call)]
            if not any(event.person == caller.name for event in found):
                self._break(5, "a call has the wrong name", f"{caller}: {[event.person for event in found]}")
            elif self._is_followed(caller) and not any(self._is_near(event, caller) for event in found):
                self._break(5, "a call has an old place", f"{caller}: {found[0].message}")

    def _is_followed(self, person):
        return person.is_evident and self._evidence.fixes(person.tag)

    def _check_alarms(self, events):
        waiting = [bad for bad in self._evidence.bad_values if not any(_sounds(each, bad) for each in events)]
        self._evidence.bad_values = [bad for bad in waiting if self._truth.now <= bad.due]
        for bad in waiting:
            if self._truth.now > bad.due:
                what = (
                    "ground" if bad.hazard.is_ground else {"air_temp": "fire"}.get(bad.hazard.quantity, "gas")
                )
                self._break(
                    6,
                    f"{what} past its limit does not sound",
                    f"{bad.name or 'a tester'} has read {bad.hazard}",
                )

    def _check_values(self):
        views = self._rig.monitor.views()
        devices = at_once(views.devices.listed())
        self._world.ventilation.check_shown(views)
        self._world.heads.check_zones(views)
        self._world.heads.check_devices(devices)
        for device in devices:
            for quantity, measure in device.values.items():
                if not measure.stale and not self._is_current(device.name, quantity, measure.value, True):
                    self._break(7, "an old value is shown as current", f"{device.name}: {quantity} {measure}")

    def _check_alert_values(self, alerts):
        for event in alerts:
            details = event.details
            if event.kind != "gas" or event.late or {"stale", "closable", "average_s"} & details.keys():
                continue
            is_carried = any(each.name == event.device for each in self._world.tags())  # and may have left
            step = LEAST_STEPS.get(details["quantity"], 0) if event.severity == "advisory" else 0
            if not is_carried and not self._is_current(
                event.device, details["quantity"], details["value"], step=step
            ):
                self._break(7, "an alert shows an old value", event.message)

    def _is_current(self, name, quantity, value, must_work=False, step=0):
        """A slow node is as current as it ever is, and a new one has not yet shown its pace."""
        devices = [each for each in self._world.devices if each.name == name]
        values = self._evidence.values.get((name, quantity), ())
        if len(devices) != 1 or len(values) < 15 or (isinstance(devices[0], Node) and devices[0].was_slow):
            return True
        if must_work and values[-1][1] is None:
            return False
        recent = [
            given for time, given in values if time >= self._truth.now - CURRENT_FOR and given is not None
        ]
        return any(abs(given - value) <= step for given in recent)

    def _check_quiet(self, muster, events):
        for event in events:
            if event.severity != "advisory" and not self._is_caused(event):
                self._break(0, "a false alarm", event.message)
        for line in muster.people:
            if line.name is None and line.status != "out":
                self._break(0, "a phantom person", f"the wearer of {line.tag}")
        for person in self._truth.people:
            line = self.lines.get(person.name)
            is_heard = not person.is_visitor and self._truth.now - self._world.started_at > MINUTE
            if is_heard and person.out_for > MINUTE and line and line.status != "out":
                self._break(0, "someone who has left is shown underground", str(person))
        for event in filter(lambda each: each.kind == "withdrawal", events):
            joined = {area for each in self._truth.hazards for area in self._plan.joined_to(each.area)}
            joined |= set(filter(self._world.ventilation.may_withdraw, self._plan.drives))
            withdrawn = event.areas if event.area else self._plan.drives
            if any(self._plan.drives[area].face and area not in joined for area in withdrawn):
                self._break(0, "an area that no danger can reach is withdrawn", event.message)

    def _is_caused(self, event):
        if event.kind == "ventilation" and event.state in SOUNDING and not event.amended:
            return self._world.ventilation.may_alarm(event.area)
        if event.kind == "calibration":  # its time is nearly up, and it reads a real leak
            heads = [each for each in self._world.devices if each.name == event.device]
            return any(
                head.cell in self._plan.spread(each.cell) for head in heads for each in self._truth.hazards
            )
        if event.category == "health":
            return self._world.strain.may_alarm(event)
        if event.kind in ("gas", "gas_rising"):
            return any(each.quantity == event.details["quantity"] for each in self._truth.hazards)
        return event.category in ("emergency", "environment", "structure") and event.kind != "trapped"


def _is_in(person, area, metres):
    start, end = metres or (0, inf)
    places = (person.plan.places[cell] for cell in person.trail)
    is_in_area = area is None or all(name == area for name, _ in places)
    return is_in_area and (not metres or start + EDGE < person.position < end - EDGE / 2)


def _is_from(event, call):
    return event.device == call.device.name or event.person == call.caller.name


def _sounds(event, bad):
    measured = event.details.get("quantity", "air_temp" if event.kind == "air_anomaly" else None)
    # A test by hand has no device. A backlog may join the alarm of its neighbour, and leave it at once.
    is_there = event.area == bad.hazard.area and abs((event.position or 0) - bad.hazard.position) <= NEAR
    is_its_own = bad.name in (None, event.device, *event.devices) or (bad.is_late and is_there)
    is_about = measured == bad.hazard.quantity and is_its_own
    is_level = event.kind != "sensor_fault" and "average_s" not in event.details
    return is_about and is_level and RANKS[event.severity] >= bad.least and event.state != "shelved"
