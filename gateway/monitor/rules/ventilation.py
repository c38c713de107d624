"""A stopped fan, or too little air: a warning at once, and critical when it has lasted.

The critical alert is a cause of a withdrawal, as critical gas is.
"""

from dataclasses import replace
from typing import Self

from gateway.model.events import Severity
from gateway.model.readings import Tick
from gateway.model.wording import Text, text
from gateway.monitor.alert import Alert
from gateway.monitor.conditions import Condition
from gateway.monitor.devices import Sample
from gateway.monitor.last_heard import LastHeard
from gateway.monitor.operations.orders import Order, Orders, Receipt
from gateway.monitor.presence import Presences
from gateway.monitor.rules.air_supply import FAN, LACKING, SPEED, AirSupply, State, Supply
from gateway.monitor.rules.stoppage import VENTILATION, Stoppage, condition_of, describe
from gateway.monitor.scope import Scope
from gateway.monitor.site import Part, Site

RULE = VENTILATION.name
SLOWEST_CLEAR = 300.0  # s of enough air, however often it has failed
FORGOTTEN_AFTER = 900.0  # s of enough air, after which the time without it starts anew
MARGIN = 1.1  # times the needed speed, under which an alert stays until it is forgotten
UNKNOWN_AFTER = 30.0  # s without a sound value from a device that still reports
FIRING = ("clear", "fired")  # the phases of a blast in which a fan is stopped on purpose


class Ventilation(Part):
    def __init__(self, site: Site) -> None:
        self._air = site.part(AirSupply)  # first, so that it is the first to get a tick
        super().__init__(site)
        self.reads = frozenset({FAN, SPEED})
        self._settings = site.settings.ventilation
        self._orders, self._last_heard = site.part(Orders), site.part(LastHeard)
        self._stoppages = site.journal.saved("stoppages", Stoppage)  # by the supply's key
        self._unknown_since: dict[str, float] = {}  # on the listening clock
        site.book.listeners.append(self._follow)

    def start(self) -> None:
        """A salvaged record may have an alert without its stoppage. A lack of air raises it again."""
        for rule, subject, _ in self._book.members(RULE):
            if subject not in self._stoppages:
                self._book.resolve(rule, subject, self._site.now.time)

    def take_over(self, old: Self) -> None:
        self._unknown_since = old._unknown_since

    def read(self, sample: Sample) -> None:
        if self._air.note(sample):
            self._review(max(sample.time, self._site.now.time), only=FAN)

    def tick(self, now: Tick) -> None:
        self._review(now.time)

    # Questions about a scope.

    def supplies(self, scope: Scope | None = None) -> list[Supply]:
        """Those that serve any of its areas, or all. One that was taken away while it failed is unknown."""
        found = self._present()
        for key, stoppage in self._stoppages.items():
            if key not in found and stoppage.is_lacking:
                found[key] = replace(stoppage.supply, is_current=False)
        return [each for each in found.values() if scope is None or self._share(each.scope, scope)]

    def has_fan(self, scope: Scope) -> bool:
        """Whether a fan is known there at all."""
        return any(supply.quantity == FAN for supply in self.supplies(scope))

    def too_little_air(self, scope: Scope) -> list[str]:
        """Its anemometers that show a lack of air, unless they are shelved as false."""
        return [
            supply.devices[0]
            for supply in self.supplies(scope)
            if supply.quantity == SPEED and supply.state in LACKING
            if not ((alert := self._book.standing[supply.key].get(RULE)) and alert.is_shelved)
        ]

    def objection(self, scope: Scope, by_hand: float | None) -> Text | None:
        """What forbids going back. A speed by hand stands in for a signal that is unknown or shelved."""
        for area in scope.areas or [""]:
            needed = self._air.needed(self._air.scope(area or None))[0]
            if by_hand is not None and by_hand < needed:
                return text("ventilation.refused.by_hand", speed=by_hand, needed=round(needed, 2))
        for supply in self.supplies(scope):
            alert = self._book.standing[supply.key].get(RULE)
            if supply.is_current and supply.state == "good":
                if alert and self._stoppages[supply.key].severity != "advisory":
                    return text("ventilation.refused.unsteady", device=supply.devices[0])
            elif not supply.is_current or (alert and alert.is_shelved):
                if by_hand is None:
                    return text("ventilation.refused.unknown", device=supply.devices[0])
            else:
                return text("ventilation.refused.lacking", why=describe(self._site, supply))
        return None

    def severity_of(self, supply: Supply) -> Severity | None:
        standing = self._book.condition(RULE, supply.key)
        return standing.severity if standing and supply.state != "good" else None

    def withdraws_in(self, supply: Supply) -> float | None:
        """Seconds until those whom it serves are withdrawn, if that clock is running."""
        stoppage, alert = self._stoppages.get(supply.key), self._book.standing[supply.key].get(RULE)
        if not (stoppage and alert and stoppage.is_lacking) or stoppage.severity != "warning":
            return None
        left = self._settings.withdraw_after - stoppage.lost_by(self._site.now.clock)
        return max(0.0, left, (alert.shelved_until or 0.0) - self._site.now.clock)

    def accept(self, scope: Scope) -> None:
        """A person has given the all-clear there, on air that `objection` has passed."""
        for supply in self.supplies(scope):
            if (stoppage := self._stoppages.get(supply.key)) and not supply.is_current:
                self._end(stoppage, self._site.now.time)
                self._stoppages.put(supply.key, Stoppage(supply, self._site.now.clock, is_overruled=True))

    # The alert of each supply.

    def _present(self) -> dict[str, Supply]:
        """A signal that failed in one area and is well in another counts as taken away from the first."""
        return {supply.key: supply for supply in self._air.supplies() if not self._has_left(supply)}

    def _has_left(self, supply: Supply) -> bool:
        stoppage = self._stoppages.get(supply.key)
        if not (stoppage and stoppage.is_lacking) or supply.state in LACKING:
            return False
        return stoppage.supply.scope.area not in (None, *supply.scope.areas)

    def _review(self, time: float, only: str | None = None) -> None:
        present = self._present()
        for key, stoppage in list(self._stoppages.items()) if not only else ():
            if key not in present and stoppage.is_lacking:
                self._judge_lack(stoppage, replace(stoppage.supply, is_current=False), time, is_gone=True)
            elif key not in present:
                self._end(stoppage, time)
        for supply in present.values():
            if only in (None, supply.quantity):
                self._judge(supply, time)

    def _judge(self, supply: Supply, time: float) -> None:
        stoppage, now = self._stoppages.get(supply.key), self._site.now
        if stoppage and stoppage.is_overruled:
            if supply.is_current:
                stoppage.is_overruled = False
                self._stoppages.touch(supply.key)
            else:
                supply = replace(supply, state="unknown")
        if supply.state != "unknown":
            self._unknown_since.pop(supply.key, None)
        if stoppage is None:
            if supply.state == "good" or (supply.state == "unknown" and not self._is_missed(supply)):
                return
            if self._has_stopped_fan(supply):
                return
            stoppage = self._stoppages.put(supply.key, Stoppage(supply, now.clock))
        is_lacking = supply.state in LACKING
        if (supply.state, supply.scope) != (stoppage.supply.state, stoppage.supply.scope) or (
            is_lacking != stoppage.is_lacking
        ):
            stoppage.lost, stoppage.since = stoppage.lost_by(now.clock), now.clock
            stoppage.trips += is_lacking and not stoppage.is_lacking
            stoppage.is_lacking, stoppage.supply = is_lacking, supply
            self._stoppages.touch(supply.key)
        if is_lacking:
            self._judge_lack(stoppage, supply, time)
        elif supply.state == "good":
            self._judge_return(stoppage, supply, time)
        elif self._is_missed(supply):
            is_urgent = supply.quantity == FAN and not stoppage.is_overruled and self._is_unproven(supply)
            is_urgent &= stoppage.severity == "advisory"
            self._report(stoppage, supply, "warning" if is_urgent else stoppage.severity, time)

    def _judge_lack(self, stoppage: Stoppage, supply: Supply, time: float, is_gone: bool = False) -> None:
        clock, alert = self._site.now.clock, self._book.standing[supply.key].get(RULE)
        is_due = stoppage.lost_by(clock) >= self._settings.withdraw_after
        is_changing_over = supply.devices[1:] and clock - stoppage.since < self._settings.changeover
        if alert is None and is_changing_over and not is_due:
            return
        tags, severity = self._tags_in(supply.scope), stoppage.severity
        is_at_work = tags is not None and (is_due or not self._is_firing(supply.scope))
        if severity == "advisory" and is_at_work:
            severity = "warning"
        is_held = stoppage.severity == "warning" and alert is not None and alert.is_shelved
        # Also if they have left meanwhile, so that going back needs a person's word.
        if severity == "warning" and is_due and not is_held:
            severity = "critical"
        if severity != stoppage.severity:
            stoppage.severity = severity
            self._stoppages.touch(supply.key)
        self._tell(self._report(stoppage, supply, severity, time, is_gone), tags or set())

    def _judge_return(self, stoppage: Stoppage, supply: Supply, time: float) -> None:
        steady_for = self._site.now.clock - stoppage.since
        is_ample = supply.speed is None or not supply.needed or supply.speed >= MARGIN * supply.needed
        wait = min(self._settings.steady_for * (stoppage.trips or 1), SLOWEST_CLEAR)
        is_steady = is_ample and steady_for >= wait
        standing = self._book.condition(RULE, supply.key)
        # A withdrawal has its own all-clear, and a stop that endangered nobody needs none.
        is_settled = stoppage.severity == "critical" or not stoppage.has_sounded
        if steady_for >= FORGOTTEN_AFTER or (is_steady and is_settled):
            self._end(stoppage, time)
        elif standing:
            self._report(stoppage, supply, standing.severity, time)
            if is_steady:
                self._book.resolve(RULE, supply.key, time)
                stoppage.severity, stoppage.reported = "advisory", (stoppage.lost, stoppage.trips)
                self._stoppages.touch(supply.key)

    def _end(self, stoppage: Stoppage, time: float) -> None:
        key = stoppage.supply.key
        if standing := self._book.condition(RULE, key):
            details = standing.details | stoppage.totals(self._site.now.clock)
            self._book.revise(RULE, key, replace(standing, details=details))
        self._book.resolve(RULE, key, time)
        self._stoppages.remove(key)

    def _follow(self, alert: Alert) -> None:
        """A person has closed the alert of a sensor that was taken away."""
        if alert.rule == RULE and alert.event.state == "cleared" and alert.event.by:
            for key in alert.members:
                self._stoppages.remove(key)

    def _report(
        self, stoppage: Stoppage, supply: Supply, severity: Severity, time: float, is_gone: bool = False
    ) -> Alert:
        standing = self._book.condition(RULE, supply.key)
        condition = condition_of(self._site, stoppage, supply, severity, time, is_gone)
        if standing and (standing.action, standing.title) == (condition.action, condition.title):
            self._book.update(RULE, supply.key, condition)  # only its speed may have changed
        elif standing and standing.severity == severity != "advisory" and _is_news(standing, supply.state):
            self._book.sound_again(RULE, supply.key, condition)
        else:
            self._book.report(RULE, supply.key, condition)
        return self._book.standing[supply.key][RULE]

    def _tell(self, alert: Alert, tags: set[str]) -> None:
        """Also those who come in later, or come in again."""
        order = self._orders.standing.get(alert.event.id)
        told = {tag for tag, receipt in order.tags.items() if not receipt.has_been_out} if order else set()
        if news := sorted(tags - told):
            words = str(text("order.ventilation"))
            message = {"type": "warn", "id": alert.event.id, "kind": RULE, "severity": "warning"}
            order = order or Order(message | {"text": words})
            order.tags |= {tag: Receipt() for tag in news}
            self._orders.give(alert, order)

    def _tags_in(self, scope: Scope) -> set[str] | None:
        """None if nobody is there. A site that tracks nobody cannot know that."""
        people = self._air.people_in(scope)
        if people or not self._site.part(Presences).people():
            return {each.tag for each in people if each.tag}
        return None

    def _share(self, one: Scope, other: Scope) -> bool:
        areas: list[str | None] = [*other.areas] or [None]
        return any(self._site.layout.shares_area(one, area) for area in areas)

    def _is_firing(self, scope: Scope) -> bool:
        return any(
            condition.details.get("phase") in FIRING and self._site.layout.shares_area(scope, condition.area)
            for _, _, condition in self._book.members("blast")
        )

    def _has_stopped_fan(self, supply: Supply) -> bool:
        """Whether a fan's alert already tells of this air. A shelved one may be thought false."""
        return supply.quantity == SPEED and any(
            stoppage.supply.quantity == FAN
            and stoppage.trips
            and stoppage.supply.state != "unknown"
            and (alert := self._book.standing[key].get(RULE))
            and not alert.is_shelved
            and (not stoppage.supply.scope.area or supply.scope.area in stoppage.supply.scope.areas)
            for key, stoppage in self._stoppages.items()
        )

    def _is_missed(self, supply: Supply) -> bool:
        """An outage of the gateway's own makes a signal old, and is no cause for an alert."""
        listened, known = self._site.now.listened, self._site.devices.known
        if listened - self._unknown_since.setdefault(supply.key, listened) < UNKNOWN_AFTER:
            return False
        heard = self._last_heard
        return any(
            heard.is_being_heard(known[name]) or heard.overdue_by(known[name]) > 0 for name in supply.devices
        )

    def _is_unproven(self, fan: Supply) -> bool:
        """Whether people depend on a fan, and no anemometer shows that they have air."""
        speeds = [each.state for each in self.supplies(fan.scope) if each.quantity == SPEED]
        return {*speeds} != {"good"} and self._tags_in(fan.scope) is not None


def _is_news(standing: Condition, state: State) -> bool:
    """Whether an earlier answer no longer counts. One more trip is the same trouble."""
    before = standing.details["air"]
    return (before == "unknown" and state in LACKING) or (before, state) == ("low", "reversed")
