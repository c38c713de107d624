"""The environment node: its sensors, and its own siren."""

from firmware.node.limits import Level, take_over
from firmware.runtime.device import Device
from firmware.runtime.outputs import SENSOR_FAULT, WELL, Outputs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.runtime.outputs import Pattern
    from firmware.sensors.sensor import Sensor

JUDGE_EVERY_MS = 250

CRITICAL: "Pattern" = {"siren": (1000, 1, 1000), "led": (400, 1, 200)}
WARNING: "Pattern" = {"siren": (4000, 1, 1000), "led": (400, 1, 200)}
OUT_OF_CONTACT: "Pattern" = {"led": (2000, 1, 1000)}


class Node:
    def __init__(self, config: "dict[str, Any]", sensors: "list[Sensor]") -> None:
        self.device = Device(config, sensors)
        self._outputs = Outputs(self.device.clock, config["pins"], ("siren", "led"))
        self._levels = [Level(level) for level in self.device.settings["levels"]]
        self._judged_at = 0
        self._pattern = WELL
        recovery = self.device.link.recovery
        recovery.standing = lambda: [level.name for level in self._levels if level.is_reached]
        for level in self._levels:
            level.is_reached = level.name in recovery.carried

    def attend(self) -> None:
        now = self.device.clock.now()
        if now - self._judged_at >= JUDGE_EVERY_MS:
            self._judged_at, self._pattern = now, self._judge(now)
        self._outputs.show(self._pattern)

    def use(self, settings: "dict[str, Any]") -> None:
        self.device.use(settings)
        self._levels = take_over(self._levels, settings["levels"], self.device.values())

    def is_busy(self) -> bool:
        return any(level.is_reached for level in self._levels)

    def _judge(self, now: int) -> "Pattern":
        device, values = self.device, self.device.values()
        for level in self._levels:
            level.judge(values.get(level.quantity), now)
        reached = [level.is_critical for level in self._levels if level.is_reached]
        device.outbox.is_urgent = bool(reached)
        if reached:
            return CRITICAL if any(reached) else WARNING
        if device.has_failed_sensor() or any(level.quantity not in values for level in self._levels):
            return SENSOR_FAULT
        return WELL if device.outbox.is_in_contact() else OUT_OF_CONTACT
