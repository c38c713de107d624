"""Puts a moment together. A monitor is given the state of that time, and makes the views."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import from_json, to_json

from gateway.accounts.vitals import for_anyone
from gateway.config.models import Models
from gateway.config.settings import Settings
from gateway.model.errors import InputError
from gateway.model.events import RANK, AlertEvent, Severity
from gateway.model.readings import Tick
from gateway.model.steps import at_once
from gateway.model.times import iso
from gateway.model.wording import text
from gateway.monitor.engine import Memory, Monitor
from gateway.monitor.journal import Journal
from gateway.monitor.layout import Layout
from gateway.monitor.layout.plan import PlanGroup
from gateway.monitor.operations.muster import Muster
from gateway.monitor.scope import Scope, Span
from gateway.monitor.view_models import AreaView, Closure, DeviceView, WorkerView, ZoneView
from gateway.monitor.views.places import spans_of
from gateway.reports.look_back.devices import PastDevices
from gateway.reports.look_back.people import PastPresences, roster_at
from gateway.store.checkpoints import standing_at
from gateway.store.last_values import REACH, Heard
from gateway.store.reader import Reader
from gateway.store.schema import transaction
from gateway.store.standing import Standing

# The settings that say what the site was like, and how its values were judged.
OF_THAT_TIME = (
    *("site", "zone_length", "areas", "refuges", "devices"),
    *("shift", "quantities", "limits", "settlement"),
)


class PastWorker(WorkerView):
    between: tuple[float, float] | None = Field(
        default=None, description="If `position` is from a summary: the least and the greatest in it."
    )


class Moment(BaseModel):
    """Shaped as the overview is. Risk, blast cycles, air flow and the answers to orders are left empty."""

    time: str
    summed_s: int = Field(description="0 if all is from readings, or else the longest summary: 60 or 3600.")
    unheard_s: int | None = Field(description="For how long no device had been heard, if that was long.")
    zone_length: float
    underground: int = Field(description="Those missing or in a refuge too.")
    missing: int
    workers: list[PastWorker] = Field(description="Every person, the missing first.")
    areas: list[AreaView]
    zones: list[ZoneView]
    nodes: list[DeviceView]
    vehicles: list[DeviceView]
    closures: list[Closure]
    plan: list[PlanGroup]
    alerts: list[AlertEvent] = Field(description="Those that were open, as they then read.")
    raised: dict[str, str] = Field(description="When each of them began, by its id.")


def look_back(
    reader: Reader,
    settings: Settings,
    models: Models,
    time: float,
    now: float,
    shown: Callable[[AlertEvent], AlertEvent] = for_anyone,
) -> Moment:
    """`settings` stands in for lost ones. `shown` gives what the reader may see of an alert."""
    if time > now:
        raise InputError(text("past.not_yet", time=iso(time)))
    with transaction(database := reader.database, writes=False):
        settings = _settings_at(database, settings, time)
        standing = standing_at(database, settings.areas, time)
        alerts = _open_alerts(database, standing)
        layout = _layout(settings, standing)
        devices = PastDevices(database, settings, layout, standing, alerts, time)
        presences, roster = PastPresences(standing, devices, layout, time), roster_at(reader, standing, time)
    last = max(devices.heard.values(), key=lambda each: each.time, default=Heard())
    unheard = min(time - last.time, REACH)
    if not (last.time or standing.people or alerts or standing.roster):
        raise InputError(text("past.no_record", time=iso(time)))
    state: dict[str, dict[str, Any]] = {
        "devices": devices.known,
        "presence": presences.known,
        "people": roster,
        "faces": layout.faces,
    }
    saved = {shelf: {key: to_json(each) for key, each in items.items()} for shelf, items in state.items()}
    monitor = Monitor(_unplaced(settings), models, Tick(time, 0, 0), Memory(saved, is_kept=False))
    muster, views = monitor.muster(), monitor.views()
    _mark_unheard(muster, alerts)
    workers = [PastWorker(**vars(worker)) for worker in at_once(views.people.workers(muster.people))]
    for worker in workers:
        if (fix := presences.fixes.get(worker.key if worker.id else worker.tag or "")) and fix.span:
            worker.between = fix.least, fix.most
    moment = Moment(
        time=iso(time),
        summed_s=max(last.span, *_spans(presences, devices), 0),
        unheard_s=round(unheard) if unheard > last.span + settings.shift.silent_after else None,
        zone_length=settings.zone_length,
        underground=muster.underground,
        missing=muster.missing,
        workers=workers,
        areas=[area.model_copy(update={"air_flow": []}) for area in at_once(views.places.areas({}))],
        zones=at_once(views.places.zones(muster.people)),
        nodes=at_once(views.devices.listed(nodes_only=True)),
        vehicles=at_once(views.devices.vehicles()),
        closures=list(_closures(alerts, views.places.area_names(), settings.zone_length)),
        plan=views.places.plan(),
        alerts=list(map(shown, alerts)),
        raised={key: alert.raised for key, alert in standing.alerts.items()},
    )
    _mark_alerts(moment)
    return moment


def _settings_at(database: sqlite3.Connection, today: Settings, time: float) -> Settings:
    """The first also stand for the time before them."""
    found = database.execute(
        """SELECT body FROM in_force WHERE name = 'settings'
        ORDER BY time > ?1, iif(time > ?1, id, -id) LIMIT 1""",
        [round(time * 1000)],
    ).fetchone()
    if not found:
        return today
    return Settings.model_validate(
        {key: each for key, each in from_json(found[0]).items() if key in OF_THAT_TIME}
    )


def _unplaced(settings: Settings) -> Settings:
    """Each device has its place already, which may be newer than its entry."""
    nowhere = {"area": None, "position": None}
    devices = {
        name: each.model_copy(
            update=nowhere | {"kind": each.kind or (None if each.position is None else "node")}
        )
        for name, each in settings.devices.items()
    }
    return settings.model_copy(update={"devices": devices})


def _layout(settings: Settings, standing: Standing) -> Layout:
    layout = Layout(settings, Journal({}, 0, is_kept=False))
    for area, position in standing.faces.items():
        if not any(settings.areas) or area in settings.areas:
            layout.move_face(area, min(position, layout.length(area)))
    return layout


def _open_alerts(database: sqlite3.Connection, standing: Standing) -> list[AlertEvent]:
    rows = database.execute(
        "SELECT body FROM journal WHERE id IN (SELECT value FROM json_each(?))",
        [to_json([alert.entry for alert in standing.alerts.values()]).decode()],
    )
    events = [AlertEvent.model_validate_json(body) for (body,) in rows]
    return sorted(events, key=lambda event: (-RANK[event.severity], event.time, event.id))


def _spans(presences: PastPresences, devices: PastDevices) -> Iterator[int]:
    """Of the people's positions and the sensors' values."""
    yield from (fix.span for fix in presences.fixes.values())
    yield from (devices.heard[name].span for name, device in devices.known.items() if not device.is_wearable)


def _closures(alerts: list[AlertEvent], areas: list[str | None], zone_length: float) -> Iterator[Closure]:
    for kind in ("evacuation", "withdrawal", "blast"):
        for alert in (each for each in alerts if each.kind == kind and not each.is_drill):
            details = alert.details
            zones, also = tuple(details.get("zones", ())), [Span(**each) for each in details.get("also", ())]
            scope = Scope(
                alert.area, zones, alert.position, details.get("zone_length", zone_length), (*also,)
            )
            yield Closure(id=alert.id, kind=kind, spans=list(spans_of(scope, areas)))


def _mark_unheard(muster: Muster, alerts: list[AlertEvent]) -> None:
    """Only the alerts know who is missing with no silent tag."""
    keys = {each.details.get("key") for each in alerts if each.kind == "silent"}
    rows = (row for each in alerts if each.kind == "trapped" for row in each.details["people"])
    keys |= {row["key"] for row in rows if row.get("status") == "missing"}
    for line in muster.people:
        if line.key in keys and line.status == "underground":
            line.status = "missing"
            muster.missing += 1
    muster.people.sort(key=lambda line: line.status != "missing")


def _mark_alerts(moment: Moment) -> None:
    """The monitor was given no alerts, since it would judge them anew."""

    def worst(alerts: Iterable[AlertEvent]) -> Severity | None:
        return max((alert.severity for alert in alerts), key=RANK.__getitem__, default=None)

    of_device = {
        name: each.severity
        for each in reversed(moment.alerts)
        for name in (each.device, *each.devices)
        if name
    }
    for worker in moment.workers:
        worker.severity = of_device.get(worker.tag or "")
    for device in (*moment.nodes, *moment.vehicles):
        device.severity = of_device.get(device.name)
    for zone in moment.zones:
        zone.severity = worst(
            each for each in moment.alerts if (each.area, each.zone) == (zone.area, zone.zone)
        )
