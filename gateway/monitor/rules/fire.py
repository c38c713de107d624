"""Sudden changes in the air, and fire."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Final, Self

from detector.air import AirChange, AirTrend
from detector.air.trend import CALM_TO_CLEAR
from gateway.model.alert_kinds import AlertKind
from gateway.model.readings import Tick
from gateway.model.wording import text
from gateway.monitor.conditions import Condition, Level, is_worse
from gateway.monitor.devices import Device, Sample
from gateway.monitor.rules.limit_conditions import MUCH_HIGHER
from gateway.monitor.scope import Scope
from gateway.monitor.site import Part, Site

AIR_ANOMALY: Final = AlertKind("air_anomaly", "environment", is_impersonal=True)
RULE: Final = "air"
# A wearer who walks in from the cold also sees a fast rise, but not to this temperature.
WORN_FIRE_TEMP: Final = 45.0  # °C
SECOND_OPINION_WITHIN: Final = 10.0  # s to wait for the next value, in case one hot value was a glitch
POWER_ON_TEMP: Final = 85.0  # °C: what a DS18B20 reads before its first measurement


@dataclass(slots=True)
class Suspicion:
    """One hot value, which is reported as a fire unless a cool one comes before `due`."""

    condition: Condition
    due: float  # on the gateway's clock


class AirChanges(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        air = site.settings.air
        self._threshold, self._fire_temp, self._fast_rise = air.threshold, air.fire_temp, air.fast_rise
        self._trends: defaultdict[str, AirTrend] = defaultdict(AirTrend)
        self._suspicions = site.journal.saved("suspected_fires", Suspicion)
        self._abnormal_at: dict[str, float] = {}  # of the devices that have an alert

    def take_over(self, old: Self) -> None:
        self._trends, self._abnormal_at = old._trends, old._abnormal_at

    def put_away(self, device: Device) -> None:
        self._trends.pop(device.name, None)
        self._abnormal_at.pop(device.name, None)
        self._suspicions.remove(device.name)

    def tick(self, now: Tick) -> None:
        for name in [name for name, suspicion in self._suspicions.items() if now.clock > suspicion.due]:
            self._report(name, self._suspicions[name].condition)

    def suspected_in(self, scope: Scope) -> list[Condition]:
        """The fires that may be there, and wait for a second value."""
        may_reach, fires = self._site.layout.may_reach, (each.condition for each in self._suspicions.values())
        return [
            fire for fire in fires if any(may_reach(scope, area, fire.sure_position) for area in fire.areas)
        ]

    def observe(self, sample: Sample) -> AirChange | None:
        values = sample.values
        return self._trends[sample.name].add_reading(
            sample.time, values.get("air_temp"), values.get("humidity")
        )

    def judge(self, sample: Sample, change: AirChange | None, score: float | None) -> None:
        """There is no `change` for a slow node, or in a blast's fumes. Heat alone is then a fire."""
        name, standing = sample.name, self._book.condition(RULE, sample.name)
        is_fire = self._is_hot(sample, standing) or (change is not None and self._is_fire(sample, change))
        if is_fire or (change and score is not None and score > self._threshold):
            self._abnormal_at[name] = sample.time
            if is_worse("critical" if is_fire else "warning", standing):
                self._report(name, self._condition(sample, change, score, is_fire, is_fire))
                return
        elif standing and abs(sample.time - self._abnormal_at.setdefault(name, sample.time)) >= CALM_TO_CLEAR:
            del self._abnormal_at[name]
            self._site.recover(RULE, sample)
            return
        if not (standing and standing.severity == "critical" and "air_temp" in sample.values):
            return
        if sample.values["air_temp"] >= self._fire_temp:
            self._book.update(RULE, name, self._condition(sample, change, score, True, True))
        elif not self._site.has_left(standing, sample):
            there = self._site.at_place_of(standing, sample)
            self._book.update(RULE, name, self._condition(there, change, score, True, is_fire))

    def judge_late(self, sample: Sample, air_temp: float) -> None:
        """For a value that looks outdated, though its clock may be what is wrong."""
        if air_temp >= self._fire_temp:
            current = sample.as_of_arrival()
            current.values = {"air_temp": air_temp}
            self.judge(current, None, None)

    def _report(self, name: str, condition: Condition) -> None:
        self._suspicions.remove(name)
        self._abnormal_at[name] = condition.time
        self._book.report(RULE, name, condition, self._site.settings.group_within)

    def _is_hot(self, sample: Sample, standing: Condition | None) -> bool:
        """One hot value is enough from a device that is not about to send another."""
        name, air_temp = sample.name, sample.values.get("air_temp")
        if air_temp is None:
            return False
        if air_temp < self._fire_temp:
            if name in self._suspicions and not self._site.has_left(self._suspicions[name].condition, sample):
                self._suspicions.remove(name)
            return False
        is_slow = abs(sample.gap) > 1.5 * SECOND_OPINION_WITHIN and air_temp != POWER_ON_TEMP
        if is_slow or name in self._suspicions or (standing and standing.severity == "critical"):
            return True
        due = self._site.now.clock + max(0.0, sample.arrived - self._site.now.time) + SECOND_OPINION_WITHIN
        self._suspicions.put(name, Suspicion(self._condition(sample, None, None, True, True), due))
        return False

    def _is_fire(self, sample: Sample, change: AirChange) -> bool:
        air_temp = change.air_temp or 0.0
        is_rise_telling = not sample.is_wearable or air_temp >= WORN_FIRE_TEMP
        return air_temp >= self._fire_temp or (is_rise_telling and change.rise >= self._fast_rise)

    def _condition(
        self, sample: Sample, change: AirChange | None, score: float | None, is_fire: bool, is_burning: bool
    ) -> Condition:
        warmth, damp = change.features if change else (0.0, 0.0)
        details: dict[str, Any] = {"air_temp_change": round(warmth, 1), "humidity_change": round(damp, 1)}
        condition, source = self._site.condition, (sample, AIR_ANOMALY)
        if not is_fire:
            why = text("air_change.why", warmth=f"{warmth:+.1f}", damp=f"{damp:+.0f}")
            action = text("air_change.action")
            return condition(*source, "warning", AIR_ANOMALY.title, why, action, score, details)
        air_temp = sample.values.get("air_temp", (change and change.air_temp) or 0.0)
        standing = self._book.condition(RULE, sample.name)
        peak = max(air_temp, standing.level.peak if standing and standing.level else air_temp)
        why = text("fire.hot", air_temp=f"{air_temp:.0f}")
        if warmth >= 1:  # a node's first readings have no past to have risen from
            why = text("fire.rising", air_temp=f"{air_temp:.0f}", rise=f"{warmth:+.0f}")
        if round(peak) > round(air_temp):
            why = text("fire.peak", why=why, peak=f"{peak:.0f}")
        details |= {"quantity": "air_temp", "value": round(air_temp, 1), "peak": round(peak, 1), "unit": "°C"}
        level = Level(air_temp, peak, max(air_temp + 1, air_temp * (1 + MUCH_HIGHER)), is_burning)
        title, action = text("fire.title"), text("fire.action")
        return condition(*source, "critical", title, why, action, score, details, level, title=title)
