"""Finds alerts in the journal, and sums each one up."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field
from pydantic_core import to_json

from gateway.model.amendments import showing_peak
from gateway.model.events import CONCEALED, RANK, AlertEvent, Category, Severity
from gateway.model.names import searchable
from gateway.model.wording import text
from gateway.store.reader import Reader

ALERT_ID = "json_extract(body, '$.id')"
SEARCHED = ("id", "kind", "message", "person", "people", "device", "devices", "area", "by", "note")
ON_RESCUE_SHEET = """coalesce((SELECT group_concat(json_extract(value, '$.person'), ' ')
    FROM json_each(body, '$.details.people') WHERE type = 'object'), '')"""
# Or a search for "pulse low" would tell what the alert that it finds does not.
WITHOUT_REASONS = f"""(SELECT id, time, kind, iif(json_extract(body, '$.category') = 'health', json_set(
    json_remove(body, '$.action', '$.note', '$.details', '$.wording'),
    '$.kind', '{CONCEALED}', '$.message', '{text("kind.health")}'
), body) AS body FROM journal)"""


class AlertSummary(BaseModel):
    number: int = Field(description="Its place in the record.")
    alert: AlertEvent = Field(description="Its latest event, with the worst value in its message.")
    worst: Severity
    raised: str
    sounded: str | None = Field(description="When it first was a warning or critical.")
    answered: str | None = Field(description="When someone then acknowledged, shelved or closed it.")
    answered_by: str | None
    response_s: float | None
    cleared: str | None
    note: str | None = Field(description="The last that anyone wrote.")

    def shown_by(self, show: Callable[[AlertEvent], AlertEvent]) -> Self:
        """A note may tell the reason of a health alert, so it is concealed with it."""
        alert = show(self.alert)
        return self.model_copy(
            update={"alert": alert, "note": None if alert.kind == CONCEALED else self.note}
        )


class AlertSearch(BaseModel):
    text: str = ""
    kind: str | None = None
    category: Category | None = None
    severity: Severity | None = None
    device: str | None = None
    area: str | None = None


def find_alerts(
    reader: Reader,
    search: AlertSearch,
    start: float | None = None,
    end: float | None = None,
    before: int | None = None,
    limit: int = -1,
    by_reasons: bool = False,
) -> list[AlertSummary]:
    """Those raised in the period, of which any event fits the search. Newest first."""
    exact = [key for key in ("category", "severity", "area") if getattr(search, key)]
    fits = [f"json_extract(body, '$.{key}') = :{key}" for key in exact]
    if search.kind:
        fits.append(
            """(json_extract(body, '$.kind') = :kind
            OR :kind IN (SELECT value FROM json_each(body, '$.details.other_kinds')))"""
        )
    if search.device:
        fits.append(
            """(json_extract(body, '$.device') = :device
            OR :device IN (SELECT value FROM json_each(body, '$.devices')))"""
        )
    if search.text:
        words = " || ' ' || ".join(f"coalesce(json_extract(body, '$.{key}'), '')" for key in SEARCHED)
        fits.append(f"instr(searchable({words} || ' ' || {ON_RESCUE_SHEET}), searchable(:text))")
    events = "journal" if by_reasons else WITHOUT_REASONS
    fitting = f"{ALERT_ID} IN (SELECT {ALERT_ID} FROM {events} WHERE kind = 'alert' AND {' AND '.join(fits)})"
    database = reader.database
    database.create_function("searchable", 1, searchable, deterministic=True)
    found = database.execute(
        f"""SELECT id, {ALERT_ID} FROM journal WHERE kind = 'alert' AND id < coalesce(:before, 1e18)
        AND coalesce(time >= :start * 1000, TRUE) AND coalesce(time < :end * 1000, TRUE)
        AND json_extract(body, '$.revision') = 1 AND {fitting if fits else "TRUE"}
        ORDER BY id DESC LIMIT :limit""",
        search.model_dump() | {"start": start, "end": end, "before": before, "limit": limit},
    ).fetchall()
    return sum_up(reader, [alert_id for _, alert_id in found], found[-1][0]) if found else []


def sum_up(reader: Reader, ids: Iterable[str], first: int = 0) -> list[AlertSummary]:
    """Newest first. None of their events comes before the entry `first`."""
    rows = reader.database.execute(
        f"""SELECT id, body FROM journal WHERE kind = 'alert' AND id >= ?
        AND {ALERT_ID} IN (SELECT value FROM json_each(?)) ORDER BY id""",
        [first, to_json(list(ids)).decode()],
    )
    numbers: dict[str, int] = {}
    events: defaultdict[str, list[AlertEvent]] = defaultdict(list)
    for number, body in rows.fetchall():
        event = AlertEvent.model_validate_json(body)
        numbers.setdefault(event.id, number)
        events[event.id].append(event)
    return [_summary(number, events[alert_id]) for alert_id, number in reversed(numbers.items())]


def _summary(number: int, events: list[AlertEvent]) -> AlertSummary:
    alarms = [event for event in events if event.severity != "advisory"]
    answer = next((event for event in alarms if event.by and not event.amended), None)
    response = None
    if answer:
        waited = datetime.fromisoformat(answer.time) - datetime.fromisoformat(alarms[0].time)
        response = max(0.0, waited.total_seconds())
    return AlertSummary(
        number=number,
        alert=showing_peak(events[-1]),
        worst=max((event.severity for event in events), key=RANK.__getitem__),
        raised=events[0].time,
        sounded=alarms[0].time if alarms else None,
        answered=answer.time if answer else None,
        answered_by=answer.by if answer else None,
        response_s=response,
        cleared=events[-1].time if events[-1].state == "cleared" else None,
        note=next((event.note for event in reversed(events) if event.note), None),
    )
