"""How far one quantity has moved in the last minute, with single glitches removed."""

from dataclasses import dataclass, field
from math import sqrt
from typing import Final

WINDOW: Final = 60.0  # s over which a change is measured
SPACING: Final = 5.0  # s between kept points, so a node that reads every second needs no more state
LONGEST_GAP: Final = 20 * 60.0  # s; after three missed readings of the slowest node, the past says nothing


@dataclass(slots=True)
class RecentChange:
    """Works on the median of the last three readings, so it takes two readings to move it.

    >>> temperature = RecentChange()
    >>> for step, value in enumerate([20, 20, 20, 85, 20, 20, 26, 27]):
    ...     temperature.add(step * 5, float(value))
    >>> temperature.level, temperature.change
    (26.0, 6.0)
    """

    level: float | None = None
    """The median, from the third reading on."""
    change: float = 0.0
    """`level` minus its value `WINDOW` earlier."""
    time: float = 0.0
    last: float | None = None
    before_last: float | None = None
    history: list[tuple[float, float]] = field(default_factory=list)
    """(time, level), oldest first. Only the first can be older than `WINDOW`."""

    def add(self, time: float, value: float) -> None:
        """Take a reading. `time` never goes back."""
        self.expire(time)
        first, middle, middle_time = self.before_last, self.last, self.time
        self.before_last, self.last, self.time = middle, value, time
        if first is None or middle is None:
            return
        low, high = (first, middle) if first < middle else (middle, first)
        self.level = level = low if value < low else high if value > high else value
        if not self.history or middle_time - self.history[-1][0] >= SPACING:
            self.history.append((middle_time, level))
        self.change = level - self._level_at(middle_time - WINDOW)

    def expire(self, time: float) -> None:
        """Forget everything if the last reading is too old."""
        if time - self.time > LONGEST_GAP:
            self.level = self.last = self.before_last = None
            self.change = 0.0
            self.history.clear()

    def _level_at(self, start: float) -> float:
        """The level at the window's start. Drops the points that no later window needs."""
        history = self.history
        while len(history) > 1 and history[1][0] <= start:
            del history[0]
        old_time, old_level = history[0]
        if old_time >= start:
            return old_level
        # Air wanders with the square root of time, and so the window gets that share of a step that
        # straddles its start. A linear share would hide a sudden event between a slow node's readings.
        next_time, next_level = history[1]
        return next_level - (next_level - old_level) * sqrt((next_time - start) / (next_time - old_time))
