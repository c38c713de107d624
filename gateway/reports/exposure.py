"""The gas and dust at each sensor, and what each person was in."""

import sqlite3
from collections.abc import Collection, Iterable
from itertools import chain
from math import inf, nan

import numpy as np

from detector.arrays import Floats
from gateway.config.limits import SHORT_TERM, WORKING_DAY
from gateway.config.settings import Settings
from gateway.model.times import HOUR, MINUTE
from gateway.monitor.belief.heads import GAS_HEADS, GasHead
from gateway.monitor.devices import AIR_STANDS
from gateway.monitor.rules.exposure_air import SHELF, Annulment, GasLevel, Place, StandingAir, ZonesNear
from gateway.reports.attendance import Attendance
from gateway.reports.doses import Dose, Doses, Rows
from gateway.reports.minutes import Minute
from gateway.reports.period import Period
from gateway.reports.places import PastLayout, saved_on

UNKNOWN = GasLevel(nan, nan, nan)
NOWHERE: Place = None, None


Spot = tuple[Place, str]  # with the tag, if that has a sensor of its own


class GasTotals:
    """One quantity. It notes some minutes, and then sums them up at once."""

    def __init__(self, air: StandingAir, spans: set[float]) -> None:
        self.air = air
        self._rows: dict[str, int] = {}  # of the sensors
        self._of_sensors, self._of_people = Doses(spans), Doses(spans)
        self._measured: list[dict[str, GasLevel]] = []  # by minute
        self._breathed: list[GasLevel] = []  # at each spot of each minute

    def note(
        self, levels: dict[str, GasLevel], spots: Collection[Spot], places: dict[str, Place], near: ZonesNear
    ) -> None:
        """A tag's own sensor outranks its zone's."""
        self._measured.append(levels)
        around = self.air.by_place(levels, places, near, [place for place, _ in spots])
        self._breathed += [levels.get(tag) or around.get(place, UNKNOWN) for place, tag in spots]

    def sum_up(self, lengths: Floats, people: Rows, seconds: Floats, spots: Rows) -> None:
        """`lengths` are those of the minutes. `seconds` and the numbers of `spots` are by stay and minute."""
        measured, breathed, self._measured, self._breathed = self._measured, self._breathed, [], []
        sensors = dict.fromkeys(chain.from_iterable(measured))
        rows = np.array([self._rows.setdefault(name, len(self._rows)) for name in sensors], np.intp)
        levels = _array(minute.get(name, UNKNOWN) for name in sensors for minute in measured)
        self._of_sensors.add(rows, np.tile(lengths, (len(rows), 1)), levels.reshape(-1, len(lengths), 3))
        self._of_people.add(people, seconds, _array(breathed)[spots])

    def of_sensors(self) -> dict[str, Dose]:
        return {name: dose for name, row in self._rows.items() if (dose := self._of_sensors.of(row))}

    def of_person(self, row: int) -> Dose | None:
        return self._of_people.of(row)


def _array(levels: Iterable[GasLevel]) -> Floats:
    return np.fromiter(chain.from_iterable(levels), float).reshape(-1, 3)


class ExposureTotals:
    """A tag's place stands for 15 minutes, as a level does."""

    def __init__(
        self,
        database: sqlite3.Connection,
        settings: Settings,
        people: list[Attendance],
        period: Period,
        annulments: list[Annulment],
    ) -> None:
        heads = saved_on(database, GAS_HEADS, GasHead)
        self.hours = range(int((period.start - AIR_STANDS) // HOUR), int(period.end // HOUR) + 1)  # to follow
        self.gases = {
            key: GasTotals(StandingAir(kind, annulments, heads), _spans(settings, key))
            for key, kind in settings.all_quantities.items()
            if kind.is_exposure
        }
        self.minutes_heard = 0
        self.minutes = 0
        self.places: dict[str, Place] = {}
        self._heard: dict[str, float] = {}
        self._sensed: set[GasTotals] = set()  # the others have had no sensor so far, and cost nothing
        self._period = period
        self._layout = PastLayout(database, settings)
        self._annulled = {each.quantity for each in annulments}
        # A row for each stay, as there are too many to go through one by one every minute.
        stays = [stay for person in people for stay in person.stays]
        self._people = np.array([row for row, person in enumerate(people) for _ in person.stays], np.intp)
        self._tags = np.array([stay.tag for stay in stays], object)
        self._wearers = np.array([stay.person or stay.tag for stay in stays], object)
        self._starts = np.array([stay.start for stay in stays])
        self._ends = np.array([stay.end for stay in stays])

    def follow(self, minutes: list[Minute]) -> None:
        """Those of the next hour."""
        minutes = [minute for minute in minutes if minute.start < self._period.end]
        within = [minute for minute in minutes if minute.start + MINUTE > self._period.start]
        self._sensed |= {self.gases[key] for minute in minutes for _, key in minute.levels}
        for minute in minutes[: len(minutes) - len(within)]:
            self._hear(minute)
        if within:
            self._book(within)

    def measured(self) -> list[str]:
        """The quantities that the site had a sensor for."""
        return [key for key, gas in self.gases.items() if gas.of_sensors() or key in self._annulled]

    def of_sensors(self) -> dict[tuple[str, str], Dose]:
        """By device and quantity."""
        return {
            (device, key): dose
            for key, gas in self.gases.items()
            for device, dose in gas.of_sensors().items()
        }

    def of_person(self, row: int) -> dict[str, Dose]:
        return {key: dose for key, gas in self.gases.items() if (dose := gas.of_person(row))}

    def _hear(self, minute: Minute) -> None:
        self.places |= minute.places
        self._layout.hear_of({area for area, _ in minute.places.values()})
        self._heard |= dict.fromkeys(minute.places, minute.start)
        for (device, key), level in minute.levels.items():
            self.gases[key].air.take(minute.start, device, level)

    def _book(self, minutes: list[Minute]) -> None:
        began = np.array([minute.start for minute in minutes], float)
        starts, ends = np.maximum(began, self._period.start), np.minimum(began + MINUTE, self._period.end)
        stays = np.flatnonzero((self._ends > starts[0]) & (self._starts < ends[-1]) & bool(self._sensed))
        seconds = np.minimum(self._ends[stays, None], ends) - np.maximum(self._starts[stays, None], starts)
        tags, spots, count = self._tags[stays].tolist(), np.empty(seconds.shape, np.intp), 0
        for column, minute in enumerate(minutes):
            self._hear(minute)
            self._layout.go_to(ends[column])
            numbers = self._note(minute.start, tags)
            spots[:, column] = numbers
            spots[:, column] += count
            count += max(numbers, default=-1) + 1
        self.minutes += len(minutes)
        self.minutes_heard += sum(bool(minute.places) for minute in minutes)
        for gas in self._sensed:
            counted = seconds.clip(0)
            for column, minute in enumerate(minutes):
                for wearer in gas.air.annulled_wearers(minute.start):
                    counted[self._wearers[stays] == wearer, column] = 0
            gas.sum_up(ends - starts, self._people[stays], counted, spots)

    def _note(self, minute: int, tags: list[str]) -> list[int]:
        """Numbers each tag's spot. Those who share one share the air, which is worked out once."""
        standing = {gas: gas.air.at(minute) for gas in self._sensed}
        sensors, numbers = set[str]().union(*standing.values()), dict[Spot, int]()
        spots = [
            (self.places[tag], tag if tag in sensors else "")
            if minute - self._heard.get(tag, -inf) <= AIR_STANDS
            else (NOWHERE, "")
            for tag in tags
        ]
        numbered = [numbers.setdefault(spot, len(numbers)) for spot in spots]
        for gas, levels in standing.items():
            gas.note(levels, numbers, self.places, self._layout.zones_near)
        return numbered


def annulments_during(database: sqlite3.Connection, period: Period) -> list[Annulment]:
    """With those just before it, whose levels would have stood on into it."""
    found = sorted(saved_on(database, SHELF, Annulment).values(), key=lambda each: each.number)
    return [each for each in found if each.since < period.end and each.until > period.start - AIR_STANDS]


def _spans(settings: Settings, key: str) -> set[float]:
    """An 8-hour limit is held against the whole shift's dose, however long the shift is."""
    spans = {limit.average for limit in settings.plain_limits.values() if limit.quantity == key}
    return {SHORT_TERM} | spans - {0, WORKING_DAY}
