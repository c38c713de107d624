"""Judges how fast each monitored point moves, as far as its noise lets that be known."""

from collections import defaultdict
from math import inf
from typing import Final, NamedTuple, Self

from detector.settlement.rate import plain_rate, real_rate
from gateway.config.limits import Limit
from gateway.config.settlement import Controls, control_of
from gateway.model.days import day_of
from gateway.model.events import Severity
from gateway.model.quantities import QUANTITIES
from gateway.model.times import DAY, HOUR
from gateway.model.wording import text
from gateway.monitor.conditions import WHOLE_AREA, Condition, is_worse
from gateway.monitor.devices import Device, Sample
from gateway.monitor.rules.ground.noise import Noises
from gateway.monitor.rules.ground.point_alerts import (
    RESTATE_AFTER,
    is_over,
    is_stale,
    point_condition,
    report,
)
from gateway.monitor.rules.ground.settlement_series import NoiseFilter, Point
from gateway.monitor.site import Site

RULES: Final = ("rate", "scatter")  # every rule of this file, as `Point.rule` takes them
# To stop chatter, an alert clears at the third calm reading, but within these times of the last fast one.
LEAST_STANDS: Final = 3 * HOUR
MOST_STANDS: Final = 2.5 * DAY
MOST_DOUBTED: Final = 0.5  # of the control rate: the share of a rate that noise may explain


class Pace(NamedTuple):
    """A point's rates, a day."""

    measured: float | None  # None with one reading
    real: float  # as far as the noise cannot explain it
    noise: float


class Rates:
    def __init__(self, site: Site) -> None:
        self._site, self._book = site, site.book
        self._filters: defaultdict[str, NoiseFilter] = defaultdict(NoiseFilter)
        self._noises = Noises()

    def take_over(self, old: Self) -> None:
        self._filters, self._noises = old._filters, old._noises

    def forget(self, point: Point) -> None:
        self._filters.pop(point.key, None)
        self._noises.forget(point)

    def level(self, point: Point, controls: Controls) -> float:
        """The point's new reading, with a sensor's noise taken out."""
        least_jump = control_of(controls.rate) if controls.rate else inf
        return self._filters[point.key].take(point.time, point.total, least_jump)

    def pace(self, point: Point, limit: Limit) -> Pace:
        series = point.series()
        noise = self._noises.of(point, series)
        return Pace(plain_rate(series), real_rate(series, noise, control_of(limit)), noise)

    def share(self, point: Point, controls: Controls, pace: Pace | None = None) -> float | None:
        """Of the control rate, or None if there is no rate to judge. It changes nothing."""
        if controls.rate is None or (
            is_stale(self._site, point) and not self._book.condition(point.rule("rate"), point.name)
        ):
            return None
        (rate, real, _), control = pace or self.pace(point, controls.rate), control_of(controls.rate)
        return None if rate is None else max(abs(real) / control, min(abs(rate) / control, MOST_DOUBTED))

    def judge(self, source: Sample | Device, point: Point, limit: Limit | None, pace: Pace | None) -> bool:
        """Says whether to save the point at once."""
        if limit is None or pace is None:
            for rule in RULES:
                self._resolve(source, point, rule)
            return False
        is_raised = self._judge_real(source, point, limit, pace.real)
        return self._judge_scatter(source, point, limit, pace) or is_raised

    def catch_up(self, source: Sample, point: Point, controls: Controls, since: float) -> None:
        """Judge the rows between `since` and the last, as far as their alerts would still stand."""
        if (limit := controls.rate) is None:
            return
        fast_at = point.fast_at
        for time, rate in self._recent(point, limit, since).items():
            is_fast = not limit.recovered(abs(rate), limit.first_level)
            if is_fast and time < point.time and (then := point.as_of(time)):
                self._judge_real(source, then, limit, rate)
                fast_at = time
        point.fast_at = fast_at

    def judge_afresh(self, source: Sample, point: Point, controls: Controls) -> None:
        """After a correction, an alert keeps only what the recent readings still show."""
        self.forget(point)
        point.doubted_at, rule, limit = point.time, point.rule("rate"), controls.rate
        if not (limit and (standing := self._book.condition(rule, point.name))):
            return
        time, rate = max(self._recent(point, limit, -inf).items(), key=lambda each: abs(each[1]))
        if standing.severity not in limit.passed(abs(rate)):
            self._resolve(source, point, "rate")
        elif round(rate, 3) != standing.details["rate"] and (then := point.as_of(time)):
            self._book.revise(rule, point.name, self._condition(source, then, limit, standing.severity, rate))

    def _recent(self, point: Point, limit: Limit, since: float) -> dict[float, float]:
        """The real rate at each of its last readings, by time."""
        series, since = point.series(), max(since, point.time - _stands(point))
        noise = self._noises.of(point, series)
        return {
            time: real_rate(series[:count], noise, control_of(limit))
            for count, (time, _) in enumerate(series, 1)
            if time > since
        }

    def _judge_real(self, source: Sample | Device, point: Point, limit: Limit, rate: float) -> bool:
        """An alert keeps its highest severity until it clears."""
        rule, name = point.rule("rate"), point.name
        standing = self._book.condition(rule, name)
        if limit.recovered(abs(rate), limit.first_level):
            if standing and is_over(point.fast_at, point.time, _stands(point)):
                self._resolve(source, point, "rate")
            return False
        if is_stale(self._site, point) and not standing:
            return False
        is_later, point.fast_at = point.time - point.fast_at >= LEAST_STANDS, point.time
        if not (passed := limit.passed(abs(rate))):
            return False
        severity = passed[-1]
        if is_worse(severity, standing):
            condition = self._condition(source, point, limit, severity, rate)
            report(self._site, rule, name, condition)
            return True
        is_as_bad = standing and standing.is_alarm and severity == standing.severity
        is_answered = standing and self._book.standing[name][rule].is_answered
        if is_later and is_as_bad and is_answered and _has_begun_again(point, limit):
            self._book.sound_again(rule, name, self._condition(source, point, limit, severity, rate))
            return True
        return False

    def _judge_scatter(self, source: Sample | Device, point: Point, limit: Limit, pace: Pace) -> bool:
        """A rate that would sound but for the noise asks for a new reading, in one advisory for its area."""
        rule, rate, noise = point.rule("scatter"), pace.measured or 0.0, pace.noise
        standing = self._book.condition(rule, point.name)
        real = self._book.condition(point.rule("rate"), point.name)
        is_sounding = real and real.is_alarm
        if is_sounding or "warning" not in limit.passed(abs(rate)):
            if standing and (is_sounding or is_over(point.doubted_at, point.time, MOST_STANDS)):
                self._resolve(source, point, "scatter")
            return False
        if is_stale(self._site, point) and not standing:
            return False
        point.doubted_at = point.time
        if standing and point.time - standing.time < RESTATE_AFTER:
            return False
        what = text("scatter.what", item=text(f"quantity.{point.way(rate)}"))
        why = text(
            "scatter.why", rate=f"{round(abs(rate), 2):g}", noise=f"{round(noise, 2):g}", unit=point.unit
        )
        details = {"measured_rate": round(rate, 3), "noise": round(noise, 3), "unit": f"{point.unit}/day"}
        action = text("scatter.action")
        condition = point_condition(self._site, source, point, "advisory", what, why, action, details)
        self._book.report(rule, point.name, condition, WHOLE_AREA)
        return True

    def _resolve(self, source: Sample | Device, point: Point, rule: str) -> None:
        time = source.time if isinstance(source, Sample) else self._site.now.time
        self._book.resolve(point.rule(rule), point.name, time)

    def _condition(
        self, source: Sample | Device, point: Point, limit: Limit, severity: Severity, rate: float
    ) -> Condition:
        level, unit = limit.levels[severity], point.unit
        why = text("settlement.rate", rate=f"{round(abs(rate), 2):g}", limit=f"{level:g}", unit=unit)
        if point.time < self._site.devices.known[point.name].times.get(point.quantity, -inf) - LEAST_STANDS:
            why = text("point.until", why=why, day=day_of(point.time))
        details = {"rate": round(rate, 3), "limit": level, "unit": f"{unit}/day"}
        what, action = text(f"fast.{point.way(rate)}"), QUANTITIES[point.quantity].action(severity)
        return point_condition(self._site, source, point, severity, what, why, action, details)


def _stands(point: Point) -> float:
    return min(max(LEAST_STANDS, 2.5 * point.interval()), MOST_STANDS)


def _has_begun_again(point: Point, limit: Limit) -> bool:
    series = point.series()
    return abs(plain_rate(series[:-1]) or 0) < limit.first_level <= abs(plain_rate(series) or 0)
