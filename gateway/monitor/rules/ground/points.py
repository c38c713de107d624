"""Follows each monitored point: its total and rate at every reading, and its forecast a few points a tick."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from math import inf
from typing import Final, Self

from gateway.config.settlement import Controls, OwnPoint, control_of
from gateway.model.changes import Replaced
from gateway.model.events import Severity
from gateway.model.names import may_be_same_area
from gateway.model.point_names import wider_names
from gateway.model.readings import Tick
from gateway.model.times import DAY
from gateway.monitor.conditions import is_worse
from gateway.monitor.devices import NEVER, Device, Sample
from gateway.monitor.rules.ground import acceleration
from gateway.monitor.rules.ground.area import Measure
from gateway.monitor.rules.ground.areas import Areas
from gateway.monitor.rules.ground.forecast_warning import judge_forecast
from gateway.monitor.rules.ground.point_alerts import restate
from gateway.monitor.rules.ground.rate import RULES, Pace, Rates
from gateway.monitor.rules.ground.settlement_forecast import Forecasts
from gateway.monitor.rules.ground.settlement_series import COLLECTION, Point, key_of
from gateway.monitor.rules.ground.unwatched import NOTICES, Unwatched, due_at
from gateway.monitor.rules.limits import Limits
from gateway.monitor.site import Part, Site

REVIEWS_A_TICK: Final = 4  # each takes 2 to 4 ms
REVIEW_EVERY: Final = 900.0  # s at most, for a point that keeps reporting. It is saved as often.
LEAST_SHARE: Final = 0.05  # of its last reading, in place of a control rate that a point lacks


class Points(Part):
    def __init__(self, site: Site, areas: Areas, limits: Limits) -> None:
        super().__init__(site)
        self._areas, self._limits = areas, limits
        limits.judge_late_total = self._judge_late
        self.known = site.journal.saved(COLLECTION, Point)
        self.retired = site.journal.saved("retired_points", Point)  # kept for when they are read again
        for key, point in self.known.items():
            if not point.name:
                point.name, point.is_untyped = key, True
                point.first = point.levels[0] if point.levels else None
        self.unwatched = Unwatched(site, self.known)
        self._rates = Rates(site)
        self._total_rules = {
            quantity: site.settings.total_rule(quantity) for quantity in site.settings.monitored
        }
        self._controls: dict[tuple[str | None, ...], Controls] = {}  # new settings make a new monitor
        self.forecasts = Forecasts(self.known, site.settings)
        # The points to review, longest waiting first. At a start that is all: the settings may be new.
        self._waiting = dict.fromkeys(sorted(self.known, key=lambda key: (-self.known[key].time, key)))
        self._has_ticked = False
        self._next_review: dict[str, float] = {}

    def start(self) -> None:
        for point in list(self.known.values()):
            if point.quantity not in self._site.settings.monitored:  # the site has given the name its own use
                self.end(point)
            elif point.time > NEVER:
                self.follow_settings(point)
                controls = self.controls(point)
                self._areas.note_point(point.area, point.key, self.measure(point, controls))
                self.unwatched.expect(point, due_at(point, controls))

    def take_over(self, old: Self) -> None:
        self._rates.take_over(old._rates)

    def forget(self, wearer: str) -> None:
        for point in self.named(wearer):
            self.remove(point)
            self.retired.put(point.key, point)

    def named(self, name: str) -> list[Point]:
        keys = (key_of(name, quantity) for quantity in self._site.settings.monitored)
        return [self.known[key] for key in keys if key in self.known]

    def find_or_add(self, name: str, quantity: str) -> Point:
        key = key_of(name, quantity)
        if key not in self.known:
            self.known.put(key, self.retired.get(key) or Point(name=name, quantity=quantity))
            self.retired.remove(key)
        return self.known[key]

    def controls(self, point: Point) -> Controls:
        which = point.name, point.area, point.quantity, point.section
        if which not in self._controls:
            self._controls[which] = self._site.settings.controls(*which, wider_names(point.name))
        return self._controls[which]

    def rules(self, point: Point) -> list[str]:
        """Every rule that may stand against it, its total's first."""
        own = map(point.rule, (*RULES, acceleration.RULE, "forecast", *NOTICES))
        return [self._site.settings.total_rule(point.quantity), *own]

    def passed(self, name: str, quantity: str) -> list[Severity]:
        """The levels that a point's total is past."""
        point = self.known.get(key_of(name, quantity))
        limit = self.controls(point).total(point.movement) if point else None
        return limit.passed(abs(point.movement)) if point and limit else []

    def measure(self, point: Point, controls: Controls, pace: Pace | None = None) -> Measure:
        movement = point.movement
        limit = controls.total(movement)
        shares = [abs(movement) / control_of(limit)] if limit else []
        shares += self.unwatched.plain_shares(point)
        share, rate_share = max(shares, default=None), self._rates.share(point, controls, pace)
        return Measure(point.name, point.quantity, point.time, point.total, movement, share, rate_share)

    def judge(self, sample: Sample) -> None:
        for quantity in self._site.settings.monitored:
            if quantity in sample.values:
                self._take(sample, self._point_of(sample, quantity), sample.values[quantity])
            elif sample.late and quantity in sample.late and (sample.stamped or not sample.retained):
                # It raises no alert until the next review.
                point = self.find_or_add(sample.name, quantity)
                if dict(point.levels).get(sample.time) not in (None, sample.late[quantity]):
                    self._replace_stored(sample, point)
                point.keep(sample.time, sample.late[quantity])
                self._queue_review(point.key)

    def judge_by_hand(self, point: Point, judged_until: float, is_corrected: bool) -> None:
        """A sheet or a person has changed the point. Its alerts are dated now, whenever it was read."""
        device = self._site.devices.known[point.name]
        device.values[point.quantity], device.times[point.quantity] = point.total, point.time
        device.time = max(device.times.values())
        device.failed.discard(point.quantity)
        self._site.devices.known.touch(point.name)
        self.follow_settings(point)
        sample, controls = self._as_sample(device, point), self.controls(point)
        self._judge_total(sample, point, controls, is_corrected)
        self._limits.judge_raw(sample)
        if is_corrected:  # so that what the old value raised may clear
            point.nearing_at = point.time
            acceleration.judge_afresh(point, controls)
            self._rates.judge_afresh(sample, point, controls)
        self._rates.catch_up(sample, point, controls, -inf if is_corrected else judged_until)
        self._judge_rate(sample, point, controls)
        self._areas.counts.add(sample)
        self._areas.judge(sample)
        self._next_review.pop(point.key, None)
        self._queue_review(point.key)
        self.known.touch(point.key)

    def close(self, point: Point) -> None:
        """It has been marked as closed. A sensor that measures nothing else may now fall silent."""
        self.known.touch(point.key)
        self._note(point, self.controls(point))
        if all(each.closed for each in self.named(point.name)):
            self._site.devices.survey(point.name, None, None)

    def move(self, point: Point, area: str | None) -> None:
        if area and area != point.area:
            left, point.area = point.area, area
            self._areas.note_point(left, point.key, None)

    def remove(self, point: Point) -> None:
        self.known.remove(point.key)
        self.forecasts.note(point.key)
        self._rates.forget(point)
        self._areas.note_point(point.area, point.key, None)
        for by_point in (self._waiting, self._next_review):
            by_point.pop(point.key, None)

    def end(self, point: Point) -> None:
        """Remove it, with all that it has raised."""
        self.remove(point)
        for rule in self.rules(point):
            self._book.resolve(rule, point.name, self._site.now.time)

    def tick(self, now: Tick) -> None:
        if not self._has_ticked:  # a total cannot wait for its review, which may be minutes away
            self._has_ticked = True
            for point in list(self.known.values()):
                if self._follow_limits(point):
                    self._note(point, self.controls(point))
        self.unwatched.tick(now)
        for key in list(islice(filter(self._is_due, self._waiting), REVIEWS_A_TICK)):
            self._review(key)

    def review(self, names: Iterable[str] | None = None) -> None:
        """Review the named points, or all, if they have new readings."""
        keys = self._waiting if names is None else [each.key for name in names for each in self.named(name)]
        for key in [key for key in dict.fromkeys(keys) if key in self._waiting]:
            self._review(key)

    def _take(self, sample: Sample, point: Point, total: float) -> None:
        if sample.time == point.time and total != point.total:  # a correction
            self._next_review.pop(point.key, None)
            self._replace_stored(sample, point)
        if sample.time != point.time:
            point.closed, sample.device.is_surveyed = None, False
        if point.time == NEVER:
            self.follow_settings(point)
        controls = self.controls(point)
        point.time, point.total = sample.time, total
        point.level = self._rates.level(point, controls)
        point.keep(sample.time, point.level)
        if point.first and point.first[0] == sample.time:
            self.follow_settings(point)
            # Two sensors of one name take turns, and must not raise a new alarm each time.
            if "critical" in self.passed(point.name, point.quantity):
                self._book.come_back(self.rules(point)[0], point.name, point.area)
        self._queue_review(point.key)
        self._judge_total(sample, point, controls)
        self._judge_rate(sample, point, controls)

    def _replace_stored(self, sample: Sample, point: Point) -> None:
        if sample.stamped and self._site.devices.is_single(sample.device):
            self._site.journal.replace(Replaced(point.name, point.quantity, (sample.time,)))

    def _review(self, key: str) -> None:
        del self._waiting[key]
        self.forecasts.note(key)
        self._next_review[key] = self._site.now.clock + REVIEW_EVERY
        self.known.touch(key)
        point = self.known[key]
        if (device := self._site.devices.known.get(point.name)) and point.time > NEVER:
            self.follow_settings(point)
            controls = self.controls(point)
            self._follow_limits(point)
            self._judge_rate(device, point, controls)  # late rows may have changed it
            self._areas.refresh(point.area, self._site.now.time)
            judge_forecast(self._site, self.forecasts, device, point, controls)
            acceleration.judge_acceleration(self._site, device, point, controls)

    def _point_of(self, sample: Sample, quantity: str) -> Point:
        point = self.find_or_add(sample.name, quantity)
        if may_be_same_area(point.area, sample.area):
            self.move(point, sample.area)
        elif self._goes_on(point, sample):  # only its area has been corrected
            self.move(point, sample.area)
            restate(self._site, sample.device, point, self.rules(point))
        else:
            self._leave(point)
            return self._point_of(sample, quantity)
        return point

    def _goes_on(self, point: Point, sample: Sample) -> bool:
        """Whether a reading is as near to the last as the control rate allows."""
        days = max(1, (sample.time - point.time) / DAY)
        rate = acceleration.control_rate(point, self.controls(point)) or LEAST_SHARE * abs(point.total)
        return abs(sample.values[point.quantity] - point.total) <= rate * days

    def _leave(self, point: Point) -> None:
        """An instrument that has moved starts a new series, which says nothing of the ground that it left."""
        self.remove(point)
        for rule in self.rules(point):
            condition = self._book.condition(rule, point.name)
            if condition and condition.severity == "critical":
                self._site.leave_behind(rule, condition, self._site.now.time, "alert.left")
            else:
                self._book.resolve(rule, point.name, self._site.now.time)

    def follow_settings(self, point: Point) -> None:
        settings = self._site.settings
        stated = settings.item(point.quantity).of([*wider_names(point.name), point.name], None, None)
        initial = point.first[1] if point.first else 0.0
        for own in stated:
            if isinstance(own, OwnPoint):
                point.section = own.section or point.section
                initial = initial if own.initial is None else own.initial
        point.datum = initial if settings.monitored[point.quantity].from_first else 0.0

    def _queue_review(self, key: str) -> None:
        if key not in self._waiting:
            self.forecasts.note(key)
            if self._is_due(key):
                self.known.touch(key)  # save a seldom reading now, not at its review
        self._waiting[key] = None

    def _is_due(self, key: str) -> bool:
        return self._site.now.clock >= self._next_review.get(key, -inf)

    def _as_sample(self, device: Device, point: Point) -> Sample:
        now = self._site.now.time
        sample = Sample(device, point.name, now, now, {point.quantity: point.total})
        sample.area, sample.position, sample.zone = point.area, device.position, device.zone
        return sample

    def _follow_limits(self, point: Point) -> bool:
        """Says whether its total was judged anew. Its next sheet may be days away."""
        device = self._site.devices.known.get(point.name)
        if not (device and device.is_surveyed and point.time > NEVER):
            return False
        sample, controls = self._as_sample(device, point), self.controls(point)
        self._limits.judge_raw(sample)
        if is_other := self._has_other_limit(point, controls):
            self._judge_total(sample, point, controls, afresh=True)
        return is_other

    def _has_other_limit(self, point: Point, controls: Controls) -> bool:
        """Whether the settings have changed what its total should raise."""
        limit = controls.total(point.movement)
        standing = self._book.condition(self.rules(point)[0], point.name)
        passed = limit.passed(abs(point.movement)) if limit else []
        if passed and is_worse(passed[-1], standing):
            return True
        return bool(
            standing and (not limit or limit.levels.get(standing.severity) != standing.details["limit"])
        )

    def _judge_total(self, sample: Sample, point: Point, controls: Controls, afresh: bool = False) -> None:
        rule, movement = self._total_rules[point.quantity], point.movement
        if (limit := controls.total(movement)) is None:
            self._book.resolve(rule, point.name, sample.time)
            return
        quantity, way = self._site.settings.all_quantities[point.quantity], point.way(movement)
        quantity = quantity if way == quantity.key else replace(quantity, key=way)
        self._limits.apply_size(sample, rule, limit, quantity, abs(movement), afresh)

    def _judge_late(self, sample: Sample, quantity: str, value: float) -> None:
        """A value that seems outdated, but may not be, can raise an alert and never clear one."""
        point = replace(self.find_or_add(sample.name, quantity), total=value, area=sample.area)
        controls = self.controls(point)
        if (
            (limit := controls.total(point.movement))
            and not limit.average
            and limit.passed(abs(point.movement))
        ):
            self._judge_total(sample, point, controls)

    def _judge_rate(self, source: Sample | Device, point: Point, controls: Controls) -> None:
        pace = self._rates.pace(point, controls.rate) if controls.rate else None
        if self._rates.judge(source, point, controls.rate, pace):
            self.known.touch(point.key)
        self._note(point, controls, pace)

    def _note(self, point: Point, controls: Controls, pace: Pace | None = None) -> None:
        measure = self.measure(point, controls, pace)
        self._areas.note_point(point.area, point.key, measure)
        self.unwatched.note(point, controls, has_control=measure.share is not None)
