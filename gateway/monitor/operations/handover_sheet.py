"""What one operator hands to the next. It holds no vital signs, and no reason of a health alert."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Literal

from pydantic import BaseModel, Field, computed_field

from gateway.model.events import RANK, AlertEvent, Severity
from gateway.model.steps import Steps, empty_in_steps, map_in_steps
from gateway.model.times import iso
from gateway.model.wording import Words, text
from gateway.monitor.alert import Alert
from gateway.monitor.life_cycle import LifeCycle
from gateway.monitor.operations.blasts import BLAST, MISFIRE
from gateway.monitor.operations.calibration import CALIBRATION, HEAD_UNFIT
from gateway.monitor.operations.cutoffs import CUTOFF
from gateway.monitor.operations.muster import MusterLine, RollCall
from gateway.monitor.rules.air_supply import FAN, AirSupply
from gateway.monitor.site import Site

Topic = Literal["open", "shelved", "out_of_service", "underground"]
OUT_OF_SERVICE = {kind.name for kind in (CALIBRATION, HEAD_UNFIT, CUTOFF, BLAST, MISFIRE)}


class HandoverLine(BaseModel):
    topic: Topic
    mark: str = Field(description="Changes when the line does in a way that matters, and not with a value.")
    wording: Words
    state: Words
    severity: Severity | None = None
    alert: str | None = None
    until: str | None = Field(default=None, description="When it comes back from shelving.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def message(self) -> str:
        """In English."""
        return str(self.wording)


def handover_lines(site: Site) -> Steps[list[HandoverLine]]:
    """The most urgent of each topic first."""
    alerts = sorted(
        site.book.open.values(), key=lambda each: (each.event.is_drill, -RANK[each.event.severity])
    )
    unseen = list(site.part(LifeCycle).unseen.values())
    of_alerts = yield from map_in_steps(lambda alert: list(_of_alert(site, alert)), alerts)
    return [
        *chain.from_iterable(of_alerts),
        *(yield from map_in_steps(partial(_of_event, state=text("handover.unseen")), unseen)),
        *_fans(site),
        *(yield from _people(site)),
    ]


def _of_alert(site: Site, alert: Alert) -> Iterator[HandoverLine]:
    event = site.book.present(alert)
    line = _of_event(
        event, text("handover.unanswered" if alert.awaits_answer else f"term.step.{event.state}")
    )
    # An answer is no change that matters, but a worse value, a new member or a blast's next step is.
    line.mark += f"/{alert.worse_in}/{event.details.get('phase', '')}"
    if event.kind in OUT_OF_SERVICE:
        yield line.model_copy(update={"topic": "out_of_service"})
    if alert.shelved_until is not None:
        until = iso(round(site.now.time + alert.shelved_until - site.now.clock))
        yield line.model_copy(
            update={"topic": "shelved", "mark": f"{line.mark}/{alert.shelved_at}", "until": until}
        )
    elif event.kind not in OUT_OF_SERVICE:
        yield line


def _of_event(event: AlertEvent, state: Words) -> HandoverLine:
    words = (
        text("handover.health", tag=event.device or "?")
        if event.category == "health"
        else event.message_words
    )
    if event.person and event.category in ("health", "emergency"):
        words = text("handover.about", name=event.person, what=words)
    mark = f"{event.id}/{event.severity}"
    return HandoverLine(
        topic="open", mark=mark, wording=words, state=state, severity=event.severity, alert=event.id
    )


def _fans(site: Site) -> Iterator[HandoverLine]:
    """A fan that stands for a shot, or while its standby runs, may have no alert."""
    for supply in site.part(AirSupply).supplies():
        duty = supply.devices[0]
        if supply.quantity == FAN and (supply.state != "good" or duty not in supply.running):
            state = text(f"term.air_flow.{supply.state}")
            if supply.running and duty not in supply.running:
                state = text("page.air_flow.standby", fan=supply.running[0])
            mark, words = f"{supply.key}/{supply.state}", text("handover.fan", fan=duty)
            yield HandoverLine(topic="out_of_service", mark=mark, wording=words, state=state)


def _people(site: Site) -> Steps[list[HandoverLine]]:
    muster = yield from site.part(RollCall).take()
    inside = (each for each in muster.people if each.status != "out")
    lines = yield from map_in_steps(partial(_of_person, site), inside)
    yield from empty_in_steps(muster.people)
    return lines


def _of_person(site: Site, line: MusterLine) -> HandoverLine:
    name = line.name or text("person.wearer_of", tag=line.tag)
    is_placed = line.area or line.position is not None
    place = site.layout.describe(line.area, line.position) if is_placed else text("handover.no_place")
    return HandoverLine(
        topic="underground",
        mark=f"{line.key}/{line.status}",
        wording=text("handover.about", name=name, what=place),
        state=text(f"term.status.{line.status}"),
        severity="warning" if line.status == "missing" else None,
    )
