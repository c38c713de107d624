"""How much each monitored point's readings scatter."""

from collections import defaultdict
from statistics import median
from typing import Final

from detector.settlement.noise import FULL_COUNT, LEARNT_FROM, Noise, TimedLevel, noise_of
from gateway.monitor.rules.ground.settlement_series import Point

MOST_NEIGHBOURS: Final = 30


class Noises:
    """A point's neighbours are the last read of those that measure the same in its area."""

    def __init__(self) -> None:
        self._own: dict[str, tuple[list[TimedLevel], Noise]] = {}  # with the levels that it is from
        self._neighbours: defaultdict[tuple[str, str | None], dict[str, float]] = defaultdict(dict)

    def forget(self, point: Point) -> None:
        self._own.pop(point.key, None)
        self._neighbours[point.quantity, point.area].pop(point.key, None)

    def of(self, point: Point, series: list[TimedLevel]) -> float:
        """The standard deviation of one level. The current one is left out, so it cannot excuse itself."""
        key, levels = point.key, series[-LEARNT_FROM - 1 : -1]
        neighbours = self._neighbours[point.quantity, point.area]
        learnt_from, own = self._own.get(key) or ([], Noise())
        if levels != learnt_from:
            own = noise_of(levels)
            self._own[key] = levels, own
            neighbours.pop(key, None)
            if own.is_known:
                neighbours[key] = own.deviation
            if len(neighbours) > MOST_NEIGHBOURS:
                del neighbours[next(iter(neighbours))]
        if own.residuals >= FULL_COUNT:
            return own.among(0)
        return own.among(median([each for other, each in neighbours.items() if other != key] or [0]))
