"""Keeps each area's evidence, and assesses it again when that changes or ages."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import Any, Self

from gateway.config.risk import MEASURED_INDEXES
from gateway.model.readings import Inspection, Tick
from gateway.monitor.devices import NEVER, Sample
from gateway.monitor.rules.ground import inspections
from gateway.monitor.rules.ground.area import AreaState, Gauge, Measure, Verdict
from gateway.monitor.rules.ground.grading import LAST_RAIN, Assessment, assess_risk, grounds_of, rule_sides
from gateway.monitor.rules.ground.network import basis_after, restart_belief, run_network, sensor_thresholds
from gateway.monitor.rules.ground.network_memo import NetworkMemo
from gateway.monitor.rules.ground.risk import grade_area, is_overdue
from gateway.monitor.rules.ground.settlement_series import key_of
from gateway.monitor.rules.ground.value_counts import ValueCounts
from gateway.monitor.site import LATE_AFTER, Review, Site

# Sensor noise at the edge of a band must not chatter, so only an inspection lowers an alert at once.
LOWER_AFTER = 1800.0  # s
# A smaller change within a band moves the level by under a hundredth, so it waits for the next review.
LEAST_MOVE = 1.0  # mm
SHARE_STEPS = 20  # in a control value; likewise
QUANTITY_OF_INDEX = {index: quantity for quantity, index in MEASURED_INDEXES.items()}


class Areas(Review):
    every = 300.0  # s

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.known = site.journal.saved("areas", AreaState)
        self.ground_keys = {
            key for key, kind in site.settings.all_quantities.items() if kind.group == "ground"
        }
        self.counts = ValueCounts()
        self._reviewed_at = site.now.clock
        self._assessed_with: dict[str | None, dict[str, float]] = {}
        self._worst_steps: defaultdict[str | None, dict[tuple[str, int], int]] = defaultdict(dict)
        self._memo = NetworkMemo(site.models.network, site.settings.network)
        self._thresholds = Thresholds(site)
        self._graded: dict[str | None, tuple[object, Assessment]] = {}  # with its grounds
        self._corrected: set[str | None] = set()

    def start(self) -> None:
        for area in self.known.values():  # the site may no longer declare a quantity
            area.ground = {key: values for key, values in area.ground.items() if key in self.ground_keys}

    def take_over(self, old: Self) -> None:
        super().take_over(old)
        self.counts.take_over(old.counts)
        self._assessed_with, self._corrected = old._assessed_with, old._corrected
        if self.known and self._settings_in_use() != old._settings_in_use():
            self.assess_all()

    def inspect(self, inspection: Inspection) -> None:
        inspection = inspections.placed(self._site, inspection)
        area = self._area(inspection.area and self._site.layout.spelling(inspection.area))
        if inspections.is_repeat(area, inspection):
            return
        inspections.enter(self._site, area, inspection)
        left_out = inspections.left_out(area, inspection)
        self._book.settle("inspection_faults", _subject(area), left_out, inspection.time)
        self._count_values(inspection.time)
        self._assess(area, inspection.time, may_lower=True)

    def groundwork_for(self, inspection: Inspection) -> Callable[[], object]:
        """The slow part of `inspect`, which a thread may do beforehand. It changes no result."""
        name = inspections.placed(self._site, inspection).area
        area = self.state_of(name and (self._site.layout.find(name) or name))
        return partial(self._memo.conclusion, basis_after(self._site, area, inspection))

    def withdraw(self, area: AreaState, keys: list[str]) -> None:
        network = self._site.models.network
        if any(key in network.belief_axes for key in keys):
            restart_belief(network, area)  # earlier slices may have carried the entry into it
        for key in keys:
            inspections.withdraw(area, key)
        self._assess(area, self._site.now.time, may_lower=True)

    def judge(self, sample: Sample) -> None:
        keys = self.ground_keys
        if not keys.isdisjoint(sample.values) or not keys.isdisjoint(sample.late or sample.broken or ()):
            self._measure(sample)

    def note_point(self, name: str | None, key: str, measure: Measure | None) -> None:
        """Note where a monitored point stands, or that it has left the area, for the next `refresh`."""
        if measure is None and (name or "") not in self.known:
            return
        points = self._area(name).points
        if rule_sides(self._site, measure) != rule_sides(self._site, points.get(key)):
            self._assessed_with.pop(name, None)
        before, steps, worst = _steps(points.pop(key, None)), _steps(measure), self._worst_steps[name]
        # With thousands of points, only one that is worse than the rest, or gets better, can change anything.
        for which, (was, now) in enumerate(zip(before, steps, strict=True)):
            rank = measure.quantity if measure else "", which
            if now > worst.get(rank, 0) or was - now > 1 or (was >= SHARE_STEPS) != (now >= SHARE_STEPS):
                worst[rank] = now
                self._assessed_with.pop(name, None)
        if measure:
            points[key] = measure

    def drop_value(self, point: str, quantity: str) -> None:
        for key, area in self.known.items():
            if area.ground.get(quantity, {}).pop(point, None) is not None:
                self.known.touch(key)

    def reassess(self, names: set[str | None]) -> None:
        """After a correction, which may lower an alert. It waits for the tick, since a sheet has many."""
        self._corrected |= names

    def tick(self, now: Tick) -> None:
        names, self._corrected = self._corrected, set()
        for area in self._assessed() if names else ():
            if area.name in names and area.peaks:
                self._assess(area, now.time, may_lower=True)
        super().tick(now)

    def refresh(self, name: str | None, time: float) -> None:
        for area in self._assessed() if name is None else [self._area(name)]:
            # An assessment costs as much as a hundred readings, so skip changes that cannot alter it.
            before = self._assessed_with.get(area.name)
            if before is None or self._thresholds.differ(before, self._live(area, time)):
                self._assess(area, time)

    def review(self, now: Tick) -> None:
        self._count_values(now.time)
        self._worst_steps.clear()
        for area in self._assessed():
            self._assess(area, now.time)

    def forget(self, wearer: str) -> None:
        for area in self.known.values():
            for quantity in self._site.settings.monitored:
                area.points.pop(key_of(wearer, quantity), None)
        if [area for area in self.known.values() if area.drop(wearer)]:
            self.assess_all()

    def review_roster(self) -> None:
        self.assess_all()

    def assess_all(self) -> None:
        """After a change of settings, models, roster or devices, which may lower an alert at once."""
        if not self.known:
            self._area(None)
        for key in self.known:
            self.known.touch(key)
        for area in self._assessed():
            self._assess(area, self._site.now.time, may_lower=True)

    def outlooks(self) -> list[dict[str, Any]]:
        return [{"area": area.name} | asdict(area.outlook) for area in self._assessed()]

    def state_of(self, name: str | None) -> AreaState:
        """An area of which nothing is known gets a blank one, which is not kept."""
        if known := self.known.get(name or ""):
            return known
        network = self._site.models.network
        return AreaState(name or None, self._site.now.clock, network.monotone.initial(), network.belief_key)

    def supposing(self, name: str | None, indexes: dict[str, float], findings: dict[str, str]) -> AreaState:
        """A copy of the area, graded as of now with these in place of what was entered or measured."""
        area, time = self.state_of(name), self._site.now.time
        assessment = assess_risk(self._site, area, self._live(area, time), time, indexes, findings)
        return replace(area, outlook=assessment.outlook)

    def summary(self) -> dict[str, Any]:
        """The worst level and probability, and each area's outlook."""
        areas = self.outlooks()
        usual = round(self._site.models.network.monotone.baseline, 4)
        return {
            "level": max((area["level"] for area in areas if area["level"]), default=None),
            "p_low": max((area["p_low"] for area in areas if area["p_low"] is not None), default=usual),
            "areas": areas,
        }

    def _settings_in_use(self) -> tuple[object, ...]:
        """The settings and models whose change calls for a new assessment."""
        settings, models = self._site.settings, self._site.models
        limits = [limit for limit in settings.limits.values() if limit.quantity in self.ground_keys]
        files = models.risk.model_dump_json(), models.network.model_dump_json()
        controls = [settings.item(key) for key in settings.monitored]
        return settings.risk, settings.network, controls, self.ground_keys, limits, files

    def _measure(self, sample: Sample) -> None:
        area = self._area(sample.area)
        if not sample.is_outdated:
            for other in self.known.values():  # where the device was before
                if other is not area and other.drop(sample.name):
                    self.known.touch(other.name or "")
        for key, value in sample.values.items():
            if key in self.ground_keys and key != "rainfall":
                size = self._site.settings.all_quantities[key].size(value)
                area.ground.setdefault(key, {})[sample.name] = size
        _add_rain(area, sample)
        if area.gauges and not area.name:
            self._open_ruled_areas()
        self.known.touch(area.name or "")
        # Assess an old reading as of now, or newer inspections and rain would be left out.
        is_old = sample.is_outdated or sample.arrived - sample.time > LATE_AFTER
        self.refresh(area.name, self._site.now.time if is_old else sample.time)

    def _area(self, name: str | None) -> AreaState:
        if (name or "") not in self.known:
            self.known.put(name or "", self.state_of(name))
        return self.known[name or ""]

    def _open_ruled_areas(self) -> None:
        """A shared rain gauge can meet a rule in an area of which nothing else is known."""
        for rule in self._site.settings.risk.rules:
            for name in rule.areas:
                self._area(self._site.layout.spelling(name))

    def _assessed(self) -> list[AreaState]:
        """Where areas have names, the unnamed one is left out if it holds only a shared rain gauge."""
        return [
            area
            for area in self.known.values()
            if area.name or len(self.known) == 1 or area.indexes or area.findings or area.ground or area.peaks
        ]

    def _count_values(self, time: float) -> None:
        for name, count in self.counts.collect().items():
            area = self._area(name)
            area.values_taken.add(time, count.sound + count.faulty)
            area.values_faulty.add(time, count.faulty)
            self.known.touch(name or "")

    def _live(self, area: AreaState, time: float) -> dict[str, float]:
        """The greatest value of each ground quantity. A rain gauge in no area serves them all."""
        live = {key: max(by_device.values()) for key, by_device in area.ground.items() if by_device}
        shared = self.known.get("")
        if rain := area.rain(time) + (shared.rain(time) if shared else []):
            live["rainfall"] = max(rain)
        if rain := area.last_rain() + (shared.last_rain() if shared else []):
            live[LAST_RAIN] = max(rain)
        return live

    def _assess(self, area: AreaState, time: float, may_lower: bool = False) -> None:
        site, live, before = self._site, self._live(area, time), replace(area.outlook)
        self._assessed_with[area.name] = live
        inspections.apply_cutoffs(site, area)
        self._update_alert(
            area, "risk", grade_area(site, area, self._grade(area, live, time), time), time, may_lower
        )
        self._update_alert(area, "network", run_network(site, self._memo, area, live, time), time, may_lower)
        overdue = inspections.overdue(area, time) if is_overdue(site, area, time) else None
        self._book.settle("inspection_overdue", _subject(area), overdue, time)
        if area.outlook != before:
            site.journal.note("assessment", time, {"area": area.name} | asdict(area.outlook))
        self.known.touch(area.name or "")

    def _grade(self, area: AreaState, live: dict[str, float], time: float) -> Assessment:
        """Between two surveys, most reviews find nothing new."""
        grounds = grounds_of(self._site, area, live, time)
        if area.name not in self._graded or self._graded[area.name][0] != grounds:
            self._graded[area.name] = grounds, assess_risk(self._site, area, live, time)
        return self._graded[area.name][1]

    def _update_alert(
        self, area: AreaState, rule: str, verdict: Verdict, time: float, may_lower: bool
    ) -> None:
        book, subject, rank, condition = self._book, _subject(area), verdict.rank, verdict.condition
        peak, met_at = area.peaks.get(rule, (0, time))
        if rank < peak and not may_lower and abs(time - met_at) < LOWER_AFTER:
            return
        standing, told = book.condition(rule, subject), area.reasons.get(rule, {})
        is_worse = rank > peak or any(reason not in told for reason in verdict.reasons)
        recent = {reason: at for reason, at in told.items() if not may_lower and abs(time - at) < LOWER_AFTER}
        area.reasons[rule] = recent | dict.fromkeys(verdict.reasons, time)
        if (
            is_worse
            and condition
            and condition.is_alarm
            and standing
            and condition.severity == standing.severity
        ):
            book.sound_again(rule, subject, condition, "escalated")  # as from level IV to V
        else:
            book.settle(rule, subject, condition, time)
        if rank:
            area.peaks[rule] = rank, max(time, met_at) if rank == peak else time
        else:
            area.peaks.pop(rule, None)


class Thresholds:
    """The values of each quantity at which an index changes band, a node changes state or a limit is met."""

    def __init__(self, site: Site) -> None:
        self._of: defaultdict[str, list[float]] = defaultdict(list)
        for quantity, index in MEASURED_INDEXES.items():
            self._of[quantity] += site.models.risk_criteria(site.settings, None).index(index).cuts
        for key, value in site.settings.risk.rule_limits:
            self._of[QUANTITY_OF_INDEX.get(key, key)].append(value)
        self._of[LAST_RAIN] = self._of["rainfall"]
        for quantity, threshold in sensor_thresholds(site):
            self._of[quantity].append(threshold)
        for limit in site.settings.limits.values():
            if limit.critical is not None:
                self._of[limit.quantity].append(limit.critical)

    def differ(self, before: Mapping[str, float], now: Mapping[str, float]) -> bool:
        """Whether the change could alter an assessment."""
        return before.keys() != now.keys() or any(self._has_moved(key, before[key], now[key]) for key in now)

    def _has_moved(self, quantity: str, before: float, now: float) -> bool:
        low, high = sorted((before, now))
        if quantity in MEASURED_INDEXES and high - low >= LEAST_MOVE:
            return True
        return low < high and any(low <= threshold <= high for threshold in self._of[quantity])


def _steps(measure: Measure | None) -> list[int]:
    """Of its total and of its rate. Under half of a control value, all is alike."""
    shares = (measure.share or 0, measure.rate_share or 0) if measure else (0, 0)
    return [int(round(share * SHARE_STEPS, 9)) if share >= 0.5 else 0 for share in shares]


def _subject(area: AreaState) -> str:
    """The alert book's name for an area. No device's name has a slash."""
    return f"area/{area.name or ''}"


def _add_rain(area: AreaState, sample: Sample) -> None:
    """Add a reading to its gauge. Late readings count, and repeated ones do not."""
    rain = (sample.values | (sample.late or {})).get("rainfall")
    if rain is None or sample.retained:
        return
    gauge = area.gauges.setdefault(sample.name, Gauge(time=NEVER))
    if not (sample.stamped and sample.seq is None and sample.time == gauge.time):
        gauge.rain.add(sample.time, rain)
    gauge.time = max(gauge.time, sample.time) if sample.is_outdated else sample.time
