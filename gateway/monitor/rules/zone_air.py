"""The air of each zone, and its heat index."""

from dataclasses import dataclass
from typing import Any, Final, Self

from mypy_extensions import mypyc_attr

from detector.air import AirChange
from detector.heat import wbgt, wbgt_limit
from gateway.config.limits import Limit
from gateway.model.quantities import HEAT_INDEX
from gateway.monitor.devices import AIR_STANDS, NEVER, Device, Sample
from gateway.monitor.layout import Zone
from gateway.monitor.rules.fire import AirChanges
from gateway.monitor.rules.limits import Limits
from gateway.monitor.site import Part, Site

REACH: Final = 2  # zones to each side that take a sensor's values, if they have none nearer
WBGT_HOLD: Final = 600.0  # s; its limit is for an hour's mean, so a passing gust must not count


@mypyc_attr(acyclic=True)
class LocalAir:
    def __init__(self, device: str, time: float, air_temp: float, humidity: float | None) -> None:
        self.device = device
        self.time = time
        self.air_temp = air_temp
        self.humidity = humidity

    @property
    def wbgt(self) -> float | None:
        return None if self.humidity is None else wbgt(self.air_temp, min(self.humidity, 100.0))

    def stands_at(self, time: float) -> bool:
        return abs(time - self.time) <= AIR_STANDS


@dataclass(slots=True)
class NearestAir:
    """What one zone takes for its air."""

    air: LocalAir
    zones_away: int


@mypyc_attr(acyclic=True)
class AirObservation:
    """What the first pass saw of one reading."""

    def __init__(
        self, change: AirChange | None, local: LocalAir | None, features: tuple[float, ...] | None
    ) -> None:
        self.change = change
        self.local = local
        self.features = features


class ZoneAir(Part):
    def __init__(self, site: Site, limits: Limits) -> None:
        super().__init__(site)
        self._limits = limits
        self.changes = AirChanges(site)
        self._zones: dict[Zone, NearestAir] = {}
        self._own: dict[str, LocalAir] = {}
        self._reached: dict[Zone, list[tuple[NearestAir, int]]] = {}  # from each zone, and how far away
        self._revision = site.layout.revision  # for which `_reached` holds
        heat = site.settings.heat
        level = round(wbgt_limit(heat.work_watts, heat.acclimatised), 1)
        self._wbgt_limit = Limit(
            quantity=HEAT_INDEX.key, warning=level, hold=WBGT_HOLD, margin=1, clear_after=WBGT_HOLD
        )
        self._cool_air = level - self._wbgt_limit.margin

    def take_over(self, old: Self) -> None:
        self._own = old._own
        if self._site.settings.zone_length == old._site.settings.zone_length:
            self._zones = old._zones

    def put_away(self, device: Device) -> None:
        self._own.pop(device.name, None)
        self._zones = {zone: found for zone, found in self._zones.items() if found.air.device != device.name}
        self._reached.clear()

    def around(self, sample: Sample) -> LocalAir | None:
        """A device's own air outranks its zone's."""
        if (air := self._own.get(sample.name)) and air.stands_at(sample.time):
            return air
        if not self._zones:
            return None
        found = self._zones.get((sample.area, sample.zone or 0))
        if not (found or sample.area):
            found = self._zones.get((self._site.layout.implied(None), sample.zone or 0))
        return found.air if found and found.air.stands_at(sample.time) else None

    def by_zone(self, time: float) -> list[dict[str, Any]]:
        """The air of each zone that has a sensor. It is null where that is silent or has gone stale."""
        zones = {zone for zone in self._zones if self._measured_in(zone, time)}
        for device in self._site.devices.known.values():
            if device.zone and not device.is_wearable and "air_temp" in device.times:
                zones.add((device.area, device.zone))
        return [self._row(zone, time) for zone in sorted(zones, key=lambda zone: (zone[0] or "", zone[1]))]

    def observe(self, sample: Sample) -> AirObservation:
        values = sample.values
        change = self.changes.observe(sample)
        is_dated = sample.stamped or sample.live
        local = self._note_local_air(sample) if "air_temp" in values and is_dated else None
        # The model knows fixed nodes only: the air around a wearer changes with every walk.
        return AirObservation(change, local, change.features if change and not sample.is_wearable else None)

    def judge(self, sample: Sample, view: AirObservation, score: float | None) -> None:
        self.changes.judge(sample, view.change, score)
        # A wearer with no position is in no zone. Their own air counts in their heat strain instead.
        is_a_place = sample.zone or not sample.is_wearable
        if (
            view.local
            and is_a_place
            and self._may_be_hot(view.local)
            and (index := view.local.wbgt) is not None
        ):
            self._limits.apply(sample, "wbgt", self._wbgt_limit, HEAT_INDEX, index)

    def _may_be_hot(self, air: LocalAir) -> bool:
        """The heat index is never over the air's temperature."""
        return air.air_temp >= self._cool_air or self._limits.is_watching(air.device, "wbgt")

    def _measured_in(self, zone: Zone, time: float) -> LocalAir | None:
        found = self._zones.get(zone)
        if found is None or found.zones_away or not found.air.stands_at(time):
            return None
        device = self._site.devices.known.get(found.air.device)
        return found.air if device and self._site.devices.is_current(device, "air_temp", time) else None

    def _row(self, zone: Zone, time: float) -> dict[str, Any]:
        row = {"area": zone[0], "zone": zone[1], "air_temp": None, "humidity": None, "wbgt": None}
        if (air := self._measured_in(zone, time)) is None:
            return row
        index = air.wbgt
        return row | {"air_temp": air.air_temp, "humidity": air.humidity, "wbgt": index and round(index, 1)}

    def _note_local_air(self, sample: Sample) -> LocalAir:
        device = sample.device
        is_recent = abs(sample.time - device.times.get("humidity", NEVER)) <= AIR_STANDS
        humidity = device.values.get("humidity") if is_recent else None
        air = self._own[device.name] = LocalAir(device.name, sample.time, sample.values["air_temp"], humidity)
        if sample.zone and (
            not sample.is_wearable or self._site.layout.is_inside(sample.area, sample.position or 0.0)
        ):
            self._share(sample.area, sample.zone, air)
        return air

    def _share(self, area: str | None, zone: int, air: LocalAir) -> None:
        layout = self._site.layout
        if self._revision != layout.revision:
            self._revision, self._reached = layout.revision, {}
        reached = self._reached.get((area, zone))
        if reached is None:
            reached = self._reached[area, zone] = [
                (self._zones.setdefault(near, NearestAir(air, away)), away)
                for near, away in layout.zones_near(area, zone, REACH)
            ]
        for known, away in reached:
            if away <= known.zones_away or not known.air.stands_at(air.time):
                known.air, known.zones_away = air, away
