"""What each device with our firmware has in use, and what it should have."""

from dataclasses import dataclass, field
from typing import Self

from gateway.model.readings import Tick
from gateway.model.updates import Running, Sendable, Target
from gateway.monitor.devices import NEVER, Place
from gateway.monitor.site import Review, Site

REPORT_STANDS = 150.0  # s; a device repeats it each minute
FIRST_REPORT_WITHIN = 20.0  # s of readings, after which its firmware is one that never reports
MOST_REFUSALS = 4


@dataclass(frozen=True, slots=True)
class CodeRequest:
    code: str  # its id, so that a later version needs a request of its own
    number: int
    by: str


@dataclass(slots=True)
class Installed:
    report: Running | None = None
    needs_usb: bool = False
    refused: dict[str, str] = field(default_factory=dict)  # why, by the package's id
    request: CodeRequest | None = None
    levels: str | None = None  # its siren's gas limits, if they are known
    differs_since: float | None = None  # when those were first not the site's, on the gateway's clock

    def note_refusal(self, package: str, why: str) -> None:
        self.refused = dict([*self.refused.items(), (package, why)][-MOST_REFUSALS:])


class Fleet(Review):
    every = 1.0

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.known = site.journal.saved("installed", Installed)
        self.code: Sendable | None = None  # None until it is compiled
        # None until they are worked out, and for a device whose configuration cannot be read.
        self.targets: dict[str, Target | None] | None = None
        self._unreported_since: dict[str, float] = {}  # in reading time

    def take_over(self, old: Self) -> None:
        self.code, self._unreported_since = old.code, old._unreported_since
        if old._site.settings is self._site.settings:
            self.targets = old.targets

    def forget(self, wearer: str) -> None:
        self.known.remove(wearer)
        self._unreported_since.pop(wearer, None)

    def moves(self) -> dict[str, Place]:
        """The places that were given by command."""
        histories = self._site.devices.placings.known
        return {name: place for name, history in histories.items() if (place := history.moved_to)}

    def target(self, name: str) -> Target | None:
        """None also just after a move, until its settings are made anew."""
        target = (self.targets or {}).get(name)
        history = self._site.devices.placings.known.get(name)
        return target if target and target.moved_to == (history.moved_to if history else None) else None

    def report(self, name: str) -> Running | None:
        """Its last, unless its readings show that it has restarted, or gone on without one."""
        installed, device = self.known.get(name), self._site.devices.known.get(name)
        if installed is None or (report := installed.report) is None or installed.needs_usb:
            return None
        if device is None or device.time < report.arrived:
            return report
        is_same_boot = report.boot is None or report.boot == device.boot
        return report if is_same_boot and device.time - report.arrived <= REPORT_STANDS else None

    def take(self, report: Running) -> Installed:
        installed = self.known.put(report.device, self.known.get(report.device) or Installed())
        if installed.report is None or installed.report.settings != report.settings:
            installed.levels = None
        installed.report, installed.needs_usb = report, False
        for package in (report.settings, report.code):
            installed.refused.pop(package, None)
        self._unreported_since.pop(report.device, None)
        self._learn_levels(report)
        return installed

    def review(self, now: Tick) -> None:
        if self.targets is None:
            return
        for name in self.known.keys() - self.targets.keys():
            last = self.known[name].report
            if last is None or now.time - last.arrived > REPORT_STANDS:  # else it may have just been added
                self.forget(name)
        for name, target in self.targets.items():
            device = self._site.devices.known.get(name)
            if report := self.report(name):
                self._learn_levels(report)
            elif target and device and device.time > NEVER:
                since = self._unreported_since.setdefault(name, device.time)
                if device.time - since >= FIRST_REPORT_WITHIN:
                    self._note_old_firmware(name, target)

    def _learn_levels(self, report: Running) -> None:
        target, installed = self.target(report.device), self.known[report.device]
        if target and report.settings == target.settings.id and installed.levels != target.levels:
            installed.levels = target.levels
            self.known.touch(report.device)

    def _note_old_firmware(self, name: str, target: Target) -> None:
        installed = self.known.get(name) or Installed()
        if not installed.needs_usb:
            # The registry cannot say what a board holds that has had newer firmware since.
            installed.levels = None if installed.report else target.flashed_levels
            installed.needs_usb = True
            self.known.put(name, installed)
