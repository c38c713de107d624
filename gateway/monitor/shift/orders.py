"""Orders down to the tags. Each belongs to an alert, and repeats until the tag confirms it."""

from dataclasses import dataclass, field
from typing import Any

from gateway.monitor.alerts import Alert
from gateway.monitor.devices import Device
from gateway.monitor.shift.presence import Presences
from gateway.monitor.shift.scope import Scope
from gateway.monitor.site import Part, Site
from gateway.readings import Reading, Tick

REPEAT_EVERY = 5.0  # s, until the tag has received it
REMIND_EVERY = 60.0  # s, until its wearer has answered: a tag that reboots has forgotten it
ALL_CLEAR_REPEATS_FOR = 600.0  # s


@dataclass(slots=True)
class Receipt:
    sent: float | None = None  # on the gateway's clock
    given: int | None = None  # when first, in ms. It tells the tag an order given afresh from a repeat
    received: bool = False
    answered: bool = False
    has_been_out: bool = False  # so that going back in is ordered afresh


@dataclass(slots=True)
class Order:
    """For everyone in `scope`, also those who come into it later, and for the tags already in `tags`."""

    message: dict[str, Any]
    scope: Scope | None = None
    tags: dict[str, Receipt] = field(default_factory=dict)
    expires: float | None = None  # only an all-clear does

    @property
    def is_grave(self) -> bool:
        return self.scope is not None or self.message.get("severity") == "critical"


class Orders(Part):
    def __init__(self, site: Site, presences: Presences) -> None:
        super().__init__(site)
        self.standing = site.journal.shelf("orders", Order)  # by the alert's id
        self._presences = presences
        site.book.by_id.append(self.standing)
        site.book.listeners.append(self._follow)

    def start(self) -> None:
        """A salvaged record may hold an order without its alert."""
        for key in [key for key, order in self.standing.items() if order.expires is None]:
            if key not in self._book.open:
                self.standing.remove(key)

    def tick(self, now: Tick) -> None:
        for key, order in list(self.standing.items()):
            if order.expires is None:
                self._send(key, order)
                continue
            self._repeat_all_clear(order)
            if now.clock > order.expires or all(receipt.received for receipt in order.tags.values()):
                self.standing.remove(key)

    def hand_over(self, tag: Device) -> None:
        """What one wearer has answered, the next has not."""
        self.forget(tag.name)

    def forget(self, wearer: str) -> None:
        for key, order in self.standing.items():
            if order.expires is None and wearer in order.tags:
                del order.tags[wearer]
                self.standing.touch(key)

    def give(self, alert: Alert, order: Order) -> None:
        self._send(alert.event.id, self.standing.put(alert.event.id, order))

    def evacuate(self, alert: Alert, scope: Scope, text: str) -> None:
        if alert.event.id not in self.standing:
            self.give(alert, Order({"type": "evacuate", "id": alert.event.id, "text": text}, scope))

    def note_receipt(self, reading: Reading) -> None:
        for key, order in self.standing.items():
            receipt = order.tags.get(reading.device)
            if receipt and order.message["id"] in (reading.received, reading.answered):
                receipt.received = True
                receipt.answered |= reading.answered == order.message["id"]
                self.standing.touch(key)

    def _follow(self, alert: Alert) -> None:
        key = alert.event.id
        if alert.event.state == "cleared" and (order := self.standing.get(key)):
            message = {"type": "all_clear", "id": f"{key}-clear", "ends": order.message["id"]}
            expires = self._site.now.clock + ALL_CLEAR_REPEATS_FOR
            all_clear = Order(message, None, {tag: Receipt() for tag in order.tags}, expires)
            self._repeat_all_clear(self.standing.put(key, all_clear))

    def _send(self, key: str, order: Order) -> None:
        if order.scope:
            self._take_in_scope(key, order, order.scope)
        for tag, receipt in order.tags.items():
            is_out = self._site.devices.known[tag].is_out
            if is_out and (receipt.received or order.scope):
                if not receipt.has_been_out:
                    receipt.has_been_out = True
                    self.standing.touch(key)
            elif not receipt.answered:
                self._repeat(tag, order, REMIND_EVERY if receipt.received else REPEAT_EVERY)

    def _take_in_scope(self, key: str, order: Order, scope: Scope) -> None:
        for presence in self._presences.underground().values():
            receipt = order.tags.get(presence.tag or "")
            if presence.tag and (receipt is None or receipt.has_been_out) and scope.covers(presence):
                order.tags[presence.tag] = Receipt()
                self.standing.touch(key)

    def _repeat_all_clear(self, order: Order) -> None:
        """It waits while a wearer is in danger from something else."""
        in_danger = {tag for other in self.standing.values() if other.is_grave for tag in other.tags}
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
            self._site.journal.send(tag, order.message | {"given": receipt.given})
