"""What the gateway has been told of each fan, and whether a stopped one sounds."""

from collections import defaultdict
from dataclasses import dataclass
from math import inf

from gateway.model.steps import at_once
from tests.worlds.air import SIGNALS, STILL
from tests.worlds.devices import MINUTE, SETTLED_AFTER
from tests.worlds.evidence import EDGE, SHELVED_FOR, TOLD_WITHIN
from tests.worlds.truth import STEP

GUSTS = 30.0  # s and
LEAST_LOW = 3  # values, in which an anemometer's low speed may be a passing lorry
HEARD_FOR = 90.0  # s for which a signal's last good word may be believed


@dataclass
class Word:
    """One node's, on a motor or on the speed of the air."""

    good_at: float = -inf
    lacking_since: float = inf
    lacking: int = 0  # values in a row


class Ventilation:
    def __init__(self, world):
        self._world, self._truth, self._rig = world, world.truth, world.rig
        self._words = defaultdict(lambda: defaultdict(Word))  # by fan, then by node and quantity
        self._shown_at = {}  # by fan, while it is stopped
        self._shelved_until = defaultdict(lambda: -inf)  # by fan
        self._known_still = defaultdict(float)  # s, by fan

    def note_arrival(self, report, is_queued):
        now, node = self._truth.now, report.device
        for quantity in report.hazards.keys() & SIGNALS:
            if (fan := report.fan) is None:
                continue
            word = self._words[fan][node, quantity]
            if report.content[quantity] > STILL:
                word.good_at, word.lacking_since, word.lacking = now, inf, 0
                self._shown_at.get(fan, {}).pop((node, quantity), None)
            elif self._is_name_in_use(node, fan):
                self._forget(node.name)
            elif report.taken == now and not is_queued and node.steady_for >= SETTLED_AFTER:
                word.lacking_since, word.lacking = min(word.lacking_since, now), word.lacking + 1
                if quantity == "fan" or (word.lacking >= LEAST_LOW and now - word.lacking_since >= GUSTS):
                    self._shown_at.setdefault(fan, {}).setdefault((node, quantity), now)

    def note_shelf(self, event):
        for fan in self._truth.fans.values():
            if {event.device, *event.devices} & {node.name for node, _ in self._words[fan]}:
                self._shelved_until[fan] = self._truth.now + SHELVED_FOR

    def note_closed(self, event):
        """A person has said that its sensor is no longer there, as when they retire one."""
        self._forget(event.device)

    def _forget(self, name):
        for signals in (*self._words.values(), *self._shown_at.values()):
            for key in [key for key in signals if key[0].name == name]:
                del signals[key]

    def _is_name_in_use(self, node, fan):
        """By the signal of another fan that is stopped too. One name can stand for only one of them."""
        twins = [each for each in self._world.devices if each.name == node.name] if node.has_twin else []
        fans = (self._truth.fans.get(self._truth.plan.places[each.cell][0]) for each in twins)
        return any(each not in (None, fan) and not each.blows(self._truth.now) for each in fans)

    def step(self):
        """Also while the gateway is down."""
        for fan in self._truth.fans.values():
            if fan.blows(self._truth.now):
                self._shown_at.pop(fan, None)
            elif self.is_known_stopped(fan, missed=["fan"]):
                self._known_still[fan] += STEP

    def shown_at(self, fan):
        """Since when the gateway has had word of the present stop, from a signal that is not shelved."""
        shown = self._shown_at.get(fan, {})
        times = [time for (node, _), time in shown.items() if node in self._world.devices]
        return max(min(times, default=inf), self._shelved_until[fan])

    def is_known_stopped(self, fan, missed=SIGNALS):
        """It is stopped, and a signal has said so, or one of `missed` has not said otherwise for too long."""
        now = self._truth.now
        return not fan.blows(now) and (
            self.shown_at(fan) <= now
            or any(
                node in self._world.devices and not node.was_slow and now - word.good_at > HEARD_FOR
                for (node, quantity), word in self._words[fan].items()
                if quantity in missed and word.good_at > -inf and now > self._shelved_until[fan]
            )
        )

    def known_still(self, area):
        """The seconds so far for which each of its fans was known to be stopped."""
        return {fan: self._known_still[fan] for fan in self._truth.fans_of(area)}

    def overdue(self):
        """Each fan whose stop withdraws people, with the time by which they must be told."""
        after = self._rig.settings.ventilation.withdraw_after + TOLD_WITHIN
        return [(fan, self.shown_at(fan) + after) for fan in self._shown_at]

    def check(self, alerts):
        now = self._truth.now
        for fan in self._shown_at:
            if now <= max(self.shown_at(fan), self._world.started_at) + TOLD_WITHIN:
                continue
            found = [
                event
                for event in alerts
                if event.kind == "ventilation" and (event.area is None or fan.area in event.areas)
            ]
            if not found:
                self._world.note_break(6, "a stopped fan is not shown", str(fan))
            elif all(event.severity == "advisory" for event in found) and self._is_at_work(fan, alerts):
                self._world.note_break(6, "a stopped fan does not sound", str(fan))

    def check_shown(self, views):
        """No signal that has said otherwise is shown as good."""
        said = {node.name for signals in self._shown_at.values() for node, _ in signals if not node.has_twin}
        for flow in (
            [each for area in at_once(views.places.areas({})) for each in area.air_flow] if said else ()
        ):
            if flow.state == "good" and said.intersection(flow.devices):
                self._world.note_break(7, "still air is shown as moving", f"{flow.devices[0]}: {flow}")

    def may_alarm(self, area):
        """Whether the air there has stood lately."""
        return any(self._truth.now < fan.restarts_at + 6 * MINUTE for fan in self._truth.fans_of(area))

    def may_withdraw(self, area):
        """Stops add up. One that ends while the gateway is down may count until it is back."""
        least = self._rig.settings.ventilation.withdraw_after - GUSTS
        return any(
            fan.still_for >= least or (fan.still_for and fan.first_stopped_at < self._world.started_at)
            for fan in self._truth.fans_of(area)
        )

    def _is_at_work(self, fan, alerts):
        """A fan is stopped on purpose for a firing."""
        if any(each.kind == "blast" and each.details["phase"] in ("clear", "fired") for each in alerts):
            return False
        return any(
            self._world.evidence.fixes(person.tag)
            and person.is_evident
            and person.depth > EDGE
            and all(fan.area == self._truth.plan.places[cell][0] for cell in person.trail)
            for person in self._truth.people
        )
