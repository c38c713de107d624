"""Restarts a board whose link will not come back, and carries its standing alarms across.

A restart costs the readings that wait, so the board's own faults get one soon, and all others late.
"""

import errno
import os

from firmware.runtime import flash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.runtime.clock import Clock

FILE = "restart.json"
OWN_FAULTS = 3  # in a row
AFTER_OWN_FAULTS_MS = 10_000
AFTER_ANY_FAULTS_MS = 900_000  # longer than the readings are kept
DOUBLINGS = 3  # of both waits, while restarts do not help
SHORTAGES = (errno.ENOMEM, errno.ENOBUFS, 23, 24)  # MicroPython does not name ENFILE and EMFILE
# How Mbed TLS, the Wi-Fi driver and `_thread` word theirs.
OWN_WORDS = ("alloc", "wifi ", "thread")


class StuckError(Exception):
    """Like any crash, it ends in a restart."""


def _is_own(error: Exception) -> bool:
    if isinstance(error, OSError) and error.errno in SHORTAGES:
        return True
    return isinstance(error, MemoryError) or any(word in str(error).lower() for word in OWN_WORDS)


class Recovery:
    def __init__(self, clock: "Clock", is_calling: "Callable[[], bool]") -> None:
        self.standing: Callable[[], list[Any]] = list  # the application's alarms, fit for JSON
        self._clock = clock
        self._is_calling = is_calling
        self._failing_since: int | None = None
        self._own_faults = 0
        left = flash.load(FILE, {})
        self.carried: list[Any] = left.get("standing", [])
        self._restarts: int = left.get("restarts", 0)  # since the link last worked
        try:  # noqa: SIM105 - MicroPython has no contextlib
            os.remove(FILE)
        except OSError:
            pass

    def note_success(self) -> None:
        self._failing_since, self._own_faults, self._restarts = None, 0, 0

    def note_failure(self, error: Exception) -> None:
        now = self._clock.now()
        if self._failing_since is None:
            self._failing_since = now
        self._own_faults = self._own_faults + 1 if _is_own(error) else 0
        if self._own_faults >= OWN_FAULTS:
            patience = AFTER_OWN_FAULTS_MS
        elif self._is_calling() or not self.standing():  # a mere guess is not worth a gap in an alarm
            patience = AFTER_ANY_FAULTS_MS
        else:
            return
        if now - self._failing_since >= patience << self._restarts:
            self._restarts = min(self._restarts + 1, DOUBLINGS)
            raise StuckError("the link does not come back")

    def hand_over(self) -> None:
        """To the next start. Calls for help are in flash already."""
        standing = self.standing()
        if standing or self._restarts:
            flash.save(FILE, {"standing": standing, "restarts": self._restarts})
