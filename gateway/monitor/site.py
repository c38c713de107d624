"""What every part of the monitor works with, and what every part is told."""

from copy import copy
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, ClassVar, Final, Self, TypeVar

from mypy_extensions import mypyc_attr

from gateway.config.models import Models
from gateway.config.settings import Settings
from gateway.model.alert_kinds import AlertKind
from gateway.model.days import day_of
from gateway.model.events import Severity
from gateway.model.readings import Tick
from gateway.model.times import DAY, iso
from gateway.model.wording import Text, Words, text
from gateway.monitor.alert import Alert
from gateway.monitor.alerts import AlertBook
from gateway.monitor.belief.devices import Devices
from gateway.monitor.conditions import Condition, Level, is_bad_air, is_deadly_air
from gateway.monitor.devices import SAME_PLACE, Device, Sample
from gateway.monitor.journal import Journal
from gateway.monitor.layout import Layout
from gateway.monitor.roster import Roster

LATE_AFTER: Final = 60.0  # s between a reading and its arrival


@mypyc_attr(allow_interpreted_subclasses=True)
class Part:
    """One job of the monitor. Parts are told things in the order in which they were made.

    A subclass under `rules` or `operations` is found and made without being listed anywhere.
    """

    def __init__(self, site: "Site") -> None:
        self._site = site
        self._book = site.book
        self.reads: frozenset[str] | None = None  # if set, `read` is spared readings that name none of these
        site.parts[type(self)] = self

    def start(self) -> None:
        """Every part now exists, with its saved state."""

    def take_over(self, old: Self) -> None:
        """The settings have changed while running. `old` has the timers that are never saved."""

    def read(self, sample: Sample) -> None:
        """A reading has been through the models and the limits."""

    def tick(self, now: Tick) -> None:
        """Time has passed."""

    def review_layout(self) -> None:
        """The gateway has started, or a face has moved and may have opened a way."""

    def review_roster(self) -> None:
        """The roster has been replaced."""

    def identify(self, tag: str, wearer: str) -> None:
        """The unknown wearer of a tag turns out to be this person."""

    def hand_over(self, tag: Device) -> None:
        """A tag is about to leave its wearer."""

    def put_away(self, device: Device) -> None:
        """A device is retired, or switched off outside. Its alerts are about to clear."""

    def forget(self, wearer: str) -> None:
        """A person, or a device, has left the site for good."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Review(Part):
    """A rule about something slow, which need not look at every tick."""

    every: ClassVar[float] = 30.0  # s

    def __init__(self, site: "Site") -> None:
        super().__init__(site)
        self._reviewed_at = -inf

    def take_over(self, old: Self) -> None:
        self._reviewed_at = old._reviewed_at

    def tick(self, now: Tick) -> None:
        if now.clock - self._reviewed_at >= self.every:
            self._reviewed_at = now.clock
            self.review(now)

    def review(self, now: Tick) -> None:
        """Its interval has passed."""


P = TypeVar("P", bound=Part)


@dataclass(slots=True)
class Site:
    settings: Settings
    models: Models
    journal: Journal
    book: AlertBook
    devices: Devices
    layout: Layout
    roster: Roster
    now: Tick
    parts: dict[type[Part], Any] = field(default_factory=dict)

    def part(self, kind: type[P]) -> P:
        """The site's one part of that kind, which is made when it is first asked for."""
        part: P = self.parts.get(kind) or kind(self)
        return part

    def put_away(self, device: Device) -> None:
        """No reading will come to clear its alerts. Taking a sensor away does not make its place safe."""
        for part in self.parts.values():
            part.put_away(device)
        for rule, alert in list(self.book.standing[device.name].items()):
            condition = alert.members[device.name]
            if _outlasts_its_device(alert, condition) and (
                not device.is_wearable or is_deadly_air(condition)
            ):
                self.leave_behind(rule, condition, self.now.time, "alert.put_away")
            else:
                self.book.resolve(rule, device.name, self.now.time)

    def recover(self, rule: str, sample: Sample) -> None:
        """A device reads well again. Clean air where it has gone says nothing of the air that it left."""
        condition = self.book.condition(rule, sample.name)
        stays = is_bad_air if sample.device.is_put and not sample.is_wearable else is_deadly_air
        if condition and stays(condition) and self.has_left(condition, sample):
            self.leave_behind(rule, condition, sample.time, "alert.left")
        elif condition and is_bad_air(condition) and self.devices.heads.is_unfit_for(condition, sample.name):
            self.leave_behind(rule, condition, sample.time, "calibration.left_unfit")
        else:
            self.book.resolve(rule, sample.name, sample.time)

    def has_left(self, condition: Condition, sample: Sample | Device) -> bool:
        if condition.position is None or sample.position is None:
            return False
        return (
            self.layout.distance(condition.area, condition.position, sample.area, sample.position)
            > SAME_PLACE
        )

    @staticmethod
    def at_place_of(condition: Condition, sample: Sample) -> Sample:
        """Clean air gives an alert a new value, but does not move it."""
        there = copy(sample)
        there.area, there.position, there.zone = condition.area, condition.position, condition.zone
        return there

    def forget(self, wearer: str) -> None:
        for part in self.parts.values():
            part.forget(wearer)

    def condition(
        self,
        source: Sample | Device,
        kind: AlertKind,
        severity: Severity,
        what: Words,
        why: Words | None,
        action: Words,
        score: float | None = None,
        details: dict[str, Any] | None = None,
        level: Level | None = None,
        title: Text | None = None,
    ) -> Condition:
        """What, where, why and what to do: about a reading, or about a device as it is now."""
        sample = source if isinstance(source, Sample) else None
        device = source.device if isinstance(source, Sample) else source
        area, position, doubt = source.area, source.position, sample.doubt if sample else None
        name = source.name or text("person.no_tag")
        named = text("alert.doubted", device=name, why=doubt.why) if doubt else name
        if area or position is not None:
            message = text(
                "alert.placed", what=what, place=self.layout.describe(area, position), device=named
            )
        else:
            message = text("alert.unplaced", what=what, device=named)
        message = text("alert.because", message=message, why=why) if why else message
        read = device.times.get((details or {}).get("quantity", "")) if device.is_surveyed else None
        details = (details or {}) | ({} if read is None else {"read": iso(read)})
        is_old_survey = read is not None and self.now.time - read > DAY
        return Condition(
            kind.name,
            severity,
            message if read is None else text("point.read_on", message=message, day=day_of(read)),
            action,
            sample.time if sample else self.now.time,
            sample.mark if sample else None,
            source.name,
            person=self.roster.name_of(source.wearer) or self.roster.name_of(device.kept_by or ""),
            area=area,
            zone=source.zone,
            position=position,
            score=None if score is None else round(score, 4),
            late=is_old_survey or (sample is not None and _looks_late(sample)),
            details=self.layout.locate(area, position) | details,
            what=what,
            why=why,
            doubt=doubt.areas if doubt else (),
            level=level,
            title=title,
        )

    def leave_behind(self, rule: str, condition: Condition, time: float, key: str) -> None:
        left = replace(
            condition,
            time=time,
            message=text(key, message=condition.message),
            action=text("point.find_out" if condition.kind == "settlement" else "alert.test_then_close"),
            details=condition.details | {"closable": True},
        )
        self.book.leave_behind(rule, str(condition.device), left)


def _looks_late(sample: Sample) -> bool:
    """Also one that is judged as current, since its clock may be wrong, though a newer one has come."""
    behind = -sample.gap if sample.is_outdated else 0.0
    return sample.retained or max(sample.arrived - sample.time, behind) > LATE_AFTER


def _outlasts_its_device(alert: Alert, condition: Condition) -> bool:
    if condition.kind == "settlement":
        return condition.severity == "critical" and alert.awaits_answer
    return is_deadly_air(condition) or (is_bad_air(condition) and alert.awaits_answer)
