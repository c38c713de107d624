"""Effort: how much of a raised pulse and a warm skin the wearer's movement explains."""

from dataclasses import dataclass
from typing import Final

from detector.wearer.channel import FRESH_SECONDS

MOVING_G: Final = 0.015
"""A resting wrist stays under about 0.01 g. One that grips a tool or a handlebar shows little more."""

ACTIVITY_SECONDS: Final = 180.0
"""The share of time in motion is averaged over about this long."""

FIDGETING_SHARE: Final = 0.4
WORKING_SHARE: Final = 0.7
"""Seated people move in bursts and working people without pause. Effort grows from 0 to 1 between these."""

RECOVERY_SECONDS: Final = 600.0
"""A pulse takes about this long to come down after long work, and less after a short bout."""


@dataclass(slots=True)
class Effort:
    """Effort from 0 to 1. It rests on how steadily the wrist moves, since how hard says little."""

    level: float = 0.0
    activity: float = 0.0
    fatigue: float = 0.0
    moving: bool = False
    moved_at: float = 0.0
    heard_at: float | None = None

    def update(self, clock: float, elapsed: float, motion: float | None, alarmed: bool) -> None:
        """Move on by `elapsed` seconds."""
        if motion is not None:
            self.heard_at = clock
            if motion > MOVING_G:
                self.moving, self.moved_at = True, clock
            else:
                self.moving = False
        elif self.heard_at is None:
            return
        elif not self.known(clock):
            self.moving = False

        moving, half = 1.0 if self.moving else 0.0, elapsed * 0.5
        self.activity += (moving - self.activity) * elapsed / (ACTIVITY_SECONDS + half)
        if self.activity >= WORKING_SHARE:
            work = 1.0
        elif self.activity <= FIDGETING_SHARE:
            work = 0.0
        else:
            work = (self.activity - FIDGETING_SHARE) / (WORKING_SHARE - FIDGETING_SHARE)
        self.fatigue += (work - self.fatigue) * elapsed / (RECOVERY_SECONDS + half)
        # Moving about does not explain what was wrong before it began; only long work comes to count.
        self.level = self.fatigue if alarmed or self.fatigue > work else work

    def known(self, clock: float) -> bool:
        """Whether the tag reports motion."""
        return self.heard_at is not None and clock - self.heard_at <= FRESH_SECONDS
