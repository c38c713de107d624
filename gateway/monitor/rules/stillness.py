"""Lying still: the tag first asks its wearer, and then the control room is warned."""

from dataclasses import dataclass
from typing import Final, Self

from gateway.model.alert_kinds import AlertKind
from gateway.model.events import Severity
from gateway.model.readings import Tick
from gateway.model.wording import duration, text
from gateway.monitor.conditions import is_worse
from gateway.monitor.devices import Device, Sample
from gateway.monitor.presence import Presence, Presences
from gateway.monitor.site import Review, Site

LYING_STILL: Final = AlertKind("lying_still", "health", tells_wearer_from="advisory", follows_person=True)
ASK_AT: Final = 0.6  # of the time to the warning, the tag asks its wearer to move or answer
LONGEST_STILL_GAP: Final = 150.0  # s between readings of motion; a longer gap shows no stillness


@dataclass(slots=True)
class StillSpell:
    since: float
    last: float


class Stillness(Review):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._presences = site.part(Presences)
        shift = site.settings.shift
        self._still_motion, self._still_after = shift.still_motion, shift.still_after
        self._still: dict[str, StillSpell] = {}

    def take_over(self, old: Self) -> None:
        super().take_over(old)
        self._still = old._still

    def hand_over(self, tag: Device) -> None:
        self._still.pop(tag.name, None)

    def put_away(self, device: Device) -> None:
        self._still.pop(device.name, None)

    def review(self, now: Tick) -> None:
        for _, name, _ in self._book.members("still"):
            presence = self._presences.known.get(self._site.devices.known[name].wearer)
            if not presence or not presence.inside or presence.is_accounted_for:
                self._end_stillness(name, now.time)

    def judge(self, sample: Sample, presence: Presence) -> None:
        name, time, motion = sample.name, sample.time, sample.values.get("motion")
        if name in self._site.devices.vehicles:
            return
        has_answered = sample.answered and sample.live
        has_moved = has_answered or (motion is not None and motion >= self._still_motion)
        is_watched = sample.worn and presence.is_at_work(sample.wearer) and not presence.is_accounted_for
        if has_moved or not is_watched:
            if name in self._still or "still" in self._book.standing[name]:
                self._end_stillness(name, time)
        elif motion is not None:
            still = self._still.get(name)
            if still is None or not 0 <= time - still.last <= LONGEST_STILL_GAP:
                still = self._still[name] = StillSpell(time, time)
            still.last = time
            if time - still.since >= ASK_AT * self._still_after:
                self._report_stillness(sample, time - still.since)

    def _end_stillness(self, name: str, time: float) -> None:
        self._still.pop(name, None)
        self._book.resolve("still", name, time)

    def _report_stillness(self, sample: Sample, seconds: float) -> None:
        is_alarm = seconds >= self._still_after
        severity: Severity = "warning" if is_alarm else "advisory"
        if is_worse(severity, self._book.condition("still", sample.name)):
            why, action = text("still.why", time=duration(seconds)), text(f"still.action.{severity}")
            condition = self._site.condition(sample, LYING_STILL, severity, LYING_STILL.title, why, action)
            self._book.report("still", sample.name, condition)
