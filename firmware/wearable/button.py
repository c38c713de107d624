"""A push button between a pin and ground."""

import machine


class Button:
    def __init__(self, pin: int, hold_ms: int) -> None:
        self._pin = machine.Pin(pin, machine.Pin.IN, machine.Pin.PULL_UP)
        self._hold_ms = hold_ms
        self._down_since: int | None = None
        self._has_counted = False

    def is_down(self) -> bool:
        return not self._pin.value()

    def was_pressed(self, now: int) -> bool:
        """True once for each press, when it has been held long enough. So a jammed button counts once."""
        if self._pin.value():
            self._down_since, self._has_counted = None, False
        elif self._down_since is None:
            self._down_since = now
        elif not self._has_counted and now - self._down_since >= self._hold_ms:
            self._has_counted = True
            return True
        return False


class SosButton(Button):
    """A TLS handshake can stall every task for longer than a press lasts. Any touch in such a gap counts."""

    def __init__(self, pin: int, hold_ms: int) -> None:
        super().__init__(pin, hold_ms)
        self._looked_at = 0
        self._is_touched = False
        self._pin.irq(self._touch, machine.Pin.IRQ_FALLING)

    def was_pressed(self, now: int) -> bool:
        has_stalled = now - self._looked_at >= self._hold_ms
        may_be_press = (self._is_touched or self._down_since is not None) and not self._has_counted
        self._looked_at, self._is_touched = now, False
        if has_stalled and may_be_press:
            self._has_counted = True
            return True
        return super().was_pressed(now)

    def _touch(self, pin: object) -> None:
        self._is_touched = True
