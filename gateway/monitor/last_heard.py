"""When each device was last heard, and how often it should be.

Quiet is timed on the clock that runs only while the gateway can hear, so its outage makes no device silent.
"""

from collections import defaultdict
from dataclasses import dataclass
from math import inf
from typing import Final, Self

from gateway.monitor.devices import BODY_KEYS, MISSED_REPORTS, NODE_INTERVAL, TAG_INTERVAL, Device, Sample
from gateway.monitor.site import Part, Site

GAPS_KEPT: Final = 5
JITTER: Final = 5.0  # s by which a message may be late and not yet missed
# The most seconds between reports that is ever learned, since a poor link stretches it.
LONGEST_TAG_INTERVAL: Final = 300.0
LONGEST_NODE_INTERVAL: Final = 3600.0
SURVEY_INTERVAL: Final = 86_400.0  # the least: a rain gauge reports only rain, and surveys are daily


@dataclass(slots=True)
class Contact:
    quiet_since: float  # its last message, or when it came to be expected
    heard_at: float = -inf  # in this run, on the gateway's clock
    reported_at: float = inf  # when its last routine report was heard
    report_taken_at: float = inf
    gaps: tuple[float, ...] = ()  # between its reports, the newest first


class LastHeard(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._started_at = site.now.clock
        self._last_heard: defaultdict[str, Contact] = defaultdict(lambda: Contact(site.now.listened))

    def take_over(self, old: Self) -> None:
        self._started_at = old._started_at
        self._last_heard.update(old._last_heard)

    def forget(self, wearer: str) -> None:
        self._last_heard.pop(wearer, None)

    def hear(self, sample: Sample) -> None:
        now = self._site.now
        contact = self._last_heard[sample.name]
        contact.quiet_since, contact.heard_at = now.listened, now.clock
        if not _is_routine(sample):
            return
        if now.listened > contact.reported_at:
            # A backlog arrives faster than it was taken, and an array slower.
            gap = max(now.listened - contact.reported_at, sample.time - contact.report_taken_at)
            gaps = contact.gaps = (gap, *contact.gaps[: GAPS_KEPT - 1])
            if len(gaps) >= 2:
                sample.device.interval = sorted(gaps)[(len(gaps) - 1) // 2]  # the lower median
        contact.reported_at, contact.report_taken_at = now.listened, sample.time

    def excuse(self, device: Device) -> None:
        """Restart its silence timer, since it is not expected to report now."""
        contact = self._last_heard[device.name]
        contact.quiet_since = self._site.now.listened
        if self.unheard_for(device) > LONGEST_TAG_INTERVAL:
            contact.reported_at = inf

    def quiet_for(self, device: Device) -> float:
        return self._site.now.listened - self._last_heard[device.name].quiet_since

    def unheard_for(self, device: Device) -> float:
        """Seconds since it was heard, or since the start. Unlike `quiet_for`, outages count."""
        heard_at = self._last_heard[device.name].heard_at
        return self._site.now.clock - (self._started_at if heard_at == -inf else heard_at)

    def was_heard(self, device: Device, within: float) -> bool:
        contact = self._last_heard.get(device.name)
        return bool(contact and contact.heard_at > -inf and self.unheard_for(device) <= within)

    def overdue_by(self, device: Device) -> float:
        patience = max(self._site.settings.shift.silent_after, MISSED_REPORTS * self.interval(device))
        return self.quiet_for(device) - patience

    def has_missed_a_report(self, device: Device) -> bool:
        return self.quiet_for(device) > self.report_due(device) or self.overdue_by(device) > 0

    def is_being_heard(self, device: Device) -> bool:
        return self.was_heard(device, within=self.report_due(device))

    def interval(self, device: Device) -> float:
        fixed = self._site.settings.devices.get(device.name)
        if fixed and fixed.reports_every:
            return fixed.reports_every
        if device.is_wearable:
            return min(device.interval or TAG_INTERVAL, LONGEST_TAG_INTERVAL)
        if self.is_survey(device):
            return max(device.interval or 0, SURVEY_INTERVAL)
        return min(device.interval or NODE_INTERVAL, LONGEST_NODE_INTERVAL)

    def is_survey(self, device: Device) -> bool:
        quantities = self._site.settings.all_quantities
        groups = {quantities[key].group for key in device.times if key in quantities}
        return groups - {"device"} == {"ground"}

    def report_due(self, device: Device) -> float:
        return 1.5 * self.interval(device) + JITTER


def _is_routine(sample: Sample) -> bool:
    """Receipts and emergencies come out of turn, and would spoil the learned interval."""
    values = sample.values
    if sample.given("sos") or sample.given("fall"):
        return not BODY_KEYS.isdisjoint(values)
    return bool(values or sample.broken) and not sample.is_outdated
