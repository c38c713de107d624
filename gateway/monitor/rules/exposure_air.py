"""Which air a person is taken to have breathed. The live sums and the reports both ask here."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from typing import NamedTuple

from gateway.model.quantities import Quantity
from gateway.model.times import MINUTE
from gateway.monitor.belief.heads import GasHead
from gateway.monitor.devices import AIR_STANDS
from gateway.monitor.layout import Layout
from gateway.monitor.rules.zone_air import REACH

SHELF = "annulments"

Place = tuple[str | None, int | None]  # an area and a zone
Reach = list[tuple[Place, int]]  # each place, and how many zones away it is
ZonesNear = Callable[[str | None, int], Reach]


class GasLevel(NamedTuple):
    min: float
    mean: float
    max: float


@dataclass(slots=True)
class Annulment:
    """Whole minutes of one quantity that count for nothing: at one head, or else for one wearer."""

    number: int
    quantity: str
    since: float
    until: float
    device: str | None
    wearer: str | None
    name: str  # of the head or the person, at the time
    reason: str
    by: str
    time: float
    reinstated_by: str | None = None
    reinstated_at: float | None = None
    reinstated_why: str | None = None

    def covers(self, minute: float) -> bool:
        return self.since <= minute < self.until


class StandingAir:
    """One quantity, a minute at a time. A level stands for 15 minutes, and is then unknown, never clean."""

    def __init__(
        self, quantity: Quantity, annulments: Iterable[Annulment], heads: Mapping[str, GasHead]
    ) -> None:
        self._quantity = quantity
        self._annulments = [
            each for each in annulments if each.quantity == quantity.key and not each.reinstated_by
        ]
        # A dead cell reads as clean air, and would hide the next nearest head.
        self._void = [(each.device, each.since, each.until) for each in self._annulments if each.device]
        if quantity.group == "gas":
            self._void += [(name, *span) for name, head in heads.items() for span in head.unfit_spans()]
        self._levels: dict[str, tuple[float, GasLevel]] = {}
        self._reaches: dict[str, Reach] = {}
        self._nearest: dict[Place, list[str]] = {}

    def take(self, minute: float, device: str, level: GasLevel) -> None:
        if level.mean >= self._quantity.low:  # or else the sensor is broken
            self._levels[device] = minute, level

    def at(self, minute: float) -> dict[str, GasLevel]:
        """By device. A level that is annulled, or an unfit head's, does not stand on afterwards either."""
        levels = {
            device: level for device, (time, level) in self._levels.items() if minute - time <= AIR_STANDS
        }
        for device, since, until in self._void:
            if device in levels and (since <= minute < until or since <= self._levels[device][0] < until):
                del levels[device]
        return levels

    def annulled_wearers(self, minute: float) -> set[str]:
        return {each.wearer for each in self._annulments if each.wearer and each.covers(minute)}

    def by_place(
        self,
        levels: Mapping[str, GasLevel],
        places: Mapping[str, Place],
        zones_near: ZonesNear,
        wanted: Iterable[Place],
    ) -> dict[Place, GasLevel]:
        """Of those wanted. A zone with no sensor takes the worst of the nearest, along the open ways."""
        reaches = {}
        for device in levels:
            area, zone = places[device]
            if zone:
                reaches[device] = zones_near(area, zone)
        if reaches != self._reaches:  # most minutes have the sensors of the last, in the same places
            self._reaches, self._nearest = reaches, _nearest(reaches)
        return {
            place: levels[devices[0]] if len(devices) == 1 else self._worst([levels[one] for one in devices])
            for place in wanted
            if (devices := self._nearest.get(place))
        }

    def _worst(self, levels: list[GasLevel]) -> GasLevel:
        lows, means, highs = zip(*levels, strict=True)
        return GasLevel(min(lows), reduce(self._quantity.worst, means), max(highs))


def _nearest(reaches: Mapping[str, Reach]) -> dict[Place, list[str]]:
    """The devices that are nearest to each place."""
    found: dict[Place, tuple[int, list[str]]] = {}
    for device, reach in reaches.items():
        for place, away in reach:
            if place not in found or away < found[place][0]:
                found[place] = away, [device]
            elif away == found[place][0]:
                found[place][1].append(device)
    return {place: devices for place, (_, devices) in found.items()}


def reach_in(layout: Layout) -> ZonesNear:
    """Until the layout changes. Where there is just one area, whatever names none is in it."""

    @cache
    def near(area: str | None, zone: int, is_the_only: bool) -> Reach:
        found: Reach = [*layout.zones_near(layout.implied(area), zone, REACH)]
        return found + [((None, each), away) for (_, each), away in found if is_the_only]

    return lambda area, zone: near(area, zone, not layout.has_several_areas)


def minutes_in(span: float) -> int:
    return max(1, round(span / MINUTE))
