"""Views of the tags, the nodes and the vehicles."""

from gateway.model.events import RANK, Severity
from gateway.model.quantities import keys_of_the_air
from gateway.model.steps import Steps
from gateway.model.times import iso
from gateway.monitor.devices import NEVER, Device
from gateway.monitor.fitness import charge_needed, flaws_of
from gateway.monitor.head_views import DeviceHistory, head_view, history_of, own_place
from gateway.monitor.operations.blast_cycle import Cycle
from gateway.monitor.operations.blasts import Blasts
from gateway.monitor.operations.updates.views import update_view
from gateway.monitor.rules.ground.points import Points
from gateway.monitor.site import Site
from gateway.monitor.view_models import DeviceView, LatestValue
from gateway.monitor.views.severities import severities_by_device


class DeviceViews:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._quantities = site.settings.all_quantities
        self._air_keys = keys_of_the_air(self._quantities)

    def listed(self, nodes_only: bool = False) -> Steps[list[DeviceView]]:
        known = self._site.devices.known
        names = [name for name, device in known.items() if not (nodes_only and device.is_wearable)]
        return self._views_of([known[name] for name in sorted(names)])

    def history(self, name: str) -> DeviceHistory | None:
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

    def vehicles(self) -> Steps[list[DeviceView]]:
        """Those that are underground, and those outside that hold up a blast."""
        site = self._site
        in_zone = {name for cycle in site.part(Blasts).cycles.values() for name in self.vehicles_in(cycle)}
        known = (site.devices.known.get(name) for name in sorted(site.devices.vehicles))
        return self._views_of(
            [
                each
                for each in known
                if each and (each.name in in_zone or not (each.is_out or each.time == NEVER))
            ]
        )

    def vehicles_in(self, cycle: Cycle) -> list[str]:
        vehicles = self._site.devices.vehicles
        return sorted(vehicles.intersection(self._site.part(Blasts).not_clear(cycle))) if vehicles else []

    def air_sensors(self) -> Steps[list[DeviceView]]:
        known = self._site.devices.known.values()
        return self._views_of([each for each in known if self.is_air_sensor(each)])

    def is_air_sensor(self, device: Device) -> bool:
        return not (device.is_out or self._air_keys.isdisjoint(device.values))

    def air_of(self, device: Device) -> dict[str, LatestValue]:
        return {key: self._measure(device, key) for key in device.values if key in self._air_keys}

    def count(self) -> tuple[int, int]:
        """All, and the silent."""
        known = self._site.devices.known
        return len(known), sum(device.is_silent for device in known.values())

    def is_node(self, name: str | None) -> bool:
        device = self._site.devices.known.get(name or "")
        return device is not None and not device.is_wearable

    def severity_of(self, key: str, value: float) -> Severity | None:
        return max(self._site.settings.levels_passed(key, value), key=RANK.__getitem__, default=None)

    def _views_of(self, devices: list[Device]) -> Steps[list[DeviceView]]:
        yield
        severities, views = severities_by_device(self._site), []
        for listed in devices:
            if device := self._site.devices.known.get(listed.name):  # it may have been retired meanwhile
                views.append(self._device(device, severities.get(device.name)))
            yield
        return views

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
        passed = self._site.settings.levels_passed(key, value)
        if key in self._site.settings.monitored:
            passed += self._site.part(Points).passed(device.name, key)
        severity = max(passed, key=RANK.__getitem__, default=None)
        return LatestValue(value=value, time=iso(time), stale=not is_current, severity=severity)
