"""Views of the zones and the areas."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import inf

from gateway.model.events import RANK
from gateway.model.steps import Steps, map_in_steps
from gateway.monitor.layout.plan import PlanGroup
from gateway.monitor.layout.shape import Shape
from gateway.monitor.operations.blasts import Blasts
from gateway.monitor.operations.muster import MusterLine
from gateway.monitor.operations.orders import Orders
from gateway.monitor.rules.ground.area import AreaState
from gateway.monitor.rules.ground.areas import Areas
from gateway.monitor.rules.ground.network_judgement import Basis
from gateway.monitor.rules.ventilation import Ventilation
from gateway.monitor.rules.zone_air import ZoneAir
from gateway.monitor.scope import Scope
from gateway.monitor.site import Site
from gateway.monitor.view_models import (
    AirFlowView,
    AreaView,
    BlastView,
    Closure,
    LatestValue,
    RiskView,
    SafetyForecast,
    SpanView,
    StretchView,
    ZoneView,
)
from gateway.monitor.views.devices import DeviceViews
from gateway.monitor.views.severities import conditions_mildest_first


class PlaceViews:
    def __init__(self, site: Site, devices: DeviceViews) -> None:
        self._site = site
        self._devices = devices
        self._areas = site.part(Areas)
        self._blasts = site.part(Blasts)

    def joined_to(self, area: str | None) -> list[str]:
        return self._site.layout.joined_to(area)

    def zones(self, people: list[MusterLine]) -> Steps[list[ZoneView]]:
        """Those with a sensor, a person or an alert in them."""
        site, length = self._site, self._site.settings.zone_length
        air: defaultdict[tuple[str | None, int], dict[str, dict[str, LatestValue]]] = defaultdict(dict)
        for device in list(site.devices.known.values()):
            if device.zone and self._devices.is_air_sensor(device):
                air[device.area, device.zone][device.name] = self._devices.air_of(device)
            yield
        heads = Counter((line.area, line.zone) for line in people if line.zone and line.status != "out")
        yield
        severities = {
            (condition.area, condition.zone): condition.severity
            for condition in conditions_mildest_first(site)
            if condition.zone
        }
        heat = {(row["area"], row["zone"]): row["wbgt"] for row in site.part(ZoneAir).by_zone(site.now.time)}
        zones = []
        for area, zone in sorted({*air, *heads, *severities}, key=lambda at: (at[0] or "", at[1])):
            yield
            zones.append(
                ZoneView(
                    area=area,
                    zone=zone,
                    start=(zone - 1) * length,
                    end=zone * length,
                    people=heads[area, zone],
                    severity=severities.get((area, zone)),
                    wbgt=heat.get((area, zone)),
                    values=self._worst_air(list(air[area, zone].values())),
                    devices=sorted(air[area, zone]),
                )
            )
        return zones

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

    def areas(self, forecasts: Mapping[str | None, list[SafetyForecast]]) -> Steps[list[AreaView]]:
        risks = {
            outlook["area"]: RiskView(**outlook, forecast=forecasts.get(outlook["area"], []))
            for outlook in self._areas.outlooks()
        }
        layout, listed = self._site.layout, self._site.settings.areas
        shapes, air_flow = layout.shapes(), list(self._air_flow())

        def area(name: str | None) -> AreaView:
            return AreaView(
                **vars(shapes.get(name or "") or Shape()),
                name=name,
                kind=listed[name].kind if name in listed else "heading",
                face=layout.face(name),
                stretches=list(self._stretches(name)),
                risk=risks.get(name) or RiskView(),
                blast=self._blast(name),
                air_flow=[view for scope, view in air_flow if not scope.area or name in scope.areas],
            )

        return map_in_steps(area, self.area_names())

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

    def _worst_air(self, sensors: list[dict[str, LatestValue]]) -> dict[str, LatestValue]:
        """A live value outranks a stale one, unless that is further past a limit."""
        worst: dict[str, LatestValue] = {}
        for key in dict.fromkeys(key for values in sensors for key in values):
            sign = -1 if self._site.settings.all_quantities[key].worse == "low" else 1
            measures = [values[key] for values in sensors if key in values]
            ranks = [(RANK[m.severity] if m.severity else 0, not m.stale, sign * m.value) for m in measures]
            worst[key] = measures[ranks.index(max(ranks))]
        return worst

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
        zone, vehicles = site.layout.describe_parts(cycle.scope), self._devices.vehicles_in(cycle)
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


def spans_of(scope: Scope, every_area: list[str | None]) -> Iterator[SpanView]:
    for area in [scope.area] if scope.area else every_area:
        for start, end in scope.spans:
            yield SpanView(area=area, start=start if start > 0 else None, end=end if end < inf else None)
    for span in scope.also:
        yield SpanView(area=span.area or None, start=span.start, end=span.end)
