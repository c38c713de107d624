"""The areas, their faces, and how far it is from one place to another."""

from math import ceil, inf
from typing import Final

from gateway.config.chainages import Chainages
from gateway.config.settings import Settings
from gateway.model.names import folded, may_be_same_area
from gateway.monitor.journal import Journal
from gateway.monitor.layout import reach
from gateway.monitor.layout.faces import LONGEST_ADVANCE, Face, load_faces
from gateway.monitor.layout.rock import Rock
from gateway.monitor.layout.ways import Point, Ways, at, beside_marks
from gateway.monitor.scope import Span

POSITION_ERROR: Final = 20.0  # m
CURRENT_POSITION: Final = 15.0  # s for which a position counts as exact
STALE_POSITION: Final = 120.0  # s after which it says nothing of where in its area someone is
# Metres a second that someone may make between two reports, and by vehicle once a report is overdue.
ON_FOOT: Final = 1.5
UNSEEN: Final = 5.0

Zone = tuple[str | None, int]


class Places:
    def __init__(self, settings: Settings, journal: Journal) -> None:
        self.faces = load_faces(journal, settings.areas)
        self._areas = settings.areas
        self._zone_length = float(settings.zone_length)
        self.portal = float(settings.shift.portal)
        self._are_declared = any(settings.areas)
        used = [listed.area for listed in settings.devices.values()]
        used += [point.area for point in settings.wifi.access_points.values()]
        used += settings.connector_areas
        names = [*settings.areas, *self.faces, *settings.settlement.areas, *used]
        self._spellings = {folded(name): name for name in reversed(names) if name}
        self._surveyed = {folded(name) for name in self.names()}
        self.revision = 0  # goes up whenever a face moves
        self._lay_ways()

    def _lay_ways(self) -> None:
        """While a face's move is unconfirmed, danger takes every way that may be open."""
        faces = {name: face.furthest for name, face in self.faces.items()}
        self._ways = Ways(self._areas, faces, self.portal)
        self._inside = {"": self._ways.inside_any} | self._ways.inside
        self.has_branches = self._ways.has_branches
        self.chainages = Chainages(self._areas, faces)
        names = self.names()
        is_named = "" not in self._areas and "" not in self.faces
        self._only_area = names.pop() if is_named and len(names) == 1 else None
        self.revision += 1

    # Names and faces.

    def find(self, name: str) -> str | None:
        """The site's own spelling. Where areas are declared, any other name is none of them."""
        if name in self._areas:
            return name
        if self._are_declared:
            return self._spellings.get(folded(name))
        return self._spellings.setdefault(folded(name), name)

    def implied(self, area: str | None) -> str | None:
        """A missing area means the site's only area, if it has just one."""
        return area if area or self._only_area is None else self._only_area

    def spelling(self, name: str) -> str:
        """The site's own, if it has one."""
        return name if name in self._areas else self._spellings.get(folded(name), name)

    def face(self, area: str | None) -> float | None:
        face = self.faces.get(area or "")
        return face.position if face else None

    def nearest_face(self, area: str | None) -> float | None:
        """The nearest that it may be: before or after an unconfirmed move and, with no area, in any."""
        if (area or "") not in self.faces:
            return None
        faces = [self.faces[area]] if area else self.faces.values()
        return min(face.nearest for face in faces)

    def move_face(self, area: str | None, position: float) -> None:
        configured = self._areas.get(area or "")
        self.faces.put(
            area or "", Face(position, configured.face if configured else None, is_listed=bool(configured))
        )
        if area:
            self._spellings.setdefault(folded(area), area)
            self._surveyed.add(folded(area))
        self._lay_ways()

    def advance_face(self, area: str | None, metres: float) -> None:
        if face := self.faces.get(area or ""):
            face.position = min(face.position + metres, max(face.position, self.length(area)))
            self.faces.touch(area or "")
            self._lay_ways()

    def length(self, area: str | None) -> float:
        """The furthest that its face can go."""
        return self._ways.lengths.get(area or "", inf)

    def rock_left(self, area: str) -> float | None:
        """Metres to its breakthrough, if one lies ahead."""
        return Rock(self._ways).left(area) if area in self._ways.areas else None

    def has_broken_through(self, area: str | None) -> bool:
        return (area or "") in self._ways.areas and self._ways.has_broken_through(area or "")

    def opposite(self, area: str) -> str | None:
        """The area that it meets face to face."""
        return self._ways.opposites.get(area, (None,))[0]

    def overlap(self, area: str | None, position: float) -> float:
        """Metres by which a face there would lie past the opposite one."""
        other = self.opposite(area or "")
        return position + self.faces[other].position - self.length(area) if other else 0.0

    def is_pit(self, area: str | None) -> bool:
        return (area or "") in self._areas and self._areas[area or ""].kind == "pit"

    def names(self) -> set[str]:
        return (self._areas.keys() | self.faces.keys()) - {""}

    @property
    def has_several_areas(self) -> bool:
        """Where none is declared, each name that has been heard is one."""
        return len(self._ways.areas) > 1 or (not self._are_declared and len(self._spellings) > 1)

    def zone_at(self, position: float) -> int:
        return ceil(position / self._zone_length) if position > self._zone_length else 1

    def may_be_same(self, one: str | None, other: str | None) -> bool:
        """Beside an area that is declared or has a face, a name with neither may be a misspelling."""
        if one is None or other is None or may_be_same_area(one, other):
            return True
        return (folded(one) in self._surveyed) != (folded(other) in self._surveyed)

    # Distances.

    def is_inside(self, area: str | None, position: float) -> bool:
        low, high = self._inside.get(area or "") or (self.portal, inf)
        return low <= position <= high

    def depth(self, area: str | None, position: float) -> float:
        """Metres to the nearest portal."""
        return self._ways.depth(self._ways.point(area or "", position))

    def distance(self, area: str | None, position: float, other_area: str | None, other: float) -> float:
        """The least that there may be to walk. All portals count as next door to each other."""
        if may_be_same_area(area, other_area):
            return abs(position - other)
        ways = self._ways
        return ways.distance(ways.point(area or "", position), ways.point(other_area or "", other))

    def apart(self, area: str | None, position: float, other_area: str | None, other: float) -> float:
        """Metres along the open ways underground. It is infinite where none is known to join the two."""
        if area == other_area:
            return abs(position - other)
        ways = self._ways
        if not ways.are_joined:
            return inf
        return ways.distance(ways.point(area or "", position), ways.point(other_area or "", other), True)

    def around(self, area: str | None, position: float, metres: float) -> list[Span]:
        """What lies within so many metres in other areas."""
        ways = self._ways
        if not (ways.are_joined and area in ways.areas):
            return []
        spans = ways.spans(ways.spread([at(ways.point(area, position))]).within(metres))
        return [span for span in spans if span.area != area]

    def zones_near(self, area: str | None, zone: int, most: int) -> list[tuple[Zone, int]]:
        """Those within so many zones' lengths along the open ways, each with how many it is away."""
        length = self._zone_length
        found = [((area, near), abs(near - zone)) for near in range(max(1, zone - most), zone + most + 1)]
        middle = min((zone - 0.5) * length, self.length(area))
        for other, start, end in self.around(area, middle, most * length):
            last = (
                end if end is not None else min(self._ways.faces[other], (start or 0.0) + 2 * most * length)
            )
            for near in range(self.zone_at(start or 0.0), self.zone_at(last) + 1):
                away = self.apart(area, middle, other, min((near - 0.5) * length, last)) / length
                found.append(((other, near), max(1, round(away))))
        return found

    def joined_to(self, area: str | None) -> list[str]:
        """The other areas that it is open to underground."""
        return (
            [span.area for span in reach.of_air(self._ways, area)] if area and self._ways.are_joined else []
        )

    def way_in(self, area: str | None) -> list[str | None]:
        """Itself, the area that it is dug from, and so on to a portal."""
        start = self._areas[area].starts if area in self._areas else None
        return [area, *self.way_in(start.area)] if start else [area]

    def may_be_elsewhere(self, area: str, start: float, position: float, stride: float) -> bool:
        """Whether so many metres lead from `start` in the area to that position in another."""
        ways, point = self._ways, self._ways.point(area, start)
        if not self._are_declared:  # each is a heading from its own portal
            return ways.depth(point) + ways.depth(Point(area, position)) <= stride
        if all(abs(mark.along - point.along) > stride for mark in beside_marks(ways.marks, point) or [point]):
            return False
        others = (other for other in self._points(None, position) if other != ways.point(area, position))
        # Two headings that meet are one way, but their portals are next door too.
        depth = ways.depth(point)
        return any(min(ways.distance(point, other), depth + ways.depth(other)) <= stride for other in others)

    def _points(self, area: str | None, position: float) -> list[Point]:
        """Where a place may be. A position past a face may lie in the heading that is to meet it."""
        ways = self._ways
        if area and area in ways.areas:
            points = [ways.point(area, position)]
            if position > ways.faces[area] + POSITION_ERROR:
                beyond, short = ways.nearest_dug(area, position)
                points += [] if short else [beyond]
            return points
        return [
            ways.point(name, position)
            for name, (low, _) in ways.inside.items()
            if self.may_be_same(name, area) and (low > -inf or position >= -POSITION_ERROR)
            if position <= ways.faces[name] + LONGEST_ADVANCE or ways.inside[name][1] < inf
        ] or [Point(area or "", position)]


def reach_after(seconds: float, due: float = 0.0) -> float:
    """Metres that someone may have gone since a position of that age, if the next is `due` after so long."""
    due = max(due, CURRENT_POSITION)
    return ON_FOOT * max(0.0, min(seconds, due) - CURRENT_POSITION) + UNSEEN * max(0.0, seconds - due)
