"""The last hours' levels and whereabouts, by the minute. Averages are worked out from them afresh."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import Final, Self

from mypy_extensions import mypyc_attr

from gateway.config.limits import SHORT_TERM
from gateway.model.readings import Tick
from gateway.model.times import MINUTE, minute_of
from gateway.monitor.devices import AIR_STANDS, NEVER, Sample
from gateway.monitor.presence import Presence, Presences
from gateway.monitor.rules.exposure_air import (
    SHELF,
    Annulment,
    GasLevel,
    Place,
    StandingAir,
    minutes_in,
    reach_in,
)
from gateway.monitor.site import Part, Site

STANDS: Final = int(AIR_STANDS)

Spot = tuple[Place, float, str | None]  # what a crew shares


@dataclass(slots=True)
class HeadMinute:
    """What one device measured in a minute."""

    place: Place
    sums: dict[str, tuple[int, float]] = field(default_factory=dict)  # by quantity: a count and a total
    is_expected: bool = False  # a blast's fumes in an empty heading, which its own average leaves out


@dataclass(slots=True)
class Crew:
    """Those who were underground for the same seconds of a minute, and breathed the same air."""

    place: Place
    seconds: float
    tag: str | None  # if it has a sensor of its own
    wearers: list[str]


@dataclass(slots=True)
class LoggedMinute:
    heads: dict[str, HeadMinute] = field(default_factory=dict)
    crews: list[Crew] = field(default_factory=list)
    is_over: bool = False


@mypyc_attr(acyclic=True)
class Sighting:
    def __init__(self, sample: Sample, tag: str | None, inside_since: float) -> None:
        self.area, self.zone = sample.area, sample.zone
        self.tag = tag
        self.inside_since = inside_since
        # If so, newer places are known, and it shows only that the tag has a sensor.
        self.is_outdated = sample.is_outdated


@dataclass(slots=True)
class Booking:
    """A level is None where it was not measured, or has been annulled."""

    names: list[str]  # of wearers, or of a fixed head
    seconds: float
    level: float | None


@dataclass(slots=True)
class Breathed:
    average: float = 0.0
    measured: float = 0.0  # s, like the next
    unmeasured: float = 0.0


class ExposureLog(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.annulments = site.journal.saved(SHELF, Annulment)
        self._minutes = site.journal.saved("exposure_minutes", LoggedMinute)  # by when each began
        self._presences = site.part(Presences)
        limits = site.settings.exposure_limits.values()
        self._keys = frozenset(limit.quantity for limit in limits)
        self._bits = site.devices.values.bits_of(self._keys)
        self._kept = minutes_in(max([SHORT_TERM, *(limit.average for limit in limits)])) * MINUTE + STANDS
        self._booked: defaultdict[str, dict[int, list[Booking]]] = defaultdict(dict)  # by quantity and minute
        self._doses: dict[tuple[str, float], dict[str, Breathed]] = {}  # by quantity and span
        # Late ones, by minute and wearer.
        self._sightings: defaultdict[int, dict[str, Sighting]] = defaultdict(dict)
        self._late_from: int | None = None
        self.revision = 0  # rises whenever an average may have changed
        over = (int(start) + MINUTE for start, minute in self._minutes.items() if minute.is_over)
        self._open = max(over, default=minute_of(site.now.time))  # the minute that is running
        self.measured = {
            key for device in site.devices.known.values() for key in self._keys.intersection(device.times)
        }

    def take_over(self, old: Self) -> None:
        self._open = old._open

    def review_layout(self) -> None:
        self._zones_near = reach_in(self._site.layout)

    def read(self, sample: Sample) -> None:
        if self._open - self._kept <= sample.time < self._open and sample.is_wearable:
            self._note_sighting(sample)
        if sample.mentions & self._bits and (sample.stamped or not sample.retained):
            self._note_levels(sample, minute_of(sample.time))

    def tick(self, now: Tick) -> None:
        running = minute_of(now.time)
        if running < self._open - MINUTE:
            self._move_back(self._open - running)
        if running > self._open:
            self._end_minutes(running)
        if self._sightings and self.measured:
            self._correct_crews(min(self._sightings))
        self._sightings.clear()
        if self._late_from is not None:
            self.book_again(self._late_from)
            self._late_from = None

    def identify(self, tag: str, wearer: str) -> None:
        for start, minute in self._minutes.items():
            is_there = any(wearer in crew.wearers for crew in minute.crews)
            for crew in minute.crews:
                if tag in crew.wearers:
                    crew.wearers.remove(tag)
                    crew.wearers += [] if is_there else [wearer]
                    self._minutes.touch(start)
        presence = self._presences.known.get(tag) or self._presences.known.get(wearer)
        for number, annulment in self.annulments.items():
            if annulment.wearer == tag and presence and presence.inside and annulment.until > presence.since:
                annulment.wearer = wearer
                self.annulments.touch(number)
        self.book_again(NEVER)

    def book_again(self, since: float) -> None:
        for key, booked in self._booked.items():
            self._booked[key] = {start: each for start, each in booked.items() if start < since}
        self._doses.clear()
        self.revision += 1

    def may_reach(self, key: str, span: float, level: float) -> bool:
        """No average is higher than the highest level in it, so on most days none need be worked out."""
        for start in range(self._window(span).start - STANDS, self._open, MINUTE):
            for head in minute.heads.values() if (minute := self._minutes.get(str(start))) else ():
                if (found := head.sums.get(key)) and found[1] >= level * found[0]:
                    return True
        return False

    def doses(self, key: str, span: float) -> dict[str, Breathed]:
        """By wearer or fixed head, up to the last whole minute."""
        if (key, span) not in self._doses:
            self._doses[key, span] = _add_up(self._bookings(key, span), minutes_in(span) * MINUTE)
        return self._doses[key, span]

    def _bookings(self, key: str, span: float) -> Iterator[Booking]:
        booked, window = self._booked[key], self._window(span)
        if missing := [start for start in window if start not in booked]:
            self._book_minutes(key, missing[0])
        for start in window:
            yield from booked[start]

    def _window(self, span: float) -> range:
        return range(self._open - minutes_in(span) * MINUTE, self._open, MINUTE)

    def _minute(self, start: int) -> LoggedMinute:
        name = str(start)
        return self._minutes.get(name) or self._minutes.setdefault(name, LoggedMinute())

    def _book_minutes(self, key: str, since: int) -> None:
        quantity, booked = self._site.settings.all_quantities[key], self._booked[key]
        devices = self._site.devices
        air, known = StandingAir(quantity, self.annulments.values(), devices.heads.known), devices.known
        heads: dict[str, HeadMinute] = {}
        for start in range(since - STANDS, self._open, MINUTE):
            minute = self._minutes.get(str(start)) or LoggedMinute()
            heads |= minute.heads
            for name, head in minute.heads.items():
                if found := head.sums.get(key):
                    air.take(start, name, GasLevel(*[found[1] / found[0]] * 3))
            if start < since or start in booked:
                continue
            levels = air.at(start)
            booked[start] = [
                Booking([name], MINUTE, max(0.0, level.mean))
                for name, level in levels.items()
                if name in known and not (known[name].is_wearable or heads[name].is_expected)
            ]
            places = {name: heads[name].place for name in levels}
            wanted = [crew.place for crew in minute.crews]
            around = air.by_place(levels, places, self._zones_near, wanted) if wanted else {}
            annulled = air.annulled_wearers(start)
            for crew in minute.crews:
                level = levels.get(crew.tag or "") or around.get(crew.place)
                booked[start] += _book_crew(crew, max(0.0, level.mean) if level else None, annulled)

    def _end_minutes(self, running: int) -> None:
        """Several end at once after the gateway has been stopped."""
        oldest = running - self._kept
        for start in range(max(self._open, oldest), running, MINUTE) if self.measured else ():
            if (crews := self._crews(start)) or str(start) in self._minutes:
                minute = self._minute(start)
                minute.crews, minute.is_over = crews, True
                self._minutes.touch(str(start))
        for name in [name for name in self._minutes if not oldest <= int(name) < running + STANDS]:
            self._minutes.remove(name)
        for key, booked in self._booked.items():
            self._booked[key] = {start: each for start, each in booked.items() if start >= oldest}
        self._open = running
        self.book_again(running)

    def _crews(self, start: int) -> list[Crew]:
        spots: dict[str, Spot] = {}
        before = self._minutes.get(str(start - MINUTE)) or LoggedMinute()
        were_in = {wearer for crew in before.crews for wearer in crew.wearers}
        for wearer, presence in self._presences.people().items():
            until_turn = min(max(presence.since - start, 0), MINUTE)
            seconds = MINUTE - until_turn if presence.inside else until_turn if wearer in were_in else 0
            if seconds:
                place, tag = self._place_and_sensor(presence, start)
                spots[wearer] = place, seconds, tag
        return _as_crews(spots)

    def _place_and_sensor(self, presence: Presence, start: int) -> tuple[Place, str | None]:
        tag = self._site.devices.known.get(presence.tag or "")
        if tag is None:
            return (None, None), None
        is_heard = start - minute_of(tag.time) <= STANDS
        place = (presence.area, presence.zone) if is_heard else (None, None)
        return place, None if self._keys.isdisjoint(tag.times) else tag.name

    def _note_levels(self, sample: Sample, start: int) -> None:
        values = sample.late | sample.values if sample.late else sample.values
        if start < self._open - self._kept or not (keys := self._keys.intersection(values)):
            return
        heads, place = self._minute(start).heads, (sample.area, sample.zone)
        head = heads.get(sample.name) or heads.setdefault(sample.name, HeadMinute(place))
        head.place, head.is_expected = place, head.is_expected or sample.is_harmless
        for key in keys:
            count, total = head.sums.get(key, (0, 0.0))
            head.sums[key] = count + 1, total + values[key]
            self.measured.add(key)
        if start < self._open:
            self._minutes.touch(str(start))
            self._late_from = min(start, self._late_from or start)

    def _note_sighting(self, sample: Sample) -> None:
        presence = self._presences.known.get(sample.wearer)
        if presence and sample.name not in self._site.devices.vehicles:
            tag = None if self._keys.isdisjoint(sample.device.times) else sample.name
            seen = Sighting(sample, tag, presence.since if presence.inside else inf)
            self._sightings[minute_of(sample.time)][sample.wearer] = seen

    def _correct_crews(self, since: int) -> None:
        """A tag's backlog shows where its wearer was in minutes that have already been booked."""
        standing: dict[str, tuple[int, Sighting]] = {}
        for start in range(max(since, self._open - self._kept), self._open, MINUTE):
            standing = {wearer: each for wearer, each in standing.items() if start - each[0] <= STANDS}
            standing |= {wearer: (start, seen) for wearer, seen in self._sightings[start].items()}
            if not standing:
                continue
            minute = self._minute(start)
            spots = {
                name: (crew.place, crew.seconds, crew.tag) for crew in minute.crews for name in crew.wearers
            }
            for wearer, (_, seen) in standing.items():
                seconds = (
                    spots[wearer][1] if wearer in spots else min(MINUTE, start + MINUTE - seen.inside_since)
                )
                if seconds > 0:
                    place = (
                        spots[wearer][0] if seen.is_outdated and wearer in spots else (seen.area, seen.zone)
                    )
                    spots[wearer] = place, seconds, seen.tag
            minute.crews, minute.is_over = _as_crews(spots), True
            self._minutes.touch(str(start))
        self.book_again(since)

    def _move_back(self, seconds: int) -> None:
        """The gateway's clock has been set back. What people have breathed still counts."""
        minutes = {int(start): minute for start, minute in self._minutes.items()}
        for start in minutes:
            self._minutes.remove(str(start))
        for start, minute in minutes.items():
            self._minutes.put(str(start - seconds), minute)
        self._open -= seconds
        self.book_again(NEVER)


def _as_crews(spots: dict[str, Spot]) -> list[Crew]:
    crews: defaultdict[Spot, list[str]] = defaultdict(list)
    for wearer, spot in spots.items():
        crews[spot].append(wearer)
    return [Crew(*spot, wearers) for spot, wearers in crews.items()]


def _book_crew(crew: Crew, level: float | None, annulled: set[str]) -> list[Booking]:
    if not annulled:
        return [Booking(crew.wearers, crew.seconds, level)]
    return [Booking([name], crew.seconds, None if name in annulled else level) for name in crew.wearers]


def _add_up(bookings: Iterable[Booking], span: float) -> dict[str, Breathed]:
    """Time outside adds nothing, as in an occupational exposure limit. A crew is summed only once."""
    of_crews: defaultdict[tuple[str, ...], Breathed] = defaultdict(Breathed)
    for booking in bookings:
        dose = of_crews[tuple(booking.names)]
        if booking.level is None:
            dose.unmeasured += booking.seconds
        else:
            dose.measured += booking.seconds
            dose.average += booking.level * booking.seconds
    doses: defaultdict[str, Breathed] = defaultdict(Breathed)
    for crew, shared in of_crews.items():
        for name in crew:
            dose = doses[name]
            dose.average += shared.average
            dose.measured += shared.measured
            dose.unmeasured += shared.unmeasured
    for dose in doses.values():
        dose.average = round(dose.average / span, 9)
    return dict(doses)
