"""A point's own limits, as the charts and the weekly report show them."""

from pydantic import BaseModel

from gateway.config.limits import Limit
from gateway.config.settings import Settings
from gateway.config.settlement import Controls
from gateway.model.events import Severity
from gateway.monitor.rules.ground.settlement_series import Point


class LimitLevel(BaseModel):
    severity: Severity
    level: float


def levels_of(limit: Limit | None, datum: float = 0, way: int = 1) -> list[LimitLevel]:
    """Mildest first."""
    return [
        LimitLevel(severity=severity, level=round(datum + way * size, 6))
        for severity, size in (limit.levels.items() if limit else ())
    ]


def total_levels(point: Point, controls: Controls, settings: Settings) -> list[LimitLevel]:
    """As readings, on the side of its datum to which it has moved."""
    plain = [level for limit in settings.limits_on(point.quantity) for level in levels_of(limit)]
    return _side(point, controls, -1 if point.movement < 0 else 1) + plain


def opposite_levels(point: Point, controls: Controls) -> list[LimitLevel]:
    return _side(point, controls, 1 if point.movement < 0 else -1)


def levels_passed(point: Point, controls: Controls, settings: Settings) -> list[Severity]:
    passed = settings.levels_passed(point.quantity, point.total)
    own = controls.total(point.movement)
    return passed + (own.passed(abs(point.movement)) if own else [])


def _side(point: Point, controls: Controls, way: int) -> list[LimitLevel]:
    return levels_of(controls.total(way), point.datum, way)
