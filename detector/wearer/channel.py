"""Signal quality: one sensor's values without their spikes, and the signs that it is broken."""

from dataclasses import dataclass
from typing import Final

FRESH_SECONDS: Final = 90.0
"""How long a value speaks for its sensor: the slowest supported rate, a minute, and some jitter."""

DESPIKE_SECONDS: Final = 15.0
"""Readings further apart are taken as they come, since waiting for a second opinion would cost too long."""

JUMP_MEMORY: Final = 20
"""The share of jumps is averaged over about this many readings."""

ERRATIC_SHARE: Final = 0.4
"""Noise across a sensor's range jumps at over half its readings; a person does at hardly any."""

CALM_SHARE: Final = 0.1
"""An erratic sensor is trusted again under this share, so that the verdict does not chatter."""


@dataclass(frozen=True, slots=True)
class SignalLimits:
    """What a healthy signal of one kind does not do."""

    jump: float
    """Change by more than this from one reading to the next."""
    stuck_seconds: float
    """Repeat one value for this long."""


PULSE: Final = SignalLimits(jump=40.0, stuck_seconds=900.0)
SKIN: Final = SignalLimits(jump=3.0, stuck_seconds=3600.0)
"""Steady skin can rest long on one step of a coarse sensor."""


@dataclass(slots=True)
class SignalHistory:
    """The recent past of one sensor."""

    value: float | None = None
    """The latest despiked value."""
    last: float = 0.0
    before_last: float = 0.0
    heard_at: float = 0.0
    unchanged_seconds: float = 0.0
    jump_share: float = 0.0
    erratic: bool = False

    def accept(self, clock: float, raw: float, sensor: SignalLimits) -> float | None:
        """Take a reading and return it despiked, or None while the sensor is erratic."""
        elapsed = clock - self.heard_at
        if self.value is None or elapsed > FRESH_SECONDS:
            self.last = self.before_last = raw
            elapsed = 0.0

        last, value = self.last, raw
        if not -sensor.jump <= raw - last <= sensor.jump:
            self._count(jump=1.0)
            if elapsed <= DESPIKE_SECONDS:
                value = sorted((self.before_last, last, raw))[1]
        elif self.jump_share > 0.0:
            self._count(jump=0.0)
        self.unchanged_seconds = self.unchanged_seconds + elapsed if raw == last else 0.0
        self.before_last, self.last = last, raw
        self.value, self.heard_at = value, clock
        return None if self.erratic else value

    def current(self, clock: float) -> float | None:
        """The latest value, if it is recent and can be trusted."""
        return None if self.erratic or clock - self.heard_at > FRESH_SECONDS else self.value

    def _count(self, jump: float) -> None:
        self.jump_share += (jump - self.jump_share) / JUMP_MEMORY
        self.erratic = self.jump_share > (CALM_SHARE if self.erratic else ERRATIC_SHARE)
