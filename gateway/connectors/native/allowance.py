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
        self._left: dict[str, float] = {}
        self._filled_at: dict[str, float] = {}
        self._excused_at: dict[tuple[str, ...], float] = {}

    @classmethod
    def for_readings(cls, settings: Settings) -> Self:
        intake = settings.intake
        return cls(intake.rate, intake.burst, cls(intake.rate, intake.backlog))

    @classmethod
    def for_events(cls) -> Self:
        return cls(EVENT_RATE, EVENT_BURST)

    def thin(self, device: str, readings: list[Reading]) -> list[Reading]:
        left = self._left.get(device, 0) - len(readings)
        if left > 0:
            self._left[device] = left
            return readings
        now = time.monotonic()
        left, kept = self._refill(device, now), []
        for reading in readings:
            if self._backlog and reading.arrived - reading.time > HISTORY_AFTER:
                kept += self._backlog.thin(device, [reading])
            elif left >= 1:
                left -= 1
                kept.append(reading)
            elif self._is_excused(reading, now):
                kept.append(reading)
        self._left[device] = left
        return kept

    def _refill(self, device: str, now: float) -> float:
        if len(self._filled_at) >= MOST_TRACKED:
            self._left, self._filled_at, self._excused_at = {}, {}, {}
        earned = (now - self._filled_at.get(device, -inf)) * self.rate
        self._filled_at[device] = now
        return min(self._left.get(device, 0) + earned, self._burst)

    def _is_excused(self, reading: Reading, now: float) -> bool:
        if not is_emergency(reading.values):
            return False
        key = reading.device, *[flag for flag in FLAGS if reading.values.get(flag)]
        if now - self._excused_at.get(key, -inf) < EMERGENCY_EVERY:
            return False
        self._excused_at[key] = now
        return True
