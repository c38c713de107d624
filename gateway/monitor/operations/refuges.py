"""A mark that someone is in a refuge holds only during the danger in which it was made."""

from collections.abc import Iterable
from typing import NamedTuple

from gateway.model.readings import Tick
from gateway.monitor.alert import Alert
from gateway.monitor.layout import Layout
from gateway.monitor.presence import Presence, Presences
from gateway.monitor.site import Part, Site

OCCASIONS = ("evacuation", "withdrawal", "trapped")  # rules
WITHOUT_OCCASION = 900.0  # s for which a mark holds when nothing is under way


class Danger(NamedTuple):
    alert: str  # its id
    rule: str
    is_drill: bool
    areas: Iterable[str | None]


class Occasion(NamedTuple):
    alerts: list[str]
    is_drill: bool

    @property
    def is_real(self) -> bool:
        return bool(self.alerts) and not self.is_drill


def occasion_in(area: str | None, dangers: Iterable[Danger], layout: Layout) -> Occasion:
    """The alerts that a mark there rests on. It ends with an evacuation, though a withdrawal goes on."""
    here = [each for each in dangers if any(layout.may_be_same(other, area) for other in each.areas)]
    for rules, is_drill in ((OCCASIONS[:1], False), (OCCASIONS, False), (OCCASIONS, True)):
        if alerts := [each.alert for each in here if each.rule in rules and each.is_drill == is_drill]:
            return Occasion(alerts, is_drill)
    return Occasion([], is_drill=False)


class Refuges(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._presences = site.part(Presences)
        self._marked: set[str] = set()
        site.book.listeners.append(self._follow)

    def start(self) -> None:
        for wearer, presence in self._presences.known.items():
            if presence.seen == "refuge":
                self._marked.add(wearer)
                if presence.seen_in is None:  # an older record does not say
                    self.mark(wearer, presence)

    def mark(self, wearer: str, presence: Presence) -> None:
        presence.seen, presence.seen_at = "refuge", self._site.now.clock
        presence.seen_in, presence.seen_in_drill = self._occasion(presence)
        self._presences.known.touch(wearer)
        self._marked.add(wearer)

    def begin_evacuation(self, is_drill: bool) -> None:
        """Takes back each mark, unless it was made in an evacuation that still stands."""
        standing = {
            alert.event.id for alert in self._book.under("evacuation") if alert.event.is_drill == is_drill
        }
        for wearer, presence in self._marks():
            if standing.isdisjoint(presence.seen_in or ()):
                self._take_back(wearer, presence)

    def tick(self, now: Tick) -> None:
        for wearer, presence in self._marks():
            is_recent = now.clock - presence.seen_at <= WITHOUT_OCCASION
            if self._book.open.keys().isdisjoint(presence.seen_in) if presence.seen_in else not is_recent:
                self._take_back(wearer, presence)

    def _follow(self, alert: Alert) -> None:
        """A mark made in a drill does not hold in a real danger."""
        if alert.rule in OCCASIONS:
            for wearer, presence in self._marks():
                if presence.seen_in_drill and self._occasion(presence).is_real:
                    self._take_back(wearer, presence)

    def _occasion(self, presence: Presence) -> Occasion:
        events = ((rule, alert.event) for rule in OCCASIONS for alert in self._book.under(rule))
        dangers = (Danger(event.id, rule, event.is_drill, event.areas) for rule, event in events)
        return occasion_in(presence.area, dangers, self._site.layout)

    def _marks(self) -> list[tuple[str, Presence]]:
        known = self._presences.known
        self._marked = {
            wearer for wearer in self._marked if wearer in known and known[wearer].seen == "refuge"
        }
        return [(wearer, known[wearer]) for wearer in sorted(self._marked)]

    def _take_back(self, wearer: str, presence: Presence) -> None:
        presence.seen = None
        self._presences.known.touch(wearer)
