"""What every device does: it reads its sensors, reports, and attends to the people near it."""

import asyncio

from firmware.runtime.clock import Clock
from firmware.runtime.link import Link
from firmware.runtime.outbox import Outbox
from firmware.runtime.sensing import Sensing
from firmware.runtime.watchdog import Watchdog
from firmware.update.settings import Places, load
from firmware.update.updater import Updater

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from firmware.sensors.sensor import Sensor

    class Application(Protocol):
        def attend(self) -> None:
            """Read the buttons and drive the outputs."""

        def use(self, settings: dict[str, Any]) -> None:
            """Work by these from now on."""

        def is_busy(self) -> bool:
            """Whether a restart now could silence a call or a warning."""


ATTEND_EVERY_S = 0.04


def _crash(loop: object, context: "dict[str, Any]") -> None:
    raise context["exception"]


class Device:
    def __init__(self, config: "dict[str, Any]", sensors: "list[Sensor]") -> None:
        self.clock = Clock()
        self._watchdog = Watchdog()
        self._every_ms = config["every_ms"]
        self._sensing = [Sensing(sensor, self._watchdog) for sensor in sensors]
        self.measured = [key for sensor in sensors for key in sensor.keys]
        self.outbox = Outbox(self.clock, self.measured, self._every_ms)
        self._updater = Updater(config, self)
        self.link = Link(config, self.clock, self.outbox, self._watchdog, self._updater)
        self.use(load())

    def use(self, settings: "dict[str, Any]") -> None:
        self.settings = settings
        self.outbox.expects_position = "position" in settings["place_keys"] + self.measured
        self.link.wifi.use(Places())

    def values(self) -> "dict[str, Any]":
        """All that is known now. A sensor's position outranks the access point's."""
        known = dict(self.settings["place"] or self.link.wifi.place)
        for sensing in self._sensing:
            for key, value in sensing.values().items():
                if value is not None:
                    known[key] = value
        return known

    def has_failed_sensor(self) -> bool:
        return any(sensing.has_failed for sensing in self._sensing)

    async def run(self, app: "Application") -> None:
        """Any task's crash ends them all."""
        asyncio.get_event_loop().set_exception_handler(_crash)
        asyncio.create_task(self.link.run())
        asyncio.create_task(self._updater.run(app))
        for sensing in self._sensing:
            asyncio.create_task(sensing.run())
        due, ticket = self._every_ms, self._watchdog.enrol()
        while True:
            app.attend()
            now = self.clock.now()
            if now >= due:
                due = now + self._every_ms - (now - due) % self._every_ms
                self.outbox.add_reading(self.values())
            self._watchdog.progress(ticket)
            await asyncio.sleep(ATTEND_EVERY_S)
