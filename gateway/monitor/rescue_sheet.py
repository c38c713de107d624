"""The rescue sheet: whom an alert is about, the way in to them, and their air."""

from pydantic import BaseModel, Field

from gateway.model.events import AlertEvent
from gateway.model.names import may_be_same_area
from gateway.model.steps import Steps, empty_in_steps
from gateway.monitor.engine import Monitor
from gateway.monitor.layout.escape import WayOut
from gateway.monitor.operations.muster import MusterLine
from gateway.monitor.roster import TAG
from gateway.monitor.rules.trapped import Row, status_of
from gateway.monitor.view_models import AreaView, DeviceView, LatestValue, WorkerView
from gateway.monitor.views import Views

PLACE = ("area", "zone", "position", "to_face", "stretch", "chainage")


class RescueSheet(BaseModel):
    time: str
    alert: AlertEvent | None
    is_past: bool = Field(default=False, description="The alert has ended, and this is how it last stood.")
    people: list[WorkerView] = Field(description="Those whom the alert names, or else everyone underground.")
    out: list[WorkerView] = Field(description="Those who were trapped, and have come out.")
    others: list[WorkerView] = Field(default=[], description="Anyone else who is missing.")
    ways_in: dict[str, WayOut] = Field(default={}, description="By a person's `key`: their way to a portal.")
    areas: list[AreaView] = Field(default=[], description="Those of `people`, and those open to them.")
    air: list[DeviceView] = Field(description="Every sensor of those areas, from the portal inwards.")


def sheet_for(monitor: Monitor, event: AlertEvent | None) -> Steps[RescueSheet]:
    if event and not monitor.views().people.is_open(event.id):
        return past_sheet(monitor, event)
    return (yield from present_sheet(monitor, event))


def present_sheet(monitor: Monitor, event: AlertEvent | None) -> Steps[RescueSheet]:
    views = monitor.views()
    # These are read first, since the alert may end between two steps.
    trapped = views.people.trapped(event.id) if event and event.kind == "trapped" else None
    named = views.people.named_by(event.id) if event else set()
    muster = yield from views.people.muster()
    yield
    out: list[MusterLine] = []
    if trapped is not None:
        lines = {line.key: line for line in muster.people}
        people, out = _apart([_trapped(row, lines.get(row["key"])) for row in trapped])
    elif named:
        people = [line for line in muster.people if line.key in named]
    else:
        people = [line for line in muster.people if line.status != "out"]
    yield
    listed = {line.key for line in people}
    others = [line for line in muster.people if line.status == "missing" and line.key not in listed]
    yield
    first = event.area if event else None
    places = {line.area for line in people if line.status != "out"} or {first}
    places |= {joined for place in places for joined in views.places.joined_to(place)}

    def is_there(area: str | None) -> bool:
        return any(may_be_same_area(area, place) for place in places)

    areas = [area for area in (yield from views.places.areas({})) if is_there(area.name)]
    air = [sensor for sensor in (yield from views.devices.air_sensors()) if is_there(sensor.area)]
    sheet = RescueSheet(
        time=muster.time,
        alert=event,
        people=(yield from views.people.workers(people)),
        out=_as_recorded(out),
        others=(yield from views.people.workers(others)),
        ways_in=(yield from views.people.ways_in(people + others)),
        areas=sorted(areas, key=lambda area: area.name != first),
        air=sorted(air, key=lambda sensor: (sensor.area != first, sensor.area or "", sensor.position or 0)),
    )
    yield from empty_in_steps(people, others, muster.people)
    return sheet


def past_sheet(monitor: Monitor, event: AlertEvent) -> RescueSheet:
    """From an alert's last event alone, since people, tags and faces have moved on."""
    rows = event.details["people"] if event.kind == "trapped" else []
    if event.device and event.category == "emergency":
        call = event.model_dump(include={"device", "person", "time", *PLACE})
        rows = [event.details | call | {"silent": False}]
    people, out = _apart([_recorded(row) for row in rows])
    return RescueSheet(
        time=event.time,
        alert=event,
        is_past=True,
        people=_as_recorded(people),
        out=_as_recorded(out),
        air=[_recorded_air(monitor.views(), row) for row in event.details.get("air", [])],
    )


def _trapped(row: Row, line: MusterLine | None) -> MusterLine:
    """The alert knows who is still unheard of, and where they were, when the muster no longer does."""
    recorded = _recorded(row)
    if line is None or recorded.status == "out":
        return recorded
    if not row["silent"]:
        return line
    kept = {"status", "located", *PLACE} if line.position is None else {"status"}
    return line.model_copy(update=recorded.model_dump(include=kept))


def _recorded(row: Row) -> MusterLine:
    who = {"key": row.get("key", TAG + row["device"]), "name": row["person"], "tag": row["device"]}
    where = {key: row.get(key) for key in PLACE} | {"located": row["time"]}
    return MusterLine.model_validate(who | where | {"id": None, "role": None, "status": status_of(row)})


def _apart(lines: list[MusterLine]) -> tuple[list[MusterLine], list[MusterLine]]:
    """Those inside, and those who are out."""
    return [line for line in lines if line.status != "out"], [line for line in lines if line.status == "out"]


def _as_recorded(lines: list[MusterLine]) -> list[WorkerView]:
    """Their tags may be others' by now, so nothing is read from those."""
    return [WorkerView(**vars(line), battery=None, severity=None) for line in lines]


def _recorded_air(views: Views, row: Row) -> DeviceView:
    values = {
        key: LatestValue(
            value=value, time=row["time"], stale=True, severity=views.devices.severity_of(key, value)
        )
        for key, value in row["values"].items()
    }
    return DeviceView(
        name=row["device"],
        kind="node",
        person=None,
        person_name=None,
        area=row.get("area"),
        zone=None,
        position=row["position"],
        heard=row["time"],
        silent=False,
        head=None,
        own_place=None,
        severity=None,
        values=values,
    )
