"""The muster: every person, and what is known of them. It holds no vital signs."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, Field

from gateway.model.commands import Person
from gateway.model.steps import Steps, map_in_steps
from gateway.model.times import iso
from gateway.model.wording import Words, text
from gateway.monitor.layout.escape import WayOut
from gateway.monitor.operations.exits import Exits
from gateway.monitor.operations.orders import Order, Orders, Receipt
from gateway.monitor.presence import Presence, Presences
from gateway.monitor.roster import TAG
from gateway.monitor.rules.unheard import Unheard
from gateway.monitor.scope import Scope
from gateway.monitor.site import Part, Site
from gateway.monitor.whereabouts import Whereabouts

Status = Literal["missing", "underground", "refuge", "out"]
MOST_URGENT_FIRST: tuple[Status, ...] = ("missing", "underground", "refuge", "out")


class MusterLine(BaseModel):
    key: str = Field(description="Names this very row as the `who` of a command.")
    id: str | None
    name: str | None  # None for a tag that nobody is known to wear
    role: str | None
    tag: str | None
    status: Status
    company: str | None = None
    since: str | None = None
    by: str | None = None  # who checked them in or out, or saw them
    seen: str | None = None
    worn: bool | None = None
    area: str | None = None
    zone: int | None = None
    position: float | None = None
    to_face: float | None = None
    stretch: str | None = None
    chainage: str | None = None
    located: str | None = None
    position_age_s: int | None = None
    unconfirmed: bool = Field(
        default=False, description="Their tag has leapt, names an unknown area, or finds no pulse."
    )
    # These three are None outside an evacuation or a withdrawal that concerns the person.
    received: bool | None = None
    answered: bool | None = None
    evacuated: bool | None = None
    way_out: WayOut | None = Field(
        default=None, description="While they are under such an order, and their place is known."
    )
    refuge: str | None = Field(default=None, description="The listed one that they were seen in.")


class OrderProgress(BaseModel):
    """Of one evacuation or withdrawal."""

    id: str
    drill: bool = Field(description="While a real order stands, people's own lines tell only of that.")
    of: str
    of_wording: Words
    concerned: int = Field(description="All who have been in its scope, or may have been.")
    remaining: int = Field(description="Those of them who may still be there, in a refuge or not.")
    unaccounted: list[str] = Field(description="The keys of those who remain and are in no refuge.")
    not_received: int = Field(description="Of those, how many have not had the order.")
    cut_off: int = Field(
        description="And how many have no way to a portal or a refuge that avoids the danger."
    )


class Muster(BaseModel):
    time: str
    underground: int  # those missing or in a refuge too
    missing: int
    evacuations: list[OrderProgress]
    withdrawals: list[OrderProgress]
    remaining: int = Field(description="People who may still be where any of those applies.")
    people: list[MusterLine]


@dataclass(slots=True)
class Count:
    """Of one order. The sets hold wearers."""

    order: Order
    scope: Scope
    concerned: set[str] = field(default_factory=set)
    remaining: set[str] = field(default_factory=set)
    not_received: set[str] = field(default_factory=set)  # of those who remain


class RollCall(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._presences = site.part(Presences)
        self._whereabouts = site.part(Whereabouts)
        self._orders = site.part(Orders)

    def take(self) -> Steps[Muster]:
        """All about one person is read in one step, and the totals are sums of those lines."""
        time = iso(self._site.now.time)
        evacuations, withdrawals = (
            [self._new_count(alert.event.id) for alert in self._site.book.under(rule)]
            for rule in ("evacuation", "withdrawal")
        )
        evacuations.sort(key=lambda count: count.order.is_drill)
        every = evacuations + withdrawals
        counts = [count for count in every if not count.order.is_drill] or every
        # Copies, so that someone who is given a name between two steps is still listed under the old one.
        roster, known = dict(self._site.roster.people), dict(self._presences.people())
        lines: dict[str, MusterLine] = {}
        statuses: Counter[Status] = Counter()
        ranks: dict[str, tuple[int, str, str]] = {}
        for wearer in sorted(roster | known):
            yield
            person, presence = roster.get(wearer), known.get(wearer)
            concerns = [count for count in every if presence and self._count_in(count, wearer, presence)]
            # An unassigned tag outside is not listed.
            if person or concerns or (presence and presence.inside):
                line = lines[wearer] = self._line(wearer, person, presence, counts)
                statuses[line.status] += 1
                ranks[wearer] = _urgency(line)
        yield from self._add_ways_out(lines, set().union(*(count.concerned for count in counts)))
        progress = yield from map_in_steps(lambda count: self._progress(count, lines), every)
        return Muster(
            time=time,
            underground=statuses.total() - statuses["out"],
            missing=statuses["missing"],
            evacuations=progress[: len(evacuations)],
            withdrawals=progress[len(evacuations) :],
            remaining=len(set().union(*(count.remaining for count in counts))),
            people=[lines[wearer] for wearer in sorted(ranks, key=ranks.__getitem__)],
        )

    def line_of(self, wearer: str) -> MusterLine:
        """It says nothing of any order."""
        return self._line(wearer, self._site.roster.people.get(wearer), self._presences.known.get(wearer), [])

    def unaccounted(self, evacuation: str) -> list[Words]:
        """Those whom the evacuation with this id has neither got out nor into a refuge."""
        lines = map(self.line_of, self.count(evacuation).remaining)
        waiting = (line for line in lines if line.status != "refuge")
        names: list[Words] = [line.name or text("person.wearer_of", tag=line.tag) for line in waiting]
        return sorted(names, key=str)

    def count(self, alert: str) -> Count:
        count = self._new_count(alert)
        for wearer, presence in self._presences.people().items():
            self._count_in(count, wearer, presence)
        return count

    def _new_count(self, alert: str) -> Count:
        order = self._orders.standing[alert]
        return Count(order, order.scope or Scope())

    def _count_in(self, count: Count, wearer: str, presence: Presence) -> bool:
        """Says whether the order concerns them."""
        if self._whereabouts.may_be_in(count.scope, presence):
            count.remaining.add(wearer)
            if not _receipt(count, presence).received:
                count.not_received.add(wearer)
        elif wearer not in count.order.people:
            return False
        count.concerned.add(wearer)
        return True

    def _add_ways_out(self, lines: dict[str, MusterLine], concerned: set[str]) -> Steps[None]:
        places = {
            wearer: (line.area, line.position)
            for wearer, line in lines.items()
            if line.status == "refuge" or (wearer in concerned and line.status != "out")
        }
        yield
        if places:
            escape = self._site.part(Exits).escape(places)
            for wearer in places:
                yield
                if lines[wearer].status == "refuge":
                    lines[wearer].refuge = escape.take_refuge(wearer)
            for wearer, way_out in (yield from escape.ways_out()).items():
                yield
                lines[wearer].way_out = way_out

    def _progress(self, count: Count, lines: dict[str, MusterLine]) -> OrderProgress:
        waiting = {each: lines[each] for each in sorted(count.remaining) if lines[each].status != "refuge"}
        return OrderProgress(
            id=count.order.message["id"],
            drill=count.order.is_drill,
            of=str(words := self._site.layout.describe_scope(count.scope)),
            of_wording=words,
            concerned=len(count.concerned),
            remaining=len(count.remaining),
            unaccounted=[line.key for line in waiting.values()],
            cut_off=sum(bool(line.way_out and line.way_out.cut_off) for line in waiting.values()),
            not_received=len(count.not_received.intersection(waiting)),
        )

    def _line(
        self, wearer: str, person: Person | None, presence: Presence | None, counts: list[Count]
    ) -> MusterLine:
        line: dict[str, Any] = {
            "key": TAG + wearer,
            "id": None,
            "name": None,
            "role": None,
            "tag": None,
            "status": "out",
        }
        if person:
            line.update(key=wearer, id=person.id, name=person.name, role=person.role, company=person.company)
        if presence:
            line.update(tag=presence.tag, since=iso(presence.since), by=presence.by, seen=presence.seen)
            if presence.inside:
                self._add_whereabouts(line, wearer, presence)
            _add_answers(line, wearer, presence, counts)
        return MusterLine.model_validate(line)

    def _add_whereabouts(self, line: dict[str, Any], wearer: str, presence: Presence) -> None:
        tag = self._site.devices.known.get(presence.tag or "")
        is_missing = tag and tag.is_silent and not presence.is_accounted_for
        is_missing = is_missing or self._site.part(Unheard).includes(wearer)
        line["status"] = "missing" if is_missing else "refuge" if presence.seen else "underground"
        line.update(worn=tag.worn if tag else None, unconfirmed=not self._whereabouts.is_confirmed(presence))
        line.update(area=presence.area, zone=presence.zone, position=presence.position)
        line.update(self._site.layout.locate(presence.area, presence.position))
        if presence.located_at is not None:
            line["located"] = iso(presence.located_at)
            line["position_age_s"] = max(0, round(self._site.now.time - presence.located_at))


def _add_answers(line: dict[str, Any], wearer: str, presence: Presence, counts: list[Count]) -> None:
    if concerned := [count for count in counts if wearer in count.concerned]:
        receipts = [_receipt(count, presence) for count in concerned]
        line["received"] = all(receipt.received for receipt in receipts)
        line["answered"] = all(receipt.answered for receipt in receipts)
        line["evacuated"] = not any(wearer in count.remaining for count in concerned)


def _receipt(count: Count, presence: Presence) -> Receipt:
    return count.order.tags.get(presence.tag or "") or Receipt()


def _urgency(line: MusterLine) -> tuple[int, str, str]:
    return MOST_URGENT_FIRST.index(line.status), line.name or "", line.tag or ""
