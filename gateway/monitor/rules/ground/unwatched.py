"""Says which points nobody is watching: those overdue for a reading, and those with no control value."""

from collections.abc import Mapping
from math import inf
from typing import Final

from gateway.config.settlement import Controls
from gateway.model.alert_kinds import AlertKind
from gateway.model.readings import Tick
from gateway.model.times import DAY
from gateway.model.wording import Text, text
from gateway.monitor.conditions import WHOLE_AREA
from gateway.monitor.devices import Device
from gateway.monitor.rules.ground.settlement_series import Point
from gateway.monitor.site import Site

OVERDUE: Final = AlertKind("reading_overdue", "structure", is_impersonal=True)
NO_CONTROL: Final = AlertKind("no_control_value", "structure", is_impersonal=True)
NOTICES: Final = OVERDUE.name, NO_CONTROL.name  # the rules, as `Point.rule` takes them

# By default a point is overdue after twice the gap between its last two readings, within these bounds.
LEAST_PATIENCE: Final = 3 * DAY
MOST_PATIENCE: Final = 35 * DAY


class Unwatched:
    """The points of one quantity in one area share each advisory."""

    def __init__(self, site: Site, points: Mapping[str, Point]) -> None:
        self._site, self._book, self._points = site, site.book, points
        self._due: dict[str, float] = {}  # by key, for those that are not past it
        self._next_due = inf
        self._plain_limits = {key: site.settings.limits_on(key) for key in site.settings.all_quantities}

    def note(self, point: Point, controls: Controls, has_control: bool) -> None:
        if not (device := self._site.devices.known.get(point.name)):
            return
        due = due_at(point, controls)
        self._note_age(device, point, due <= self._site.now.time)
        if self._site.now.time < due < inf:
            self.expect(point, due)
        else:
            self._due.pop(point.key, None)
        # A site that has switched off its limit for deformation has chosen so.
        is_unknown = not (has_control or self._site.settings.monitored[point.quantity].is_deformation)
        why = text("point.no_control", heading=point.quantity) if is_unknown and not point.closed else None
        self._settle(NO_CONTROL, device, point, why)

    def expect(self, point: Point, due: float) -> None:
        self._due[point.key], self._next_due = due, min(due, self._next_due)

    def tick(self, now: Tick) -> None:
        if now.time < self._next_due:
            return
        for key in [key for key, due in self._due.items() if due <= now.time]:
            del self._due[key]
            if (point := self._points.get(key)) and (device := self._site.devices.known.get(point.name)):
                self._note_age(device, point, True)
        self._next_due = min(self._due.values(), default=inf)

    def plain_shares(self, point: Point) -> list[float]:
        """How far it has gone, from its datum, towards each limit that is the same for every point."""
        shares = []
        for limit in self._plain_limits[point.quantity]:
            value = self._site.settings.all_quantities[point.quantity].size(point.total)
            level = limit.last_level
            share = (value - point.datum) / (level - point.datum) if level != point.datum else 0.0
            shares.append(max(share, 1.0) if limit.passes(value, level) else share * (0 < share < 1))
        return shares

    def _note_age(self, device: Device, point: Point, is_aged: bool) -> None:
        if is_aged != (point.quantity in device.aged):
            device.aged ^= {point.quantity}
        # A sensor that sends nothing at all is reported as silent.
        is_overdue = is_aged and not point.closed and not (device.is_silent and not device.is_surveyed)
        self._settle(OVERDUE, device, point, text("point.overdue") if is_overdue else None)

    def _settle(self, kind: AlertKind, device: Device, point: Point, why: Text | None) -> None:
        rule = point.rule(kind.name)
        if why is None:
            self._book.resolve(rule, point.name, self._site.now.time)
            return
        what, action = text(f"quantity.{point.quantity}"), text(f"point.action.{kind.name}")
        details = {"quantity": point.quantity}
        condition = self._site.condition(device, kind, "advisory", what, why, action, details=details)
        self._book.report(rule, point.name, condition, WHOLE_AREA)


def due_at(point: Point, controls: Controls) -> float:
    """When its next reading is overdue."""
    if controls.overdue_days is not None:
        return point.time + (controls.overdue_days or inf) * DAY
    return point.time + min(max(LEAST_PATIENCE, 2 * point.interval()), MOST_PATIENCE)
