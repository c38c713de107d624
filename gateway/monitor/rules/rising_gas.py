"""A gas that will reach its critical level within minutes, if it goes on as it is going."""

from dataclasses import dataclass, replace
from math import ceil, inf
from typing import Final, Self

from detector.air.rise import LONGEST_GAP, Forecast, Rise
from gateway.config.limits import Limit
from gateway.model.alert_kinds import AlertKind
from gateway.model.events import Severity
from gateway.model.readings import Tick
from gateway.model.wording import text
from gateway.monitor.alert import Alert
from gateway.monitor.conditions import Condition, Level
from gateway.monitor.devices import MISSED_REPORTS, NEVER, Device, Sample
from gateway.monitor.rules.limits import LIMIT
from gateway.monitor.site import Part, Site

GAS_RISING: Final = AlertKind("gas_rising", "environment", tells_wearer_from="warning", is_impersonal=True)

RISING: Final = "rising:"  # the rule's name is this and the limit's
WARM_UP: Final = 180.0  # s after a head starts, in which its values drift by themselves
SAME_AIR: Final = 15.0  # m that a device may move, and still read the same air
OLDEST_FIX: Final = 30.0  # s; with an older position, a tag may have been carried anywhere
LAPSES_AFTER: Final = 120.0  # s without a forecast
LEAST_SHARE: Final = 0.02  # of the critical level
LEAST_MARGINS: Final = 2  # of the limit's own allowance for noise


@dataclass(frozen=True, slots=True)
class Target:
    """A limit that has a critical level."""

    name: str
    limit: Limit
    critical: float
    sign: float  # makes more the worse

    def new_rise(self) -> Rise:
        least = max(LEAST_SHARE * abs(self.critical), LEAST_MARGINS * self.limit.margin)
        return Rise(self.sign * self.critical, least)


@dataclass(frozen=True, slots=True)
class Watch:
    """One gas at one device."""

    quantity: str
    target: Target
    rise: Rise


@dataclass(slots=True)
class Head:
    """One device's gases, since it last started or moved."""

    boot: int | None
    time: float
    area: str | None = None
    position: float | None = None
    started_at: float = NEVER
    rises: list[Watch] | None = None


class RisingGas(Part):
    """Its history is not saved. After a restart a forecast stands until there has been time for a new one."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._quantities = site.settings.all_quantities
        self._horizon = site.settings.air.warn_ahead
        self._targets = [
            Target(name, limit, limit.critical, -1.0 if limit.below else 1.0)
            for name, limit in site.settings.plain_limits.items()
            if self._horizon and limit.critical is not None and not limit.average
            if self._quantities[limit.quantity].group == "gas"
        ]
        self.reads = self._keys = frozenset(target.limit.quantity for target in self._targets)
        self._heads: dict[str, Head] = {}
        self._renewed_at: dict[tuple[str, str], float] = {}  # by rule and device, on the steady clock

    def start(self) -> None:
        for device in self._site.devices.known.values():
            if not self._keys.isdisjoint(device.values):  # the gateway was away, but the head stayed warm
                self._heads[device.name] = Head(device.boot, inf)
        rules = {RISING + target.name for target in self._targets}
        for rule, name, _ in self._book.members(RISING):
            if rule in rules:
                self._renewed_at[rule, name] = self._site.now.clock + LAPSES_AFTER
            else:
                self._book.resolve(rule, name, self._site.now.time)

    def take_over(self, old: Self) -> None:
        self._heads = old._heads
        for head in self._heads.values():
            kept = {each.target.name: each.rise for each in head.rises or () if each.target in self._targets}
            head.rises = [
                Watch(each.limit.quantity, each, kept.get(each.name) or each.new_rise())
                for each in self._targets
            ]

    def put_away(self, device: Device) -> None:
        self._heads.pop(device.name, None)

    def read(self, sample: Sample) -> None:
        values = sample.values
        if self._keys.isdisjoint(values):
            return
        time = sample.time
        for watch in self._rises_of(sample):
            if (value := values.get(watch.quantity)) is None:
                continue
            if sample.in_blast and self._quantities[watch.quantity].is_blast_fume:
                watch.rise.forget()
            elif watch.rise.add(time, watch.target.sign * value):
                self._judge(sample, watch.target, watch.rise)

    def tick(self, now: Tick) -> None:
        for (rule, name), renewed_at in list(self._renewed_at.items()):
            standing, device = self._book.condition(rule, name), self._site.devices.known.get(name)
            patience = max(LAPSES_AFTER, MISSED_REPORTS * ((device and device.interval) or 0))
            alarm = self._book.condition(LIMIT + rule.removeprefix(RISING), name)
            if standing and alarm and alarm.severity == "critical":
                self._hand_over(rule, name, standing)
            elif standing and now.clock - renewed_at <= patience:
                continue
            self._book.resolve(rule, name, now.time)
            del self._renewed_at[rule, name]

    def _rises_of(self, sample: Sample) -> list[Watch]:
        """None while a change in its values may be the device's own, or come of its being carried."""
        time, head = sample.time, self._heads.get(sample.name)
        if head is None or head.boot != sample.boot or time - head.time > LONGEST_GAP:
            head = self._heads[sample.name] = Head(sample.boot, time, started_at=time)
        head.time = time
        is_adrift = sample.is_wearable and (
            sample.position is None or sample.doubt or sample.fix_age > OLDEST_FIX
        )
        if is_adrift or abs(time - head.started_at) < WARM_UP:
            head.rises = None
            return []
        if head.rises is None or self._has_moved(head, sample):
            head.area, head.position = sample.area, sample.position
            head.rises = [Watch(each.limit.quantity, each, each.new_rise()) for each in self._targets]
        return head.rises

    def _has_moved(self, head: Head, sample: Sample) -> bool:
        if head.position is None or sample.position is None:
            return head.area != sample.area or head.position != sample.position
        return self._site.layout.distance(head.area, head.position, sample.area, sample.position) > SAME_AIR

    def _judge(self, sample: Sample, target: Target, rise: Rise) -> None:
        rule, name = RISING + target.name, sample.name
        standing, forecast = self._book.condition(rule, name), rise.forecast(self._horizon)
        if forecast:  # what waited in a backlog has less time left, or is history
            left = forecast.seconds - max(0.0, sample.arrived - sample.time)
            forecast = forecast._replace(seconds=left) if left >= 0 else None
        if not (standing or (forecast and forecast.is_sure)):
            return
        alarm = self._book.condition(LIMIT + target.name, name)
        if target.limit.passes(sample.values[target.limit.quantity], target.critical) or (
            alarm and alarm.severity == "critical"
        ):
            return
        is_news = self._is_news(sample, target, rise)
        if forecast:
            self._renewed_at[rule, name] = self._site.now.clock
        if standing is None:
            condition = self._condition(sample, target, forecast, "warning" if is_news else "advisory")
            self._book.report(rule, name, condition, self._site.settings.group_within)
            return
        if standing.is_alarm and not is_news:
            self._hand_over(rule, name, standing)
        severity = standing.severity if is_news else "advisory"
        self._book.update(rule, name, self._condition(sample, target, forecast, severity))

    def _is_news(self, sample: Sample, target: Target, rise: Rise) -> bool:
        """An alarm for that gas there has told of this rise, unless it was answered as one of steady air."""
        was_steady = bool(set(target.limit.passed(target.sign * rise.steady)) - {"advisory"})
        return all(
            alert.is_shelved or (alert.is_answered and was_steady)
            for alert in self._book.under(LIMIT + target.name)
            if self._covers(alert, sample)
        )

    def _covers(self, alert: Alert, sample: Sample) -> bool:
        """A critical alarm withdraws its whole area."""
        site = self._site
        for name, alarm in alert.members.items():
            if not alarm.is_alarm or alarm.is_left_behind:
                continue
            if name == sample.name or (alarm.severity == "critical" and alarm.area == sample.area):
                return True
            if alarm.position is not None and sample.position is not None:
                apart = site.layout.apart(alarm.area, alarm.position, sample.area, sample.position)
                if apart <= site.settings.group_within:
                    return True
        return False

    def _hand_over(self, rule: str, name: str, standing: Condition) -> None:
        """The limit's alarm now asks for the answer, so the forecast does not ask for a second."""
        alert = self._book.standing[name][rule]
        self._book.revise(rule, name, replace(standing, severity="advisory"))
        alert.awaits_answer &= any(each.is_alarm for each in alert.members.values())

    def _condition(
        self, sample: Sample, target: Target, forecast: Forecast | None, severity: Severity
    ) -> Condition:
        quantity = self._quantities[target.limit.quantity]
        value, unit = sample.values[quantity.key], quantity.unit
        way = "falling" if target.limit.below else "rising"
        details = {"quantity": quantity.key, "value": round(value, 3), "limit": target.critical, "unit": unit}
        shown = {"value": f"{round(value, 2):g} {unit}", "level": f"{target.critical:g} {unit}"}
        why, wait = text("ahead.eased", **shown), 2 * self._horizon
        if forecast:
            minutes, wait = max(1, ceil(forecast.seconds / 60 - 0.5)), forecast.seconds
            why = text("ahead.why", **shown, minutes=minutes)
            details |= {"minutes": minutes, "per_minute": round(target.sign * forecast.rate * 60, 4)}
        soonest = Level(-wait, -wait, 1.0, False)  # a group shows its soonest; only the limit is worse news
        what, action = text(f"ahead.{way}", quantity=quantity.name), text("ahead.action")
        title = text(f"ahead.{way}_title")
        return self._site.condition(
            sample, GAS_RISING, severity, what, why, action, None, details, soonest, title
        )
