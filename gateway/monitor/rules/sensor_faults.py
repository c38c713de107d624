"""Broken sensors and bad clocks. A broken sensor is never a medical alarm, and never passed over."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Final, Self

from gateway.model.alert_kinds import AlertKind
from gateway.model.events import Severity
from gateway.model.readings import Tick
from gateway.model.wording import Text, Words, duration, text
from gateway.monitor.conditions import WHOLE_AREA
from gateway.monitor.devices import MARKED_BAD, NEVER, Device, Sample
from gateway.monitor.site import Review, Site

SENSOR_FAULT: Final = AlertKind("sensor_fault", "device")
WRONG_CLOCK: Final = AlertKind("clock", "device")
PLACE_UNKNOWN: Final = AlertKind("place", "device")

FAULT: Final = "fault:"  # the rule's name is this and the quantity
# Faults of these two are tracked like those of quantities.
CLOCK: Final = "ts"
PLACE: Final = "area"
# A fault is a run of at least this many bad values, and this long. Less is a glitch.
LEAST_BAD_VALUES: Final = 3
LEAST_RUN: Final = 30.0  # s
SOUND_TO_CLEAR: Final = 60.0  # s
# How long a device may go on reporting without a quantity that it used to send.
MISSED_AFTER: Final = {"vital": 300.0, "gas": 900.0, "air": 900.0}
# A tag may leave these out as it likes, so they are missed only once it has sent them as null.
TAG_SENSES: Final = ("motion", "position")
SENSE_MISSED_AFTER: Final = 300.0  # s
BREAK: Final = 120.0  # s; after a longer one, each quantity gets that time afresh
FLAGS: dict[str, tuple[AlertKind, Severity]] = {
    CLOCK: (WRONG_CLOCK, "advisory"),
    PLACE: (PLACE_UNKNOWN, "warning"),
}


@dataclass(slots=True)
class BadRun:
    """A run of bad values from one sensor."""

    first: float
    last: float
    lead: int = 0  # a bad value adds two and a sound one takes one, so failing half the time is a fault

    @property
    def is_fault(self) -> bool:
        return self.lead >= 2 * LEAST_BAD_VALUES - 1 and abs(self.last - self.first) >= LEAST_RUN


class Faults(Review):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._quantities = site.settings.all_quantities
        self._missable = {key for key, kind in self._quantities.items() if kind.group in MISSED_AFTER}
        self._reviewed_at = site.now.clock
        self._runs: defaultdict[str, dict[str, BadRun]] = defaultdict(dict)
        self._off_duty_at: dict[str, float] = {}
        self._blank: set[tuple[str, str]] = set()  # tags, and the senses that they have sent as null

    def start(self) -> None:
        for rule, name, condition in self._book.members(FAULT):
            key = rule.removeprefix(FAULT)
            if self._is_watched(key):
                self._runs[name][key] = BadRun(condition.time, condition.time)
            else:  # the site no longer declares it
                self._book.resolve(rule, name, self._site.now.time)

    def take_over(self, old: Self) -> None:
        super().take_over(old)
        self._off_duty_at = old._off_duty_at
        for name, runs in old._runs.items():
            self._runs[name] |= {key: run for key, run in runs.items() if self._is_watched(key)}

    def put_away(self, device: Device) -> None:
        self._runs.pop(device.name, None)
        self._off_duty_at.pop(device.name, None)

    def judge(self, sample: Sample) -> None:
        if sample.is_outdated:
            return
        device = sample.device
        is_dated = sample.live or sample.stamped  # or else the gap is the gateway's own outage
        if is_dated and (gap := abs(sample.gap)) > BREAK and gap > 3 * (device.interval or 0):
            device.resumed_at = sample.time
            self._off_duty_at.pop(device.name, None)
        for key in sample.broken or ():
            if not self._is_off_duty(device, key):
                self._note_bad_value(sample, key)
        if sample.blanks and sample.is_wearable:
            self._blank.update((device.name, key) for key in sample.blanks if key in TAG_SENSES)
        misplaced = sample.doubt and sample.doubt.fault
        if sample.clock_fault:
            self._flag(sample, CLOCK, sample.clock_fault)
        if misplaced:
            self._flag(sample, PLACE, misplaced)
        if runs := self._runs.get(device.name):
            for key in list(runs):
                if (
                    key in sample.values
                    or (key == CLOCK and not sample.clock_fault)
                    or (key == PLACE and not misplaced)
                ):
                    self._note_sound_value(device.name, key, sample.time)

    def review(self, now: Tick) -> None:
        for device in self._site.devices.known.values():
            for key in device.times:
                if (device.name, key) in self._blank:
                    self._review_sense(device, key)
                elif key in self._missable:
                    self._review(device, key)

    def _is_watched(self, key: str) -> bool:
        return key in self._quantities or key in (CLOCK, PLACE)

    def _is_off_duty(self, device: Device, key: str) -> bool:
        """A tag that is outside or not worn has no vital signs to measure."""
        return (device.is_out or not device.worn) and self._quantities[key].group == "vital"

    def _lengthen_run(self, name: str, key: str, time: float) -> BadRun:
        run = self._runs[name].setdefault(key, BadRun(time, time))
        run.last, run.lead = time, run.lead + 2
        return run

    def _end_run(self, name: str, key: str, time: float) -> None:
        if self._runs[name].pop(key, None):
            self._book.resolve(FAULT + key, name, time)

    def _note_bad_value(self, sample: Sample, key: str) -> None:
        name = sample.name
        run = self._lengthen_run(name, key, sample.time)
        if self._book.condition(FAULT + key, name):
            return
        value = (sample.broken or {}).get(key)
        if value == MARKED_BAD:  # it is no glitch, and may be said only once
            self._report(sample, key, text("sensor_fault.marked_bad"))
        elif key == "heart_rate" and value == 0:
            # It may be the strap, or the heart.
            what, action = text("sensor_fault.no_pulse"), text("sensor_fault.no_pulse_action")
            condition = self._site.condition(sample, SENSOR_FAULT, "warning", what, None, action)
            self._book.report(FAULT + key, name, condition)
        elif run.is_fault:
            self._report(sample, key, text("sensor_fault.impossible"))

    def _note_sound_value(self, name: str, key: str, time: float) -> None:
        run = self._runs[name][key]
        run.lead -= 1
        is_raised = self._book.condition(FAULT + key, name)
        is_over = abs(time - run.last) >= SOUND_TO_CLEAR if is_raised else run.lead <= 0
        if is_over:
            self._end_run(name, key, time)

    def _review(self, device: Device, key: str) -> None:
        patience = MISSED_AFTER[self._quantities[key].group]
        if self._is_off_duty(device, key):
            self._end_run(device.name, key, self._site.now.time)
            self._off_duty_at[device.name] = device.time
        elif self._missed_for(device, key) > patience:
            self._lengthen_run(device.name, key, device.time)
            if not self._book.condition(FAULT + key, device.name):
                self._report(device, key, text("sensor_fault.missing", time=duration(patience)))

    def _review_sense(self, device: Device, key: str) -> None:
        name = device.name
        self._blank.remove((name, key))
        if device.is_out or not device.worn:
            self._end_run(name, key, self._site.now.time)
        elif self._missed_for(device, key) > SENSE_MISSED_AFTER:
            self._lengthen_run(name, key, device.time)
            if not self._book.condition(FAULT + key, name):
                self._report_sense(device, key)

    def _report_sense(self, device: Device, key: str) -> None:
        """One that never worked may not be fitted. Positions are grouped, since tags share anchors."""
        severity: Severity = "warning" if key in device.values else "advisory"
        what = text("sensor_fault.what", quantity=self._quantities[key].name)
        why = text("sensor_fault.missing", time=duration(SENSE_MISSED_AFTER))
        action = text(f"sensor_fault.{key}_action")
        condition = self._site.condition(
            device, SENSOR_FAULT, severity, what, why, action, details={"quantity": key}
        )
        self._book.report(FAULT + key, device.name, condition, WHOLE_AREA if key == "position" else None)

    def _missed_for(self, device: Device, key: str) -> float:
        is_vital = self._quantities[key].group == "vital"
        on_duty_since = self._off_duty_at.get(device.name, NEVER) if is_vital else NEVER
        if key in self._site.devices.heads.gases:
            on_duty_since = device.tested_until
        return device.time - max(device.times[key], device.resumed_at, on_duty_since)

    def _report(self, source: Sample | Device, key: str, why: Text) -> None:
        quantity = self._quantities[key]
        is_essential = quantity.group in ("vital", "gas", "alarm", "ground") or quantity.is_essential
        severity: Severity = "warning" if is_essential else "advisory"
        is_vital = quantity.group == "vital"
        action = text("sensor_fault.vital_action" if is_vital else "sensor_fault.action")
        what, details = text("sensor_fault.what", quantity=quantity.name), {"quantity": key}
        condition = self._site.condition(source, SENSOR_FAULT, severity, what, why, action, details=details)
        self._book.report(FAULT + key, str(condition.device), condition)

    def _flag(self, sample: Sample, key: str, why: Words) -> None:
        """Grouped, since every clock looks wrong when the gateway's is, and a misspelling is often shared."""
        self._lengthen_run(sample.name, key, sample.time)
        if not self._book.condition(FAULT + key, sample.name):
            kind, severity = FLAGS[key]
            action = text(f"sensor_fault.{kind.name}_action")
            condition = self._site.condition(sample, kind, severity, kind.title, why, action)
            self._book.report(FAULT + key, sample.name, condition, WHOLE_AREA)
