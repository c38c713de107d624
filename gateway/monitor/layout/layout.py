"""What a danger reaches, and how a place is drawn and named."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain
from math import inf
from typing import Any

from gateway.config.settings import Settings
from gateway.model.wording import Text, Words, text
from gateway.monitor.devices import Place
from gateway.monitor.journal import Journal
from gateway.monitor.layout import naming, reach
from gateway.monitor.layout.escape import Dangers, Escape
from gateway.monitor.layout.extent import Extent
from gateway.monitor.layout.places import Places
from gateway.monitor.layout.plan import Plan, PlanGroup
from gateway.monitor.layout.shape import Shape, shapes
from gateway.monitor.layout.ways import Point, Ways, at
from gateway.monitor.scope import Scope, Span


class Layout(Places):
    def __init__(self, settings: Settings, journal: Journal) -> None:
        super().__init__(settings, journal)
        self._refuges, self._blasting = settings.refuges, settings.blasting

    def _lay_ways(self) -> None:
        super()._lay_ways()
        self._extent = lru_cache(maxsize=256)(partial(Extent, self._ways))

    # Scopes.

    def may_reach(self, scope: Scope, area: str | None, position: float | None, metres: float = 0.0) -> bool:
        """Whether so many metres lead from that place into the scope. An unknown position may be any."""
        if position is None:
            if self.shares_area(scope, area):
                return True
            points = [self._ways.point(area or "", 0.0)]
            points += [Point(points[0].way, along) for along in self._ways.marks.get(points[0].way, ())]
            return metres > 0 and any(self._extent(scope).is_within(point, metres) for point in points)
        is_named = self.may_be_same(scope.area, area) and position - metres <= self._ways.end_of(area or "")
        if is_named and scope.meets(position - metres, position + metres):
            return True
        if not (scope.also or metres or self._ways.are_joined):
            return False
        extent = self._extent(scope)
        return any(extent.is_within(point, metres) for point in self._points(area, position))

    def may_enter(self, scope: Scope, metres: float) -> bool:
        """Likewise, from the open air."""
        return metres > 0 and self._extent(scope).depth <= metres

    def holds_outdoors(self, scope: Scope, area: str | None, position: float) -> bool:
        """Whether the scope reaches out of a portal to a place that is not underground."""
        extent = self._extent(scope)
        return any(map(extent.holds_outdoors, self._points(area, position)))

    def shares_area(self, scope: Scope, area: str | None) -> bool:
        """Whether it may have any part of that area."""
        return self.may_be_same(scope.area, area) or any(
            self.may_be_same(span.area, area) for span in scope.also
        )

    def faces_of(self, scope: Scope) -> list[str | None]:
        """The areas at whose faces it is fired: its own, or all for the whole site."""
        return [scope.area] if scope.area or not self.faces else [area or None for area in sorted(self.faces)]

    def reached_by_blast(self, scope: Scope, metres: float | None) -> Scope:
        """`metres` is given where a person has chosen less. From position 0, only the open air is spared."""
        if scope.area and scope.area not in self._ways.areas:
            return scope
        usual, spans = self._blasting.clear_distance, []
        stops_at_portal = metres is not None and metres < usual and not scope.start
        metres = usual if metres is None or stops_at_portal else metres
        for area in [scope.area] if scope.area else sorted(self.faces):
            face = self.faces.get(area)
            shots = (
                [each for each in (face.position, face.unconfirmed_from) if each is not None] if face else []
            )
            spans += reach.of_blast(
                self._ways, area, shots, metres, self._blasting.through_rock, stops_at_portal
            )
        if not (scope.area or scope.start):
            spans = [span for span in spans if reach.is_outdoors(self._ways, span)]
        return replace(scope, also=tuple(dict.fromkeys(spans)))

    def reached_by_air(self, scope: Scope) -> Scope:
        if scope.area not in self._ways.areas:
            return scope
        return replace(scope, also=tuple(map(Span, self.joined_to(scope.area))))

    def reached_by_blockage(
        self, scope: Scope, closed: Iterable[Scope], around: Iterable[float] = (), metres: float = 0.0
    ) -> Scope:
        """With all that it cuts off, given what is `closed`, and what is within `metres` of `around`."""
        ways = self._ways
        if not (ways.are_joined and scope.area in ways.areas):
            return scope
        own, *others = (
            self._extent(replace(each, also=())).runs
            for each in (scope, *(other for other in closed if other.area not in (None, scope.area)))
        )
        near = ways.spread(at(ways.point(scope.area, position)) for position in around).within(metres)
        return replace(scope, also=tuple(reach.of_blockage(ways, scope.area, own, [*chain(*others)], near)))

    def escape(self, people: Mapping[str, Place], places: Iterable[Place], scopes: Iterable[Scope]) -> Escape:
        """For the people whose place is known, with dangers at the places and all through the scopes."""
        known = {key: found for key, place in people.items() if (found := self._known(*place))}
        faces = dict.fromkeys((area for area, _ in known.values()), inf)
        faces |= {name: face.nearest for name, face in self.faces.items()}
        ways = Ways(self._areas, faces, self.portal)  # only the ways that are surely open
        spots = {place: self._known(*place) for place in places}
        dangers = Dangers(
            [ways.point(*found) for found in spots.values() if found],
            [run for scope in scopes for run in Extent(ways, scope).runs],
            {area for (area, _), found in spots.items() if not found},
        )
        refuges = {
            name: (self._known(each.area, each.position), each.capacity)
            for name, each in self._refuges.items()
        }
        return Escape(ways, known, refuges, dangers)

    def _known(self, area: str | None, position: float | None) -> tuple[str, float] | None:
        if position is None or (area is None and self.has_several_areas):
            return None
        return self.implied(area) or "", position

    # Drawings.

    def shapes(self) -> dict[str, Shape]:
        refuges = {
            name: each.model_copy(update={"area": self.implied(each.area)})
            for name, each in self._refuges.items()
        }
        return shapes(self._ways, refuges)

    def plan(self, furthest: Mapping[str, float]) -> list[PlanGroup]:
        """In the order of `site.toml`. That of the faces changes at a restart, which would mirror it."""
        return Plan(self._ways, dict.fromkeys(self._areas, 0.0) | dict(furthest)).groups()

    # Words.

    def locate(self, area: str | None, position: float | None) -> dict[str, Any]:
        """`to_face` in metres, `stretch` by name and `chainage`, each where it is known."""
        if position is None:
            return {}
        face, configured = self.face(area), self._areas.get(area or "")
        to_face = None if face is None else round(max(face - position, 0.0), 1)
        found: dict[str, Any] = (
            {} if to_face is None or self.has_broken_through(area) else {"to_face": to_face}
        )
        if chainage := self.chainages.name(area, position):
            found["chainage"] = chainage
        for stretch in configured.stretches if configured else ():
            along = to_face if stretch.behind_face else position
            if along is not None and stretch.start <= along < stretch.end:
                return found | {"stretch": stretch.name}
        return found

    def describe(self, area: str | None, position: float | None) -> Text:
        """Such as "at 812 m in North, Lining, 38 m from the face"."""
        if position is None:
            return text("place.area", area=area) if area else text("place.unknown")
        return naming.describe_place(area, position, self.locate(area, position))

    def describe_parts(self, scope: Scope) -> list[Words]:
        return naming.describe_parts(scope, self._ways, self.chainages)

    def describe_scope(self, scope: Scope) -> Words:
        return naming.describe_scope(scope, self._ways, self.chainages)
