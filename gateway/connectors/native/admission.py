"""Bounds the devices and the areas that the monitor must remember. No emergency is turned away."""

import logging
import time
from collections.abc import Callable, Collection, Sequence
from math import inf

from gateway.config.settings import Settings
from gateway.connectors.native.allowance import EMERGENCY_EVERY
from gateway.model.quantities import FLAGS, is_emergency
from gateway.model.readings import Inspection, Item, Reading
from gateway.model.tally import Tally
from gateway.model.updates import Running
from gateway.model.wording import text

log = logging.getLogger(__name__)

RESERVE = 200  # devices past the limit, for those that call for help
UNLISTED_DEVICE = "unlisted-device"
UNLISTED_AREA = "an unlisted area"


class Admission:
    """`devices` is a live view of those that the monitor knows, which include the roster's."""

    def __init__(
        self, devices: Collection[str], areas: Collection[str], has_login: Callable[[str], bool], tally: Tally
    ) -> None:
        self._devices = devices
        self._areas: set[str | None] = {None, *filter(None, areas)}
        self._has_login = has_login
        self._tally = tally
        self._merged_at = dict.fromkeys(FLAGS, -inf)

    def admit(self, items: Sequence[Item], settings: Settings) -> Sequence[Item]:
        devices, areas = self._devices, self._areas
        for item in items:
            if type(item) is not Reading or item.device not in devices or item.area not in areas:
                return self._sift(items, settings)
        return items

    def _sift(self, items: Sequence[Item], settings: Settings) -> list[Item]:
        kept: list[Item] = []
        newcomers: set[str] = set()
        for item in items:
            if isinstance(item, Running) and not self._has_login(item.device):
                continue
            if isinstance(item, Reading):
                if not self._admits_device(item, newcomers, settings):
                    kept += self._as_unlisted(item)
                    continue
                if not self._admits_area(item.area, item.device, settings):
                    item.area = UNLISTED_AREA  # with none, it would be placed in its last
            elif isinstance(item, Inspection) and not self._admits_area(item.area, "inspection", settings):
                continue
            kept.append(item)
        return kept

    def _admits_device(self, reading: Reading, newcomers: set[str], settings: Settings) -> bool:
        name, most = reading.device, settings.intake.devices
        if name in self._devices or name in newcomers:
            return True
        room = most + RESERVE * is_emergency(reading.values) - len(self._devices) - len(newcomers)
        if room > 0 or name in settings.devices or self._has_login(name):
            newcomers.add(name)
            return True
        self._tally.refuse("devices", name, text("cause.refused.devices", most=f"{most:,}"))
        return False

    def _admits_area(self, area: str | None, sender: str, settings: Settings) -> bool:
        if area in self._areas or area in settings.areas:
            return True
        if len(self._areas) <= settings.intake.areas:
            self._areas.add(area)
            return True
        self._tally.refuse("areas", sender, text("cause.refused.areas", most=f"{settings.intake.areas:,}"))
        return False

    def _as_unlisted(self, reading: Reading) -> list[Reading]:
        """Past the reserve, callers share one name. Their place is only logged, or the next would get it."""
        now = time.monotonic()
        due = [flag for flag, last in self._merged_at.items() if now - last >= EMERGENCY_EVERY]
        if not (flags := [flag for flag in due if reading.values.get(flag)]):
            return []
        self._merged_at |= dict.fromkeys(flags, now)
        caller = reading.device, reading.chainage or reading.values.get("position"), reading.area
        log.warning("A call from %r (position %s, area %r) alerts as %s", *caller, UNLISTED_DEVICE)
        at, values = reading.arrived, {flag: reading.values[flag] for flag in flags}
        return [Reading(UNLISTED_DEVICE, at, at, values, live=False, retained=reading.retained)]
