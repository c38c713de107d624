"""The wearable: its sensors, its two buttons, and what it tells its wearer."""

from firmware.runtime.device import Device
from firmware.runtime.outputs import SENSOR_FAULT, WELL, Outputs
from firmware.wearable import orders, patterns
from firmware.wearable.button import Button, SosButton

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.runtime.outputs import Pattern
    from firmware.sensors.sensor import Sensor

SOS_HOLD_MS = 500  # longer than a knock against a tool or a wall
OK_HOLD_MS = 150


class Wearable:
    def __init__(self, config: "dict[str, Any]", connect: "Callable[..., list[Sensor]]") -> None:
        pins = config["pins"]
        self.device = device = Device(config, connect(config, self._on_fall))
        self._emergencies = device.outbox.emergencies
        self._orders = orders.Orders(device.clock, device.outbox)
        self._outputs = Outputs(device.clock, pins, ("vibration", "buzzer", "led"))
        self._sos = SosButton(pins["sos"], SOS_HOLD_MS)
        self._ok = Button(pins["ok"], OK_HOLD_MS)
        self._cancel_ms = config["fall_cancel_ms"]
        self._was_calling = False
        device.link.on_order = self._on_order
        device.link.recovery.standing = self._orders.describe
        self._orders.restore(device.link.recovery.carried)

    def attend(self) -> None:
        now, fall = self.device.clock.now(), self._emergencies.held()
        is_calling = self._emergencies.is_calling()
        if self._was_calling and not is_calling:
            self._outputs.interject(patterns.CALL_HEARD)
        self._was_calling = is_calling
        if self._sos.was_pressed(now):
            self._raise("sos", 0)
            self._outputs.interject(patterns.PRESS_TAKEN)
            self._was_calling = True
        if self._ok.was_pressed(now):
            # The wearer answers only what they have felt, and the countdown hides any order.
            if fall:
                self._emergencies.cancel(fall)
            else:
                self._orders.answer()
            self._outputs.interject(patterns.PRESS_TAKEN)
        self._outputs.show(patterns.FALL_COUNTDOWN if fall else self._pattern())

    def use(self, settings: "dict[str, Any]") -> None:
        self.device.use(settings)

    def is_busy(self) -> bool:
        is_in_trouble = self._sos.is_down() or self._emergencies.is_calling() or self._emergencies.held()
        return bool(is_in_trouble) or self._orders.demand() != orders.NOTHING

    def _pattern(self) -> "Pattern":
        demand = self._orders.demand()
        if demand == orders.EVACUATION:
            return patterns.EVACUATE
        if demand == orders.WARNING:
            return patterns.WARN
        if self._was_calling:
            return patterns.CALLING
        if demand == orders.LEAVING:
            return patterns.LEAVING
        if not self.device.outbox.is_in_contact():
            return patterns.OUT_OF_CONTACT
        return SENSOR_FAULT if self.device.has_failed_sensor() else WELL

    def _on_fall(self) -> None:
        if not self._emergencies.held():
            self._raise("fall", self._cancel_ms)

    def _on_order(self, message: "dict[str, Any]") -> None:
        if self._orders.take(message):
            self._outputs.interject(patterns.ALL_CLEAR)

    def _raise(self, flag: str, hold_ms: int) -> None:
        message = {key: value for key, value in self.device.values().items() if key in ("position", "area")}
        message[flag] = True
        self.device.outbox.add_emergency(message, hold_ms)
