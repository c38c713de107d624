"""Effort as a changing position shows it, for a tag that reports no motion."""

from dataclasses import dataclass
from typing import Final

from detector.wearer.channel import FRESH_SECONDS

LEG_SECONDS: Final = 20.0
"""Positions are averaged over this long, in which a walker gets further than their noise."""

SLOWEST: Final = 0.5
FASTEST: Final = 2.2
"""m/s on foot. Slower is a drifting position, and faster is a vehicle or a leap."""

LEGS: Final = 3
"""Legs in a row, one way, that make a walk. A hop to another access point shows in two at most."""

RISE_SECONDS: Final = 240.0
"""A pulse has settled this long after setting off. A later rise has another cause, as a passenger's has."""

MOST_LIFT: Final = 40.0
"""Beats/min that walking can add, in boots and up a ramp."""

LIFT_RISE: Final = 0.5
LIFT_FALL: Final = 0.2
"""Beats/min a second. A pulse comes down more slowly than it rises."""


@dataclass(slots=True)
class Walk:
    """A wearer's last legs along the tunnel, and the `lift` of their pulse that walking explains."""

    lift: float = 0.0
    area: str | None = None
    began: float = 0.0  # the present leg
    count: int = 0
    positions: float = 0.0  # with `clocks`, its sums
    clocks: float = 0.0
    last_position: float | None = None  # with `last_clock`, the means of the leg before
    last_clock: float = 0.0
    legs: int = 0  # in a row at walking pace, negative towards the portal
    set_off_at: float = 0.0

    def add(self, clock: float, area: str | None, position: float) -> bool:
        """Take a position in metres. Says whether it completes a leg, which `end_leg` must then end."""
        if area != self.area or self._is_stale(clock):  # metres in one area mean nothing in another
            self.area, self.last_position = area, None
            self._begin_leg(clock)
        self.count += 1
        self.positions += position
        self.clocks += clock
        return clock - self.began >= LEG_SECONDS

    def end_leg(self, clock: float, rise: float) -> None:
        """`rise` is the beats/min over the usual that walking might explain."""
        self._count_leg(self.positions / self.count, self.clocks / self.count)
        seconds = clock - self.began
        most = 0.0
        if abs(self.legs) >= LEGS:
            may_rise = clock - self.set_off_at <= RISE_SECONDS
            most = min(self.lift + LIFT_RISE * seconds, MOST_LIFT) if may_rise else self.lift
        self.lift = max(min(rise, most), self.lift - LIFT_FALL * seconds, 0.0)
        self._begin_leg(clock)

    def expire(self, clock: float) -> None:
        """Without positions, no walk is known to go on."""
        if self._is_stale(clock):
            self.lift = 0.0

    def _count_leg(self, position: float, clock: float) -> None:
        speed = 0.0
        if self.last_position is not None and clock > self.last_clock:
            speed = (position - self.last_position) / (clock - self.last_clock)
        way = 0 if not SLOWEST <= abs(speed) <= FASTEST else 1 if speed > 0 else -1
        if way * self.legs <= 0:
            self.legs, self.set_off_at = 0, self.last_clock
        self.legs += way
        self.last_position, self.last_clock = position, clock

    def _begin_leg(self, clock: float) -> None:
        self.began, self.count, self.positions, self.clocks = clock, 0, 0.0, 0.0

    def _is_stale(self, clock: float) -> bool:
        return clock - self.began > FRESH_SECONDS
