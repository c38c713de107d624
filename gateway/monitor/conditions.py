"""A condition that a rule has found, and the alert event that describes it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from typing import Any

from gateway.model.alert_kinds import KINDS
from gateway.model.events import RANK, AlertEvent, Severity, Wording
from gateway.model.times import iso
from gateway.model.wording import Text, Words, text

AIR_KINDS = {"gas", "air_anomaly"}
WHOLE_AREA = inf  # as a distance within which to group: even those with no position


@dataclass(frozen=True, slots=True)
class Level:
    """How bad a value is. More is worse, so under a lower limit these are the values' negatives."""

    now: float
    peak: float
    worse_from: float  # from here on it is no longer about as bad as now
    is_critical: bool  # the present value, whatever the alert has been


@dataclass(frozen=True, slots=True)
class Condition:
    """Two conditions are equal when they would tell an operator the same."""

    kind: str
    severity: Severity
    message: Words
    action: Words
    time: float = field(compare=False)
    mark: str | None = field(default=None, compare=False)  # of the reading behind it
    device: str | None = None
    devices: tuple[str, ...] = ()
    person: str | None = None
    area: str | None = None
    zone: int | None = None
    position: float | None = None
    score: float | None = field(default=None, compare=False)
    late: bool = field(default=False, compare=False)
    details: dict[str, Any] = field(default_factory=dict, compare=False)
    what: Words | None = field(default=None, compare=False)  # with `why`, the message without its place
    why: Words | None = field(default=None, compare=False)
    doubt: tuple[str | None, ...] = ()  # if its place is unsure, the areas that it may be in
    level: Level | None = field(default=None, compare=False)
    title: Text | None = field(default=None, compare=False)  # if it says more than that of its kind
    passed_at: float | None = field(default=None, compare=False)  # when an exposure passed its limit

    @property
    def areas(self) -> tuple[str | None, ...]:
        return self.doubt or (self.area,)

    @property
    def sure_position(self) -> float | None:
        return None if self.doubt else self.position

    @property
    def is_left_behind(self) -> bool:
        """Its device has gone from there, so no reading will end it."""
        return bool(self.details.get("closable"))

    @property
    def is_alarm(self) -> bool:
        return self.severity != "advisory"

    def outranks(self, other: "Condition | None") -> bool:
        return is_worse(self.severity, other)

    def worsens(self, before: "Condition") -> bool:
        now, then = self.level, before.level
        return self.outranks(before) or bool(now and then and now.now >= then.worse_from)


def is_deadly_air(alert: Condition | AlertEvent) -> bool:
    """Critical gas or a fire, here and now. An average over hours is neither."""
    return alert.kind in AIR_KINDS and alert.severity == "critical" and "average_s" not in alert.details


def is_bad_air(condition: Condition) -> bool:
    """A gas alarm or a fire that may still be there."""
    is_gas = (
        condition.kind == "gas"
        and condition.is_alarm
        and not {"average_s", "noticed"} & condition.details.keys()
    )
    return is_gas or is_deadly_air(condition)


def is_worse(severity: Severity, standing: Condition | None) -> bool:
    return standing is None or RANK[severity] > RANK[standing.severity]


def describe(
    site: str,
    alert_id: str,
    members: dict[str, Condition],
    beside: Iterable[Condition] = (),
    ended: Iterable[str] = (),
) -> AlertEvent:
    """A group's event describes its worst member."""
    worst = max(members.values(), key=_badness)
    others = len(members) - 1
    devices = (
        {condition.device for condition in members.values() if condition.device} if others else worst.devices
    )
    message = text("alert.group", message=worst.message, others=others) if others else worst.message
    also = []
    for sign in beside:
        message = text("alert.also", message=message, what=sign.what or KINDS[sign.kind].title)
        also.append(sign.kind)
    past = [kind for kind in ended if kind not in (worst.kind, *also)]
    areas = list(dict.fromkeys(condition.area for condition in (worst, *members.values())))
    doubt = {"place_in_doubt": True} if any(condition.doubt for condition in members.values()) else {}
    title = worst.title or KINDS[worst.kind].title
    return AlertEvent.model_construct(
        id=alert_id,
        revision=0,
        time=iso(worst.time),
        site=site,
        state="raised",
        category=KINDS[worst.kind].category,
        kind=worst.kind,
        severity=worst.severity,
        device=worst.device,
        devices=sorted(devices),
        person=worst.person,
        people=sorted({each.person for each in members.values() if each.person}) if others else [],
        area=worst.area,
        zone=worst.zone,
        position=worst.position,
        score=worst.score,
        late=worst.late,
        message=str(message),
        action=str(worst.action),
        wording=Wording.model_construct(title=title, message=message, action=worst.action),
        details=worst.details
        | ({"areas": areas} if areas[1:] else {})
        | doubt
        | ({"other_kinds": also} if also else {})
        | ({"past_kinds": past} if past else {}),
    )


def _badness(condition: Condition) -> tuple[int, bool, float]:
    is_present = not (condition.is_left_behind or condition.details.get("stale"))
    return RANK[condition.severity], is_present, condition.level.now if condition.level else 0.0
