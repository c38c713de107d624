"""Where a reading was taken. A tag's position is in doubt when nobody could have run there."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import Final

from gateway.config.settings import FixedDevice
from gateway.model.chainage import Chainage
from gateway.model.errors import InputError
from gateway.model.readings import Reading
from gateway.model.wording import duration, text
from gateway.monitor.devices import NEVER, Device, Doubt, Leap, Place, Sample
from gateway.monitor.layout import ON_FOOT, POSITION_ERROR, STALE_POSITION, Layout, reach_after

# Metres a second, at most. Over the first a move needs confirming, and over the second it is not believed.
RUNNING: Final = 3.0
DRIVING: Final = 10.0
WALKING: Final = 1.2  # m/s at which one reading can take someone through the portal
FASTER: Final = 1.2  # times its last pace at which a tag may have gone since
LEAST_GAP: Final = 15.0  # s; positions this close in time always count as consecutive
SLOWEST_FIXES: Final = 330.0  # s between a tag's positions
LONGEST_MOVE: Final = 60.0  # s; after a longer gap, a tag is allowed no more distance
MISSED: Final = 1.5  # times the gap between its positions, after which a device has missed one
# So many long leaps in so many seconds show two devices under one name, or positions that mean nothing.
LONG_LEAP: Final = 250.0
MOST_LEAPS: Final = 6
LEAPS_WITHIN: Final = 300.0
NODE_LEAP: Final = 50.0  # m; likewise for a node, which should not move at all
PULSE_STANDS: Final = 120.0  # s

ANYWHERE: Final = ((None, None),)
UNCONFIRMED: Final = text("doubt.unconfirmed")
SHARED: Final = text("place_fault.shared_name")

_chainage_in = lru_cache(maxsize=16_384)(Chainage.in_name)


class Locator:
    def __init__(self, layout: Layout, listed: Mapping[str, FixedDevice], vehicles: frozenset[str]) -> None:
        self._layout = layout
        self._listed_areas = {name: layout.spelling(each.area) for name, each in listed.items() if each.area}
        self._vehicles = vehicles

    def review(self, device: Device) -> None:
        """Look up the device's area and zone again, after a start or when an area has been opened."""
        if name := device.unknown_area or device.area:
            device.area = self._layout.find(name)
            device.unknown_area = None if device.area else name
        device.zone = None if device.position is None else self._layout.zone_at(device.position)

    def place_by_name(self, device: Device, named: str | None) -> None:
        """A name that may lie in two areas, or not in the device's own, gives no place."""
        area = self._layout.find(named) if named else device.area
        if (chainage := _chainage_in(device.name)) and (area or not (named or device.unknown_area)):
            with suppress(InputError):
                device.area, device.position = self._layout.chainages.place(chainage, area)
                device.zone = self._layout.zone_at(device.position)

    def read_chainage(self, device: Device, reading: Reading) -> Doubt | None:
        """Give the reading the area and the position that its chainage stands for."""
        assert reading.chainage
        chainages, named = (
            self._layout.chainages,
            self._layout.implied(reading.area and self._layout.find(reading.area)),
        )
        found = chainages.believe(reading.chainage, named or "")
        if not found:
            reading.faults += ("position",)
            return Doubt(text("doubt.chainage_nowhere", chainage=reading.chainage), ANYWHERE)
        area = device.area if device.area in found else next(iter(found))
        reading.area, reading.values = area or None, reading.values | {"position": found[area or ""]}
        places: list[Place] = [(name or None, there) for name, there in found.items()]
        places += [(named, None)] if named and named not in found else []
        return (
            Doubt(text("doubt.chainage_ambiguous", chainage=reading.chainage), tuple(places))
            if places[1:]
            else None
        )

    def locate(self, device: Device, named: str | None, sample: Sample) -> None:
        """Set the sample's place. Call this before the device takes the sample's values."""
        area = device.area
        if named and (named != area or device.unknown_area):
            area = self._layout.find(named)
            if not sample.is_outdated:
                device.unknown_area = None if area else named
        position = sample.values.get("position")
        sample.area = area
        if position is not None:
            if (
                area
                and not named
                and self._layout.has_several_areas
                and not self._continues(device, sample, position)
            ):
                sample.area = device.area = None
            self._take_fix(device, sample, position)
        elif sample.late and "position" in sample.late:
            self._take_late_fix(device, sample, sample.late["position"])
        else:
            self._keep_fix(device, sample)
        self._check_name(device, named, area, sample)

    def keep_at(self, device: Device, named: str | None, position: float | None, sample: Sample) -> None:
        """In place of `locate`, for a device whose place the gateway has been given."""
        if named and not sample.is_outdated:
            device.area = self._layout.find(named)
            device.unknown_area = None if device.area else named
        device.position, device.zone = position, None if position is None else self._layout.zone_at(position)
        sample.area, sample.position, sample.zone = device.area, position, device.zone
        self._check_name(device, None, device.area, sample)

    def _check_name(self, device: Device, named: str | None, area: str | None, sample: Sample) -> None:
        """Look for an area that the site lacks, and for two devices under one name."""
        if sample.boot != device.boot and not sample.is_outdated and None not in (sample.boot, device.boot):
            count_leap(device, sample.time)
        if (named and not area) or device.unknown_area or device.leaps:
            self._note_fault(device, named if named and not area else device.unknown_area, sample)

    def _continues(self, device: Device, sample: Sample, position: float) -> bool:
        """Whether a position that names no area can only be in the device's last one."""
        last = device.position
        is_at_home = device.area == self._listed_areas.get(device.name)
        if last is None or not device.area or not device.is_wearable or is_at_home:
            return True
        gap = abs(sample.time - device.times.get("position", NEVER))
        if abs(position - last) > POSITION_ERROR + self._top_speed(device) * min(gap, LONGEST_MOVE):
            stride = inf
        elif self._layout.is_inside(device.area, position):
            stride = max(abs(position - last), gap * max(ON_FOOT, FASTER * device.pace))
        else:
            return True
        return not self._layout.may_be_elsewhere(device.area, last, position, stride)

    def _top_speed(self, device: Device) -> float:
        return DRIVING if device.name in self._vehicles else RUNNING

    def _take_fix(self, device: Device, sample: Sample, position: float) -> None:
        before, sample.position, sample.zone = device.position, position, self._layout.zone_at(position)
        gap = sample.time - device.times.get("position", NEVER)
        is_inside = self._layout.is_inside(sample.area, position)
        is_a_step = (
            before is not None
            and not device.leap
            and gap <= STALE_POSITION
            and sample.area == device.area
            and -POSITION_ERROR <= position - before <= POSITION_ERROR
            and (is_inside or not self._layout.is_inside(device.area, before))
        )
        if not is_a_step and device.time > NEVER:
            self._check_move(device, sample, position)
        if 0 < gap <= SLOWEST_FIXES and not device.leap:
            device.fix_gap = gap
            if before is not None and sample.area == device.area and gap >= 1:
                device.pace = abs(position - before) / gap
        if not is_inside and "heart_rate" in device.values and "heart_rate" not in sample.values:
            sample.lacks_pulse = abs(sample.time - device.times["heart_rate"]) > PULSE_STANDS
        if not sample.doubt or sample.doubt.held == position:
            device.area, device.position, device.zone = sample.area, position, sample.zone

    def _check_move(self, device: Device, sample: Sample, position: float) -> None:
        """While a leap is unconfirmed, the deeper position is believed, and never the one outside."""
        last = device.leap or self._last_fix(device)
        metres, elapsed = self._metres_moved(device, last, sample, position), abs(sample.time - last.time)
        seconds = min(elapsed, _longest_gap(device), LONGEST_MOVE)
        is_leap = metres > POSITION_ERROR + self._top_speed(device) * seconds
        is_inside = self._layout.is_inside(sample.area, position)
        is_across_portal = is_inside != self._layout.is_inside(last.area, last.position)
        if not device.is_wearable:
            if metres > NODE_LEAP:
                count_leap(device, sample.time)
            return
        if is_leap and (is_across_portal or metres > LONG_LEAP + RUNNING * seconds):
            count_leap(device, sample.time)
        is_after_gap = (
            not device.leap and last.time > NEVER and elapsed > max(STALE_POSITION, _longest_gap(device))
        )
        # With no area, a few metres may be those of a passage that is far from any portal.
        # A place outside another area may be that of a second tag, however near the portals are.
        is_unsure = sample.area != last.area if last.area else self._layout.has_branches
        is_unsure_exit = is_across_portal and not is_inside and is_unsure
        if is_leap or is_after_gap or is_unsure_exit:
            device.leap = leap = Leap(
                sample.area, position, sample.time, last.time, (last.area, last.position)
            )
        elif device.leap and (
            is_shared(device) or 0 <= sample.time - device.leap.left_at < _confirmation_time(device)
        ):
            # Wait: a second device of this name may yet report from the old place.
            device.leap = leap = replace(device.leap, area=sample.area, position=position, time=sample.time)
        else:
            device.leap = None
            return
        way = self._layout.distance(device.area, device.position or 0.0, sample.area, position)
        depth = self._layout.depth
        is_deeper = sample.area != device.area or depth(sample.area, position) > depth(
            device.area, device.position or 0.0
        )
        is_believed = is_inside and (is_deeper or way <= POSITION_ERROR + DRIVING * seconds)
        places = (sample.area, position), leap.left, (device.area, device.position)
        sample.doubt = Doubt(
            UNCONFIRMED,
            ANYWHERE if is_after_gap else places,
            True,
            position if is_believed else device.position,
        )

    def _metres_moved(self, device: Device, last: Leap, sample: Sample, position: float) -> float:
        """Infinite for a move out through the portal that was not tracked at walking pace."""
        has_no_fix = device.position is None and not device.leap
        metres = self._layout.distance(last.area, last.position, sample.area, position)
        was_inside, is_inside = (
            self._layout.is_inside(last.area, last.position),
            self._layout.is_inside(sample.area, position),
        )
        if was_inside and not is_inside:
            is_followed = not has_no_fix and abs(sample.time - last.time) <= _longest_gap(device)
            speed = DRIVING if device.name in self._vehicles else WALKING
            return metres if is_followed and metres <= POSITION_ERROR + speed * device.fix_gap else inf
        return metres if (was_inside or is_inside) and not has_no_fix else 0.0

    def _last_fix(self, device: Device) -> Leap:
        position = self._layout.portal if device.position is None else device.position
        time = device.times.get("position", NEVER)
        return Leap(device.area, position, time, time, (device.area, position))

    def _take_late_fix(self, device: Device, sample: Sample, position: float) -> None:
        sample.position, sample.zone = position, self._layout.zone_at(position)
        if (
            not sample.may_be_current
            or device.position is None
            or not self._layout.is_inside(sample.area, position)
        ):
            return
        if device.leap:
            device.leap = replace(device.leap, left_at=sample.arrived)
        if self._layout.distance(device.area, device.position, sample.area, position) > 2 * POSITION_ERROR:
            places = (sample.area, position), (device.area, device.position)
            sample.doubt = Doubt(UNCONFIRMED, places, True, device.position)
            if not device.is_wearable:
                count_leap(device, sample.arrived)
            elif not (device.leap or self._layout.is_inside(device.area, device.position)):
                # Kept as a leap, so that one fix outside cannot undo it.
                device.leap = Leap(sample.area, position, sample.arrived, sample.arrived, places[1])

    def _keep_fix(self, device: Device, sample: Sample) -> None:
        is_elsewhere = device.area and sample.area and sample.area != device.area
        if not sample.is_outdated:
            device.area = sample.area
            if is_elsewhere:  # metres along one heading mean nothing in another
                device.position = device.zone = device.leap = None
        if is_elsewhere or device.position is None:
            return
        sample.position, sample.zone = device.position, device.zone
        if device.is_wearable and "position" in device.values:
            sample.fix_age = age = abs(sample.time - device.times["position"])
            could_be_out = reach_after(age) > self._layout.depth(device.area, device.position)
            if could_be_out or age > STALE_POSITION:
                places = ANYWHERE if could_be_out else ((sample.area, None),)
                sample.doubt = Doubt(text("doubt.old", age=duration(age)), places)

    def _note_fault(self, device: Device, unknown_area: str | None, sample: Sample) -> None:
        if device.leaps and abs(sample.time - device.leaps[-1]) > LEAPS_WITHIN / 2 and not sample.is_outdated:
            device.leaps = []
        is_leap, held = (sample.doubt.is_leap, sample.doubt.held) if sample.doubt else (False, None)
        if unknown_area:
            fault = text("place_fault.no_such_area", area=repr(unknown_area))
            sample.doubt = Doubt(text("doubt.unknown_area"), ANYWHERE, is_leap, held, fault)
        elif is_shared(device):
            sample.doubt = Doubt(UNCONFIRMED, ANYWHERE, is_leap, held, SHARED)


def is_shared(device: Device) -> bool:
    return len(device.leaps) == MOST_LEAPS and device.leaps[-1] - device.leaps[0] <= LEAPS_WITHIN


def count_leap(device: Device, time: float) -> None:
    device.leaps = [*device.leaps[1 - MOST_LEAPS :], time]


def _confirmation_time(device: Device) -> float:
    """Seconds with no reading from the old place that confirm a leap. Each recent leap adds to them."""
    return MISSED * device.fix_gap * max(1, len(device.leaps))


def _longest_gap(device: Device) -> float:
    return max(LEAST_GAP, MISSED * device.fix_gap)
