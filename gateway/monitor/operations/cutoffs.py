"""Cut-offs: outputs that trip on a quantity, and stay so until a person resets them.

The open alert is the latch. So it is saved at once, and no answer to it or to a gas alarm releases the relay.
"""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Literal, Self

from gateway.config.cutoffs import CUTOFFS, Trip
from gateway.model.alert_kinds import AlertKind
from gateway.model.commands import Note, Refused
from gateway.model.readings import Name, Tick
from gateway.model.wording import Text, duration, text
from gateway.monitor.conditions import Condition
from gateway.monitor.devices import Device, Sample
from gateway.monitor.operations.air_test import NODE_COVERS, AirTest, ByHand, Spot
from gateway.monitor.rules.hand_tests import ALARMS_FOR, HandTest, HandTests
from gateway.monitor.scope import Scope
from gateway.monitor.site import Part, Site

CUTOFF = AlertKind("cutoff", "environment", is_impersonal=True)


class Cutoffs(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._trips: dict[str, Trip] = site.settings.connectors.get(CUTOFFS, {})
        self._quantities = site.settings.all_quantities
        self.reads = frozenset(key for trip in self._trips.values() for key in trip.levels)
        self._tests = site.part(HandTests)
        self._next_test = self._tests.next_number()
        self._known_at: dict[tuple[str, str], float] = {}  # by head and quantity; the last value that counted

    def take_over(self, old: Self) -> None:
        self._known_at = old._known_at

    def start(self) -> None:
        """Before any relay is driven, so that power does not come back by itself after a long stop."""
        for name, trip in self._trips.items():
            for device, key, why in self._past_level(trip):
                spot = Spot(device.name, key, device.area, device.position, device.times[key])
                self._trip(name, trip, why, spot)
        self.tick(self._site.now)

    def read(self, sample: Sample) -> None:
        is_current = sample.may_be_current and not sample.retained
        for name, trip in self._trips.items():
            for key, level in trip.levels.items():
                value = sample.given(key) if is_current else sample.values.get(key)
                if value is None or not self._is_past(key, value, level):
                    continue
                areas = sample.doubt.areas if sample.doubt else (sample.area,)
                if any(self._follows(trip, sample.device, area) for area in areas):
                    spot = Spot(sample.name, key, sample.area, sample.position, sample.time, not sample.doubt)
                    self._trip(name, trip, self._describe(sample, key, value, level), spot)

    def tick(self, now: Tick) -> None:
        while test := self._tests.numbered(self._next_test):
            self._next_test += 1
            if not test.scope and test.entered - test.clock <= ALARMS_FOR:
                self._follow_hand_test(test)
        for name, trip in self._trips.items():
            if not self._latch(name) and (why := next(self._unknowns(trip, trip.unknown_after), None)):
                self._trip(name, trip, why)

    def reset(self, command: "ResetCutoff") -> None:
        """A hand-held value speaks for a place that no head measures. It never stands in for a head."""
        name, by_hand = command.name, command.gas
        if (latch := self._latch(name)) is None:
            latched = [each.details["name"] for _, _, each in self._book.members(CUTOFF.name)]
            raise Refused(text("cutoff.not_latched", name=name, latched=latched or text("list.none")))
        test = AirTest(self._site, by_hand)
        outlet = latch.details["outlet"]
        for trip in (each for own, each in self._trips.items() if own == name or each.outlet == outlet):
            for why in self._objections(trip, by_hand):
                raise Refused(text("cutoff.refused", name=name, why=why))
        for spot in latch.details["spots"]:
            test.check_spot(Spot(**spot))
        alert = self._book.standing[_subject(name)][CUTOFF.name]
        self._book.move(alert, "cleared", self._site.now.time, command.by, command.note)
        command.log_test(self._site, Scope(latch.area), "all_clear")

    def resting_on(self, head: Device) -> dict[str, Trip]:
        """Those that will trip if the head stays out of service."""
        return {
            name: trip
            for name, trip in self._trips.items()
            for key in trip.levels
            if not self._latch(name) and head in (heads := self._heads(trip, key))
            if not self._is_covered(head, [each for each in heads if self._is_known(each, key)])
        }

    def _follow_hand_test(self, test: HandTest) -> None:
        layout, detector = (
            self._site.layout,
            Device(test.instrument or "?", test.subject, test.area, test.position),
        )
        for name, trip in self._trips.items():
            for key, level in trip.levels.items():
                value = test.gas.get(key)
                if (
                    value is not None
                    and self._is_past(key, value, level)
                    and layout.may_be_same(trip.area, test.area)
                ):
                    spot = Spot(detector.name, key, test.area, test.position, test.time)
                    self._trip(name, trip, self._describe(detector, key, value, level), spot)

    def _latch(self, name: str) -> Condition | None:
        return self._book.condition(CUTOFF.name, _subject(name))

    def _trip(self, name: str, trip: Trip, why: Text, spot: Spot | None = None) -> None:
        """The alert tells of the first gas, and keeps each place that must be shown clean."""
        latch = self._latch(name)
        spots = latch.details["spots"] if latch else []
        if spot and any(self._is_same(spot, Spot(**each)) for each in spots):
            return
        time = spot.time if spot else self._site.now.time
        if latch is None or not spots:
            message, action = text("cutoff.tripped", name=name, why=why), text("cutoff.action")
            tripped = Condition(CUTOFF.name, "warning", message, action, time, area=trip.area)
        else:
            tripped = replace(latch, time=time)
        spots = [*spots, asdict(spot)] if spot else spots
        tripped = replace(tripped, details={"name": name, "outlet": trip.outlet, "spots": spots})
        (self._book.revise if latch else self._book.report)(CUTOFF.name, _subject(name), tripped)

    def _is_same(self, one: Spot, other: Spot) -> bool:
        if one.quantity != other.quantity:
            return False
        if one.position is None or other.position is None:
            return (one.device, one.position) == (other.device, other.position)
        return self._site.layout.distance(one.area, one.position, other.area, other.position) <= NODE_COVERS

    def _follows(self, trip: Trip, device: Device, area: str | None) -> bool:
        """A device whose area is unknown may be in any. A tag in the lamp room is in none."""
        if trip.devices:
            return device.name in trip.devices
        return not (device.is_wearable and device.is_out) and self._site.layout.may_be_same(trip.area, area)

    def _is_past(self, key: str, value: float, level: float) -> bool:
        return value < level if self._quantities[key].worse == "low" else value >= level

    def _measuring(self, trip: Trip, key: str) -> list[Device]:
        known = self._site.devices.known.values()
        return [each for each in known if key in each.times and self._follows(trip, each, each.area)]

    def _heads(self, trip: Trip, key: str) -> list[Device]:
        """Tags come and go, so one is relied on only if it is named."""
        return [each for each in self._measuring(trip, key) if trip.devices or not each.is_wearable]

    def _is_covered(self, head: Device, working: list[Device]) -> bool:
        stands_in = self._site.devices.stands_in
        return any(stands_in(each, head) and not self._is_under_test(each) for each in working)

    def _is_known(self, device: Device, key: str, grace: float = 0.0) -> bool:
        """A detector may speak only when its flag changes."""
        now, is_flag = self._site.now.time, self._quantities[key].is_flag
        if key not in device.values:
            return False
        is_standing = is_flag and not (device.is_silent or key in device.failed)
        if is_standing or self._site.devices.is_current(device, key, now):
            self._known_at[device.name, key] = now if is_flag else device.times[key]
            return True
        # Not `times` alone, which goes on while the values of an unfit head are withheld.
        head = self._site.devices.heads.known.get(device.name)
        last = min(device.times[key], device.tested_until) if head and head.is_unfit else device.times[key]
        return abs(now - self._known_at.setdefault((device.name, key), last)) < grace

    def _is_under_test(self, device: Device) -> bool:
        head = self._site.devices.heads.known.get(device.name)
        return bool(head and head.running)

    def _past_level(self, trip: Trip) -> Iterator[tuple[Device, str, Text]]:
        for key, level in trip.levels.items():
            for device in self._measuring(trip, key):
                if self._is_known(device, key) and self._is_past(key, device.values[key], level):
                    yield device, key, self._describe(device, key, device.values[key], level)

    def _unknowns(self, trip: Trip, grace: float) -> Iterator[Text]:
        """Each head counts, since a sound one at the portal says nothing of the face."""
        layout, seen = self._site.layout, set[str]()
        for key in trip.levels:
            quantity = self._quantities[key].name
            heads = self._heads(trip, key)
            seen.update(head.name for head in heads)
            working = [head for head in heads if self._is_known(head, key, grace)]
            for head in heads:
                if grace and self._is_under_test(head) and self._is_covered(head, working):
                    self._known_at[head.name, key] = self._site.now.time
                elif head not in working:
                    why = text("cutoff.unknown", quantity=quantity, device=head.name)
                    yield text("cutoff.unknown_for", why=why, time=duration(grace)) if grace else why
            is_anywhere = trip.devices or not trip.area
            if not any(
                is_anywhere or layout.implied(head.area) == layout.spelling(trip.area or "")
                for head in working
            ):
                yield text("cutoff.no_head", quantity=quantity)
        for name in sorted(set(trip.devices) - seen):
            yield text("cutoff.never_heard", device=name)

    def _objections(self, trip: Trip, by_hand: dict[str, float]) -> Iterator[Text]:
        yield from (why for _, _, why in self._past_level(trip))
        for key in sorted(by_hand.keys() & trip.levels.keys()):
            if self._is_past(key, by_hand[key], trip.levels[key]):
                yield self._worded(key, by_hand[key], trip.levels[key], text("air.by_hand"))
        yield from self._unknowns(trip, 0.0)

    def _describe(self, source: Sample | Device, key: str, value: float, level: float) -> Text:
        place = self._site.layout.describe(source.area, source.position)
        return self._worded(key, value, level, text("cutoff.source", place=place, device=source.name))

    def _worded(self, key: str, value: float, level: float, source: Text) -> Text:
        quantity = self._quantities[key]
        if quantity.is_flag:
            return text("cutoff.flag", quantity=quantity.name, source=source)
        side = "limit.under" if quantity.worse == "low" else "limit.over"
        passed, shown = text(side, level=f"{level:g} {quantity.unit}"), f"{value:g} {quantity.unit}"
        return text("cutoff.level", quantity=quantity.name, value=shown, source=source, passed=passed)


class ResetCutoff(ByHand):
    """Lets the power come back, once the air is known to be clean."""

    do: Literal["reset_cutoff"] = "reset_cutoff"
    name: Name
    note: Note | None = None

    def carry_out(self, site: Site) -> None:
        site.part(Cutoffs).reset(self)


def _subject(name: str) -> str:
    return f"cutoff/{name}"
