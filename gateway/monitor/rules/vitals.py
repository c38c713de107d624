"""Each wearer's health: the one-class SVM, fixed limits and heat strain."""

from dataclasses import dataclass, field
from functools import cache
from typing import Final

from mypy_extensions import mypyc_attr

from detector.heat import HeatStrain, StrainLevel
from detector.wearer.observation import Observation
from detector.wearer.tracker import Wearer
from gateway.config.limits import Limit
from gateway.model.alert_kinds import AlertKind
from gateway.model.events import Severity
from gateway.model.quantities import QUANTITIES
from gateway.model.wording import text
from gateway.monitor.alert import Alert
from gateway.monitor.conditions import Condition, is_worse
from gateway.monitor.devices import Device, Sample
from gateway.monitor.rules.limits import Limits
from gateway.monitor.rules.paper_model import PaperRule
from gateway.monitor.rules.wearing import judge_signal, judge_wearing
from gateway.monitor.rules.zone_air import LocalAir
from gateway.monitor.site import Part, Site

VITALS_ANOMALY: Final = AlertKind(
    "vitals_anomaly", "health", tells_wearer_from="warning", follows_person=True
)
HEAT_STRAIN: Final = AlertKind("heat_strain", "health", tells_wearer_from="warning", follows_person=True)

SAVE_EVERY: Final = 60.0  # s
HEAT_EVERY: Final = 5.0  # s for which an estimate stands; the core follows the pulse far more slowly
ERRATIC_HOLD: Final = 60.0  # s for which an erratic pulse must stay too high
HEAT_SEVERITY: dict[StrainLevel, Severity] = {
    StrainLevel.WARNING: "warning",
    StrainLevel.CRITICAL: "critical",
}


@dataclass(slots=True)
class WearerState:
    """All that has been learned about one wearer."""

    vitals: Wearer = field(default_factory=Wearer)
    heat: HeatStrain = field(default_factory=HeatStrain)
    core_temp: float | None = None
    age: float | None = None
    saved_at: float = 0.0


@mypyc_attr(acyclic=True)
class VitalsObservation:
    """What the first pass saw of one reading."""

    def __init__(
        self,
        body: WearerState,
        seen: Observation,
        features: tuple[float, ...] | None,
        strain: StrainLevel | None,
        high_pulse: float,
    ) -> None:
        self.body = body
        self.seen = seen
        self.features = features
        self.strain = strain
        self.high_pulse = high_pulse  # the limit for the wearer's age


class Vitals(Part):
    def __init__(self, site: Site, limits: Limits) -> None:
        super().__init__(site)
        self._limits = limits
        self._settings = site.settings.health
        self._threshold = self._settings.threshold
        self._high_pulse, self._pulse_plus_age = (
            float(self._settings.high_pulse),
            self._settings.pulse_plus_age,
        )
        self._calm_pulse, self._calm_skin = limits.calm["heart_rate"], limits.calm["body_temp"]
        self._core_warning = site.settings.heat.core_warning
        self._core_critical = site.settings.heat.core_critical
        self._heat_model = site.models.heat
        self._paper = PaperRule(site) if self._settings.model == "paper" else None
        self._bodies = site.journal.saved("bodies", WearerState)
        site.book.is_strain = _is_strain

    def start(self) -> None:
        """A saved body can be a minute older than the alerts, so its alarms are set from them."""
        for name, device in self._site.devices.known.items():
            standing = self._book.standing[name]
            if "vitals" in standing or "heat" in standing or device.wearer in self._bodies:
                body = self._bodies.setdefault(device.wearer, WearerState())
                body.vitals.restore_alarm("vitals" in standing)
                if "heat" in standing:
                    body.heat.level = max(body.heat.level, StrainLevel.WARNING)

    def identify(self, tag: str, wearer: str) -> None:
        """The person's own baseline comes first, unless that would drop an alarm."""
        if (body := self._bodies.get(tag)) and (wearer not in self._bodies or body.vitals.alarm.raised):
            self._bodies.put(wearer, body)
        self._bodies.remove(tag)

    def hand_over(self, tag: Device) -> None:
        """Underground, the alarm stays with the person, and their next tag raises it again."""
        self._clear_alerts(tag.name, self._site.now.time)
        if tag.is_out:
            self.put_away(tag)

    def put_away(self, device: Device) -> None:
        """Reset the wearer's alarms, so that the next shift does not start with them."""
        if body := self._bodies.get(device.wearer):
            body.vitals.restore_alarm(False)
            body.heat.level = StrainLevel.NORMAL
            self._bodies.touch(device.wearer)

    def forget(self, wearer: str) -> None:
        self._bodies.remove(wearer)

    def observe(self, sample: Sample, air: LocalAir | None) -> VitalsObservation:
        values, body = sample.values, self._bodies.get(sample.wearer)
        time, air_temp = sample.time, air.air_temp if air else None
        if body is None or not body.saved_at <= sample.arrived < body.saved_at + SAVE_EVERY:
            body = self._save_body(sample.wearer, sample.arrived)
        body.age = sample.age or body.age
        motion = values.get("motion")
        seen = body.vitals.add_reading(
            time, values.get("heart_rate"), values.get("body_temp"), motion, air_temp
        )
        if motion is None and sample.position is not None and not sample.doubt:
            body.vitals.add_position(sample.area, sample.position)
        sample.worn = seen.worn

        strain, estimated_at = None, body.heat.pulse_time
        if estimated_at is None or not estimated_at <= time < estimated_at + HEAT_EVERY:
            strain = self._estimate_heat(body, time, seen.pulse, air)
        if seen.pulse is not None:
            sample.core_temp = body.core_temp
        features = self._paper.features(sample, air) if self._paper else seen.features
        high_pulse = self._pulse_plus_age - round(body.age) if body.age else self._high_pulse
        return VitalsObservation(body, seen, features, strain, high_pulse)

    def judge(self, sample: Sample, view: VitalsObservation, score: float | None) -> None:
        seen, device = view.seen, sample.device
        standing = self._book.standing[device.name]
        is_watched = standing or device.name in self._limits.excursions
        low, high = self._calm_pulse
        if seen.pulse is not None and (
            is_watched or not low <= seen.pulse < high or seen.pulse >= view.high_pulse
        ):
            self._judge_pulse(sample, seen.pulse, view.high_pulse, self._settings.high_pulse_hold)
        low, high = self._calm_skin
        if seen.skin is not None and (is_watched or not low <= seen.skin < high):
            self._limits.judge(sample, "body_temp", seen.skin)
        if seen.trouble:
            self._judge_erratic(sample, view)
        if view.strain or (view.strain is not None and "heat" in standing):
            self._judge_heat(sample, view.strain)
        if not (seen.worn and device.worn):
            judge_wearing(self._site, sample)
        if seen.trouble or "trouble" in standing:
            judge_signal(self._site, sample, seen.trouble)
        if device.is_out and not seen.worn:
            self._clear_alerts(device.name, sample.time, but="vitals")
        is_unwell = bool(standing) and _has_other_health_alarm(standing)
        is_abnormal = view.body.vitals.update_alarm(seen, score, self._threshold, is_unwell)
        if self._paper:
            is_abnormal = self._paper.is_abnormal(sample, score)
        if is_abnormal != ("vitals" in standing):
            self._settle_anomaly(sample, view.body.vitals, score, is_abnormal)

    def _save_body(self, wearer: str, time: float) -> WearerState:
        body = self._bodies.put(wearer, self._bodies.get(wearer) or WearerState())
        body.saved_at, body.age = time, self._site.roster.age_of(wearer, time) or body.age
        return body

    def _estimate_heat(
        self, body: WearerState, time: float, pulse: float | None, air: LocalAir | None
    ) -> StrainLevel | None:
        air_temp, humidity = (air.air_temp, air.humidity) if air else (None, None)
        core = body.heat.update(self._heat_model, time, pulse, air_temp, humidity, body.age)
        if core is None:
            return None
        body.core_temp = round(core * 1000) / 1000
        return body.heat.update_level(core, self._core_warning, self._core_critical)

    def _settle_anomaly(self, sample: Sample, vitals: Wearer, score: float | None, is_abnormal: bool) -> None:
        name = sample.name
        if is_abnormal:
            reason = "unlike_training" if self._paper else vitals.reason and vitals.reason.name.lower()
            why = text(f"vitals_anomaly.{reason}") if reason else None
            what, action = VITALS_ANOMALY.title, text("vitals_anomaly.action")
            condition = self._site.condition(sample, VITALS_ANOMALY, "warning", what, why, action, score)
            self._book.report("vitals", name, condition)
        else:
            self._book.resolve("vitals", name, sample.time)

    def _judge_erratic(self, sample: Sample, view: VitalsObservation) -> None:
        """An erratic signal never clears an alarm, but raises one if it stays past a limit."""
        if _has_other_health_alarm(self._book.standing[sample.name]):
            return
        if view.seen.pulse is None and "heart_rate" in sample.values:
            hold = min(ERRATIC_HOLD, self._settings.high_pulse_hold)
            self._judge_pulse(sample, sample.values["heart_rate"], view.high_pulse, hold)
        if view.seen.skin is None and "body_temp" in sample.values:
            self._limits.judge(sample, "body_temp", sample.values["body_temp"])

    def _judge_pulse(self, sample: Sample, pulse: float, level: float, hold: float) -> None:
        self._limits.judge(sample, "heart_rate", pulse)
        if pulse >= level or self._limits.is_watching(sample.name, "pulse_high"):
            limit = _high_pulse_limit(level, hold)
            self._limits.apply(sample, "pulse_high", limit, QUANTITIES["heart_rate"], pulse)

    def _judge_heat(self, sample: Sample, strain: StrainLevel) -> None:
        name = sample.name
        if not strain:
            self._book.resolve("heat", name, sample.time)
            return
        severity = HEAT_SEVERITY[strain]
        if is_worse(severity, self._book.condition("heat", name)):
            why = text("heat_strain.why", level=text(f"limit.{severity}"))
            action = text(f"heat_strain.{severity}_action")
            condition = self._site.condition(sample, HEAT_STRAIN, severity, HEAT_STRAIN.title, why, action)
            self._book.report("heat", name, condition)

    def _clear_alerts(self, tag: str, time: float, but: str | None = None) -> None:
        for rule, alert in list(self._book.standing[tag].items()):
            if alert.event.category == "health" and rule != but:
                self._book.resolve(rule, tag, time)


def _is_strain(rule: str, condition: Condition) -> bool:
    """Heat strain is estimated from the pulse, so all three tell of one thing."""
    if rule == "vitals":
        return condition.why == text("vitals_anomaly.pulse_high")
    return rule in ("heat", "pulse_high")


def _has_other_health_alarm(standing: dict[str, Alert]) -> bool:
    return any(
        alert.event.category == "health" and alert.is_alarm and rule != "vitals"
        for rule, alert in standing.items()
    )


@cache
def _high_pulse_limit(level: float, hold: float) -> Limit:
    return Limit(quantity="heart_rate", warning=level, hold=hold, margin=5)
