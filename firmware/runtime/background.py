"""A thread for a Wi-Fi scan or a name look-up, which block for so long that a fall would be missed."""

import _thread
import asyncio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Search:
    """`found` is None until the call returns its list. If it fails, that is empty and `error` is set."""

    def __init__(self, call: "Callable[..., list[Any]]", *arguments: object) -> None:
        self.found: list[Any] | None = None
        self.error: Exception | None = None
        _thread.start_new_thread(self._run, (call, arguments))

    def _run(self, call: "Callable[..., list[Any]]", arguments: tuple[object, ...]) -> None:
        try:
            self.found = call(*arguments)
        except Exception as error:  # noqa: BLE001 - or the thread would end with no result
            self.error = error
            self.found = []

    async def result(self) -> "list[Any]":
        """A thread cannot be cancelled, so the deadline of this wait is the watchdog's."""
        while self.found is None:  # noqa: ASYNC110 - a thread must not set an Event
            await asyncio.sleep(0.05)
        return self.found
