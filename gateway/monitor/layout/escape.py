"""Each person's way out: to the nearest portal, or refuge with room, that avoids the danger."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from gateway.model.steps import Steps, map_in_steps
from gateway.monitor.layout.routes import Route, Routes
from gateway.monitor.layout.ways import Point, Run, Ways, at

DANGER_AROUND = 15.0  # m to each side of where it is measured
WIDE_BERTH = 100.0  # m
IN_REFUGE = 50.0  # m within which someone who is seen in a refuge takes a place in this one


class WayOut(BaseModel):
    to: Literal["portal", "refuge"]
    refuge: str | None = None
    area: str | None = Field(description="With `position`, where the portal or the refuge is.")
    position: float
    metres: int
    via: list[str] = Field(description="The areas on the way, in order.")
    cut_off: bool = Field(description="No way avoids the danger. This one has the least of it.")
    unsure: bool = Field(description="A danger of unknown position may lie on it.")


class Dangers(NamedTuple):
    points: list[Point]
    zones: list[Run]
    unplaced: set[str | None]  # the areas that have one somewhere


class Escape:
    def __init__(
        self,
        ways: Ways,
        people: Mapping[str, tuple[str, float]],
        refuges: Mapping[str, tuple[tuple[str, float] | None, int]],
        dangers: Dangers,
    ) -> None:
        """People are given with their places, and refuges with their places and their capacities."""
        self._ways = ways
        self._people = dict(people)
        self._unplaced = dangers.unplaced
        places = {name: ways.nearest_dug(*place) for name, (place, _) in refuges.items() if place}
        self._refuges = {name: point for name, (point, short) in places.items() if not short}
        self._room = {name: refuges[name][1] for name in self._refuges}
        self._from_danger = ways.spread(map(at, dangers.points))
        around = self._from_danger.within(DANGER_AROUND)
        self._routes = Routes(ways, around, dangers.zones, self._refuges.values())

    def take_refuge(self, key: str) -> str | None:
        """This person is in one already. Gives its name, if it is one that the settings list."""
        place = self._people.pop(key, None)
        point = place and self._ways.point(*place)
        apart = {
            name: self._ways.distance(point, there, True) for name, there in self._refuges.items() if point
        }
        nearest = min(apart, key=apart.__getitem__, default=None)
        if nearest is None or apart[nearest] > IN_REFUGE:
            return None
        self._room[nearest] -= 1
        return nearest

    def to_portals(self) -> Steps[dict[str, WayOut]]:
        return (yield from self._described((yield from self._routes_to_portals())))

    def ways_out(self) -> Steps[dict[str, WayOut]]:
        """A refuge's places go first to those with no way to a portal, and then to those nearest to it."""
        outs, found, nearest = (yield from self._routes_to_portals()), {}, {}
        open_refuges, is_current = self._lead_to_refuges(), True
        for key in outs:
            yield
            if route := self._better_route(key, outs[key]):
                nearest[key] = route
        for key in sorted(nearest, key=lambda key: (not outs[key].is_cut_off, nearest[key].metres, key)):
            yield
            if route := nearest[key] if is_current else self._better_route(key, outs[key]):
                name = open_refuges[route.goal]
                found[key] = self._way_out(route, name)
                del outs[key]
                self._room[name] -= 1
                if not self._room[name]:
                    open_refuges, is_current = self._lead_to_refuges(), False
        return found | (yield from self._described(outs))

    def _routes_to_portals(self) -> Steps[dict[str, Route]]:
        yield
        routes, ways = self._routes.lead_to(self._ways.portals), self._ways
        found = yield from map_in_steps(lambda place: routes.route(ways.point(*place)), self._people.values())
        return {key: route for key, route in zip(self._people, found, strict=True) if route}

    def _described(self, routes: dict[str, Route]) -> Steps[dict[str, WayOut]]:
        return dict(zip(routes, (yield from map_in_steps(self._way_out, routes.values())), strict=True))

    def _lead_to_refuges(self) -> dict[Point, str]:
        goals = {point: name for name, point in self._refuges.items() if self._room[name] > 0}
        self._routes.lead_to(goals)
        return goals

    def _better_route(self, key: str, out: Route) -> Route | None:
        """Whoever can reach a portal is sent to no refuge that takes them close to the danger."""
        start = self._ways.point(*self._people[key])
        if (route := self._routes.route(start)) is None:
            return None
        if out.is_cut_off:
            return route if not route.is_cut_off or route.cost < out.cost / 2 else None
        if route.is_cut_off or route.metres >= out.metres or self._routes.lies_in(route.goal):
            return None
        berth = min(WIDE_BERTH, self._from_danger.to(start))
        return route if self._from_danger.to(route.goal) >= berth else None

    def _way_out(self, route: Route, refuge: str | None = None) -> WayOut:
        area, position = self._ways.place(route.goal)
        return WayOut(
            to="refuge" if refuge else "portal",
            refuge=refuge,
            area=area or None,
            position=position,
            metres=round(route.metres),
            via=[each for each in route.via if each],
            cut_off=route.is_cut_off,
            unsure=None in self._unplaced or not self._unplaced.isdisjoint(route.via),
        )
