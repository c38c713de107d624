"""Tells a point's real rate from its noise. Times are in seconds, and rates are a day."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import count
from math import sqrt
from operator import itemgetter
from statistics import fmean, linear_regression
from typing import Final

from detector.settlement.noise import TimedLevel

DAY: Final = 86_400.0
ERRORS: Final = 3.5  # standard errors of a movement, beyond which it is real
CONFIRMING_ERRORS: Final = 3.0  # the same, for a jump that two readings show
MOST_EXCUSED: Final = 3.0  # days at the control rate; a larger movement is real, however noisy the point
USUAL_OVER: Final = 7  # days that give the usual rate
MOST_USUAL: Final = 0.4  # of the control rate
SLOWEST: Final = 0.75  # of the control rate: a rate is taken over as many days as this one needs to show
BEFORE_JUMP: Final = 10  # readings that give the line which a jump has left
DENSE: Final = 9000.0  # s; three levels within this time are a sensor's

_time = itemgetter(0)


def plain_rate(levels: Sequence[TimedLevel], days: float = 1) -> float | None:
    """The rate at the last of `levels` since about so many days before, noise and all.

    >>> plain_rate([(0, 1), (2 * DAY, 5)]), plain_rate([(0, 1), (60, 5)])
    (2.0, 4.0)
    """
    return max((round(moved / span, 6) for moved, span in _movements(levels, days)), key=abs, default=None)


def real_rate(levels: Sequence[TimedLevel], noise: float, control_rate: float) -> float:
    """The fastest rate at the last of `levels` that is not its usual one plus noise, or else 0.

    `noise` is the standard deviation of one reading. Here it may explain one day's 4 mm, but not two days':

    >>> real_rate([(0, 0), (DAY, 4)], 1, 3), real_rate([(0, 0), (DAY, 4), (2 * DAY, 8)], 1, 3)
    (0.0, 4.0)
    """
    usual = plain_rate(levels[:-1], USUAL_OVER) or 0.0

    def excused(way: float, span: float) -> float:
        expected = min(abs(usual), MOST_USUAL * control_rate) * span if way * usual > 0 else 0
        return min(ERRORS * sqrt(2) * noise + expected, MOST_EXCUSED * control_rate)

    rates = [0.0]
    for days in count(1):
        rates += [
            moved / span for moved, span in _movements(levels, days) if abs(moved) >= excused(moved, span)
        ]
        if excused(usual, days) <= SLOWEST * control_rate * days:
            break
    if days > 1:
        rates.append(_confirmed_jump(levels, noise))
    fastest = max(rates, key=abs)
    return round(fastest, 6)


def _movements(levels: Sequence[TimedLevel], days: float) -> list[tuple[float, float]]:
    """The movement, and the days that it took, since the levels on both sides of so many days ago.

    Both, so that a long gap does not water down a new movement. Less than a day counts as a whole one.
    """
    found = []
    if levels:
        now, level = levels[-1]
        after = bisect_right(levels, now - days * DAY, key=_time)
        for at in after - 1, after:
            if 0 <= at < len(levels) - 1:
                found.append((level - _despiked(levels, at), max(1, (now - levels[at][0]) / DAY)))
    return found


def _despiked(levels: Sequence[TimedLevel], at: int) -> float:
    """A sensor's glitch must not count again a day later, as the start of a movement."""
    is_dense = 0 < at < len(levels) - 2 and levels[at + 1][0] - levels[at - 1][0] <= DENSE
    return sorted((levels[at - 1][1], levels[at][1], levels[at + 1][1]))[1] if is_dense else levels[at][1]


def _confirmed_jump(levels: Sequence[TimedLevel], noise: float) -> float:
    """The rate of a jump at the last level but one, if the last bears it out. Or else 0.

    Two readings after it and a line through those before show a smaller jump than one reading on each side.
    """
    before, after = levels[-BEFORE_JUMP - 2 : -2], levels[-2:]
    if len(before) < 3:
        return 0.0
    left, base = before[-1]
    jump, now = (level - base for _, level in after)
    if jump * now <= 0:
        return 0.0
    times = [time - left for time, _ in before]
    slope, start = linear_regression(times, [level for _, level in before])
    then, middle = fmean(time for time, _ in after) - left, fmean(times)
    off_line = fmean(level for _, level in after) - start - slope * then
    variance = 1 / 2 + 1 / len(times) + (then - middle) ** 2 / sum((time - middle) ** 2 for time in times)
    if (off_line if jump > 0 else -off_line) < CONFIRMING_ERRORS * noise * sqrt(variance):
        return 0.0
    return (min(jump, now) if jump > 0 else max(jump, now)) / max(1, (after[0][0] - left) / DAY)
