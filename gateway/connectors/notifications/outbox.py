"""Which of the journal's alert events one target is still owed."""

from dataclasses import dataclass, field, replace

from gateway.connectors.notifications.messages import News
from gateway.connectors.notifications.reach import Concerns
from gateway.connectors.notifications.settings import Target
from gateway.model.events import RANK, AlertEvent
from gateway.model.wording import Words

SOUNDING = ("raised", "escalated")


@dataclass(slots=True)
class Progress:
    """What is kept of a target over a restart."""

    cursor: int  # the journal entry up to which it is owed nothing
    told: set[str] = field(default_factory=set)  # the alerts whose end it must hear of
    trouble: Words | None = None


class TargetOutbox:
    """Holds one item for each alert, however many events it has had."""

    def __init__(self, target: Target, progress: Progress, concerns: Concerns = lambda *_: True) -> None:
        self.owed: dict[str, News] = {}
        self.newest = progress.cursor
        self._target = target
        self._progress = progress
        self._concerns = concerns

    def add(self, number: int, event: AlertEvent) -> None:
        if number <= self.newest:
            return
        self.newest = number
        waiting = self.owed.get(event.id)
        is_known = waiting is not None or event.id in self._progress.told
        if event.amended:
            if waiting:
                self.owed[event.id] = replace(waiting, amendment=event)
            elif (
                (self._target.areas or len(event.kinds) > 1)
                and not is_known
                and event.state != "shelved"
                and self._is_wanted(event, is_known)
            ):
                self.owed[event.id] = News(
                    event, event
                )  # it has spread to one of the target's areas or kinds
        elif event.state in SOUNDING and self._is_wanted(event, is_known):
            self.owed[event.id] = News(event, event)
        elif waiting or (is_known and event.state == "cleared"):
            self.owed[event.id] = News(waiting.alarm if waiting else None, event)
        if not self.owed:
            self._progress.cursor = number

    def settle(self, sent: dict[str, News], upto: int) -> None:
        """`sent` was all that was owed up to that entry. More may have come while it was on its way."""
        for alert_id, news in sent.items():
            now = self.owed[alert_id]
            if news.tone == "cleared":
                self._progress.told.discard(alert_id)
            else:
                self._progress.told.add(alert_id)
            if now.alarm is not news.alarm:
                continue
            if now.tone == news.tone:
                del self.owed[alert_id]
            else:
                self.owed[alert_id] = News(None, now.latest)
        self._progress.cursor = upto if self.owed else self.newest

    def _is_wanted(self, event: AlertEvent, is_known: bool) -> bool:
        target = self._target
        is_its_turn = event.state == "escalated" or not target.only_escalated
        is_its_kind = not target.kinds or not event.kinds.isdisjoint(target.kinds)
        is_its_own = is_its_turn and is_its_kind and (not target.areas or self._concerns(event, target.areas))
        return (is_known or is_its_own) and RANK[event.severity] >= RANK[target.severity]
