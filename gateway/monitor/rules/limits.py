"""Fixed limits, which run beside the models and need none."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from math import inf
from typing import Final, Self

from gateway.config.limits import Limit
from gateway.model.events import RANK, Severity
from gateway.model.quantities import Quantity
from gateway.model.readings import Tick
from gateway.model.times import DAY
from gateway.monitor.conditions import WHOLE_AREA, Condition, is_worse
from gateway.monitor.devices import BODY_KEYS, Device, Sample
from gateway.monitor.rules.averages import Averages
from gateway.monitor.rules.limit_conditions import as_outdated, as_stale, is_expected, limit_condition
from gateway.monitor.site import Part, Site

LIMIT: Final = "limit:"  # how the names of rules begin
LATE: Final = "late:"
LATE_NOTICE_STANDS: Final = 600.0  # s
LONGEST_TAG_GAP: Final = 600.0  # s; two readings further apart do not show that a level was held in between


@dataclass(slots=True)
class Excursion:
    """The timers of a value that is past a limit, or has only just recovered."""

    time: float = 0.0
    since: dict[Severity, float] = field(default_factory=dict)
    recovered_at: float | None = None

    def level_held(self, limit: Limit, value: float, time: float) -> Severity | None:
        """Take a value that has not recovered, and give the worst level passed for long enough."""
        self.time, self.recovered_at, reached = time, None, None
        for severity, level in limit.levels.items():
            if limit.passes(value, level):
                self.since[severity] = min(time, self.since.get(severity, time))
                if time - self.since[severity] >= limit.hold:
                    reached = severity
            elif limit.recovered(value, level):
                self.since.pop(severity, None)
        return reached

    def recovered_for(self, time: float) -> float:
        """Take a value that has recovered."""
        self.since.clear()
        self.recovered_at = time if self.recovered_at is None else min(time, self.recovered_at)
        return time - self.recovered_at


@dataclass(frozen=True, slots=True)
class Check:
    """A limit in force. A value from `low` up to `high` does not pass it."""

    rule: str
    limit: Limit
    average: float
    low: float
    high: float

    @classmethod
    def of(cls, rule: str, limit: Limit) -> Self:
        level = float(limit.first_level)
        return cls(rule, limit, limit.average, *((level, inf) if limit.below else (-inf, level)))


class Limits(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._quantities = site.settings.all_quantities
        self._averages = Averages(site)
        self._checks: dict[str, list[Check]] = {}
        for name, limit in site.settings.plain_limits.items():
            if name not in site.settings.exposure_limits:
                self._checks.setdefault(limit.quantity, []).append(Check.of(LIMIT + name, limit))
        self._of_exposure = {LIMIT + name for name in site.settings.exposure_limits}
        self._in_force = {check.rule for checks in self._checks.values() for check in checks}
        self._in_force |= set(map(site.settings.total_rule, site.settings.monitored))
        # Each monitored point has its own limit, so its part judges its values, and is given the late ones.
        self.judge_late_total: Callable[[Sample, str, float], None] = lambda *_: None
        self.calm = {key: _calm_range(self._checks.get(key, [])) for key in self._quantities}
        self.excursions: dict[str, dict[str, Excursion]] = {}  # of the devices that have any, by rule
        # Vital signs meet their limits after their spikes are taken out.
        self.raw_keys = (self._checks.keys() | site.settings.monitored.keys()) - BODY_KEYS
        self._two_way_keys = {key for key, quantity in self._quantities.items() if quantity.opposite}

    def start(self) -> None:
        for rule, subject, condition in self._book.members(LIMIT):
            if condition.is_left_behind or rule in self._of_exposure:
                continue
            if rule in self._in_force:
                self._excursion(subject, rule)
            else:
                self._book.resolve(rule, subject, self._site.now.time)

    def take_over(self, old: Self) -> None:
        gone = old._in_force - self._in_force
        for name, excursions in old.excursions.items():
            for rule in excursions.keys() - gone:
                self.excursions.setdefault(name, {})[rule] = excursions[rule]

    def tick(self, now: Tick) -> None:
        for rule, name, condition in self._book.members(LATE):
            if abs(now.time - condition.details["noticed"]) > LATE_NOTICE_STANDS:
                self._book.resolve(rule, name, now.time)
        for rule, name, condition in (*self._book.members(LIMIT), *self._book.members("air")):
            if rule not in self._of_exposure:
                self._mark_if_stale(rule, name, condition)

    def hand_over(self, tag: Device) -> None:
        for excursion in self.excursions.get(tag.name, {}).values():
            excursion.since.clear()

    def put_away(self, device: Device) -> None:
        self.excursions.pop(device.name, None)

    def is_watching(self, name: str, rule: str) -> bool:
        return rule in self.excursions.get(name, ()) or rule in self._book.standing[name]

    def judge_raw(self, sample: Sample) -> None:
        is_watched = sample.name in self.excursions
        for key, value in sample.values.items():
            if key not in self.raw_keys:
                continue
            low, high = self.calm[key]
            if key in self._two_way_keys:
                self._judge_by_size(sample, key, value)
            elif is_watched or not low <= value < high:
                self.judge(sample, key, value)
        for key, value in sample.late.items() if sample.late else ():
            if key not in self.raw_keys:
                continue
            if not sample.retained:
                self._judge_late(sample, key, value)
            elif self._is_retained_news(sample, key, value):
                news = copy(sample)
                news.may_be_current = True
                self._judge_late(news, key, value)

    def judge(self, sample: Sample, key: str, value: float) -> None:
        for check in self._checks.get(key, ()):
            level = self._level(sample, check, value)
            if not check.low <= level < check.high or sample.name in self.excursions:
                self.apply(sample, check.rule, check.limit, self._quantities[key], level)

    def apply(self, sample: Sample, rule: str, limit: Limit, quantity: Quantity, value: float) -> None:
        """Hold one value against one limit. An alert keeps its highest severity until it clears."""
        name, standing = sample.name, self._book.condition(rule, sample.name)
        is_past = not limit.recovered(value, limit.first_level)
        severity = self._level_held(sample, rule, limit, value) if is_past else None
        if severity and is_expected(sample, quantity):
            severity = "advisory"
        if severity and is_worse(severity, standing):
            condition = limit_condition(self._site, sample, limit, quantity, severity, value, standing)
            self._book.report(rule, name, condition, self._grouping(sample, limit, quantity))
        elif standing and self._is_new(standing, sample, limit, value):
            there = (
                sample if limit.passes(value, limit.first_level) else self._site.at_place_of(standing, sample)
            )
            condition = limit_condition(
                self._site, there, limit, quantity, standing.severity, value, standing
            )
            self._book.update(rule, name, condition)
        if not is_past and self.is_watching(name, rule) and not self._is_from_twin(standing, sample):
            self._recover(sample, rule, limit)

    def apply_size(
        self, sample: Sample, rule: str, limit: Limit, quantity: Quantity, size: float, afresh: bool = False
    ) -> None:
        """After a correction, or with `afresh`, an alert does not keep a level that no longer holds."""
        standing = self._book.condition(rule, sample.name)
        if standing and (afresh or (sample.stamped and standing.time == sample.time)):
            held = limit.levels.get(standing.severity)
            if (held is None or limit.recovered(size, held)) and not self._is_from_twin(standing, sample):
                self._book.resolve(rule, sample.name, sample.time)
            elif afresh:
                condition = limit_condition(self._site, sample, limit, quantity, standing.severity, size)
                self._book.standing[sample.name][rule].peak = None
                self._book.report(rule, sample.name, condition)
        level = self._averages.average(sample, rule, limit.average, size) if limit.average else size
        self.apply(sample, rule, limit, quantity, level)

    def _is_from_twin(self, standing: Condition | None, sample: Sample) -> bool:
        """Whether another device of the same name, in another place, seems to have sent it."""
        site = self._site
        return bool(
            standing and not site.devices.is_single(sample.device) and site.has_left(standing, sample)
        )

    def _grouping(self, sample: Sample, limit: Limit, quantity: Quantity) -> float | None:
        """Two detectors' flags may stand for different gases, so each has its own alert."""
        if quantity.group in ("vital", "alarm") or (sample.is_wearable and limit.average):
            return None
        is_unplaced = sample.is_wearable and sample.position is None
        return WHOLE_AREA if is_unplaced else self._site.settings.group_within

    def _is_new(self, standing: Condition, sample: Sample, limit: Limit, value: float) -> bool:
        """Whether to update a standing alert. A clean value from another place does not."""
        if self._site.has_left(standing, sample):
            return limit.passes(value, limit.first_level)
        if standing.level is None or "stale" in standing.details or "read" in standing.details:
            return True
        change = abs(standing.level.now - (-value if limit.below else value))
        if not standing.is_alarm:
            return change > limit.margin / 2
        return change > 0 or (standing.position, standing.area) != (sample.position, sample.area)

    def _judge_by_size(self, sample: Sample, key: str, value: float) -> None:
        """For a quantity that is bad either way, as settlement is when it is heave."""
        quantity = self._quantities[key]
        if value < 0 and quantity.opposite:
            quantity = replace(quantity, key=quantity.opposite)
        for check in self._checks.get(key, ()):
            self.apply_size(sample, check.rule, check.limit, quantity, abs(value))

    def _level(self, sample: Sample, check: Check, value: float) -> float:
        """What the limit is held against: the value, or its average."""
        return self._averages.average(sample, check.rule, check.average, value) if check.average else value

    def _level_held(self, sample: Sample, rule: str, limit: Limit, value: float) -> Severity | None:
        time = sample.time
        excursion = self._excursion(sample.name, rule)
        if sample.is_wearable and time - excursion.time > LONGEST_TAG_GAP:
            excursion.since.clear()
        return excursion.level_held(limit, value, time)

    def _recover(self, sample: Sample, rule: str, limit: Limit) -> None:
        name = sample.name
        recovered_for = self._excursion(name, rule).recovered_for(sample.time)
        if recovered_for >= limit.clear_after or not self._book.condition(rule, name):
            del self.excursions[name][rule]
            if not self.excursions[name]:
                del self.excursions[name]
            self._site.recover(rule, sample)

    def _excursion(self, name: str, rule: str) -> Excursion:
        return self.excursions.setdefault(name, {}).setdefault(rule, Excursion())

    def _is_retained_news(self, sample: Sample, key: str, value: float) -> bool:
        """An undated one may have come while the gateway was away. The broker repeats it at each start."""
        device = sample.device
        if sample.stamped or value in (device.values.get(key), device.retained.get(key)):
            return False
        device.retained[key] = value
        self._site.devices.known.touch(device.name)
        return True

    def _judge_late(self, sample: Sample, key: str, value: float) -> None:
        """A value that a newer one has outdated can raise an alarm, but never clear one."""
        quantity = self._quantities[key]
        is_old_survey = quantity.group == "ground" and sample.arrived - sample.time > DAY
        is_from_elsewhere = sample.doubt and sample.doubt.is_leap  # and so no earlier row of this point
        if is_old_survey and not is_from_elsewhere and self._site.devices.is_single(sample.device):
            return
        if sample.may_be_current and quantity.monitored:
            self.judge_late_total(sample.as_of_arrival(), key, value)
        for check in self._checks.get(key, ()):
            limit, level = check.limit, quantity.size(value)
            if limit.average or not limit.passes(level, limit.first_level):
                continue
            if sample.may_be_current:
                self.apply(sample.as_of_arrival(), check.rule, limit, quantity, level)
            elif quantity.group in ("gas", "alarm"):
                self._report_outdated_gas(sample, check, quantity, value)

    def _report_outdated_gas(self, sample: Sample, check: Check, quantity: Quantity, value: float) -> None:
        """It came and went while its device was out of contact, so nobody is withdrawn for it."""
        name, rule = sample.name, LATE + check.limit.quantity
        standing = self._book.condition(rule, name)
        severity = min(check.limit.passed(value)[-1], "warning", key=RANK.__getitem__)
        condition = limit_condition(self._site, sample, check.limit, quantity, severity, value)
        is_known = self._book.condition(check.rule, name) or standing
        if not (
            is_known and is_known.level and condition.level and condition.level.now <= is_known.level.peak
        ):
            self._book.report(rule, name, as_outdated(condition, self._site.now.time))

    def _mark_if_stale(self, rule: str, name: str, condition: Condition) -> None:
        device, key = self._site.devices.known.get(name), condition.details.get("quantity")
        if (
            not (device and "value" in condition.details and key in device.times)
            or "stale" in condition.details
        ):
            return
        if not self._site.devices.is_current(device, key, self._site.now.time):
            self._book.update(rule, name, as_stale(condition, self._site.now.time))


def _calm_range(checks: list[Check]) -> tuple[float, float]:
    """The values that pass no limit, and so can be skipped. An average needs every value."""
    if any(check.average for check in checks):
        return inf, -inf
    return (
        max((check.low for check in checks), default=-inf),
        min((check.high for check in checks), default=inf),
    )
