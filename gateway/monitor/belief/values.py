"""Which of a reading's values are sound, and the newest of their kind."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import copysign
from typing import Any, Final

from gateway.model.quantities import EMERGENCY_FLAGS, Quantity
from gateway.model.readings import Reading
from gateway.monitor.belief.clock import outdates
from gateway.monitor.devices import MARKED_BAD, NEVER, Sample

HUGE: Final = 1e12  # values are held to this size, so that no sum or product of them overflows


@dataclass(frozen=True, slots=True)
class Bounds:
    """What one quantity may be."""

    low: float
    high: float
    bit: int  # its own, in `Sample.mentions`


class Values:
    def __init__(self, quantities: Mapping[str, Quantity]) -> None:
        self._quantities = quantities
        ranges = dict.fromkeys(EMERGENCY_FLAGS, (0.0, 1.0))
        for key, quantity in quantities.items():  # floats, because they compare fastest
            ranges[key] = float(max(quantity.low, -HUGE)), float(min(quantity.high, HUGE))
        self._bounds = {key: Bounds(*ranges[key], 1 << number) for number, key in enumerate(ranges)}

    def bits_of(self, keys: Iterable[str]) -> int:
        """To hold against `Sample.mentions`, which is far quicker than comparing sets."""
        return sum({self._bounds[key].bit for key in keys if key in self._bounds})

    def check(self, reading: Reading, sample: Sample) -> None:
        """Take the impossible values out of the sample."""
        for key, value in reading.values.items():
            bounds = self._bounds[key]
            sample.mentions |= bounds.bit
            if not bounds.low <= value <= bounds.high:
                self._set_aside_broken(sample, key, value)
        if reading.faults:
            unreadable = dict.fromkeys(key for key in reading.faults if key in self._quantities)
            sample.broken = (sample.broken or {}) | unreadable | dict.fromkeys(reading.failed, MARKED_BAD)
        if sample.blanks or sample.broken:
            sample.mentions |= self.bits_of(_unsound(sample))

    def remember(self, sample: Sample) -> bool:
        """Give them to the device, and say whether it has more failed quantities than it had."""
        device = sample.device
        time: Any = sample.time  # so that compiled code makes one object for all the keys
        times, failed = device.times, len(device.failed)
        device.values.update(sample.values)
        for key in sample.values:
            times[key] = time
        if failed:
            device.failed -= sample.values.keys()
        if sample.blanks or sample.broken:
            for key in filter(self._quantities.__contains__, _unsound(sample)):
                times.setdefault(key, time)  # so that its absence is noticed from now on
                if not sample.is_outdated or sample.may_be_current:
                    device.failed.add(key)
        return len(device.failed) > failed

    def _set_aside_broken(self, sample: Sample, key: str, value: float) -> None:
        sample.values = sample.values.copy()
        if self._quantities[key].low <= value <= self._quantities[key].high:
            sample.values[key] = copysign(HUGE, value)
        else:
            sample.broken = (sample.broken or {}) | {key: value}
            del sample.values[key]


def set_aside_late(sample: Sample) -> None:
    device = sample.device
    sample.late = {
        key: value
        for key, value in sample.values.items()
        if outdates(device, device.times.get(key, NEVER), sample)
    }
    sample.values = {key: value for key, value in sample.values.items() if key not in sample.late}


def _unsound(sample: Sample) -> list[str]:
    return [*sample.blanks, *(sample.broken or ())]
