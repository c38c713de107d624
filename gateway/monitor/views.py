"""Read-only views of the site as it is now. Only `vital_signs` gives any."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from math import inf

from gateway.model.commands import Person, Refused
from gateway.model.events import RANK, Severity
from gateway.model.quantities import keys_of_the_air
from gateway.model.times import iso
from gateway.monitor.conditions import Condition
from gateway.monitor.devices import NEVER, Device
from gateway.monitor.fitness import charge_needed, flaws_of
from gateway.monitor.head_views import DeviceHistory, head_view, history_of, own_place
from gateway.monitor.layout.escape import WayOut
from gateway.monitor.layout.plan import PlanGroup
from gateway.monitor.layout.shape import Shape
from gateway.monitor.operations.blast_cycle import Cycle
from gateway.monitor.operations.blasts import Blasts
from gateway.monitor.operations.exits import Exits
from gateway.monitor.operations.muster import MusterLine
from gateway.monitor.operations.orders import Orders
from gateway.monitor.operations.people import Personnel
from gateway.monitor.operations.updates.views import update_view
from gateway.monitor.roster import PERSON, TAG, muster_key
from gateway.monitor.rules.ground.area import AreaState
from gateway.monitor.rules.ground.areas import Areas
from gateway.monitor.rules.ground.network_judgement import Basis
from gateway.monitor.rules.ground.points import Points
from gateway.monitor.rules.trapped import Rescue, Row
from gateway.monitor.rules.ventilation import Ventilation
from gateway.monitor.rules.zone_air import ZoneAir
from gateway.monitor.scope import Scope
from gateway.monitor.site import Site
from gateway.monitor.view_models import (
    AirFlowView,
    AreaView,
    BlastView,
    Closure,
    DeviceView,
    LatestValue,
    OpenEmergency,
    RiskView,
    SafetyForecast,
    SpanView,
    StretchView,
    WorkerView,
    ZoneView,
)


class Views:
    def __init__(self, site: Site, air: ZoneAir, areas: Areas, blasts: Blasts) -> None:
        self.models = site.models
        self._site = site
        self._air = air
        self._areas = areas
        self._blasts = blasts
        self._quantities = site.settings.all_quantities
        self._air_keys = keys_of_the_air(self._quantities)

    def devices(self, nodes_only: bool = False) -> list[DeviceView]:
        severities, known = self._severities(), sorted(self._site.devices.known.items())
        return [
            self._device(device, severities.get(name))
            for name, device in known
            if not (nodes_only and device.is_wearable)
        ]

    def device_history(self, name: str) -> DeviceHistory | None:
        return history_of(self._site, name) if name in self._site.devices.known else None

    def other_than_points(self) -> set[str]:
        """The names of the tags, the vehicles, and the sensors that measure no monitored item."""
        devices, monitored = self._site.devices, self._site.settings.monitored.keys()
        measured = {key for key, kind in self._quantities.items() if kind.group != "vital"}
        return {
            name
            for name, device in devices.known.items()
            if device.is_wearable
            or name in devices.vehicles
            or (monitored.isdisjoint(device.values) and not measured.isdisjoint(device.values))
        }

    def vehicles(self) -> list[DeviceView]:
        """Those that are underground, and those outside that hold up a blast."""
        site, severities = self._site, self._severities()
        in_zone = {name for cycle in self._blasts.cycles.values() for name in self._vehicles_in(cycle)}
        known = (site.devices.known.get(name) for name in sorted(site.devices.vehicles))
        return [
            self._device(device, severities.get(device.name))
            for device in known
            if device and (device.name in in_zone or not (device.is_out or device.time == NEVER))
        ]

    def air_sensors(self) -> list[DeviceView]:
        severities = self._severities()
        return [self._device(device, severities.get(device.name)) for device in self._air_sensors()]

    def count_devices(self) -> tuple[int, int]:
        """All, and the silent."""
        known = self._site.devices.known
        return len(known), sum(device.is_silent for device in known.values())

    def is_node(self, name: str | None) -> bool:
        device = self._site.devices.known.get(name or "")
        return device is not None and not device.is_wearable

    def roster(self) -> list[Person]:
        return list(self._site.roster.people.values())

    def workers(self, people: list[MusterLine]) -> list[WorkerView]:
        severities, workers = self._severities(), []
        for line in people:
            tag = self._site.devices.known.get(line.tag or "")
            battery = tag.values.get("battery") if tag else None
            workers.append(WorkerView(**vars(line), battery=battery, severity=severities.get(line.tag or "")))
        return workers

    def ways_in(self, people: list[MusterLine]) -> dict[str, WayOut]:
        """By each one's `key`, their way to a portal. A rescuer follows it backwards."""
        wearers = {line.key.removeprefix(TAG): line.key for line in people if line.status != "out"}
        ways = self._site.part(Exits).escape(wearers).to_portals()
        return {wearers[wearer]: way for wearer, way in ways.items()}

    def is_open(self, alert: str) -> bool:
        return alert in self._site.book.open

    def trapped(self, alert: str) -> list[Row]:
        return self._site.part(Rescue).people(self._site.book.open[alert])

    def named_by(self, alert: str) -> set[str]:
        """The keys of those whom an open alert is about. A call stays its caller's, wherever the tag goes."""
        known, wearers = self._site.devices.known, set()
        for subject, condition in self._site.book.open[alert].members.items():
            if subject.startswith(PERSON):
                wearers.add(subject)
            elif (tag := known.get(condition.device or "")) and tag.is_wearable:
                wearers.add(tag.wearer)
        return set(map(muster_key, wearers))

    def severity_of(self, key: str, value: float) -> Severity | None:
        return max(self._limits_passed(key, value), key=RANK.__getitem__, default=None)

    def joined_to(self, area: str | None) -> list[str]:
        return self._site.layout.joined_to(area)

    def zones(self, people: list[MusterLine]) -> list[ZoneView]:
        """Those with a sensor, a person or an alert in them."""
        site, length = self._site, self._site.settings.zone_length
        sensors: defaultdict[tuple[str | None, int], list[Device]] = defaultdict(list)
        for device in self._air_sensors():
            if device.zone:
                sensors[device.area, device.zone].append(device)
        heads = Counter((line.area, line.zone) for line in people if line.zone and line.status != "out")
        severities = {
            (condition.area, condition.zone): condition.severity
            for condition in self._conditions_mildest_first()
            if condition.zone
        }
        heat = {(row["area"], row["zone"]): row["wbgt"] for row in self._air.by_zone(site.now.time)}
        return [
            ZoneView(
                area=area,
                zone=zone,
                start=(zone - 1) * length,
                end=zone * length,
                people=heads[area, zone],
                severity=severities.get((area, zone)),
                wbgt=heat.get((area, zone)),
                values=self._worst_air(sensors[area, zone]),
                devices=sorted(device.name for device in sensors[area, zone]),
            )
            for area, zone in sorted({*sensors, *heads, *severities}, key=lambda at: (at[0] or "", at[1]))
        ]

    def area_names(self) -> list[str | None]:
        """None stands for all that names no area, and comes last."""
        site = self._site
        placed = (device for device in site.devices.known.values() if device.area or device.zone)
        names = {*site.layout.names(), *(device.area for device in placed if not device.is_out)}
        names |= {outlook["area"] for outlook in self._areas.outlooks()}
        names |= {key or None for key in self._blasts.cycles}
        if site.layout.face(None) is not None or not names:
            names.add(None)
        return sorted(names, key=lambda name: (name is None, name))

    def areas(self, forecasts: Mapping[str | None, list[SafetyForecast]]) -> list[AreaView]:
        risks = {
            outlook["area"]: RiskView(**outlook, forecast=forecasts.get(outlook["area"], []))
            for outlook in self._areas.outlooks()
        }
        layout, listed = self._site.layout, self._site.settings.areas
        shapes, air_flow = layout.shapes(), list(self._air_flow())
        return [
            AreaView(
                **vars(shapes.get(name or "") or Shape()),
                name=name,
                kind=listed[name].kind if name in listed else "heading",
                face=layout.face(name),
                stretches=list(self._stretches(name)),
                risk=risks.get(name) or RiskView(),
                blast=self._blast(name),
                air_flow=[view for scope, view in air_flow if not scope.area or name in scope.areas],
            )
            for name in self.area_names()
        ]

    def plan(self) -> list[PlanGroup]:
        """What names no area is drawn only on a site that has one at most."""
        site, names = self._site, [name for name in self.area_names() if name] or [""]
        furthest, only = dict.fromkeys(names, 0.0), "" if names[1:] else names[0]
        for device in site.devices.known.values():
            if (area := device.area or only) in furthest and not device.is_out:
                furthest[area] = max(furthest[area], device.position or 0.0)
        return site.layout.plan(furthest)

    def closures(self) -> list[Closure]:
        site, names = self._site, self.area_names()
        orders = site.part(Orders).standing
        return [
            Closure(id=alert.event.id, kind=kind, spans=list(spans_of(order.scope, names)))
            for kind in ("evacuation", "withdrawal", "blast")
            for alert in site.book.under(kind)
            if (order := orders.get(alert.event.id)) and order.scope and not order.is_drill
        ]

    def inspected(self, area: str | None) -> AreaState:
        return self._areas.state_of(area)

    def supposing(self, area: str | None, indexes: dict[str, float], findings: dict[str, str]) -> AreaState:
        return self._areas.supposing(area, indexes, findings)

    def forecast_bases(self) -> dict[str | None, Basis]:
        return {
            area.name: area.basis for area in self._areas.known.values() if area.outlook.p_low is not None
        }

    def emergencies(self, raised: Mapping[str, str]) -> list[OpenEmergency]:
        """`raised` has the time at which each alert began. An evacuation names no tag, and so is nobody's."""
        found = []
        for alert in self._site.book.open.values():
            event = alert.event
            since = datetime.fromisoformat(raised.get(event.id, event.time)).timestamp()
            for subject, condition in alert.members.items():
                tags = [condition.device] if condition.device else condition.devices
                if event.category == "emergency":
                    found += [OpenEmergency(tag, _person_key(subject), since) for tag in tags]
                elif event.category == "health" and condition.severity == "critical":
                    # Handing a tag over clears these, so they are about whoever wears it now.
                    found += [OpenEmergency(tag, self.wearer_of(tag), since) for tag in tags]
        return found

    def names_of(self, whom: list[str]) -> list[str]:
        """Each is a key, an id, a tag or a name. One that stands for nobody is left out."""
        wearers = []
        for who in whom:
            with suppress(Refused):
                wearers.append(self._site.part(Personnel).find(who))
        return list(filter(None, map(self._site.roster.name_of, wearers)))

    def id_of(self, key: str | None) -> str | None:
        return self._site.roster.id_of(key or "")

    def wearer_of(self, tag: str) -> str | None:
        """The person's key."""
        device = self._site.devices.known.get(tag)
        return _person_key(device.wearer) if device else None

    def vital_signs(self) -> Iterator[tuple[str, str, float, float]]:
        """Each tag's newest: its name, the quantity, the value and the time."""
        for device in self._site.devices.known.values():
            for key, value in device.values.items():
                if key in self._quantities and self._quantities[key].group == "vital":
                    yield device.name, key, value, device.times[key]

    def _device(self, device: Device, severity: Severity | None) -> DeviceView:
        is_vehicle = device.name in self._site.devices.vehicles
        return DeviceView(
            name=device.name,
            kind="vehicle" if is_vehicle else "tag" if device.is_wearable else "node",
            person=self._site.roster.id_of(device.wearer),
            person_name=self._site.roster.name_of(device.wearer),
            area=device.area,
            zone=device.zone,
            position=device.position,
            heard=None if device.time == NEVER else iso(device.time),
            silent=device.is_silent,
            head=head_view(self._site, device),
            own_place=own_place(self._site, device),
            unfit=flaws_of(self._site, device),
            charge_needed=charge_needed(self._site, device),
            update=update_view(self._site, device.name),
            severity=severity,
            values={
                key: self._measure(device, key)
                for key in device.values
                if key in self._quantities and self._quantities[key].group != "vital"
            },
        )

    def _measure(self, device: Device, key: str) -> LatestValue:
        value, time = device.values[key], device.times[key]
        is_current = self._site.devices.is_current(device, key, self._site.now.time)
        passed = self._limits_passed(key, value)
        if key in self._site.settings.monitored:
            passed += self._site.part(Points).passed(device.name, key)
        severity = max(passed, key=RANK.__getitem__, default=None)
        return LatestValue(value=value, time=iso(time), stale=not is_current, severity=severity)

    def _limits_passed(self, key: str, value: float) -> list[Severity]:
        return [
            severity
            for limit in self._site.settings.plain_limits.values()
            if limit.quantity == key and not limit.average
            for severity in limit.passed(self._quantities[key].size(value))
        ]

    def _worst_air(self, sensors: list[Device]) -> dict[str, LatestValue]:
        """A live value outranks a stale one, unless that is further past a limit."""
        worst: dict[str, LatestValue] = {}
        for key in dict.fromkeys(key for device in sensors for key in device.values if key in self._air_keys):
            sign = -1 if self._quantities[key].worse == "low" else 1
            measures = [self._measure(device, key) for device in sensors if key in device.values]
            ranks = [(RANK[m.severity] if m.severity else 0, not m.stale, sign * m.value) for m in measures]
            worst[key] = measures[ranks.index(max(ranks))]
        return worst

    def _air_sensors(self) -> list[Device]:
        known = self._site.devices.known.values()
        return [device for device in known if not (device.is_out or self._air_keys.isdisjoint(device.values))]

    def _severities(self) -> dict[str, Severity]:
        return {
            name: condition.severity
            for condition in self._conditions_mildest_first()
            for name in (condition.device, *condition.devices)
            if name
        }

    def _conditions_mildest_first(self) -> list[Condition]:
        conditions = (
            condition for alert in self._site.book.open.values() for condition in alert.members.values()
        )
        return sorted(conditions, key=lambda condition: RANK[condition.severity])

    def _air_flow(self) -> Iterator[tuple[Scope, AirFlowView]]:
        ventilation = self._site.part(Ventilation)
        for supply in ventilation.supplies():
            left = ventilation.withdraws_in(supply)
            yield (
                supply.scope,
                AirFlowView(
                    quantity=supply.quantity,
                    devices=list(supply.devices),
                    serves=list(supply.serves),
                    state=supply.state,
                    is_current=supply.is_current,
                    severity=ventilation.severity_of(supply),
                    running=list(supply.running),
                    speed=supply.speed and round(supply.speed, 2),
                    needed=supply.needed and round(supply.needed, 2),
                    withdraws_in_s=None if left is None else round(left),
                ),
            )

    def _stretches(self, area: str | None) -> Iterator[StretchView]:
        configured, face = self._site.settings.areas.get(area or ""), self._site.layout.face(area)
        for stretch in configured.stretches if configured else ():
            if not stretch.behind_face:
                yield StretchView(name=stretch.name, start=stretch.start, end=stretch.end)
            elif face is not None and face > stretch.start:
                yield StretchView(
                    name=stretch.name, start=max(0, face - stretch.end), end=face - stretch.start
                )

    def _blast(self, area: str | None) -> BlastView | None:
        site, cycle = self._site, self._blasts.cycles.get(area or "")
        if cycle is None:
            return None
        wait, pause = round(self._blasts.waits.left(cycle)), self._blasts.waits.pause(cycle)
        next_step = self._blasts.next_step(cycle)
        bad_air = [] if cycle.has_fumes and not cycle.has_misfire else self._blasts.bad_air(cycle)
        zone, vehicles = site.layout.describe_parts(cycle.scope), self._vehicles_in(cycle)
        return BlastView(
            phase=cycle.phase,
            start=cycle.scope.start,
            zone=list(map(str, zone)),
            zone_wording=zone,
            next=str(next_step),
            next_wording=next_step,
            not_clear=self._blasts.not_clear(cycle),
            vehicles=vehicles,
            bad_air=list(map(str, bad_air)),
            bad_air_wording=bad_air,
            no_methane_sensor=not cycle.has_fumes and self._blasts.lacks_methane_sensor(cycle),
            wait_s=wait if cycle.phase == "ventilating" else None,
            paused=str(pause) if pause else None,
            paused_wording=pause,
            unverified=cycle.phase == "ventilating" and cycle.is_unverified,
            misfire_wait_s=round(cycle.misfire_wait(site.now.clock)) if cycle.has_misfire else None,
            had_misfire=cycle.had_misfire,
            admitted=sorted(site.roster.name_of(wearer) or wearer for wearer in cycle.admitted),
        )

    def _vehicles_in(self, cycle: Cycle) -> list[str]:
        vehicles = self._site.devices.vehicles
        return sorted(vehicles.intersection(self._blasts.not_clear(cycle))) if vehicles else []


def spans_of(scope: Scope, every_area: list[str | None]) -> Iterator[SpanView]:
    for area in [scope.area] if scope.area else every_area:
        for start, end in scope.spans:
            yield SpanView(area=area, start=start if start > 0 else None, end=end if end < inf else None)
    for span in scope.also:
        yield SpanView(area=span.area or None, start=span.start, end=span.end)


def _person_key(wearer: str) -> str | None:
    return wearer if wearer.startswith(PERSON) else None
