"""Whether one gas at one place is rising steadily to a level, and when it will get there.

More is worse here: for a gas that is bad when it falls, give the negatives.
"""

from dataclasses import dataclass, field
from itertools import pairwise
from math import fsum, inf, sqrt
from statistics import fmean, linear_regression
from typing import Final, NamedTuple

SPACING: Final = 10.0  # s over which a fast head's readings are averaged into one point
# s. The first outlasts a lorry's exhaust and a sensor's response. The second finds a rise in more noise.
WINDOWS: Final[tuple[float, ...]] = (120.0, 300.0)
PARTS: Final = 4  # a window is judged by the means of its parts, whose errors are nearly independent
STUDENT_T: Final = 2.92  # one-sided 95% for PARTS - 2 degrees of freedom
EVEN: Final = 0.5  # the least share of the whole slope between any two parts; a step or a puff has less
CALM: Final = 0.05  # the share of the way to the level within which the air counts as steady
LONGEST_GAP: Final = 330.0  # s between readings; after more, the past says nothing

Point = tuple[float, float]  # a time and a value


class Forecast(NamedTuple):
    seconds: float  # until the level, at the present rise
    rate: float  # a second
    is_sure: bool  # the rise is even, beyond noise, and not about to level off short of the level


@dataclass(slots=True)
class Rise:
    """Steady air costs two comparisons, and keeps no history.

    >>> methane = Rise(level=1.0, least=0.1)
    >>> for time in range(0, 130, 10):
    ...     is_new = methane.add(time, 0.002 * time)
    >>> methane.forecast(horizon=600) is None
    True
    >>> for time in range(130, 190, 10):
    ...     is_new = methane.add(time, 0.002 * time)
    >>> round(methane.forecast(horizon=600).seconds)
    320
    """

    level: float
    least: float  # a smaller rise within a window is never told from noise
    steady: float = 0.0  # the value at which the air last stood
    low: float = inf  # from here to `high` it still stands there
    high: float = -inf
    time: float = -inf
    value: float = 0.0
    points: list[Point] = field(default_factory=list)  # since it left `steady`
    pending: list[Point] = field(default_factory=list)  # readings that are yet to make a point

    def add(self, time: float, value: float) -> bool:
        """Take a reading, and say whether there is a new point to forecast from."""
        before, self.time = self.time, time
        if not 0 <= time - before <= LONGEST_GAP or value < self.low:
            self._stand_at(value)
        elif self.points:
            return self._extend(time, value)
        elif value > self.high:
            self.points.append((before, self.value))
            return self._extend(time, value)
        self.value = value
        return False

    def forget(self) -> None:
        """The next reading is of other air."""
        self.time = -inf

    def forecast(self, horizon: float) -> Forecast | None:
        """None unless the level is within twice `horizon` seconds. Only one within `horizon` is sure."""
        unsure = None
        for window in WINDOWS:
            found = self._fit(window, horizon)
            if found and found.is_sure:
                return found
            unsure = unsure or found
        return unsure

    def _stand_at(self, value: float) -> None:
        band = max(CALM * (self.level - value), self.least / 4)
        self.steady, self.value, self.low, self.high = value, value, value - band, value + band
        self.points.clear()
        self.pending.clear()

    def _extend(self, time: float, value: float) -> bool:
        points, pending = self.points, self.pending
        pending.append((time, value))
        if time - points[-1][0] < 0.9 * SPACING + (time - pending[0][0]) / 2:
            return False
        points.append(_mean(pending))
        pending.clear()
        if (longest := self._last(WINDOWS[-1])) is not None:
            points[:] = longest
            first, last = _part(longest, 0)[1], _part(longest, PARTS - 1)[1]
            if abs(last - first) < (self.high - self.low) / 4 and abs(value - last) < self.high - self.steady:
                self._stand_at(last)
        return True

    def _last(self, window: float) -> list[Point] | None:
        """The fewest points that span a window. A slow head's span more."""
        points = self.points
        for start in range(len(points) - PARTS, -1, -1):
            if points[-1][0] - points[start][0] >= window:
                return points[start:]
        return None

    def _fit(self, window: float, horizon: float) -> Forecast | None:
        points = self._last(window)
        if points is None or points[-1][1] - points[0][1] < self.least:
            return None
        parts = [_part(points, number) for number in range(PARTS)]
        times, means = zip(*parts, strict=True)
        rate, start = linear_regression(times, means)
        left = max(0.0, self.level - points[-1][1])
        if rate <= 0 or left > rate * 2 * horizon:
            return None
        scatter = sum((mean - start - rate * time) ** 2 for time, mean in parts) / (PARTS - 2)
        error = sqrt(scatter / sum((time - fmean(times)) ** 2 for time in times))
        rates = [(b - a) / (then - when) for (when, a), (then, b) in pairwise(parts)]
        is_sure = (
            left <= (rate - STUDENT_T * error) * horizon
            and min(rates) >= EVEN * rate
            and points[-1][1] >= means[-1]
            and means[-1] + _still_to_come(parts, rates) >= self.level
        )
        return Forecast(left / rate, rate, is_sure)


def _mean(points: list[Point]) -> Point:
    count = len(points)
    return fsum([time for time, _ in points]) / count, fsum([value for _, value in points]) / count


def _part(points: list[Point], number: int) -> Point:
    return _mean(points[len(points) * number // PARTS : len(points) * (number + 1) // PARTS])


def _still_to_come(parts: list[Point], rates: list[float]) -> float:
    """Mixed air nears its final level exponentially, so a rate that falls tells how far it will yet rise."""
    slowing = min(sqrt(rates[-1] / rates[0]), rates[-1] / rates[-2])
    return (parts[-1][1] - parts[-2][1]) * slowing / (1 - slowing) if slowing < 1 else inf
