"""Who was on the muster at a moment, and where."""

from pydantic_core import from_json

from gateway.model.commands import Person
from gateway.model.times import DAY
from gateway.monitor.layout import ON_FOOT, POSITION_ERROR, Layout
from gateway.monitor.operations.people import visitor_role
from gateway.monitor.operations.refuges import WITHOUT_OCCASION, Danger, Occasion, occasion_in
from gateway.monitor.presence import Presence
from gateway.monitor.roster import PERSON
from gateway.reports.look_back.devices import PastDevices
from gateway.store.employers import EmployerHistory
from gateway.store.last_values import LastValue
from gateway.store.people import PeopleHistory
from gateway.store.reader import Reader
from gateway.store.standing import Attendee, OpenAlert, Standing


def roster_at(reader: Reader, standing: Standing, time: float) -> dict[str, Person]:
    """By wearer, with the ids, names and companies of that time. Nobody's age or phone is in it."""
    found = reader.database.execute("SELECT body FROM journal WHERE id = ?", [standing.roster]).fetchone()
    listed = {
        row["id"]: Person(**row | {"born": None, "age": None, "phone": None})
        for row in (from_json(found[0])["people"] if found else ())
    }
    history, people = PeopleHistory(reader), {}
    for wearer, one in sorted(standing.people.items(), key=lambda each: (not each[1].inside, -each[1].since)):
        if wearer.startswith(PERSON):
            who = history.at(wearer, time)
            if who.id in listed and listed[who.id].name == who.name:
                people[wearer] = listed.pop(who.id)
            elif one.inside or (one.visits is not None and time - one.since <= DAY):
                role = None if one.visits is None else visitor_role(one.visits)
                people[wearer] = Person(id=who.id, name=who.name or who.id, role=role)
    people = {history.find(person.id, time).key: person for person in listed.values()} | people
    employers = EmployerHistory(reader)
    return {key: one.model_copy(update={"company": employers.at(key, time)}) for key, one in people.items()}


class PastPresences:
    def __init__(self, standing: Standing, devices: PastDevices, layout: Layout, time: float) -> None:
        self._standing, self._devices, self._layout, self._time = standing, devices, layout, time
        self.fixes: dict[str, LastValue] = {}  # by wearer, what their position is taken from
        self.known = {wearer: self._presence(wearer, one) for wearer, one in standing.people.items()}

    def _presence(self, wearer: str, one: Attendee) -> Presence:
        presence = Presence(one.inside, one.since, 0.0, one.tag, by=one.by, seen=one.seen)
        if one.inside:
            self._locate(wearer, one, presence)
            if one.seen and self._has_occasion(one, presence.area) and self._has_stayed(one, presence):
                presence.seen_in = []
                presence.seen_in_drill = {alert.is_drill for alert in one.seen_in.values()} == {True}
            else:
                presence.seen = None
        return presence

    def _locate(self, wearer: str, one: Attendee, presence: Presence) -> None:
        """A position counts if it is of this stay, and the tag was theirs. Otherwise it is unknown."""
        area, said_at = one.said or (None, 0.0)
        start, tag = max(one.since, one.tagged_at), one.tag
        fix = self._devices.fix(tag, start) if tag else None
        heard = self._devices.heard[tag] if tag else None
        is_outside = fix is not None and not self._is_inside(fix)
        if (not fix or is_outside) and one.gave_up:
            tag, given, taken = one.gave_up
            fix = self._devices.fix(tag, max(one.since, given), taken)
        named = (
            heard if heard and heard.area and heard.time >= max(start, said_at) and not is_outside else None
        )
        if named and (not fix or (named.time > fix.time and named.area != fix.area)):
            presence.area = named.area
            return
        if not (fix and tag and self._is_inside(fix)) or (fix.time < said_at and fix.area != area):
            presence.area = area
            return
        presence.area, presence.position = fix.area, self._devices.position_of(fix)
        presence.located_at, self.fixes[wearer] = fix.time, fix
        if self._devices.is_doubted(tag, fix):
            presence.doubt = ((None, None),)

    def _is_inside(self, fix: LastValue) -> bool:
        return self._layout.is_inside(fix.area, self._devices.position_of(fix))

    def _has_occasion(self, one: Attendee, area: str | None) -> bool:
        """Whether a refuge mark still stood, as `Refuges` has it."""
        occasion = self._occasion(one.seen_in, area)
        if occasion.is_drill and self._occasion(self._standing.alerts, area).is_real:
            return False
        about = set(occasion.alerts)
        if one.outlasted is not None and about.isdisjoint(one.outlasted):
            return False
        if about:
            return not about.isdisjoint(self._standing.alerts)
        return self._time - one.seen_at <= WITHOUT_OCCASION

    def _occasion(self, alerts: dict[str, OpenAlert], area: str | None) -> Occasion:
        dangers = (Danger(key, each.kind, each.is_drill, each.areas) for key, each in alerts.items())
        return occasion_in(area, dangers, self._layout)

    def _has_stayed(self, one: Attendee, presence: Presence) -> bool:
        """Whether they are still where they were seen."""
        then = self._devices.fix(one.tag, max(one.since, one.tagged_at), one.seen_at) if one.tag else None
        if not then and one.gave_up:
            tag, given, taken = one.gave_up
            then = self._devices.fix(tag, max(one.since, given), min(taken, one.seen_at))
        if presence.position is None:
            return True
        if not then or presence.doubt:
            return (presence.located_at or 0) <= one.seen_at
        there = then.area, self._devices.position_of(then)
        way = self._layout.distance(*there, presence.area, presence.position)
        return way <= POSITION_ERROR + min(then.most - then.least, ON_FOOT * then.span)
