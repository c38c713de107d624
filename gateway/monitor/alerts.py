"""The alert book: one cause, one alert, from raise to clear."""

from collections import defaultdict
from collections.abc import Callable, Container
from dataclasses import replace
from hashlib import blake2b
from itertools import product

from gateway.model.events import RANK, AlertEvent, State
from gateway.model.times import iso
from gateway.monitor import strain
from gateway.monitor.alert import Alert
from gateway.monitor.conditions import WHOLE_AREA, Condition, describe
from gateway.monitor.devices import SAME_PLACE
from gateway.monitor.journal import Journal
from gateway.monitor.layout import Layout

LEFT = "left/"  # begins the subject of a condition whose device has gone


class AlertBook:
    """Rules `report` and `resolve` a subject; time and people `move` the alert in between.

    A subject is a device's name, or has a slash in it, as `area/North` does.
    """

    def __init__(self, site: str, journal: Journal, salt: str, layout: Layout) -> None:
        self.open = journal.saved("alerts", Alert)
        self.by_id: list[Container[str]] = [self.open]  # all that is kept under an alert's id
        self.listeners: list[Callable[[Alert], None]] = []
        self.followers: list[Callable[[Alert, str], None]] = []  # of each new condition, by its subject
        self.is_strain: strain.IsStrain = lambda *_: False
        self._site = site
        self._journal = journal
        self._salt = salt
        self._layout = layout
        self._counts = journal.saved("alert_counts", int)
        # By subject and rule. The hot path asks this whether a device has anything open.
        self.standing: defaultdict[str, dict[str, Alert]] = defaultdict(dict)
        self._by_rule: defaultdict[str, dict[str, Alert]] = defaultdict(dict)
        for alert in self.open.values():
            self._index(alert)

    def condition(self, rule: str, subject: str) -> Condition | None:
        """What stands against a subject under a rule."""
        alert = self.standing[subject].get(rule)
        return alert.sign(rule, subject) if alert else None

    def under(self, rule: str) -> list[Alert]:
        return list(self._by_rule[rule].values())

    def members(self, prefix: str) -> list[tuple[str, str, Condition]]:
        """The rule, subject and condition of all that stands under the rules whose names begin so."""
        return [
            (rule, subject, condition)
            for rule, alerts in self._by_rule.items()
            if rule.startswith(prefix)
            for alert in alerts.values()
            for subject, condition in alert.members.items()
        ]

    def present(self, alert: Alert) -> AlertEvent:
        """Its latest event, with the value and the place as they are now."""
        if alert.updated_at is None and alert.amended_at is None:
            return alert.event
        kept = {
            key: getattr(alert.event, key) for key in ("revision", "state", "amended", "time", "by", "note")
        }
        return self._describe(alert).model_copy(update=kept)

    def report(self, rule: str, subject: str, condition: Condition, within: float | None = None) -> Alert:
        """Raise or amend. With `within`, join an alert of the same rule up to that many metres away."""
        alert = self.standing[subject].get(rule) or self._neighbour(rule, condition, within)
        if alert is None and self.is_strain(rule, condition):
            alert = strain.unanswered(self.standing[subject], subject, self.is_strain)
        if alert is None:
            return self.raise_group(rule, {subject: condition})
        if rule == alert.rule:
            self.join(alert, subject, condition)
        else:
            self._take_sign(alert, rule, subject, condition)
        return alert

    def join(self, alert: Alert, subject: str, condition: Condition) -> None:
        """Add a subject to an open alert, or amend its part in it."""
        if alert.members.get(subject) != condition and not self._take(alert, subject, condition):
            self._amend(alert, condition.time)

    def update(self, rule: str, subject: str, condition: Condition) -> None:
        """The cause of an open alert has a new value, place or person."""
        alert = self.standing[subject][rule]
        if rule in alert.beside:
            self._take_sign(alert, rule, subject, condition)
            return
        is_changed = alert.members[subject] != condition
        if not self._take(alert, subject, condition) and is_changed:
            self.open.touch(alert.event.id)
            alert.updated_at = condition.time

    def rename(self, rule: str, subject: str, new_subject: str) -> None:
        alert = self.standing[subject].pop(rule)
        self._admit(alert, new_subject, alert.members.pop(subject))
        self.open.touch(alert.event.id)

    def reassign(self, rule: str, subject: str, new_rule: str, within: float | None) -> None:
        """A subject's condition goes on under another rule: in the same alert, unless others share that."""
        alert = self.standing[subject][rule]
        if len(alert.members) > 1:
            condition = alert.members[subject]
            self.report(new_rule, subject, condition, within)
            self.resolve(rule, subject, condition.time)
        else:
            del self._by_rule[rule][alert.event.id], self.standing[subject][rule]
            alert.rule = new_rule
            self._index(alert)
            self.open.touch(alert.event.id)

    def shelve(self, alert: Alert, time: float, by: str, note: str | None) -> None:
        """Shelving covers the devices that the alert has now, each at about its present level."""
        levels = ((subject, condition.level) for subject, condition in alert.members.items())
        alert.worse_from = {subject: level.worse_from for subject, level in levels if level}
        alert.shelved_at = time
        self.move(alert, "shelved", time, by, note)

    def raise_group(self, rule: str, members: dict[str, Condition]) -> Alert:
        """Raise one alert for subjects that have none under this rule."""
        subject, condition = next(iter(members.items()))
        event = describe(self._site, self._new_id(rule, subject, condition), members)
        alert = self.open[event.id] = Alert(rule, members, event)
        self._index(alert)
        for subject, each in members.items():
            alert.note_level(subject, each)
        self.move(alert, "raised", condition.time)
        return alert

    def sound_again(self, rule: str, subject: str, condition: Condition, state: State = "raised") -> None:
        """The cause of an open alert has happened anew, so an earlier answer no longer counts."""
        alert = self.standing[subject][rule]
        alert.members[subject], alert.worse_in = condition, alert.event.revision + 1
        self.move(alert, state, condition.time)

    def revise(self, rule: str, subject: str, condition: Condition) -> None:
        """Amend an open alert, even if only its details have changed."""
        alert = self.standing[subject][rule]
        alert.members[subject] = condition
        self._amend(alert, condition.time)

    def leave_behind(self, rule: str, subject: str, condition: Condition) -> None:
        """A subject leaves its alert without ending it. The condition stays, until a person closes it."""
        alert = self.standing[subject][rule]
        left = _left(alert, subject, condition)
        if left not in alert.members or not alert.members[left].outranks(condition):
            self._admit(alert, left, condition)
        self.resolve(rule, subject, condition.time)

    def come_back(self, rule: str, subject: str, area: str | None) -> None:
        """A subject takes up again the alert that it left in that area. Update its condition next."""
        for alert in self.under(rule):
            for left, condition in list(alert.members.items()):
                is_its_own = left.startswith(LEFT) and (condition.device, condition.area) == (subject, area)
                if is_its_own and rule not in self.standing[subject]:
                    alert.members[left] = replace(condition, level=None)
                    self.rename(rule, left, subject)

    def resolve(self, rule: str, subject: str, time: float) -> None:
        """The cause has gone for one subject. An emergency stays all the same."""
        alert = self.standing[subject].get(rule)
        if alert is None or alert.is_emergency:
            return
        time = max(time, alert.members[subject].time)  # a backlog can end what the clock raised
        if alert.beside:
            self._end_sign(alert, rule, subject, time)
        elif len(alert.members) == 1:
            self.move(alert, "cleared", time)
        else:
            del alert.members[subject], self.standing[subject][rule]
            alert.worse_from.pop(subject, None)
            self._amend(alert, time)

    def settle(self, rule: str, subject: str, condition: Condition | None, time: float) -> None:
        if condition:
            self.report(rule, subject, condition)
        else:
            self.resolve(rule, subject, time)

    def move(
        self, alert: Alert, state: State | None, time: float, by: str | None = None, note: str | None = None
    ) -> None:
        """Publish the alert's next revision: in a new state or, with none, as an amendment."""
        before = alert.event
        step = {"revision": before.revision + 1, "state": state or before.state, "amended": state is None}
        cause = {"time": iso(time), "by": by, "note": note}
        alert.event = self._describe(alert).model_copy(update={**step, **cause})
        alert.amended_at, alert.updated_at, alert.published_at = None, None, time
        self.open.touch(before.id)
        if state == "cleared":
            del self.open[before.id]
            self._unindex(alert)
        self._journal.announce(alert.event, time)
        for listener in self.listeners:
            listener(alert)

    def publish_amendments(self, time: float) -> None:
        """Once a tick, so that a group that gains a hundred members says so once."""
        for alert in list(self.open.values()):
            if alert.amended_at is not None:
                self.move(alert, None, alert.amended_at)
            elif alert.updated_at is not None and abs(time - alert.published_at) >= alert.pace:
                self.move(alert, None, alert.updated_at)
                alert.published_at = time

    def _take(self, alert: Alert, subject: str, condition: Condition) -> bool:
        """Says whether the condition is news, which is published without waiting for its turn."""
        is_worse, spreads = alert.worsens_with(subject, condition), alert.spreads_with(subject, condition)
        self._admit(alert, subject, condition)
        if is_worse:
            alert.worse_in = alert.event.revision + 1
            alert.worse_from.pop(subject, None)
        alert.note_level(subject, condition)
        if RANK[condition.severity] > RANK[alert.event.severity]:
            self.move(alert, "escalated", condition.time)
        elif (is_worse and alert.is_shelved) or (spreads and alert.is_answered):
            self.move(alert, "raised", condition.time)
        elif is_worse or spreads:
            self._amend(alert, condition.time)
        for follow in self.followers:
            follow(alert, subject)
        return is_worse or spreads

    def _take_sign(self, alert: Alert, rule: str, subject: str, condition: Condition) -> None:
        if rule not in alert.beside or condition.worsens(alert.beside[rule]):
            self._unindex(alert)
            state = strain.add_sign(alert, rule, subject, condition)
            self._index(alert)
            self.move(alert, state, condition.time)

    def _end_sign(self, alert: Alert, rule: str, subject: str, time: float) -> None:
        self._unindex(alert)
        strain.end_sign(alert, rule, subject)
        self._index(alert)
        self.move(alert, None, time)

    def _describe(self, alert: Alert) -> AlertEvent:
        event = describe(self._site, alert.event.id, alert.members, alert.beside.values(), alert.ended)
        if alert.peak is None or event.details.get("peak") in (None, alert.peak[1]):
            return event
        return event.model_copy(update={"details": event.details | {"peak": alert.peak[1]}})

    def _amend(self, alert: Alert, time: float) -> None:
        alert.amended_at = time
        self.open.touch(alert.event.id)

    def _admit(self, alert: Alert, subject: str, condition: Condition) -> None:
        alert.members[subject] = condition
        self.standing[subject][alert.rule] = alert

    def _index(self, alert: Alert) -> None:
        self._by_rule[alert.rule][alert.event.id] = alert
        for subject, rule in product(alert.members, (alert.rule, *alert.beside)):
            self.standing[subject][rule] = alert

    def _unindex(self, alert: Alert) -> None:
        del self._by_rule[alert.rule][alert.event.id]
        for subject, rule in product(alert.members, (alert.rule, *alert.beside)):
            del self.standing[subject][rule]

    def _neighbour(self, rule: str, condition: Condition, within: float | None) -> Alert | None:
        if within is not None:
            for alert in self._by_rule[rule].values():
                is_open_to_others = not alert.is_shelved  # shelving covers only the devices that were seen
                if is_open_to_others and any(
                    self._is_near(condition, other, within) for other in alert.members.values()
                ):
                    return alert
        return None

    def _is_near(self, one: Condition, other: Condition, metres: float) -> bool:
        if one.position is None or other.position is None or metres == WHOLE_AREA:
            return one.area == other.area and metres == WHOLE_AREA
        return self._layout.apart(one.area, one.position, other.area, other.position) <= metres

    def _new_id(self, rule: str, subject: str, condition: Condition) -> str:
        """The same when a crash has the first reading delivered again, and never the same otherwise.

        A reading with neither `seq` nor `ts` has no mark, and the record's own salt stands in for it.
        """
        key = f"{rule}/{subject}"
        count = self._counts.put(key, self._counts.get(key, 0) + 1)
        source = f"{self._site}/{key}/{count}/{condition.mark or self._salt}"
        alert_id = blake2b(source.encode(), digest_size=8).hexdigest()
        is_taken = any(
            alert_id in collection for collection in self.by_id
        )  # a salvaged record may lack the count
        return self._new_id(rule, subject, condition) if is_taken else alert_id


def _left(alert: Alert, subject: str, condition: Condition) -> str:
    """One for each place, since a device can join the same alert again and leave it somewhere else."""
    stretch = None if condition.position is None else condition.position // SAME_PLACE
    return f"{LEFT}{alert.event.id}/{subject}/{condition.area}/{stretch}"
