"""Waiting with a limit."""

import asyncio
from contextlib import suppress


async def wait_at_most(event: asyncio.Event, seconds: float) -> None:
    """Not `asyncio.wait_for`, which can lose a cancellation under Python 3.11."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
