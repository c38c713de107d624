"""Waiting, and slow work that holds up no emergency: in short steps on the event loop, or off it."""

import asyncio
import gc
import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from functools import lru_cache, partial
from typing import ParamSpec, TypeVar

from gateway.model.steps import Steps

P = ParamSpec("P")
T = TypeVar("T")

STEP = 0.0004  # s
# On an overloaded gateway one step a turn would leave a page out of date, so overdue work takes ever more.
OVERDUE_AFTER = 1.5  # s
DOUBLES_EVERY = 0.15  # s
MOST_DOUBLINGS = 10
MOST_UNCOLLECTED = 600  # new objects
TURNS_FOR_AN_EMERGENCY = 3  # of the event loop: to notice one, to read it, and to alert


async def give_way() -> None:
    """Call it before each step of work that can wait.

    Callers go on one at a time, so an emergency waits for one step at most, however many are at work.
    """
    async with _queue(asyncio.get_running_loop(), "steps"):
        await let_emergencies_pass()


async def let_emergencies_pass() -> None:
    """Unlike `give_way`, it queues behind no other work."""
    for _ in range(TURNS_FOR_AN_EMERGENCY):
        await asyncio.sleep(0)


@lru_cache(2)
def _queue(_loop: asyncio.AbstractEventLoop, _name: str) -> asyncio.Lock:
    return asyncio.Lock()


async def in_steps(work: Steps[T]) -> T:
    return (await timed_in_steps(work))[0]


async def timed_in_steps(work: Steps[T]) -> tuple[T, float]:
    """Also gives the processor's seconds that the work took."""
    spent, overdue_at, loop = 0.0, time.perf_counter() + OVERDUE_AFTER, asyncio.get_running_loop()
    while True:
        # All such work shares one place in the queue, so that many requests do not crowd out the readings.
        async with _queue(loop, "long work"), _queue(loop, "steps"):
            doublings = min(max(0, time.perf_counter() - overdue_at) / DOUBLES_EVERY, MOST_DOUBLINGS)
            for _ in range(int(2**doublings)):
                await let_emergencies_pass()
                began = time.thread_time()
                try:
                    _take_a_step(work)
                except StopIteration as end:
                    return end.value, spent + time.thread_time() - began
                spent += time.thread_time() - began


def _take_a_step(work: Steps[T]) -> None:
    until = time.perf_counter() + STEP
    if gc.get_count()[0] > MOST_UNCOLLECTED:  # or a view's rows pile up for one long collection
        gc.collect(0)
    next(work)
    while time.perf_counter() < until:
        next(work)


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Like `asyncio.to_thread`, but a cancelled caller waits, and so closes nothing that `work` is using."""
    return await in_executor(None, partial(work, *args, **kwargs))


async def in_executor(executor: Executor | None, work: Callable[[], T]) -> T:
    running = asyncio.get_running_loop().run_in_executor(executor, work)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        await asyncio.gather(running, return_exceptions=True)
        raise


async def wait_at_most(event: asyncio.Event, seconds: float) -> None:
    """Not `asyncio.wait_for`, which can lose a cancellation under Python 3.11."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
