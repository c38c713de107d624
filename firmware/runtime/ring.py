"""Readings that wait for the gateway's confirmation, packed in memory that is claimed once."""

import math
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

HOLDS_AT_LEAST_MS = 11 * 60_000
USUAL_BYTES = 6000
TIME_MASK = 0xFFFFFFFF
SEQ_MASK = 0xFFFF  # far more than the ring spans
# These take two bytes, as a count of so many steps to the unit. All others take four, as floats.
STEPS = {"area": 1, "battery": 10, "body_temp": 100, "heart_rate": 10, "motion": 5000, "pulse_quality": 100}
NO_STEPS, MOST_STEPS = -0x8000, 0x7FFF

CONFIRMED, UNSENT, OVERDUE, SENT = 0, 1, 2, 3


def covers(ranges: list[list[int]], seq: int) -> bool:
    for first, last in ranges:  # noqa: SIM110 - a generator is slow, and this runs for each waiting reading
        if first <= seq <= last:
            return True
    return False


def _pack(value: float | None, steps: int) -> float:
    if value is None or not math.isfinite(value):
        return NO_STEPS if steps else float("nan")
    return max(-MOST_STEPS, min(round(value * steps), MOST_STEPS)) if steps else value


def _unpack(number: float, steps: int) -> float | None:
    if steps:
        return None if number == NO_STEPS else number / steps
    return number if math.isfinite(number) else None


class Ring:
    """When it is full the oldest reading gives way, and `dropped` counts it."""

    def __init__(self, keys: list[str], every_ms: int) -> None:
        self._steps = [STEPS.get(key, 0) for key in keys]
        self._format = "<HI" + "".join("h" if steps else "f" for steps in self._steps)  # seq, time, values
        self._size = struct.calcsize(self._format)
        self.capacity = max(HOLDS_AT_LEAST_MS // every_ms, USUAL_BYTES // self._size)
        self.dropped = 0
        self.count = 0
        self._records = bytearray(self.capacity * self._size)
        self._states = bytearray(self.capacity)
        self._oldest = self._newest_seq = 0

    def add(self, seq: int, at: int, values: list[float | None]) -> None:
        if self.count == self.capacity:
            self.dropped += 1
            self._states[self._oldest] = CONFIRMED
            self._release()
        slot = (self._oldest + self.count) % self.capacity
        numbers = [_pack(values[index], steps) for index, steps in enumerate(self._steps)]
        struct.pack_into(
            self._format, self._records, slot * self._size, seq & SEQ_MASK, at & TIME_MASK, *numbers
        )
        self._newest_seq = seq
        self._states[slot] = UNSENT
        self.count += 1

    def oldest_unsent(self, most: int) -> list[int]:
        slots = []
        for slot in self._slots():
            if self._states[slot] == UNSENT:
                slots.append(slot)
                if len(slots) == most:
                    break
        return slots

    def newest_if_unsent(self) -> int | None:
        slot = (self._oldest + self.count - 1) % self.capacity
        return slot if self._states[slot] == UNSENT else None

    def take(self, slot: int, now: int) -> tuple[int, int, list[float | None]]:
        """A reading as it was added, which now counts as sent."""
        self._states[slot] = SENT
        _, at, *numbers = struct.unpack_from(self._format, self._records, slot * self._size)
        values = [_unpack(numbers[index], steps) for index, steps in enumerate(self._steps)]
        return self._seq(slot), now - ((now - at) & TIME_MASK), values

    def confirm(self, ranges: list[list[int]]) -> None:
        for slot in self._slots():
            if covers(ranges, self._seq(slot)):
                self._states[slot] = CONFIRMED
        self._release()

    def lose_patience(self) -> None:
        """What was sent becomes overdue, and what was overdue will be sent again."""
        for slot in self._slots():
            if self._states[slot] > UNSENT:
                self._states[slot] -= 1

    def _seq(self, slot: int) -> int:
        low: int = struct.unpack_from("<H", self._records, slot * self._size)[0]
        return self._newest_seq - ((self._newest_seq - low) & SEQ_MASK)

    def _slots(self) -> "Iterator[int]":
        for index in range(self._oldest, self._oldest + self.count):
            yield index % self.capacity

    def _release(self) -> None:
        while self.count and self._states[self._oldest] == CONFIRMED:
            self._oldest = (self._oldest + 1) % self.capacity
            self.count -= 1
