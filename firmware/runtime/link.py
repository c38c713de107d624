"""The one task that touches the network: it joins, roams, connects, and carries the outbox."""

import asyncio
import gc
import json
import random
import socket

from firmware.runtime.background import Search
from firmware.runtime.mqtt import Client
from firmware.runtime.recovery import Recovery
from firmware.runtime.tls import Tls
from firmware.runtime.wifi import BY_NAME, Wifi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.runtime.clock import Clock
    from firmware.runtime.outbox import Outbox
    from firmware.runtime.watchdog import Watchdog
    from firmware.update.updater import Updater

LONGEST_PAUSE_S = 4
STEADY_MS = 5000  # a connection that fails sooner does not show that the board is well
TRIES_AN_ACCESS_POINT = TRIES_AN_ADDRESS = 3


class Link:
    def __init__(
        self,
        config: "dict[str, Any]",
        clock: "Clock",
        outbox: "Outbox",
        watchdog: "Watchdog",
        updater: "Updater",
    ) -> None:
        self.wifi = Wifi(clock, config["wifi"])
        self.recovery = Recovery(clock, outbox.emergencies.is_calling)
        self.on_order: Callable[[dict[str, Any]], None] | None = None
        self._broker = config["broker"]
        self._tls = Tls(self._broker["host"], config["built"]) if self._broker["tls"] else None
        self._clock = clock
        self._outbox = outbox
        self._updater = updater
        self._watchdog = watchdog
        self._ticket = watchdog.enrol()
        self._address: Any = None
        self._tries_left = 0  # of that address
        self._failures = 0
        self._out_of_range = 0  # of those, how many came before an access point was last in range

    async def run(self) -> None:
        while True:
            try:
                await self._join()
                await self._find_broker()
                await self._connect()
            # The Wi-Fi driver raises RuntimeError for some faults, and TLS ValueError for a certificate.
            # A restart for a passing shortage of memory would cost the readings, so `recovery` decides.
            except (OSError, RuntimeError, ValueError, MemoryError) as error:
                print("link:", error)
                if self._tls:
                    self._tls.note_refusal(str(error))
                self._failures += 1
                self._progress()
                self.recovery.note_failure(error)
                await self._pause()

    async def _pause(self) -> None:
        """At random, or a whole site's tags would come back in the same instant. A call cuts it short."""
        for _ in range(round(4 * min(self._failures, LONGEST_PAUSE_S) * random.uniform(0.5, 1))):
            await asyncio.sleep(0.25)
            if self._outbox.emergencies.is_calling():
                return

    def _progress(self) -> None:
        self._watchdog.progress(self._ticket)

    async def _join(self) -> None:
        rank, tries = divmod(self._failures - self._out_of_range, TRIES_AN_ACCESS_POINT)
        if self.wifi.is_joined() and tries:
            return
        self._progress()
        bssid = await self.wifi.choose(rank)
        if bssid in (b"", BY_NAME):
            self._out_of_range = self._failures + 1  # or it would come back and pass over the strongest
        if not bssid:
            raise OSError("no access point in range")
        self._progress()
        await self.wifi.join(bssid)

    async def _find_broker(self) -> None:
        """A dead name server takes many seconds to give up on, so an address that works is tried first."""
        if self._address and self._tries_left:
            self._tries_left -= 1
            return
        self._tries_left = TRIES_AN_ADDRESS - 1
        self._progress()
        # The last address stands if the name server has gone.
        found = await Search(socket.getaddrinfo, self._broker["host"], self._broker["port"]).result()
        for family, _, _, _, address in found:
            if family == socket.AF_INET:
                self._address = address

    async def _connect(self) -> None:
        """Returns when it is time to move to another access point."""
        if self._address is None:
            raise OSError("the broker's name is unknown")
        gc.collect()
        broker, client = self._broker, Client(self._clock, self._take, self._progress)
        try:
            await client.open(self._address, self._tls.secure if self._tls else None)
            await client.log_in(broker["topic"], broker["user"], broker["password"])
            await client.subscribe(broker["topic"] + "/down")
            print("link: connected")
            self._failures, self._out_of_range, self._tries_left = 0, 0, TRIES_AN_ADDRESS
            self._outbox.start_over()
            self._updater.start_over()
            steady_at = self._clock.now() + STEADY_MS
            while not self.wifi.should_move():
                await self._exchange(client)
                if self._clock.now() > steady_at:
                    self.recovery.note_success()
        finally:
            client.close()

    async def _exchange(self, client: Client) -> None:
        self._progress()
        if not self.wifi.is_joined():
            raise OSError("the access point has gone")
        await client.poll()
        message = self._outbox.next_message() or self._updater.next_message()
        if message:
            channel, payload, qos = message
            await client.publish(self._broker["topic"] + "/" + channel, payload, qos)
        await asyncio.sleep(0 if message else 0.05)

    def _take(self, payload: bytes) -> None:
        try:
            message = json.loads(payload)
            if message["type"] == "confirm":
                self._outbox.confirm(message["boot"], message["seq"], int(message["now"]))
                if self._tls:
                    self._tls.learn(int(message["now"]) // 1000)
            elif message["type"] in ("offer", "piece", "install"):
                self._updater.take(message)
            elif self.on_order:
                self.on_order(message)
        # The last two come of JSON that is nested too deeply or has too many parts.
        except (ValueError, TypeError, KeyError, OverflowError, RuntimeError, MemoryError):
            print("link: ignored a message that makes no sense")
