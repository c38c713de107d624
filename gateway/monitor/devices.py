"""What is known of each device, and which of a reading's values are fit to judge."""

from dataclasses import dataclass, field
from math import ceil, copysign

from msgspec import Struct

from gateway.config.settings import Settings
from gateway.monitor.journal import Journal
from gateway.quantities import EMERGENCY_FLAGS
from gateway.readings import MOST_AHEAD, Reading

NEVER = -1e18
HUGE = 1e12  # values are held to this size, so that no sum or product of them overflows
# What a crash can forget of a device: what it said in so many seconds, or so many metres of its way.
SAVE_EVERY, SAVE_AFTER_MOVING = 60.0, 20.0
# Old readings that keep pace with the gateway's clock this long are no backlog: their clock was set back.
SET_BACK_AFTER = 20.0  # s
DELAY_JITTER = 5.0  # s
BODY_KEYS = frozenset({"heart_rate", "body_temp", "motion"})
TAG_KEYS = frozenset({"position", "battery", *EMERGENCY_FLAGS})


@dataclass(slots=True)
class Device:
    name: str
    wearer: str  # a person's key, or else the device's own name

    # The first pass writes these. They run ahead of the second, which must read the `Sample` instead.
    area: str | None = None
    position: float | None = None
    zone: int | None = None
    time: float = NEVER  # of its newest reading
    bad_clock: bool = False  # so that time is a guess
    lag: tuple[float, float] | None = None  # how far behind its outdated readings are, and since when
    values: dict[str, float] = field(default_factory=dict)  # the newest sound value of each quantity
    times: dict[str, float] = field(default_factory=dict)  # when each was measured, or first sent unsound
    saved_at: float = 0.0
    saved_position: float = NEVER
    is_wearable: bool = False

    # The second pass, ticks and commands write these.
    resumed_at: float = NEVER  # the time of its first reading after a break
    worn: bool = True
    is_out: bool = False  # its wearer is not underground
    is_silent: bool = False
    interval: float | None = None  # s between its reports, once that is known
    handed_over: tuple[str, float] | None = None  # the person who wore it before, and until when


class Sample(Struct, gc=False):  # made in a third of a dataclass's time
    """A reading, sorted out."""

    reading: Reading
    device: Device
    wearer: str
    values: dict[str, float]  # in range, and the newest of their kind
    gap: float  # s since the device's newest reading
    broken: tuple[str, ...] = ()  # quantities that were out of range or unreadable
    late: dict[str, float] | None = None  # in range, but a newer value is known
    is_outdated: bool = False  # the device has sent a newer reading
    is_wearable: bool = False
    is_saved: bool = False  # with the next commit
    worn: bool = True
    in_blast: bool = False  # taken where fumes are expected, so no model may learn from it
    is_harmless: bool = False  # and nobody is there


class Devices:
    def __init__(self, settings: Settings, journal: Journal) -> None:
        self.known = journal.shelf("devices", Device)
        self._settings = settings
        self._zone_length = float(settings.zone_length)
        self._quantities = settings.all_quantities
        self._ranges: dict[str, tuple[float, float]] = dict.fromkeys(EMERGENCY_FLAGS, (0, 1))
        for key, quantity in self._quantities.items():  # a float compares fastest with another
            self._ranges[key] = float(max(quantity.low, -HUGE)), float(min(quantity.high, HUGE))
        for name in settings.devices:
            self._fix_in_place(self.find_or_add(name))  # so that one that never speaks is missed
        for device in self.known.values():  # the length of a zone may have changed
            device.zone = None if device.position is None else self.zone_at(device.position)

    def find_or_add(self, name: str) -> Device:
        return self.known.get(name) or self.known.put(name, Device(name, wearer=name))

    def take(self, reading: Reading) -> Sample:
        """Bring the device up to date, and give the reading its place."""
        device, time = self.known.get(reading.device) or self.find_or_add(reading.device), reading.time
        sample = Sample(reading, device, device.wearer, reading.values, time - device.time)
        if device.handed_over and time < device.handed_over[1] <= reading.arrived:
            sample.wearer = device.handed_over[0]
        ranges = self._ranges
        for key, value in reading.values.items():
            low, high = ranges[key]
            if not low <= value <= high:
                self._set_aside_broken(sample, key, value)
        if reading.faults:
            sample.broken += tuple(key for key in reading.faults if key in self._quantities)
        if time < device.time or reading.retained:
            _set_aside_late(sample)
        if not sample.is_outdated:
            if time < device.time:  # a clock has stepped back
                device.times = {key: min(measured, time) for key, measured in device.times.items()}
            device.time, device.bad_clock, device.lag = time, reading.bad_clock, None
        if not device.saved_at <= reading.arrived < device.saved_at + SAVE_EVERY:
            self._save(sample)
        self._remember_values(sample)
        self._place(sample)
        return sample

    def _set_aside_broken(self, sample: Sample, key: str, value: float) -> None:
        sample.values = sample.values.copy()
        if self._quantities[key].low <= value <= self._quantities[key].high:
            sample.values[key] = copysign(HUGE, value)
        else:
            sample.broken += (key,)
            del sample.values[key]

    def _save(self, sample: Sample) -> None:
        device, sample.is_saved = sample.device, True
        device.saved_at = sample.reading.arrived
        device.saved_position = sample.values.get("position", device.saved_position)
        self.known.touch(device.name)

    def _remember_values(self, sample: Sample) -> None:
        device, time = sample.device, sample.reading.time
        times, keys_known = device.times, len(device.times)
        device.values |= sample.values
        for key in sample.values:
            times[key] = time
        if sample.reading.blanks or sample.broken:
            for key in filter(self._quantities.__contains__, sample.reading.blanks + sample.broken):
                times.setdefault(key, time)  # from now on it is missed
        if len(times) > keys_known:
            device.is_wearable = self._is_wearable(device)
            self._save(sample)
        sample.is_wearable = device.is_wearable

    def _place(self, sample: Sample) -> None:
        reading, device = sample.reading, sample.device
        if not reading.area:
            reading.area = device.area
        elif reading.area != device.area and not sample.is_outdated:
            if device.area:  # metres along one heading mean nothing in another
                device.position = device.zone = None
            device.area = reading.area
            self._save(sample)
        position = sample.values.get("position")
        if position is not None:
            device.position, device.zone = position, self.zone_at(position)
            if abs(position - device.saved_position) >= SAVE_AFTER_MOVING:
                self._save(sample)
        if sample.late and "position" in sample.late:
            reading.position = sample.late["position"]
            reading.zone = self.zone_at(reading.position)
        else:
            reading.position, reading.zone = device.position, device.zone

    def zone_at(self, position: float) -> int:
        return ceil(position / self._zone_length) if position > self._zone_length else 1

    def _is_wearable(self, device: Device) -> bool:
        """One that is handed to a person, senses a body, or tells nothing but where it is."""
        if device.wearer != device.name or not BODY_KEYS.isdisjoint(device.times):
            return True
        fixed = self._settings.devices.get(device.name)
        is_fixed = fixed is not None and fixed.position is not None
        return not is_fixed and device.times.keys() <= TAG_KEYS and device.times.keys() != {"battery"}

    def _fix_in_place(self, device: Device) -> None:
        fixed = self._settings.devices[device.name]
        device.area = fixed.area or device.area
        if fixed.position is not None:
            device.position = fixed.position


def _set_aside_late(sample: Sample) -> None:
    reading, device = sample.reading, sample.device
    if not reading.retained and _clock_was_set_back(device, reading):
        return
    sample.is_outdated = _outdates(device, device.time, reading)
    sample.late = {
        key: value
        for key, value in sample.values.items()
        if _outdates(device, device.times.get(key, NEVER), reading)
    }
    sample.values = {key: value for key, value in sample.values.items() if key not in sample.late}


def _clock_was_set_back(device: Device, reading: Reading) -> bool:
    lag = reading.arrived - reading.time
    if device.lag is None or abs(lag - device.lag[0]) > DELAY_JITTER:
        device.lag = lag, reading.arrived
    return reading.arrived - device.lag[1] >= SET_BACK_AFTER


def _outdates(device: Device, known: float, reading: Reading) -> bool:
    """Whether what the device said at the time `known` is newer than this reading."""
    if reading.retained:  # with no `ts`, it is as old as can be
        return known > (reading.time if reading.stamped else NEVER)
    is_current = reading.arrived - reading.time <= DELAY_JITTER
    # Neither a guess nor a time from before a clock stepped back may block anything.
    latest_believed = reading.arrived + (0 if is_current else MOST_AHEAD)
    return not device.bad_clock and reading.time < known <= latest_believed
