"""The gateway's orders that stand, and the wearer's answers to them."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.runtime.clock import Clock
    from firmware.runtime.outbox import Outbox

MOST_ORDERS = 8
LONGEST_ID = 128
# A critical warning of these means "get out now", and must not feel like a low battery.
DANGERS_OF_PLACE = ("gas", "air_anomaly", "blast_zone")
# The gateway gives up on an all-clear after 10 minutes, so an answered order must be able to end alone.
ANSWERED_STANDS_MS = 3_600_000

NOTHING, LEAVING, WARNING, EVACUATION = range(4)


class Order:
    def __init__(self, order_id: str, given: object, is_evacuation: bool, is_drill: bool) -> None:
        self.id = order_id
        self.given = given
        self.is_evacuation = is_evacuation
        self.is_drill = is_drill
        self.answered_at: int | None = None


def _alert_of(order_id: str) -> str:
    """When an alert gets worse, its new order has the severity added to its id and replaces the old."""
    alert, _, severity = order_id.rpartition("-")
    return alert if severity in ("warning", "critical") else order_id


class Orders:
    def __init__(self, clock: "Clock", outbox: "Outbox") -> None:
        self._clock = clock
        self._outbox = outbox
        self._standing: list[Order] = []

    def take(self, message: "dict[str, Any]") -> bool:
        """Say whether it ended the last order, so that all is clear."""
        kind, order_id = message["type"], str(message["id"])[:LONGEST_ID]
        if kind not in ("warn", "evacuate", "all_clear"):
            return False
        self._outbox.add_receipt("received", order_id)
        if kind == "all_clear":
            return self._end(str(message.get("ends", order_id))) and self.demand() == NOTHING
        given = message.get("given")  # changes when the wearer goes back in, or the tag has a new wearer
        for order in self._standing:
            if order.id == order_id and order.given == given:
                if order.answered_at is not None:  # the answer was lost
                    self._outbox.add_receipt("answered", order_id)
                return False
        self._end(order_id)
        if len(self._standing) == MOST_ORDERS:
            self._standing.remove(min(self._standing, key=lambda o: (o.answered_at is None, o.is_evacuation)))
        is_get_out = message.get("kind") in DANGERS_OF_PLACE and message.get("severity") == "critical"
        self._standing.append(Order(order_id, given, kind == "evacuate" or is_get_out, "drill" in message))
        return False

    def answer(self) -> None:
        for order in self._standing:
            if order.answered_at is None:
                order.answered_at = self._clock.now()
                self._outbox.add_receipt("answered", order.id)

    def demand(self) -> int:
        """The most pressing of the orders. A drill must not hide a real one that waits for an answer."""
        demand = NOTHING
        waiting = [order for order in self._standing if order.answered_at is None and not order.is_drill]
        for order in waiting or self._standing:
            if order.answered_at is None:
                demand = max(demand, EVACUATION if order.is_evacuation else WARNING)
            elif order.is_evacuation and self._clock.now() - order.answered_at < ANSWERED_STANDS_MS:
                demand = max(demand, LEAVING)
        return demand

    def describe(self) -> "list[Any]":
        """For `restore`, after a restart. An answer goes by its age, and one that has lapsed is left out."""
        described = []
        for order in self._standing:
            age = None if order.answered_at is None else self._clock.now() - order.answered_at
            if age is None or (order.is_evacuation and age < ANSWERED_STANDS_MS):
                described.append([order.id, order.given, order.is_evacuation, order.is_drill, age])
        return described

    def restore(self, described: "list[Any]") -> None:
        for order_id, given, is_evacuation, is_drill, age in described:
            order = Order(order_id, given, is_evacuation, is_drill)
            order.answered_at = None if age is None else self._clock.now() - age
            self._standing.append(order)

    def _end(self, order_id: str) -> bool:
        before, alert = len(self._standing), _alert_of(order_id)
        self._standing = [order for order in self._standing if _alert_of(order.id) != alert]
        return len(self._standing) < before
