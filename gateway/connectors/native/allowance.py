"""How fast one device may send. Past that its readings are thinned, so that its alarms still come."""

import time
from math import inf
from typing import Self

from gateway.config.settings import Settings
from gateway.model.quantities import FLAGS, is_emergency
from gateway.model.readings import Reading

EVENT_RATE, EVENT_BURST = 10.0, 1000  # a second, and at once
HISTORY_AFTER = 60.0  # s; readings this old are a backlog, which has an allowance of its own
EMERGENCY_EVERY = 1.0  # s. One that follows sooner finds its alert standing
MOST_TRACKED = 50_000  # devices


class Bucket:
    def __init__(self) -> None:
        self.left = 0.0
        self.filled_at = -inf


class Allowance:
    """A token bucket for each device. It is refilled only when empty, which spares the hot path the clock.

    >>> allowance = Allowance(rate=1, burst=3)
    >>> len(allowance.thin("w1", [Reading("w1", 0, 0, {"co": 1})] * 10))
    3
    """

    def __init__(self, rate: float, burst: int, backlog: "Allowance | None" = None) -> None:
        self.rate = rate
        self._burst = burst
        self._backlog = backlog
        self._buckets: dict[str, Bucket] = {}
        self._excused_at: dict[tuple[str, ...], float] = {}

    @classmethod
    def for_readings(cls, settings: Settings) -> Self:
        intake = settings.intake
        return cls(intake.rate, intake.burst, cls(intake.rate, intake.backlog))

    @classmethod
    def for_events(cls) -> Self:
        return cls(EVENT_RATE, EVENT_BURST)

    def thin(self, device: str, readings: list[Reading]) -> list[Reading]:
        bucket = self._buckets.get(device) or self._new_bucket(device)
        count = float(len(readings))
        if bucket.left > count:
            bucket.left -= count
            return readings
        now = time.monotonic()
        left, kept = min(bucket.left + (now - bucket.filled_at) * self.rate, self._burst), []
        for reading in readings:
            if self._backlog and reading.arrived - reading.time > HISTORY_AFTER:
                kept += self._backlog.thin(device, [reading])
            elif left >= 1:
                left -= 1
                kept.append(reading)
            elif self._is_excused(reading, now):
                kept.append(reading)
        bucket.left, bucket.filled_at = left, now
        return kept

    def _new_bucket(self, device: str) -> Bucket:
        if len(self._buckets) >= MOST_TRACKED:
            self._buckets, self._excused_at = {}, {}
        bucket = self._buckets[device] = Bucket()
        return bucket

    def _is_excused(self, reading: Reading, now: float) -> bool:
        if not is_emergency(reading.values):
            return False
        key = reading.device, *[flag for flag in FLAGS if reading.values.get(flag)]
        if now - self._excused_at.get(key, -inf) < EMERGENCY_EVERY:
            return False
        self._excused_at[key] = now
        return True
