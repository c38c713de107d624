"""Readings for charts. Vital signs leave the gateway over HTTP through this file alone."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf

from pydantic import BaseModel, Field

from gateway.accounts.audit import AuditEntry
from gateway.accounts.roles import Caller, Role
from gateway.accounts.vitals import is_vital
from gateway.model.tasks import in_steps
from gateway.model.times import iso
from gateway.model.wording import text
from gateway.monitor.rules.ground.point_limits import LimitLevel
from gateway.store.people import PeopleHistory
from gateway.store.reader import Reader
from gateway.store.series import series
from gateway.store.tag_history import Span, spans_of_person, spans_of_tags
from gateway.web.context import WebContext
from gateway.web.refusals import HttpError
from gateway.web.vital_signs import visible_part

DERIVED = ("core_temp", "score")


class Curve(BaseModel):
    """Columns of equal length. Where there was no value there is no point."""

    step: float = Field(default=0, description="The seconds that a point sums up; 0 for single readings.")
    time: list[float] = Field(default=[], description="Unix seconds.")
    min: list[float] = []
    mean: list[float] = []
    max: list[float] = []
    limits: list[LimitLevel] | None = Field(default=None, description="A monitored point's own.")


class Chart(BaseModel):
    device: str | None
    person: str | None
    since: str
    until: str
    curves: dict[str, Curve] = Field(description="By quantity. Those with no points are left out.")
    vitals_withheld: bool = Field(description="The caller may not see vital signs for some of the period.")


class Latest(BaseModel):
    tag: str
    person: str | None
    quantity: str
    value: float
    time: str


@dataclass(frozen=True, slots=True)
class ChartRequest:
    """For a device, or else for a person, by key or id, and whichever tags they wore."""

    device: str | None
    person: str | None
    start: float
    end: float
    keys: Sequence[str] = ()
    points: int = 720


async def chart(context: WebContext, caller: Caller, wanted: ChartRequest) -> Chart:
    settings, views = context.gateway.settings, context.gateway.monitor.views()
    keys = wanted.keys or [*settings.all_quantities, *DERIVED]
    plain = [key for key in keys if not is_vital(key, settings)]
    vital = [key for key in keys if key not in plain and not views.devices.is_node(wanted.device)]
    may_see = await _rule(context, caller)

    def read(reader: Reader) -> tuple[Chart, list[AuditEntry]]:
        curves: dict[str, Curve] = {}
        people, person = PeopleHistory(reader), None
        if wanted.device is None:
            person = people.find(wanted.person or "", wanted.end)
            worn = whole = spans_of_person(reader, people, person)
        else:
            worn, whole = (
                spans_of_tags(reader, people, [wanted.device]),
                [Span(wanted.device, None, -inf, inf)],
            )
        _draw(reader, curves, plain, whole, wanted)
        visible = [part for span in worn if (part := may_see(span))]
        shown = _draw(reader, curves, vital, visible, wanted)
        drawn = Chart(
            device=wanted.device,
            person=person.id if person else None,
            since=iso(wanted.start),
            until=iso(wanted.end),
            curves=curves,
            vitals_withheld=bool(vital) and _cut(visible, wanted) != _cut(worn, wanted),
        )
        return drawn, [_look_back(span, people) for span in shown]

    drawn, looks = await context.read(read)
    await _audit(context, caller, looks)
    ground = context.gateway.monitor.ground()
    for key, curve in drawn.curves.items():
        if point := ground.find(wanted.device or "", key):
            curve.limits = ground.limits(point)
    return drawn


async def latest_vital_signs(context: WebContext, caller: Caller) -> list[Latest]:
    may_see, views = await _rule(context, caller), context.gateway.monitor.views()
    signs = list(views.people.vital_signs())
    wearers = {tag: views.people.wearer_of(tag) for tag, *_ in signs}
    spans = await context.read(lambda reader: spans_of_tags(reader, PeopleHistory(reader), wearers))
    # The record is behind the monitor while the disk fails.
    current = [span for span in spans if span.end == inf and span.person == wearers[span.tag]]
    visible = {part.tag: part for span in current if (part := may_see(span))}
    shown = [
        Latest(
            tag=tag, person=views.people.id_of(wearers[tag]), quantity=key, value=value, time=iso(measured)
        )
        for tag, key, value, measured in signs
        if tag in visible and measured >= visible[tag].start
    ]
    now = time.time()
    names_of = context.gateway.monitor.views().people.names_of
    seen = {sign.tag: sign.person for sign in shown}
    looks = [
        _look(visible[tag]._replace(start=now, end=now), person, ", ".join(names_of([tag])) or None)
        for tag, person in seen.items()
    ]
    if looks and caller.role is Role.MEDIC:
        looks = [AuditEntry("look", "everyone", text("audit.newest"), now, now)]
    await _audit(context, caller, looks)
    return shown


async def _rule(context: WebContext, caller: Caller) -> Callable[[Span], Span | None]:
    emergencies = await in_steps(context.gateway.monitor.views().people.emergencies(context.snapshots.raised))
    return partial(visible_part, caller, emergencies=emergencies, now=time.time())


async def _audit(context: WebContext, caller: Caller, looks: list[AuditEntry]) -> None:
    if looks and not await context.logins.audit(caller, *looks):
        raise HttpError(503, text("http.no_audit_trail"))


def _look(span: Span, person_id: str | None = None, name: str | None = None) -> AuditEntry:
    return AuditEntry("look", person_id or f"the wearer of {span.tag}", span.tag, span.start, span.end, name)


def _look_back(span: Span, people: PeopleHistory) -> AuditEntry:
    person = people.find(span.person, span.end) if span.person else None
    return _look(span, person.id, person.name) if person else _look(span)


def _cut(spans: list[Span], wanted: ChartRequest) -> list[Span]:
    return [part for span in spans if (part := span.within(wanted.start, wanted.end))]


def _draw(
    reader: Reader, curves: dict[str, Curve], keys: list[str], spans: list[Span], wanted: ChartRequest
) -> list[Span]:
    """Add the spans' points to the curves, and give the parts that had any."""
    drawn, total = [], sum(part.end - part.start for part in _cut(spans, wanted))
    for span in spans:
        if not keys or (part := span.within(wanted.start, wanted.end)) is None:
            continue
        points = max(2, round(wanted.points * (part.end - part.start) / total))
        bounds = span.start, span.end  # past which the readings are someone else's
        for key, found in series(reader, span.tag, keys, part.start, part.end, points, bounds).items():
            if found.time:
                curve = curves.setdefault(key, Curve())
                curve.step = max(curve.step, found.step)
                found.time[0] = max(found.time[0], span.start)
                for column in ("time", "min", "mean", "max"):
                    getattr(curve, column).extend(round(value, 4) for value in getattr(found, column))
                drawn.append(part)
    return list(dict.fromkeys(drawn))
