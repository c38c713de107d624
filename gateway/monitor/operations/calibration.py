"""Taking a gas head out of service for test gas, and putting it back."""

from dataclasses import asdict, replace
from typing import Literal

from pydantic import Field

from gateway.model.alert_kinds import AlertKind
from gateway.model.commands import Note, Question, Refused
from gateway.model.events import Severity
from gateway.model.readings import Name, Tick
from gateway.model.times import DAY, MINUTE, iso
from gateway.model.wording import Text, Words, duration, text
from gateway.monitor.belief.clock import JITTER
from gateway.monitor.belief.heads import GasHead, GasTest, Kind, Result
from gateway.monitor.command import Command, known_device
from gateway.monitor.conditions import Condition, is_bad_air
from gateway.monitor.devices import Device
from gateway.monitor.operations.cutoffs import Cutoffs
from gateway.monitor.rules.exposure_log import ExposureLog
from gateway.monitor.site import Part, Site

CALIBRATION = AlertKind("calibration", "device", is_impersonal=True)
HEAD_UNFIT = AlertKind("head_unfit", "device", is_impersonal=True)
WARN_BEFORE = 120.0  # s before the end, or a third of a short test
CUT_SHORT_STANDS = 600.0  # s
TESTS_KEPT = 100  # of one head; the journal has them all


class Calibrate(Command):
    """Takes a gas head out of service. Given again while that lasts, it sets a new end."""

    do: Literal["calibrate"] = "calibrate"
    device: Name
    minutes: float = Field(gt=0, description="from now")
    kind: Kind | None = Field(default=None, description="a calibration, unless it extends a bump test")
    force: bool = Field(default=False, description="although a gas alarm stands on the head")

    def summary(self, site: Site) -> Text:
        done = text("calibration.begun", device=self.device, time=duration(self.minutes * MINUTE))
        return site.part(Calibrations).with_cover(done, known_device(site, self.device))

    def carry_out(self, site: Site) -> None:
        site.part(Calibrations).begin(self, known_device(site, self.device))


class EndCalibration(Command):
    """Puts a gas head back in service. It also gives its result to a test that has ended by itself."""

    do: Literal["end_calibration"] = "end_calibration"
    device: Name
    result: Result | None = None
    note: Note | None = None
    force: bool = Field(default=False, description="although it still reads past a limit, or never did")

    def summary(self, site: Site) -> Text:
        head = site.devices.heads.known.get(self.device)
        is_unfit = bool(
            head and head.tests and _is_unfit_after(head, replace(head.tests[-1], result=self.result))
        )
        return text("calibration.ended_unfit" if is_unfit else "calibration.ended", device=self.device)

    def carry_out(self, site: Site) -> None:
        site.part(Calibrations).end(self, known_device(site, self.device))


class Calibrations(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._heads = site.devices.heads
        self._watched = set(self._heads.known)  # those that may be under test

    def start(self) -> None:
        self.tick(self._site.now)

    def put_away(self, device: Device) -> None:
        if (head := self._heads.known.get(device.name)) and (test := head.running):
            self._close(device, test)

    def forget(self, wearer: str) -> None:
        """An unfit head is remembered, since it may go on reporting after it is retired."""
        if (head := self._heads.known.get(wearer)) and not head.is_unfit:
            self._heads.known.remove(wearer)

    def tick(self, now: Tick) -> None:
        for name in sorted(self._watched):
            head, device = self._heads.known.get(name), self._site.devices.known.get(name)
            condition = self._review(device, head.tests[-1], now) if device and head and head.tests else None
            self._book.settle(CALIBRATION.name, name, condition, now.time)
            if condition is None:
                self._watched.remove(name)

    def head(self, name: str) -> GasHead:
        clock = self._site.now.clock
        return self._heads.known.get(name) or self._heads.known.put(name, GasHead(clock, clock))

    def begin(self, command: Calibrate, device: Device) -> None:
        now, name, seconds = self._site.now, device.name, command.minutes * MINUTE
        test = self._heads.known[name].running if name in self._heads.known else None
        test = test if test and not _is_over(test, now) else None
        self._check_begin(command, device, test)
        self.tick(now)  # it closes one whose time is up
        head = self.head(name)
        if test is None:
            test = GasTest("calibration", command.by, now.time, now.time, None, device.area, device.position)
            test.boots = [] if device.boot is None else [device.boot]
            for old in head.tests[:-1]:  # the last one's readings may yet be delivered again
                old.times = old.times[-1:]
            head.tests = [*head.tests[1 - TESTS_KEPT :], test]
        test.kind, test.end, test.ends_at = command.kind or test.kind, now.time + seconds, now.clock + seconds
        self._save(device, test)
        self._watched.add(name)
        self.tick(now)

    def end(self, command: EndCalibration, device: Device) -> None:
        now, head = self._site.now, self._heads.known.get(device.name)
        test = head.tests[-1] if head and head.tests else None
        awaits_result = test and command.result and not test.result and now.time - test.end < DAY
        if not (head and test and (head.running or awaits_result)):
            raise Refused(text("calibration.not_running", device=device.name))
        if not (command.force or _is_over(test, now)) and (gases := self._past_a_limit(test.latest)):
            raise Question(text("calibration.gas_left", device=device.name, gases=gases))
        if command.result == "passed" and not (command.force or self._past_a_limit(test.peak)):
            raise Question(text("calibration.no_response", device=device.name))
        test.result, test.ended_by, test.note = command.result, command.by, command.note
        head.is_unfit = _is_unfit_after(head, test)
        self._site.part(ExposureLog).book_again(test.start)
        if command.result == "passed":
            head.bumped_at = now.clock
            head.calibrated_at = now.clock if test.kind == "calibration" else head.calibrated_at
        self._close(device, test)
        self.judge_fitness(device, head)
        self.tick(now)

    def judge_fitness(self, device: Device, head: GasHead) -> None:
        site, condition = self._site, None
        if head.is_unfit:
            why, action = text("calibration.unfit_why"), text("calibration.unfit_action")
            condition = site.condition(device, HEAD_UNFIT, "warning", HEAD_UNFIT.title, why, action)
        if not (condition and device.is_wearable and self._book.condition(HEAD_UNFIT.name, device.name)):
            self._book.settle(HEAD_UNFIT.name, device.name, condition, site.now.time)

    def with_cover(self, words: Text, device: Device) -> Text:
        """Adds what goes unwatched while the head is away, and the power that this will cut."""
        if names := [self._heads.gases[key].name for key in self.uncovered(device)]:
            metres = self._site.settings.calibration.covered_within
            words = text("calibration.uncovered", words=words, gases=names, metres=metres)
        for name, trip in self._site.part(Cutoffs).resting_on(device).items():
            words = text("cutoff.will_trip", words=words, name=name, time=duration(trip.unknown_after))
        return words

    def _check_begin(self, command: Calibrate, device: Device, running: GasTest | None) -> None:
        site, name = self._site, device.name
        if not self._heads.gases_of(device):
            raise Refused(text("calibration.no_gas", device=name))
        if not site.devices.is_single(device) or device.is_disputed:
            raise Refused(text("calibration.shared_name", device=name))
        longest = site.settings.calibration.longest_minutes
        if command.minutes + ((site.now.time - running.start) / MINUTE if running else 0) > longest:
            raise Refused(text("calibration.too_long", minutes=longest))
        for alert in () if running or command.force else self._book.standing[name].values():
            condition = alert.members[name]
            if is_bad_air(condition) and condition.details.get("quantity") in self._heads.gases:
                raise Question(text("calibration.alarm_stands", message=condition.message))

    def _review(self, device: Device, test: GasTest, now: Tick) -> Condition | None:
        if test.ends_at is not None:
            step = now.time - now.clock - (test.end - test.ends_at)  # of the gateway's wall clock
            if abs(step) > JITTER and not test.is_cut_short:
                test.start, test.end = test.start + step, test.end + step
                self._save(device, test)
            if not _is_over(test, now):
                return self._condition(device, test, test.ends_at - now.clock)
            self._close(device, test)
        if test.is_cut_short and abs(now.time - test.end) < CUT_SHORT_STANDS:
            what, why = text("calibration.cut_short"), text("calibration.cut_short_why")
            action = text("calibration.cut_short_action")
            return self._site.condition(device, CALIBRATION, "warning", what, why, action, title=what)
        return None

    def _condition(self, device: Device, test: GasTest, left: float) -> Condition:
        length = test.end - test.start
        why = text(f"calibration.why_{test.kind}", time=duration(length))
        action = text("calibration.action")
        severity: Severity = "advisory"
        if left <= (notice := min(WARN_BEFORE, length / 3)):
            why, action = text("calibration.ending", time=duration(notice)), text("calibration.ending_action")
            # Just after a start, its newer values may still be in the broker's queue.
            if self._site.now.listened and (gases := self._past_a_limit(test.latest)):
                severity, why = "warning", text("calibration.ending_with_gas", words=why, gases=gases)
        details = {"test": test.kind, "until": iso(test.end), "uncovered": self.uncovered(device)}
        why = self.with_cover(why, device)
        return self._site.condition(
            device, CALIBRATION, severity, CALIBRATION.title, why, action, details=details
        )

    def uncovered(self, device: Device) -> list[str]:
        """Its gases that no other head near it measures."""
        site, devices = self._site, self._site.devices
        if device.is_wearable and device.is_out:
            return []
        near = [other for other in devices.known.values() if devices.stands_in(other, device)]
        gases = self._heads.gases_of(device)
        return [
            key for key in gases if not any(devices.is_current(each, key, site.now.time) for each in near)
        ]

    def _past_a_limit(self, values: dict[str, float]) -> list[Words]:
        """The gases that would sound."""
        passed, gases = self._site.settings.levels_passed, self._heads.gases
        return [gas.name for key, gas in gases.items() if key in values and passed(key, values[key])]

    def _close(self, device: Device, test: GasTest) -> None:
        now = self._site.now
        test.end, test.ends_at = min(test.end, now.time), None
        self._save(device, test)
        kept = ("kind", "by", "area", "position", "peak", "result", "ended_by", "note")
        entry = {"device": device.name, "start": iso(test.start), "end": iso(test.end)}
        self._site.journal.note("gas_test", now.time, entry | {key: asdict(test)[key] for key in kept})

    def _save(self, device: Device, test: GasTest) -> None:
        device.tested_until = test.end
        self._heads.withhold(device)
        self._heads.known.touch(device.name)
        self._site.devices.known.touch(device.name)


def _is_over(test: GasTest, now: Tick) -> bool:
    return test.ends_at is None or now.clock >= test.ends_at or test.is_cut_short


def _is_unfit_after(head: GasHead, test: GasTest) -> bool:
    return test.result == "failed" or (head.is_unfit and not test.puts_right)
