"""Turns each reading into a sample, and keeps each device up to date."""

from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import Final

from gateway.config.settings import FixedDevice, Settings
from gateway.model.chainage import Chainage
from gateway.model.changes import Changes
from gateway.model.errors import InputError
from gateway.model.quantities import keys_of_the_air
from gateway.model.readings import Reading
from gateway.monitor.belief.clock import note_newest, set_time
from gateway.monitor.belief.heads import Heads
from gateway.monitor.belief.kinds import is_tag, note_move
from gateway.monitor.belief.place import Locator, is_shared
from gateway.monitor.belief.placings import Placings
from gateway.monitor.belief.values import Values, set_aside_late
from gateway.monitor.devices import (
    AIR_STANDS,
    BODY_KEYS,
    MISSED_REPORTS,
    NEVER,
    TAG_INTERVAL,
    Device,
    Doubt,
    Sample,
)
from gateway.monitor.journal import Journal
from gateway.monitor.layout import Layout, reach_after

# A device is saved after so many seconds or metres, which is the most that a crash can lose.
SAVE_EVERY: Final = 60.0
SAVE_AFTER_MOVING: Final = 20.0
LEAST_CURRENT: Final = 60.0  # s for which a value stands, however often its device reports
_MOVING_KEYS: Final = BODY_KEYS | {"position"}


class Devices:
    def __init__(self, settings: Settings, journal: Journal, layout: Layout, time: float) -> None:
        self.known = journal.saved("devices", Device)
        self._listed = settings.devices
        self._journal, self._layout = journal, layout
        self.vehicles = settings.vehicles
        self._covered_within = settings.calibration.covered_within
        self._locator = Locator(layout, self._listed, self.vehicles)
        quantities = settings.all_quantities
        self._monitored = {*settings.monitored, "position"}
        self._air_keys = keys_of_the_air(quantities)
        self.values = Values(quantities)
        self.heads = Heads(quantities, journal, layout)
        self.placings = Placings(settings, journal, layout, self._locator)
        for name in self._listed:
            self.find_or_add(name)  # so that it is missed if it never reports
        for device in self.known.values():
            if device.is_put or device.name in self._listed:
                self._follow_settings(device, time)
        self.review_areas()

    def _follow_settings(self, device: Device, time: float) -> None:
        listed = self._listed.get(device.name) or FixedDevice()
        device.is_wearable = is_tag(device, listed)
        device.is_put &= device.name in self.placings.known  # a salvaged record may lack its places
        is_given = listed.position is not None and not device.is_wearable
        self.placings.follow_settings(device, (listed.area, listed.position) if is_given else None, time)
        if not device.is_put:
            device.area = listed.area or device.area
            device.position = device.position if listed.position is None else listed.position
        self.known.touch(device.name)

    def find_or_add(self, name: str) -> Device:
        if device := self.known.get(name):
            return device
        device = self.known.put(name, Device(name, wearer=name))
        if (head := self.heads.known.get(name)) and head.tests:  # it was retired while it was unfit
            device.tested_until = head.tests[-1].end
        return device

    def review_areas(self) -> None:
        for device in self.known.values():
            self._locator.review(device)
            if self._has_only_its_name(device):
                self._locator.place_by_name(device, None)

    def _has_only_its_name(self, device: Device) -> bool:
        """Whether it stays put, and neither it nor the settings have said where."""
        listed = self._listed.get(device.name)
        is_given = device.is_put or (listed and listed.position is not None)
        return not (device.is_wearable or "position" in device.times or is_given)

    def is_fixed(self, name: str) -> bool:
        """Whether it is known to be a node. One that has reported only its battery may yet be a tag."""
        device, listed = self.known.get(name), self._listed.get(name)
        if device is None or device.is_wearable:
            return False
        is_declared = listed is not None and (listed.kind == "node" or listed.position is not None)
        return is_declared or device.is_put or bool(device.times.keys() - {"battery"})

    def is_current(self, device: Device, key: str, time: float) -> bool:
        """Whether its last value of a quantity may be shown as the present one."""
        if device.is_silent or key in device.failed or key not in device.values or not device.is_dated:
            return False
        if device.is_surveyed:
            return key not in device.aged
        listed = self._listed.get(device.name)
        usual = TAG_INTERVAL if device.is_wearable else inf
        every = (listed.reports_every if listed else None) or device.interval or usual
        lasts = max(LEAST_CURRENT, MISSED_REPORTS * every)
        return abs(time - device.times[key]) <= (min(lasts, AIR_STANDS) if key in self._air_keys else lasts)

    @staticmethod
    def is_single(device: Device) -> bool:
        """Whether no second device seems to use its name."""
        return not is_shared(device)

    @staticmethod
    def is_placed(device: Device) -> bool:
        """Whether its values are known to come from its position."""
        if (
            device.position is None
            or device.unknown_area
            or device.leap
            or device.is_disputed
            or is_shared(device)
        ):
            return False
        return not (device.is_wearable and reach_after(device.time - device.times.get("position", NEVER)))

    def stands_in(self, other: Device, head: Device) -> bool:
        """Whether it is a fixed head that is near enough to watch the air for one that is under test."""
        if other is head or other.is_wearable or other.is_surveyed or not self.is_placed(other):
            return False
        if head.position is None or other.position is None:
            return False
        implied = self._layout.implied
        apart = self._layout.apart(implied(head.area), head.position, implied(other.area), other.position)
        return apart <= self._covered_within

    def read_chainage(self, reading: Reading) -> Doubt | None:
        """Give the reading its area and its metres. `take` needs the doubt."""
        device = self.known.get(reading.device) or Device(reading.device, wearer=reading.device)
        return self._locator.read_chainage(device, reading)

    def take(self, reading: Reading, doubt: Doubt | None = None) -> Sample:
        """Also gives the reading its believed time and place, for the record."""
        device = self.known.get(reading.device) or self.find_or_add(reading.device)
        sample = _sample(device, reading)
        self.values.check(reading, sample)
        set_time(device, reading, sample)
        if device.handed_over:
            _set_wearer(device, sample)
        if sample.gap < 0 or reading.retained:
            set_aside_late(sample)
        area, before, keys_known = device.area, device.position, len(device.times)
        if before is None and self._has_only_its_name(device) and _MOVING_KEYS.isdisjoint(reading.values):
            self._locator.place_by_name(device, reading.area)
        is_put = device.is_put and not device.is_wearable and BODY_KEYS.isdisjoint(reading.values)
        if is_put:
            self.placings.locate(device, reading, sample)
        else:
            self._locator.locate(device, reading.area, sample)
        if doubt and not is_put:
            sample.doubt = (
                replace(sample.doubt, why=doubt.why, places=doubt.places) if sample.doubt else doubt
            )
        is_tested = device.tested_until > NEVER
        if is_tested and min(sample.time, sample.arrived) < device.tested_until:
            self.heads.set_aside(reading, sample)
        if not sample.is_outdated:
            note_newest(device, sample)
        if self.values.remember(sample) and not device.is_wearable:
            self._save(sample)
        if is_tested:
            self.heads.withhold(device)
        if is_put:
            self.placings.withhold(sample)
        is_changed, position = len(device.times) > keys_known or device.area != area, device.position
        if position != before and position is not None:
            if not device.is_wearable and before is not None:
                is_changed |= note_move(device, before, position, sample.time)
            if abs(position - device.saved_position) >= SAVE_AFTER_MOVING:
                self._save(sample)
        if is_changed:
            device.is_wearable = is_tag(device, self._listed.get(device.name))
        if is_changed or not device.saved_at <= reading.arrived < device.saved_at + SAVE_EVERY:
            self._save(sample)
        sample.is_wearable = device.is_wearable
        reading.area = sample.area or reading.area
        reading.position, reading.zone = sample.position, sample.zone
        return sample

    def survey(self, name: str, area: str | None, chainage: Chainage | None) -> Device:
        """The device of a point that a sheet puts there. A sheet has no clock to doubt."""
        device = self.find_or_add(name)
        device.is_surveyed = device.is_surveyed or not device.times.keys() - self._monitored
        if area and self._layout.find(area) != device.area:
            if device.area:  # metres along one heading mean nothing in another
                device.position = device.zone = None
            device.area = self._layout.find(area)
        if chainage:
            with suppress(InputError):
                device.area, device.position = self._layout.chainages.place(chainage, area and device.area)
                device.zone = self._layout.zone_at(device.position)
        elif device.position is None:
            self._locator.place_by_name(device, area)
        self.known.touch(name)
        return device

    def store(self, device: Device, area: str | None, quantity: str, rows: dict[float, float]) -> None:
        """Give the record a survey's values, by time."""
        readings = [Reading(device.name, at, at, {quantity: value}, area=area) for at, value in rows.items()]
        for reading in readings:
            reading.stamped, reading.position, reading.zone = True, device.position, device.zone
        self._journal.store(Changes(readings))

    def _save(self, sample: Sample) -> None:
        device, sample.is_saved = sample.device, True
        device.saved_at = sample.arrived
        device.saved_position = device.saved_position if device.position is None else device.position
        self.known.touch(device.name)


def _sample(device: Device, reading: Reading) -> Sample:
    sample = Sample(device, device.wearer, reading.time, reading.arrived, reading.values)
    sample.boot, sample.seq, sample.blanks = reading.boot, reading.seq, reading.blanks
    sample.stamped, sample.live, sample.retained = reading.stamped, reading.live, reading.retained
    sample.received, sample.answered, sample.age = reading.received, reading.answered, reading.age
    return sample


def _set_wearer(device: Device, sample: Sample) -> None:
    """A reading from before a tag changed hands is the last wearer's, if its time can be trusted."""
    last_wearer, until = device.handed_over or (device.wearer, NEVER)
    if sample.time < until <= sample.arrived and not sample.may_be_current:
        sample.wearer = last_wearer
