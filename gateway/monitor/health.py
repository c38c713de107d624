"""Each wearer's health: the one-class SVM, fixed limits and heat strain."""

from dataclasses import dataclass, field
from functools import cache
from math import floor

from detector.heat import HeatStrain, StrainLevel
from detector.wearer.observation import Observation
from detector.wearer.tracker import Wearer
from gateway.config.limits import Limit
from gateway.events import Severity
from gateway.monitor.air import LocalAir
from gateway.monitor.alerts import Alert
from gateway.monitor.devices import Device, Sample
from gateway.monitor.limits import Limits
from gateway.monitor.notices import is_worse
from gateway.monitor.paper_model import PaperRule
from gateway.monitor.site import Part, Site
from gateway.monitor.wearing import judge_signal, judge_wearing
from gateway.quantities import QUANTITIES

SAVE_EVERY = 60.0  # s
PAPER_REASON = "unlike the model's training data"

HEAT_TEXTS: dict[StrainLevel, tuple[Severity, str]] = {
    StrainLevel.WARNING: ("warning", "Have the worker rest somewhere cooler, and drink"),
    StrainLevel.CRITICAL: ("critical", "Stop their work, cool them now and send first aid"),
}


@dataclass(slots=True)
class Body:
    """All that has been learned about one wearer."""

    vitals: Wearer = field(default_factory=Wearer)
    heat: HeatStrain = field(default_factory=HeatStrain)
    age: float | None = None
    saved_at: float = 0.0


@dataclass(slots=True)
class HealthView:
    """What the first pass saw of one reading."""

    body: Body
    seen: Observation
    features: tuple[float, ...] | None
    strain: StrainLevel | None
    age: float | None


class Health(Part):
    def __init__(self, site: Site, limits: Limits) -> None:
        super().__init__(site)
        self._limits = limits
        self._settings = site.settings.health
        self._threshold = self._settings.threshold
        self._high_pulse = float(self._settings.high_pulse)
        self._calm_pulse, self._calm_skin = limits.calm["heart_rate"], limits.calm["body_temp"]
        self._heat_model = site.models.heat
        self._core_warning, self._core_critical = (
            site.settings.heat.core_warning,
            site.settings.heat.core_critical,
        )
        self._paper = PaperRule(site) if self._settings.model == "paper" else None
        self._bodies = site.journal.shelf("bodies", Body)

    def start(self) -> None:
        """A snapshot can be a minute older than the alerts, which are the truth."""
        for name, device in self._site.devices.known.items():
            standing = self._book.standing[name]
            if "vitals" in standing or "heat" in standing or device.wearer in self._bodies:
                body = self._bodies.setdefault(device.wearer, Body())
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
        """Today's alarm must not open tomorrow's shift."""
        if body := self._bodies.get(device.wearer):
            body.vitals.restore_alarm(False)
            body.heat.level = StrainLevel.NORMAL
            self._bodies.touch(device.wearer)

    def forget(self, wearer: str) -> None:
        self._bodies.remove(wearer)

    def observe(self, sample: Sample, air: LocalAir | None) -> HealthView:
        reading, values, body = sample.reading, sample.values, self._bodies.get(sample.wearer)
        if body is None or reading.age or not body.saved_at <= reading.time < body.saved_at + SAVE_EVERY:
            body = self._refresh_body(sample)
        air_temp, humidity = (air.air_temp, air.humidity) if air else (None, None)
        seen = body.vitals.observe(
            reading.time, values.get("heart_rate"), values.get("body_temp"), values.get("motion"), air_temp
        )
        sample.worn = seen.worn

        strain = None
        core = body.heat.update(self._heat_model, reading.time, seen.pulse, air_temp, humidity, body.age)
        if core is not None:
            reading.core_temp = floor(core * 1000.0 + 0.5) / 1000  # several times as fast as `round`
            strain = body.heat.judge(core, self._core_warning, self._core_critical)
        features = self._paper.features(sample, air) if self._paper else seen.features
        return HealthView(body, seen, features, strain, body.age)

    def judge(self, sample: Sample, view: HealthView, score: float | None) -> None:
        seen, device = view.seen, sample.device
        standing = self._book.standing[device.name]
        is_watched = standing or device.name in self._limits.excursions
        if (pulse := seen.pulse) is not None:
            (low, high), level = (
                self._calm_pulse,
                self._pulse_limit(view.age) if view.age else self._high_pulse,
            )
            if is_watched or pulse < low or pulse >= high or pulse >= level:
                self._judge_pulse(sample, pulse, level)
        if (skin := seen.skin) is not None:
            low, high = self._calm_skin
            if is_watched or skin < low or skin >= high:
                self._limits.judge(sample, "body_temp", skin)
        if view.strain or (view.strain is not None and "heat" in standing):
            self._judge_heat(sample, view.strain)
        if not (seen.worn and device.worn):
            judge_wearing(self._site, sample)
        if seen.trouble or "trouble" in standing:
            judge_signal(self._site, sample, seen.trouble)
        if device.is_out and not seen.worn:
            self._clear_alerts(device.name, sample.reading.time, but="vitals")
        is_unwell = bool(standing) and _has_other_health_alarm(standing)
        is_abnormal = view.body.vitals.judge(seen, score, self._threshold, is_unwell)
        if self._paper:
            is_abnormal = self._paper.is_abnormal(sample, score)
        if is_abnormal != ("vitals" in standing):
            self._settle_anomaly(sample, view.body.vitals, score, is_abnormal)

    def _refresh_body(self, sample: Sample) -> Body:
        time, wearer = sample.reading.time, sample.wearer
        body = self._bodies.get(wearer) or self._bodies.put(wearer, Body())
        if not body.saved_at <= time < body.saved_at + SAVE_EVERY:
            body.saved_at = time
            body.age = self._site.roster.age_of(wearer, time) or body.age
            self._bodies.touch(wearer)
        body.age = sample.reading.age or body.age
        return body

    def _settle_anomaly(self, sample: Sample, vitals: Wearer, score: float | None, is_abnormal: bool) -> None:
        name = sample.device.name
        if is_abnormal:
            what, why = "Unusual vital signs", PAPER_REASON if self._paper else vitals.reason
            action = "Contact the worker; with no answer, send first aid"
            notice = self._site.notice(sample, "vitals_anomaly", "warning", what, why, action, score)
            self._book.report("vitals", name, notice)
        else:
            self._book.resolve("vitals", name, sample.reading.time)

    def _pulse_limit(self, age: float) -> float:
        return self._settings.pulse_plus_age - round(age)

    def _judge_pulse(self, sample: Sample, pulse: float, level: float) -> None:
        self._limits.judge(sample, "heart_rate", pulse)
        if pulse >= level or self._limits.is_watching(sample.device.name, "pulse_high"):
            limit = _high_pulse_limit(level, self._settings.high_pulse_hold)
            self._limits.apply(sample, "pulse_high", limit, QUANTITIES["heart_rate"], pulse)

    def _judge_heat(self, sample: Sample, strain: StrainLevel) -> None:
        name = sample.device.name
        if not strain:
            self._book.resolve("heat", name, sample.reading.time)
            return
        severity, action = HEAT_TEXTS[strain]
        if is_worse(severity, self._book.notice("heat", name)):
            why = f"the estimated core temperature has reached the {severity} limit"
            notice = self._site.notice(sample, "heat_strain", severity, "Heat strain", why, action)
            self._book.report("heat", name, notice)

    def _clear_alerts(self, tag: str, time: float, but: str | None = None) -> None:
        for rule, alert in list(self._book.standing[tag].items()):
            if alert.event.category == "health" and rule != but:
                self._book.resolve(rule, tag, time)


def _has_other_health_alarm(standing: dict[str, Alert]) -> bool:
    return any(
        alert.event.category == "health" and alert.is_alarm and rule != "vitals"
        for rule, alert in standing.items()
    )


@cache
def _high_pulse_limit(level: float, hold: float) -> Limit:
    return Limit(quantity="heart_rate", warning=level, hold=hold, margin=5)
