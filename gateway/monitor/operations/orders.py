"""Orders down to the tags. Each belongs to an alert, and repeats until the tag confirms it."""

from dataclasses import dataclass, field
from math import inf
from typing import Any, Self

from gateway.model.readings import Tick
from gateway.model.wording import text
from gateway.monitor.alert import Alert
from gateway.monitor.devices import Device, Sample
from gateway.monitor.presence import Presence, Presences
from gateway.monitor.scope import Scope
from gateway.monitor.site import Part, Site
from gateway.monitor.whereabouts import Whereabouts

REPEAT_EVERY = 5.0  # s, until the tag has received it since it last started
REMIND_EVERY = 60.0  # s, until its wearer has answered: a tag may reboot and not say so
ALL_CLEAR_REPEATS_FOR = 600.0  # s
SETTLING = 15.0  # s for a tag to reconnect, after the gateway has been away


@dataclass(slots=True)
class Receipt:
    sent: float | None = None  # on the gateway's clock
    given: int | None = None  # when first, in ms. It tells the tag an order given afresh from a repeat
    received: bool = False
    boot: int | None = None  # in which it was received
    answered: bool = False
    has_been_out: bool = False  # so that going back in is ordered afresh
    gives_way: bool = False  # it is a drill's, and the tag has had a real warning


@dataclass(slots=True)
class Order:
    """For everyone in `scope`, also those who come into it later, and for the tags already in `tags`."""

    message: dict[str, Any]
    scope: Scope | None = None
    tags: dict[str, Receipt] = field(default_factory=dict)
    expires: float | None = None  # only an all-clear does
    people: set[str] = field(default_factory=set)  # all who have been in its scope, with a tag or without
    exempt: set[str] = field(default_factory=set)  # those who have been let in

    @property
    def is_grave(self) -> bool:
        return self.scope is not None or self.message.get("severity") == "critical"

    @property
    def is_drill(self) -> bool:
        return "drill" in self.message


class Orders(Part):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.standing = site.journal.saved("orders", Order)  # by the alert's id
        self._presences = site.part(Presences)
        self._whereabouts = site.part(Whereabouts)
        self._deaf_until = site.now.clock
        site.book.by_id.append(self.standing)
        site.book.listeners.append(self._follow)

    def take_over(self, old: Self) -> None:
        self._deaf_until = old._deaf_until

    def tick(self, now: Tick) -> None:
        if not now.is_listening:
            self._deaf_until = now.clock
        all_clears = {key: order for key, order in self.standing.items() if order.expires is not None}
        for key in [key for key in self.standing if key not in all_clears]:
            self._send(key, self.standing[key], now.clock - self._deaf_until)
        in_danger = self._in_danger() if all_clears else set()
        for key, order in all_clears.items():
            self._repeat_all_clear(order, in_danger)
            if now.clock > (order.expires or 0) or all(receipt.received for receipt in order.tags.values()):
                self.standing.remove(key)

    def hand_over(self, tag: Device) -> None:
        """Reset the receipts when a tag changes hands. It still gets the all-clear."""
        for key, order in self.standing.items():
            if order.expires is None and tag.name in order.tags:
                order.tags[tag.name] = Receipt(has_been_out=True, received=True)
                self.standing.touch(key)

    def identify(self, tag: str, wearer: str) -> None:
        for key, order in self.standing.items():
            if tag in order.people:
                order.people = order.people - {tag} | {wearer}
                self.standing.touch(key)

    def forget(self, wearer: str) -> None:
        for key, order in self.standing.items():
            if order.expires is None and (wearer in order.tags or wearer in order.people):
                order.tags.pop(wearer, None)
                order.people.discard(wearer)
                self.standing.touch(key)

    def give(self, alert: Alert, order: Order) -> None:
        self._send(alert.event.id, self.standing.put(alert.event.id, order), listened_for=inf)

    def evacuate(self, alert: Alert, scope: Scope, key: str) -> None:
        """`key` words the order."""
        if alert.event.id not in self.standing:
            words = text(key, scope=self._site.layout.describe_scope(scope))
            mark = {"drill": True} if alert.event.is_drill else {}
            self.give(
                alert, Order({"type": "evacuate", "id": alert.event.id, **mark, "text": str(words)}, scope)
            )

    def scopes(self) -> list[Scope]:
        """A drill closes no way."""
        return [order.scope for order in self.standing.values() if order.scope and not order.is_drill]

    def widen(self, alert: Alert, scope: Scope) -> None:
        if (order := self.standing.get(alert.event.id)) and order.scope != scope:
            order.scope = scope
            self.give(alert, order)

    def exempt(self, alert: Alert, wearers: set[str]) -> None:
        """A wearer who is no longer exempt gets the order again."""
        if order := self.standing.get(alert.event.id):
            for wearer in order.exempt - wearers:
                presence = self._presences.known.get(wearer)
                if presence and presence.tag in order.tags:
                    order.tags[presence.tag] = Receipt()
            order.exempt = set(wearers)
            self.standing.touch(alert.event.id)

    def note_receipt(self, sample: Sample) -> None:
        for key, order in self.standing.items():
            receipt = order.tags.get(sample.name)
            if receipt and order.message["id"] in (sample.received, sample.answered):
                receipt.received, receipt.boot = True, self._site.devices.known[sample.name].boot
                receipt.answered |= sample.answered == order.message["id"]
                self.standing.touch(key)

    def _follow(self, alert: Alert) -> None:
        key = alert.event.id
        if alert.event.state == "cleared" and (order := self.standing.get(key)):
            message = {"type": "all_clear", "id": f"{key}-clear", "ends": order.message["id"]}
            expires = self._site.now.clock + ALL_CLEAR_REPEATS_FOR
            all_clear = Order(message, None, {tag: Receipt() for tag in order.tags}, expires)
            self._repeat_all_clear(self.standing.put(key, all_clear), self._in_danger())

    def _send(self, key: str, order: Order, listened_for: float) -> None:
        in_scope = self._take_in_scope(key, order, order.scope, listened_for) if order.scope else None
        if order.is_drill:
            self._give_way(key, order)
        for name, receipt in order.tags.items():
            tag = self._site.devices.known[name]
            if (
                tag.is_out
                and not tag.kept_by
                and (receipt.received or order.scope)
                and name not in (in_scope or ())
            ):
                if not receipt.has_been_out:
                    receipt.has_been_out = True
                    self.standing.touch(key)
            elif receipt.answered or receipt.has_been_out or tag.wearer in order.exempt:
                continue
            elif in_scope is None or name in in_scope or receipt.received:
                has_it = receipt.received and receipt.boot == tag.boot
                self._repeat(name, order, REMIND_EVERY if has_it else REPEAT_EVERY)

    def _give_way(self, key: str, drill: Order) -> None:
        """A tag may play only its strongest pattern, so the drill is given afresh as a mere warning.

        To lift it would play the all-clear to someone whose warning stands.
        """
        warnings = (order for order in self.standing.values() if order.message["type"] == "warn")
        warned = {tag for order in warnings for tag, each in order.tags.items() if not each.answered}
        for tag in warned & drill.tags.keys():
            receipt = drill.tags[tag]
            if not (receipt.answered or receipt.has_been_out or receipt.gives_way):
                drill.tags[tag] = Receipt(gives_way=True)
                self.standing.touch(key)

    def _take_in_scope(self, key: str, order: Order, scope: Scope, listened_for: float) -> set[str]:
        """Gives the tags of all who may be in it now."""
        people = {
            wearer: presence
            for wearer, presence in self._presences.known.items()
            if (presence.inside or scope.also)
            and wearer not in order.exempt
            and self._may_be_in(scope, presence, listened_for)
        }
        tags = {presence.tag for presence in people.values() if presence.tag}
        tags |= {tag.name for tag in self._site.devices.known.values() if tag.kept_by in people}
        news = sorted(tag for tag in tags if tag not in order.tags or order.tags[tag].has_been_out)
        if news or not order.people.issuperset(people):
            order.tags |= {tag: Receipt() for tag in news}
            order.people.update(people)
            self.standing.touch(key)
        return tags

    def _may_be_in(self, scope: Scope, presence: Presence, listened_for: float) -> bool:
        """Until a tag has had time to report, its old position is the gateway's own doing."""
        if listened_for < SETTLING + self._whereabouts.report_due(presence):
            return self._whereabouts.is_in(scope, presence)
        return self._whereabouts.may_have_reached(scope, presence)

    def _in_danger(self) -> set[str]:
        return {tag for order in self.standing.values() if order.is_grave for tag in order.tags}

    def _repeat_all_clear(self, order: Order, in_danger: set[str]) -> None:
        """It waits while a wearer is in danger from something else."""
        for tag, receipt in order.tags.items():
            if not receipt.received and tag in in_danger:
                order.expires = self._site.now.clock + ALL_CLEAR_REPEATS_FOR
            elif not receipt.received:
                self._repeat(tag, order, REPEAT_EVERY)

    def _repeat(self, tag: str, order: Order, every: float) -> None:
        receipt, clock = order.tags[tag], self._site.now.clock
        if receipt.sent is None or clock - receipt.sent >= every:
            if receipt.sent is None:
                receipt.given = round(clock * 1000)
            receipt.sent = clock
            # A tag drops the text of a long order, and all that follows it.
            message = {"given": receipt.given} | order.message
            self._site.journal.send(tag, message | {"type": "warn"} if receipt.gives_way else message)
