"""What the Ground view and the charts need to know of the monitored points."""

from dataclasses import replace

from pydantic import Field

from gateway.model.chainage import Chainage
from gateway.model.events import RANK, Severity
from gateway.model.steps import Steps, map_in_steps
from gateway.monitor.devices import NEVER
from gateway.monitor.rules.ground import acceleration, rate
from gateway.monitor.rules.ground.point_limits import LimitLevel, levels_passed, total_levels
from gateway.monitor.rules.ground.point_views import PointView, view_of
from gateway.monitor.rules.ground.points import Points
from gateway.monitor.rules.ground.settlement_series import Point, key_of
from gateway.monitor.site import Site

MOVEMENT_RULES = (*rate.RULES, acceleration.RULE, "forecast")


class GroundPoint(PointView):
    severity: Severity | None = Field(description="The worst that its total is past, or that alerts for it.")
    is_silent: bool = Field(description="Its sensor has stopped or failed, though it is not yet overdue.")
    line: str | None = Field(description="Of its chainage, such as ZK.")
    along: float | None = Field(description="In metres: its chainage, or else its position.")


class GroundViews:
    def __init__(self, site: Site, points: Points) -> None:
        self._site, self._points = site, points
        self.controls = points.controls

    def find(self, name: str, quantity: str) -> Point | None:
        point = self._points.known.get(key_of(name, quantity))
        return point if point and point.time > NEVER else None

    def all(self) -> Steps[list[GroundPoint]]:
        found = []
        for key in list(self._points.known):
            if (point := self._points.known.get(key)) and point.time > NEVER:
                found.append(self.of(point))
            yield
        return found

    def of(self, point: Point) -> GroundPoint:
        view = view_of(self._site, point)
        devices = self._site.devices
        device = devices.known.get(point.name)
        is_current = device is not None and devices.is_current(device, point.quantity, self._site.now.time)
        names = filter(None, (view.chainage, view.section, view.name))
        chainage = next(filter(None, map(Chainage.in_name, names)), None)
        return GroundPoint(
            **vars(view),
            severity=self._severity(point),
            is_silent=not (is_current or view.is_overdue or view.is_closed),
            line=chainage.line if chainage else None,
            along=chainage.metres if chainage else view.position,
        )

    def limits(self, point: Point) -> list[LimitLevel]:
        return total_levels(point, self.controls(point), self._site.settings)

    def copies(self, quantity: str) -> Steps[dict[str, Point]]:
        """By key."""
        points = (
            each for each in self._points.known.values() if each.quantity == quantity and each.time > NEVER
        )
        return {copy.key: copy for copy in (yield from map_in_steps(copy_of, points))}

    def _severity(self, point: Point) -> Severity | None:
        rules = self._site.settings.total_rule(point.quantity), *map(point.rule, MOVEMENT_RULES)
        standing = filter(None, (self._site.book.condition(rule, point.name) for rule in rules))
        passed = levels_passed(point, self.controls(point), self._site.settings)
        return max([*passed, *(each.severity for each in standing)], key=RANK.__getitem__, default=None)


def copy_of(point: Point) -> Point:
    """A thread may read it while the monitor goes on."""
    return replace(point, levels=point.levels[:])
