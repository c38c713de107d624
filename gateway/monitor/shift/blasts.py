"""The blast cycle of each heading: clear, fire, ventilate, re-enter."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Literal

from gateway.commands import Blast, Refused
from gateway.monitor.alerts import Alert
from gateway.monitor.devices import Device, Sample
from gateway.monitor.notices import Notice, duration
from gateway.monitor.shift.hearing import Hearings
from gateway.monitor.shift.orders import Orders
from gateway.monitor.shift.presence import Presence, Presences
from gateway.monitor.shift.re_entry import check_air
from gateway.monitor.shift.scope import Scope
from gateway.monitor.site import Part, Site
from gateway.readings import Tick

Phase = Literal["clearing", "clear", "fired", "ventilating"]

NEXT: dict[Phase, str] = {
    "clearing": "Wait until everyone is out of it",
    "clear": "Keep everyone out, and fire when ready",
    "fired": "Keep everyone out, and start the ventilation",
    "ventilating": "Keep everyone out until the wait is over and the air is tested",
}
MAY_FOLLOW: dict[str, tuple[Phase, ...]] = {
    "fire": ("clearing", "clear"),
    "cancel": ("clearing", "clear"),
    "ventilate": ("fired",),
    "reenter": ("ventilating",),
}
MOST_NAMED = 10


@dataclass(slots=True)
class Cycle:
    scope: Scope
    phase: Phase = "clearing"
    is_closed: bool = False  # it has been clear, so anyone in it is in danger
    fired_at: float = 0.0
    ventilated_by: float = 0.0  # on the gateway's clock

    @property
    def has_fumes(self) -> bool:
        return self.phase in ("fired", "ventilating")


class Blasts(Part):
    def __init__(self, site: Site, presences: Presences, hearings: Hearings, orders: Orders) -> None:
        super().__init__(site)
        self.cycles = site.journal.shelf("blasts", Cycle)
        self._presences = presences
        self._hearings = hearings
        self._orders = orders

    def start(self) -> None:
        """A salvaged record may hold a cycle without its alert, or the reverse."""
        for rule, subject, notice in self._book.members("blast"):
            if rule == "blast" and (notice.area or "") not in self.cycles:
                self._book.resolve(rule, subject, self._site.now.time)
        for key, cycle in self.cycles.items():
            if not self._book.notice("blast", f"blast/{key}"):
                self._enter(cycle, cycle.phase)

    def has_fumes(self, sample: Sample) -> bool:
        """A sensor must be known to be there: elsewhere, or anywhere, gas is no less a danger."""
        reading = sample.reading
        cycle = self.cycles.get(reading.area or "")
        if cycle and cycle.has_fumes and not sample.is_wearable and reading.position is not None:
            return cycle.scope.holds(reading.area, reading.position, reading.zone)
        return False

    def is_empty(self, area: str | None) -> bool:
        return not any(map(self.cycles[area or ""].scope.covers, self._presences.underground().values()))

    def not_clear(self, cycle: Cycle) -> list[str]:
        underground = self._presences.underground().items()
        return [wearer for wearer, presence in underground if self._hearings.may_be_in(cycle.scope, presence)]

    def watch(self, source: Sample | Device, subject: str, presence: Presence) -> None:
        cycle = self._entered_by(presence)
        if cycle and not self._book.notice("blast_zone", subject):
            why = "the air is not yet safe" if cycle.has_fumes else "it is about to be fired"
            action = "Get them out now" if cycle.has_fumes else "Stop the firing and get them out now"
            what = "Someone is in the blast zone"
            notice = self._site.notice(source, "blast_zone", "critical", what, why, action)
            self._book.report("blast_zone", subject, notice if presence.tag else replace(notice, device=None))

    def tick(self, now: Tick) -> None:
        for cycle in self.cycles.values():
            if not cycle.has_fumes:
                phase: Phase = "clear" if now.is_listening and not self.not_clear(cycle) else "clearing"
                if phase != cycle.phase:
                    self._enter(cycle, phase)
        intruders = self._watch_everyone() if self.cycles else set()
        for rule, subject, _ in self._book.members("blast_zone"):
            if subject not in intruders:
                self._book.resolve(rule, subject, now.time)

    def act(self, command: Blast) -> None:
        if command.step == "clear":
            self._begin(command)
            return
        cycle = self._cycle_ready_for(command)
        if command.step == "fire":
            self._fire(cycle, command.advance)
        elif command.step == "ventilate":
            cycle.ventilated_by = self._site.now.clock + self._site.settings.blasting.ventilate_minutes * 60
            self._enter(cycle, "ventilating")
        elif command.step == "reenter":
            self._check_re_entry(cycle, command.gas)
            self._end(cycle, command.by)
        else:
            self._end(cycle, command.by)

    def _entered_by(self, presence: Presence) -> Cycle | None:
        closed = (cycle for cycle in self.cycles.values() if cycle.is_closed and presence.inside)
        return next((cycle for cycle in closed if cycle.scope.covers(presence)), None)

    def _watch_everyone(self) -> set[str]:
        """Readings tell of those with a tag, but someone can also be checked in there."""
        intruders = set()
        for wearer, presence in self._presences.underground().items():
            if self._entered_by(presence):
                intruders.add(subject := presence.tag or wearer)
                person = Device(presence.tag or "no tag", wearer)
                self.watch(self._presences.placed(person), subject, presence)
        return intruders

    def _cycle_ready_for(self, command: Blast) -> Cycle:
        cycle = self.cycles.get(command.area or "")
        if cycle and cycle.phase in MAY_FOLLOW[command.step]:
            return cycle
        stage = f"is {cycle.phase}" if cycle else "has no blast cycle under way"
        steps = "The steps are clear, fire, ventilate, reenter"
        raise Refused(f"cannot {command.step} now: {_label(command.area)} {stage}. {steps}")

    def _begin(self, command: Blast) -> None:
        if cycle := self.cycles.get(command.area or ""):
            raise Refused(
                f"a blast cycle is already under way in {_label(command.area)}: it is {cycle.phase}"
            )
        face, start = self._site.places.face(command.area), command.start
        if start is None and face is not None:
            start = max(0.0, face - self._site.settings.blasting.clear_distance)
        if start and face is not None and start >= face:
            raise Refused(f"the face is at {face:.0f} m, so the cleared stretch must start before that")
        cycle = Cycle(Scope(command.area, start=start or None))
        self._orders.evacuate(self._enter(cycle, "clearing"), cycle.scope, f"Blasting: leave {cycle.scope}")

    def _fire(self, cycle: Cycle, advance: float) -> None:
        site, area = self._site, cycle.scope.area
        if not site.now.is_listening:
            raise Refused("do not fire: the gateway cannot hear the tags, so nobody is known to be clear")
        if remaining := self.not_clear(cycle):
            names = ", ".join(
                sorted(site.roster.name_of(wearer) or wearer for wearer in remaining)[:MOST_NAMED]
            )
            raise Refused(
                f"do not fire: {len(remaining)} in {cycle.scope}, or not known to be out of it: {names}"
            )
        if advance and (face := site.places.face(area)) is not None:
            site.places.move_face(area, face + advance)
        cycle.fired_at = site.now.time
        self._enter(cycle, "fired")

    def _check_re_entry(self, cycle: Cycle, by_hand: dict[str, float]) -> None:
        if (left := cycle.ventilated_by - self._site.now.clock) > 0:
            raise Refused(f"{_label(cycle.scope.area)} must ventilate for another {duration(ceil(left))}")
        check_air(self._site, self._hearings, cycle.scope, cycle.fired_at, by_hand)

    def _end(self, cycle: Cycle, by: str) -> None:
        key = cycle.scope.area or ""
        self.cycles.remove(key)
        self._book.move(self._book.standing[f"blast/{key}"]["blast"], "cleared", self._site.now.time, by)

    def _enter(self, cycle: Cycle, phase: Phase) -> Alert:
        key = cycle.scope.area or ""
        cycle.phase, cycle.is_closed = phase, cycle.is_closed or phase != "clearing"
        self.cycles.put(key, cycle)
        notice = Notice(
            "blast",
            "advisory",
            f"Blast cycle in {cycle.scope}: {phase}",
            NEXT[phase],
            self._site.now.time,
            area=cycle.scope.area,
            position=cycle.scope.start,
            details={"phase": phase},
        )
        return self._book.report("blast", f"blast/{key}", notice)


def _label(area: str | None) -> str:
    return area or "the tunnel"
