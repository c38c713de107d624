"""How high a wearer's pulse goes in the bouts of work that their tag cannot see."""

from dataclasses import dataclass
from typing import Final

from detector.wearer.baseline import UNSEEN_WORK_CEILING
from detector.wearer.walk import MOST_LIFT

NEAR: Final = 10.0
"""Beats/min within which two pulses are about the same."""

FADE: Final = 0.02
"""Beats/min a minute, so that a bout is forgotten in two or three shifts."""


@dataclass(slots=True)
class Bouts:
    """A bout is a rise that came down again by itself, with no alarm."""

    reached: float = 0.0
    peak: float = 0.0  # of the rise that has yet to come down

    def add_minute(self, pulse: float, usual: float, alarmed: bool) -> None:
        self.reached = max(self.reached - FADE, 0.0)
        if alarmed:
            self.peak = 0.0
        elif pulse > usual + NEAR:
            self.peak = max(self.peak, pulse)
        else:
            self.reached, self.peak = max(self.reached, min(self.peak, UNSEEN_WORK_CEILING)), 0.0

    def familiar(self, usual: float) -> float:
        """The highest pulse that looks like another bout. A greater rise than a walk gives never does."""
        return min(self.reached + NEAR, usual + MOST_LIFT, UNSEEN_WORK_CEILING)
