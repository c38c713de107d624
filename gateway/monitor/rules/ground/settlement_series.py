"""A monitored point's series of levels, thinned so that its size is bounded."""

from bisect import bisect_left, bisect_right, insort
from collections import deque
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter
from statistics import median
from typing import Final

from detector.settlement.noise import TimedLevel
from detector.settlement.rate import plain_rate
from gateway.model.point_names import split_depth
from gateway.model.quantities import MONITORED, QUANTITIES
from gateway.model.times import DAY
from gateway.monitor.devices import NEVER

COLLECTION: Final = "settlement"
# One level is kept from each slot: short ones while the rate needs them, and then three a day.
SLOT: Final = 1800.0  # s
OLD_SLOT: Final = DAY / 3
OLD_AFTER: Final = 1.25 * DAY
MOST_LEVELS: Final = 400  # over 100 days of a sensor, or over a year of daily surveys
FILTERED_OVER: Final = 600.0  # s
MOST_FILTERED: Final = 31  # readings
MOST_STEPS: Final = 250  # to learn the noise from; with few, it is now and then far too low
BEYOND_NOISE: Final = 6  # median steps between readings, which is about as many standard deviations

_time = itemgetter(0)


def key_of(name: str, quantity: str) -> str:
    """A point's name in the saved collection."""
    return name if quantity == "settlement" else f"{name}/{quantity}"


@dataclass(frozen=True, slots=True)
class Closure:
    """Who closed a point as stable, when and why."""

    by: str
    time: float
    note: str


@dataclass(slots=True)
class Point:
    """Values are in its quantity's unit."""

    area: str | None = None
    time: float = NEVER  # of the current reading
    total: float = 0.0  # mm, as read
    level: float = 0.0  # mm, with the noise filtered out
    levels: list[TimedLevel] = field(default_factory=list)  # in order of time
    # When the rate alert and the forecast alert were last raised or renewed.
    fast_at: float = NEVER
    nearing_at: float = NEVER
    name: str = ""  # of its device, which may measure several quantities
    quantity: str = "settlement"
    section: str | None = None
    first: TimedLevel | None = None  # its earliest reading, which the series may have lost
    datum: float = 0.0  # from which its total is measured
    is_untyped: bool = False  # it dates from when every sheet's column was stored as settlement
    closed: Closure | None = None
    # When a fast reading was last put down to noise, and when acceleration last showed.
    doubted_at: float = NEVER
    speeding_at: float = NEVER
    overruled: list[TimedLevel] = field(default_factory=list)  # readings corrected or withdrawn by a person

    @property
    def key(self) -> str:
        return key_of(self.name, self.quantity)

    @property
    def movement(self) -> float:
        """What is held against its control value."""
        return round(self.total - self.datum, 9)

    @property
    def depth(self) -> float | None:
        return split_depth(self.name)[1] if MONITORED[self.quantity].has_depth else None

    @property
    def unit(self) -> str:
        return QUANTITIES[self.quantity].unit

    def way(self, movement: float) -> str:
        """The key, under `quantity` and `fast`, of the words for a movement of that sign."""
        return MONITORED[self.quantity].way(movement)

    def rule(self, name: str) -> str:
        """The alert book's name for one of its rules, whose subject is the point's `name`."""
        return f"{self.quantity}_{name}"

    def keep(self, time: float, level: float) -> None:
        """Add a level, in any order. A slot keeps its earliest level, and the same time corrects it."""
        if self.first is None or time <= self.first[0]:
            self.first = time, level
        levels, at = self.levels, bisect_left(self.levels, time, key=_time)
        if at < len(levels) and levels[at][0] // SLOT == time // SLOT:
            levels[at] = time, level
        elif not at or levels[at - 1][0] // SLOT != time // SLOT:
            levels.insert(at, (time, level))
            self._thin(at)

    def series(self) -> list[TimedLevel]:
        """The levels up to the current reading, which is the last."""
        return [*self.levels[: bisect_left(self.levels, self.time, key=_time)], (self.time, self.level)]

    def interval(self) -> float:
        """Seconds since the level before the current one, or 0 if there is none."""
        at = bisect_left(self.levels, self.time, key=_time)
        return self.time - self.levels[at - 1][0] if at else 0.0

    def rate(self) -> float | None:
        """A day, since about a day ago and as measured. `Rates` tells how much of it is real."""
        return plain_rate(self.series())

    def daily(self) -> list[TimedLevel]:
        """Each day's median, up to the current reading."""
        days = [list(day) for _, day in groupby(self.series(), key=lambda level: level[0] // DAY)]
        return [(median(time for time, _ in day), median(mm for _, mm in day)) for day in days]

    def as_of(self, time: float) -> "Point | None":
        """As it stood then, if the series reaches that far back."""
        if time >= self.time > NEVER:
            return self
        if not (count := bisect_right(self.levels, time, key=_time)):
            return None
        then, level = self.levels[count - 1]
        return replace(self, time=then, total=level, level=level, levels=self.levels[:count])

    def _thin(self, added: int) -> None:
        """Keep one level in each old slot. Only those near `added`, or newly old, can need it."""
        levels = self.levels
        old = bisect_left(levels, levels[-1][0] - OLD_AFTER, key=_time)
        first = max(0, min(added, old - int(OLD_AFTER / SLOT) - 1) - 1)
        slots = groupby(levels[first:old], key=lambda level: level[0] // OLD_SLOT)
        levels[first:old] = [next(slot) for _, slot in slots]
        del levels[:-MOST_LEVELS]


class NoiseFilter:
    """Takes the noise out of a sensor that reports often, and lets a jump straight through.

    >>> noise = NoiseFilter()
    >>> [noise.take(second, mm, least_jump=3) for second, mm in enumerate([1.0, 1.5, 0.9, 1.1, 9.0])]
    [1.0, 1.25, 1.0, 1.05, 9.0]
    """

    def __init__(self) -> None:
        self._latest: deque[TimedLevel] = deque(maxlen=MOST_FILTERED)
        self._steps: deque[float] = deque(maxlen=MOST_STEPS)

    def take(self, time: float, value: float, least_jump: float) -> float:
        latest = self._latest
        while latest and latest[-1][0] >= time:  # a correction, or a clock that has stepped back
            latest.pop()
        while latest and latest[0][0] <= time - FILTERED_OVER:
            latest.popleft()
        previous = latest[-1][1] if latest else None
        ranked = sorted([mm for _, mm in latest])
        latest.append((time, value))
        if previous is None:
            return value
        jump = abs(value - _middle(ranked))
        is_real = jump >= least_jump and jump >= BEYOND_NOISE * median(self._steps or [0])
        self._steps.append(abs(value - previous))
        insort(ranked, value)
        return value if is_real else _middle(ranked)


def _middle(ranked: list[float]) -> float:
    """The median of values that are in order already."""
    half = len(ranked) // 2
    return ranked[half] if len(ranked) % 2 else (ranked[half - 1] + ranked[half]) / 2
