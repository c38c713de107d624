"""Air tests with a hand-held detector: their log, and the alarms that they raise and end.

A tester is no device. Nothing here falls silent, is mustered or enters an exposure.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import inf
from typing import Literal

from gateway.config.limits import Limit
from gateway.config.settings import Settings
from gateway.model.commands import Refused
from gateway.model.events import RANK, Severity
from gateway.model.readings import Tick
from gateway.model.times import DAY, HOUR, MINUTE
from gateway.model.wording import duration, text
from gateway.monitor.conditions import Condition
from gateway.monitor.devices import SAME_PLACE, Device
from gateway.monitor.rules.air_supply import SPEED, AirSupply
from gateway.monitor.rules.limit_conditions import limit_condition
from gateway.monitor.scope import Scope
from gateway.monitor.site import LATE_AFTER, Part, Site

RULE = "hand:"  # how the names of its rules begin
HEAT = "air_temp"
FRESH_FOR = 10 * MINUTE  # for a clean value
ALARMS_FOR = HOUR  # for a bad one, which may be reported only after a long walk out
CORRECTABLE_FOR = 7 * DAY

Occasion = Literal["test", "re_entry", "all_clear"]


@dataclass(slots=True)
class HandTest:
    """Also a line of the journal, from which the log is printed."""

    time: float  # when it was taken
    clock: float  # likewise, on the gateway's clock
    gas: dict[str, float]  # empty for a correction that only strikes out
    by: str
    area: str | None = None
    position: float | None = None
    instrument: str | None = None
    tester: str | None = None
    occasion: Occasion = "test"
    scope: Scope | None = None  # of the all-clear that it came with, in place of a position
    corrects: int | None = None
    reason: str | None = None
    number: int = 0
    entered: float = 0.0  # on the gateway's clock
    past: dict[str, Severity] = field(default_factory=dict)  # by the limits of that day
    is_struck: bool = False

    @property
    def subject(self) -> str:
        return f"air_test/{self.number}"

    @property
    def order(self) -> tuple[float, int]:
        return self.clock, self.number


class HandTests(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.kept = site.journal.saved("hand_tests", HandTest)  # by subject
        self._review_at = -inf

    def tick(self, now: Tick) -> None:
        if now.clock >= self._review_at:
            self._review()

    def record(self, test: HandTest) -> None:
        site = self._site
        test.number, test.entered = self.next_number(), site.now.clock
        for key, value in test.gas.items():
            if limit := limit_passed(site.settings, key, value):
                test.past[key] = limit.passed(value)[-1]
        air = site.part(AirSupply)
        if SPEED in test.gas and test.gas[SPEED] < air.needed(air.scope(test.area))[0]:
            test.past.setdefault(SPEED, "warning")
        if struck := self.numbered(test.corrects):
            struck.is_struck = True
            self.kept.touch(struck.subject)
            if self._book.standing.get(struck.subject):  # or its alarm would pass for old news
                test.entered = struck.entered
        self.kept.put(test.subject, test)
        site.journal.note("air_test", site.now.time, test)
        self._review()
        self._drop_old(newest=test)

    def next_number(self) -> int:
        return 1 + max((test.number for test in self.kept.values()), default=0)

    def numbered(self, number: int | None) -> HandTest | None:
        return self.kept.get(f"air_test/{number}")

    def as_corrected(self, test: HandTest) -> HandTest:
        later = next((each for each in self.kept.values() if each.corrects == test.number), None)
        return self.as_corrected(later) if later else test

    def fresh(self, since: float = -inf) -> list[HandTest]:
        """Those with a place of their own. A value that came with an all-clear was for that alone."""
        now = self._site.now
        if since > now.time + 2 * FRESH_FOR:  # the clock has been set back, and all that is fresh came later
            since = -inf
        return [
            test
            for test in self.kept.values()
            if max(now.clock - test.clock, abs(now.time - test.time)) <= FRESH_FOR
            and test.time >= since
            and not (test.is_struck or test.scope)
        ]

    def unanswered(self) -> Iterator[tuple[HandTest, str, Limit]]:
        """Each value past a limit, unless a later test there was clean."""
        standing = [test for test in self.kept.values() if not test.is_struck]
        for test in standing:
            for key in test.past:
                limit = limit_passed(self._site.settings, key, test.gas[key])
                if limit and not any(self._answers(later, test, key) for later in standing):
                    yield test, key, limit

    def is_sounding(self, test: HandTest, key: str) -> bool:
        return self._book.condition(RULE + key, test.subject) is not None

    def covers(self, test: HandTest, area: str | None, position: float | None, metres: float) -> bool:
        layout = self._site.layout
        if test.scope:
            return layout.shares_area(test.scope, area)
        if test.position is None or position is None:
            return False
        return (
            layout.apart(layout.implied(test.area), test.position, layout.implied(area), position) <= metres
        )

    def _answers(self, later: HandTest, test: HandTest, key: str) -> bool:
        is_clean = later.order > test.order and key in later.gas and key not in later.past
        position = later.position if test.position is None else test.position
        return is_clean and self.covers(later, test.area, position, SAME_PLACE)

    def _review(self) -> None:
        """The alerts follow from the tests, so a correction can end one, or bring one back."""
        site, now, wanted = self._site, self._site.now, set()
        self._review_at = inf
        for test, key, limit in self.unanswered():
            condition = self._condition(test, key, limit)
            if not condition.is_alarm or "noticed" in condition.details:
                if now.clock >= test.entered + FRESH_FOR:
                    continue
                self._review_at = min(self._review_at, test.entered + FRESH_FOR)
            rule = RULE + key
            wanted.add((rule, test.subject))
            if not self._book.condition(rule, test.subject):
                self._book.report(rule, test.subject, condition, site.settings.group_within)
        for rule, subject, _ in self._book.members(RULE):
            if (rule, subject) not in wanted:
                self._book.resolve(rule, subject, now.time)

    def _condition(self, test: HandTest, key: str, limit: Limit) -> Condition:
        site, value, age = self._site, test.gas[key], test.entered - test.clock
        quantity, severity = site.settings.all_quantities[key], limit.passed(value)[-1]
        if key == HEAT and value >= site.settings.air.fire_temp:
            quantity = replace(quantity, alert_kind="air_anomaly", advice="fire_alarm")
        zone = None if test.position is None else site.layout.zone_at(test.position)
        # The alert leaves the site, so the tester and the typed name of the instrument stay in the log.
        detector = Device(f"#{test.number}", test.subject, test.area, test.position, zone)
        found = limit_condition(site, detector, limit, quantity, severity, value)
        message = text("air_test.alarm", message=found.message)
        found = replace(
            found,
            device=None,
            time=test.time,
            late=age > LATE_AFTER,
            message=text("air_test.earlier", message=message, age=duration(age))
            if age > LATE_AFTER
            else message,
            action=text("air_test.action", action=found.action),
            details=found.details | {"air_test": test.number},
        )
        if age <= ALARMS_FOR:
            return found
        return replace(
            found,
            severity=min(severity, "warning", key=RANK.__getitem__),
            action=text("air_test.old_action"),
            details=found.details | {"noticed": test.time + age},
        )

    def _drop_old(self, newest: HandTest) -> None:
        """The journal has them for good. The newest stays, for its number."""
        now = self._site.now.clock
        for test in list(self.kept.values()):
            is_old = now - test.clock > CORRECTABLE_FOR and test is not newest
            if is_old and not self._book.standing.get(test.subject):
                self.kept.remove(test.subject)


def reentry_keys(settings: Settings) -> list[str]:
    return [key for key, each in settings.all_quantities.items() if each.gates_reentry]


def check_measurable(settings: Settings, gas: dict[str, float]) -> None:
    gases = reentry_keys(settings)
    for key, value in sorted(gas.items()):
        if key not in (HEAT, SPEED) and (key not in gases or value < 0):
            raise Refused(text("refused.no_gas", quantity=key, value=value, gases=gases))
        quantity = settings.all_quantities[key]
        is_possible = value in (0, 1) if quantity.is_flag else quantity.low <= value <= quantity.high
        is_off_scale = value > quantity.high and limit_passed(settings, key, value)  # which must still sound
        if not (is_possible or is_off_scale) or 0 < value < quantity.finest_by_hand:
            shown = f"{value:g} {quantity.unit}".strip()
            raise Refused(text("air_test.refused.impossible", quantity=quantity.name, value=shown))


def limit_passed(settings: Settings, key: str, value: float) -> Limit | None:
    """The worst. One value shows neither an average nor how long a level has held."""
    limits = settings.limits_on(key)
    if key == HEAT:
        limits.insert(0, Limit(quantity=HEAT, critical=settings.air.fire_temp))
    passed = [each for each in limits if each.passed(value)]
    return max(passed, key=lambda each: RANK[each.passed(value)[-1]], default=None)
