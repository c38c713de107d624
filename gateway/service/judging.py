"""Puts input through the monitor so that one item that makes it fail costs no other.

A crash would be worse: the broker would deliver that item again at every start.
"""

import asyncio
import gc
import logging
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf

from gateway.config.models import Models
from gateway.config.settings import Settings
from gateway.model.changes import Changes
from gateway.model.quantities import FLAGS
from gateway.model.readings import Inspection, Item, PointSurvey, Reading, Tick, as_sent
from gateway.model.tally import LOG_EVERY, Tally
from gateway.model.tasks import give_way
from gateway.model.updates import Fetch, Running
from gateway.model.wording import Text, text
from gateway.monitor.engine import Monitor
from gateway.store.ledger import Ledger

log = logging.getLogger(__name__)

FAULT_STANDS = 600.0  # s after the last failure
MOST_NAMED = 5
GROUNDWORK_WITHIN = 0.1  # s; readings wait meanwhile


class Judge:
    def __init__(
        self,
        settings: Settings,
        models: Models,
        now: Callable[[], Tick],
        ledger: Ledger,
        tally: Tally,
        apply: Callable[[Changes], None],
    ) -> None:
        self.settings, self.models = settings, models
        self.monitor = Monitor(settings, models, now(), ledger.memory())
        self.ticked_at = time.monotonic()
        self._now = now
        self._ledger = ledger
        self._tally = tally
        self._apply = apply
        self._dropped_keys: set[str] = set()
        self._culprits: list[Text] = []
        self._failed_at = self._logged_at = -inf

    @property
    def trouble(self) -> Text | None:
        is_recent = time.monotonic() - self._failed_at < FAULT_STANDS
        return text("cause.unjudged.all", inputs=self._culprits) if is_recent else None

    def renew(self, settings: Settings, models: Models) -> None:
        self._apply(self.monitor.save_everything())
        self._replace_monitor(settings, models)
        self._dropped_keys |= self.settings.all_quantities.keys()
        self._dropped_keys -= settings.all_quantities.keys()
        self.settings, self.models = settings, models
        self._apply(self.monitor.process([]))
        gc.collect()  # the old monitor's parts refer to each other, and the gateway seldom collects unasked

    def tick(self) -> None:
        now = self._now()
        if changes := self._attempt([now]):
            self.ticked_at = time.monotonic()
            self._apply(changes)
        else:
            self._blame(now)

    async def prepare(self, inspections: Sequence[Inspection]) -> None:
        """Work out the network in a thread. If that fails or is late, `take` does it, and meets any fault."""
        with suppress(Exception):
            async with asyncio.timeout(GROUNDWORK_WITHIN):
                for inspection in inspections:
                    await asyncio.to_thread(self.monitor.groundwork_for(inspection))
        await give_way()

    def take(self, items: Sequence[Item]) -> None:
        if self._dropped_keys:  # these may have been decoded before the reload
            items = [self._without_dropped_keys(item) for item in items]
        if changes := self._attempt(items):
            self._apply(changes)
            return
        for item in items:
            if isinstance(item, Reading):
                self._take_alone(item)
            elif not self._judge_again(item):
                self._blame(item)

    def _take_alone(self, reading: Reading) -> None:
        # Without `boot` and `seq`, or the monitor would drop it as a repeat of the attempt that failed.
        judged = replace(reading, boot=None, seq=None, values=as_sent(reading.values))
        if not self._judge_again(judged):
            self._blame(reading)
            for pieces in _pieces(judged):
                any(map(self._judge_again, pieces))
        self._ledger.sequences.add(reading)
        self._apply(Changes([replace(judged, boot=reading.boot, seq=reading.seq)]))

    def _judge_again(self, item: Item) -> bool:
        if changes := self._attempt([item]):
            self._apply(changes if isinstance(item, PointSurvey) else replace(changes, readings=[]))
        return bool(changes)

    def _attempt(self, items: Sequence[Item]) -> Changes | None:
        changes = self._guarded(items)
        if changes is None:
            # The first call judges what was left pending, which may fail in its turn.
            rest = self._guarded([]) or self._guarded([]) or self._roll_back()
            self._apply(rest)
        return changes

    def _roll_back(self) -> Changes:
        """A monitor that fails even afresh, and with no input, ends the gateway."""
        self._replace_monitor(self.settings, self.models)
        return self.monitor.process([])

    def _replace_monitor(self, settings: Settings, models: Models) -> None:
        """The new one is built from the saved state, as at a restart."""
        successor = Monitor(settings, models, self._now(), self._ledger.memory())
        successor.take_over(self.monitor)
        self.monitor = successor

    def _guarded(self, items: Sequence[Item]) -> Changes | None:
        try:
            return self.monitor.process(items)
        except Exception as error:  # noqa: BLE001 - a bug may raise anything, and it becomes an alert
            if time.monotonic() - self._logged_at >= LOG_EVERY:
                self._logged_at = time.monotonic()
                # Its message is left out, since that may quote a vital sign.
                where = "".join(traceback.format_tb(error.__traceback__))
                log.error("The monitor failed with %s at\n%s", type(error).__name__, where.rstrip())
            return None

    def _blame(self, item: Item) -> None:
        self._tally.counts["unjudged"] += 1
        if not self.trouble:
            self._culprits.clear()
        self._failed_at = time.monotonic()
        if isinstance(item, Reading | Running | Fetch):
            culprit = text("cause.unjudged.reading", device=item.device)
        elif isinstance(item, PointSurvey):
            culprit = text("cause.unjudged.reading", device=item.name)
        else:
            culprit = (
                text("cause.unjudged.inspection")
                if isinstance(item, Inspection)
                else text("cause.unjudged.tick")
            )
        if culprit not in self._culprits:
            self._culprits[MOST_NAMED:] = [
                text("cause.unjudged.more") if len(self._culprits) >= MOST_NAMED else culprit
            ]

    def _without_dropped_keys(self, item: Item) -> Item:
        if isinstance(item, Reading):
            for key in self._dropped_keys:
                item.values.pop(key, None)
        return item


def _pieces(reading: Reading) -> Iterator[tuple[Reading, Reading]]:
    """Each value alone, the position first and emergencies next; then with no area, should that fail."""
    values = as_sent(reading.values)
    for key in sorted(values, key=lambda key: (key != "position", key not in FLAGS)):
        piece = replace(reading, values={key: values[key]}, faults=(), blanks=())
        yield piece, replace(piece, area=None)
