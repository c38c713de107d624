"""A wearer's usual pulse and skin temperature, and how far a reading departs from them.

Each baseline takes one step a minute towards the median of its recent normal minutes. It rises more
slowly than a worsening worker does, and never past a ceiling, so illness does not become usual. Only
while its first `MINUTES_KEPT` minutes gather is it the median itself.
"""

from dataclasses import dataclass, field
from statistics import median
from typing import Final

MINUTES_KEPT: Final = 15
"""Enough for a median to ignore a wrist sensor's artefacts, which last up to four minutes."""

FEW_MINUTES: Final = 5
"""The least that says anything about a wearer."""

PULSE_FLOOR: Final = 45.0
PULSE_CEILING: Final = 110.0
"""No usual pulse lies outside these. Even under stress, a healthy resting pulse does not stay higher."""

PULSE_DRIFT: Final = 0.2
"""Beats/min a minute. Meals, warmth and the time of day move a resting pulse by about ten in an hour."""

PULSE_STEP: Final = 1.0
"""Beats/min a minute by which the baseline comes down towards `CALM_PULSE`, or is put right."""

UNSEEN_WORK_CEILING: Final = 130.0
"""The ceiling for a tag that reports no motion, whose baseline must take in steady work too."""

CALM_PULSE: Final = 60.0
"""A fall counts from here at most: a pulse that comes down to an ordinary resting one is no collapse."""

FALL_WEIGHT: Final = 2.5
"""A pulse has far less room to fall than to rise."""

STEADY_WANDER: Final = 6.0
"""Beats/min from one minute to the next. A pulse that wanders more is judged that much less keenly."""

MAX_NOISE: Final = 2.0
"""However poor the signal, a rise counts at least half."""

SKIN_FLOOR: Final = 30.0
SKIN_CEILING: Final = 36.0
"""A cold wrist that warms to the floor is ordinary. Skin stays over the ceiling only if the core is hot."""

ORDINARY_SKIN: Final = 37.3
"""Up to here skin may be healthy, so an old alarm about it can be let go."""

WARM_SKIN: Final = 34.0
"""Below this, opening blood vessels explain a drift. Above it they are open already."""

SKIN_STEP: Final = 0.05
WARM_SKIN_RISE: Final = 0.01
"""°C a minute: the step in general, and the rise of a resting wearer's warm skin."""

SKIN_PER_AIR: Final = 0.3
"""°C by which skin follows each °C of warmer air."""

AIR_MINUTES: Final = 60
"""Warmer air is allowed for over about this long, while the skin's baseline catches up."""


@dataclass(slots=True)
class Baseline:
    """The minute means of one quantity, and the usual value that follows them."""

    usual: float | None = None
    minutes: list[float] = field(default_factory=list)
    total: float = 0.0
    count: int = 0

    def add(self, value: float) -> None:
        self.total += value
        self.count += 1

    def end_minute(self) -> float | None:
        """The mean of the minute that has ended, if it had readings."""
        mean = round(self.total / self.count, 2) if self.count else None
        self.total, self.count = 0.0, 0
        return mean

    def _follow(self, mean: float, *, fall: float, rise: float, floor: float, ceiling: float) -> None:
        self.minutes.append(mean)
        target = median(self.minutes[-MINUTES_KEPT:])
        if self.usual is not None and len(self.minutes) > MINUTES_KEPT:
            del self.minutes[0]
            target = min(max(target, self.usual - fall), self.usual + rise)
        self.usual = min(max(target, floor), ceiling)


@dataclass(slots=True)
class PulseBaseline(Baseline):
    """The usual pulse at rest. Until the wearer has been seen at rest, the ceiling stands in for it."""

    noise: float = 1.0
    last_mean: float | None = None
    wanders: list[float] = field(default_factory=list)

    def gauge_noise(self, mean: float) -> None:
        """Take any minute at rest, normal or not: neither a step nor a drift moves the median wander."""
        if self.last_mean is not None:
            self.wanders = [*self.wanders[1 - MINUTES_KEPT :], round(abs(mean - self.last_mean), 2)]
        self.last_mean = mean
        if len(self.wanders) >= FEW_MINUTES:
            self.noise = min(max(median(self.wanders) / STEADY_WANDER, 1.0), MAX_NOISE)

    def learn(self, mean: float, ceiling: float, *, freely: bool) -> None:
        rise = PULSE_STEP if freely else PULSE_DRIFT
        fall = PULSE_STEP if self.usual and self.usual > CALM_PULSE else PULSE_DRIFT
        self._follow(mean, fall=fall, rise=rise, floor=PULSE_FLOOR, ceiling=ceiling)

    def carried_over(self) -> "PulseBaseline":
        """The baseline for a new shift: the old value, which a few normal minutes can outvote."""
        return PulseBaseline(self.usual, [] if self.usual is None else [self.usual] * FEW_MINUTES)

    def departure(self, pulse: float, unexplained: float, lift: float) -> float:
        """Beats/min over (+) or under (−) the usual. Effort and a walk's `lift` explain no fall."""
        usual = self.usual or PULSE_CEILING
        if pulse > usual:
            return (pulse - usual - lift) * unexplained / self.noise if pulse > usual + lift else 0.0
        return 0.0 if pulse >= CALM_PULSE else (pulse - min(usual, CALM_PULSE)) * FALL_WEIGHT


@dataclass(slots=True)
class SkinBaseline(Baseline):
    """The usual skin temperature, and the air that it is usual in."""

    air: float | None = None
    usual_air: float | None = None

    def learn(self, mean: float, *, freely: bool) -> None:
        slow = not freely and self.usual is not None and self.usual >= WARM_SKIN
        rise = WARM_SKIN_RISE if slow else SKIN_STEP
        self._follow(mean, fall=SKIN_STEP, rise=rise, floor=SKIN_FLOOR, ceiling=SKIN_CEILING)
        if self.air is not None:
            usual_air = self.air if self.usual_air is None else self.usual_air
            self.usual_air = usual_air + (self.air - usual_air) / AIR_MINUTES

    def rise(self, skin: float, unexplained: float) -> float:
        """°C over the usual. Cool skin is no departure: a loose strap or a draught gives it."""
        expected = self.usual or SKIN_CEILING
        if self.air is not None and self.usual_air is not None and self.air > self.usual_air:
            expected = min(expected + SKIN_PER_AIR * (self.air - self.usual_air), SKIN_CEILING)
        return (skin - expected) * unexplained if skin > expected else 0.0
