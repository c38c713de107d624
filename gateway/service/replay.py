"""Runs recorded or simulated input through the monitor, offline and on the input's own clock."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Final

from gateway.config.models import Models
from gateway.config.settings import Settings
from gateway.model.changes import Changes
from gateway.model.readings import Recorded, Tick
from gateway.monitor.engine import Memory, Monitor
from gateway.tables.roster import read_roster

TICK_EVERY: Final = 5.0  # s
# Through a long gap the ticks thin out, so that months between surveys cost little.
GAP_SHARE_A_TICK: Final = 0.1
BATCH = 1000  # items; more would not stay in the processor's cache


def replay(
    settings: Settings, models: Models, items: Iterable[Recorded], batch: int = BATCH
) -> Iterator[Changes]:
    """`items` must be in order of time."""
    timed = with_ticks(items)
    first = next(timed, None)
    if isinstance(first, Tick):
        monitor = Monitor(settings, models, first, Memory(is_kept=False))
        timed = chain([first], timed)
        if settings.shift.roster:
            yield monitor.act(read_roster(settings.shift.roster)[0], first)
        while some := list(islice(timed, batch)):
            yield monitor.process(some)
        yield monitor.review_points()  # no tick follows the last rows


def with_ticks(items: Iterable[Recorded]) -> Iterator[Recorded]:
    due = previous = None
    for item in items:
        if due is None or previous is None:
            due = previous = item.time
        while due <= item.time:
            yield Tick(due, due, due)
            stride = (due - previous) * GAP_SHARE_A_TICK if due < item.time else 0
            due = min(due + stride, item.time) if stride > TICK_EVERY else due + TICK_EVERY
        previous = item.time
        yield item
