"""Joins the strongest access point, and moves on as the wearer walks. The ESP32 does not roam by itself."""

import asyncio

import network

from firmware.runtime.background import Search
from firmware.update.settings import Places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.runtime.clock import Clock

JOIN_WITHIN_MS = 10_000
WEAK_DBM = -72
STRONGER_BY_DB = 8  # so that it does not flit between two
SCAN_WHEN_WEAK_MS = 15_000
SCAN_ANYWAY_MS = 120_000
FRESH_MS = 5000  # from the start of a scan, which takes 2 s
SHUN_MS = 600_000  # no roaming back to an access point that led nowhere
RESTART_RADIO_MS = 60_000  # of hearing nothing, since a scan that the driver refuses is just as empty
BY_NAME = b"any"  # in place of a BSSID: whichever access point answers to the network's name


class Wifi:
    def __init__(self, clock: "Clock", config: "dict[str, Any]") -> None:
        self._clock = clock
        self._config = config
        self._radio: Any = None
        self._is_name_shown = False
        self.place: dict[str, Any] = {}  # the `position` and `area` of the strongest in the last scan
        self._joined = self._better = self._tried = self._shunned = self._strongest = b""
        self._scan: Search | None = None
        self._scanned_at = self._shunned_until = self._restart_at = 0

    def use(self, places: Places) -> None:
        self._places = places
        self._look_up_place()

    def _look_up_place(self) -> None:
        self.place = (self._strongest and self._places.of(self._strongest)) or {}

    def is_joined(self) -> bool:
        return bool(self._joined) and self._radio.isconnected()

    async def choose(self, rank: int) -> bytes:
        """The strongest access point, if any. With a `rank`, one of the next, as that may lead nowhere."""
        if self._joined:
            self._restart_at = self._clock.now() + RESTART_RADIO_MS
        chosen, self._better, self._joined = self._better, b"", b""
        self._switch_on()
        self._radio.disconnect()
        await self._wait_until(is_connected=False)  # for a moment the driver still says that it is
        if chosen:
            return chosen
        found = await self._look_around()
        heard = self._ours(found)
        if not heard:
            if self._clock.now() > self._restart_at:
                radio, self._radio = self._radio, None
                radio.active(False)
            elif not self._is_name_shown and any(not entry[0] for entry in found):
                return BY_NAME
            return b""
        if rank and self._tried == heard[0][1]:
            self._shunned, self._shunned_until = self._tried, self._clock.now() + SHUN_MS
        return heard[rank % len(heard)][1]

    async def join(self, bssid: bytes) -> None:
        self._tried, wanted = bssid, None if bssid == BY_NAME else bssid
        self._radio.connect(self._config["ssid"], self._config["password"], bssid=wanted)
        await self._wait_until(is_connected=True)
        self._joined = bssid

    def should_move(self) -> bool:
        """Scans now and then, without waiting for the result."""
        since = self._clock.now() - self._scanned_at
        if self._scan is None:
            if since > SCAN_ANYWAY_MS or (since > SCAN_WHEN_WEAK_MS and self._strength() < WEAK_DBM):
                self._scan, self._scanned_at = Search(self._radio.scan), self._clock.now()
        elif self._scan.found is not None and since > FRESH_MS:
            self._scan = None
        elif self._scan.found is not None:
            shunned = self._shunned if self._clock.now() < self._shunned_until else b""
            for strength, bssid in self._ours(self._scan.found):
                if bssid not in (self._joined, shunned) and strength >= self._strength() + STRONGER_BY_DB:
                    self._better = bssid
                    break
        return bool(self._better)

    def _switch_on(self) -> None:
        """Not at the start, where a radio that fails would take the buttons and the siren with it."""
        if self._radio is None:
            radio = network.WLAN(network.STA_IF)
            radio.active(True)
            radio.config(reconnects=0)  # the driver's own retries would make scans fail
            self._radio, self._restart_at = radio, self._clock.now() + RESTART_RADIO_MS

    async def _look_around(self) -> "list[Any]":
        """A scan that is under way is awaited. One that ended while the link was dying is out of date."""
        scan = self._scan if self._scan and self._scan.found is None else Search(self._radio.scan)
        self._scan = None
        found = await scan.result()
        if scan.error:
            raise scan.error
        return found

    async def _wait_until(self, is_connected: bool) -> None:
        deadline = self._clock.now() + JOIN_WITHIN_MS
        while self._radio.isconnected() != is_connected:
            if self._clock.now() > deadline:
                raise OSError("the access point did not let us " + ("in" if is_connected else "go"))
            await asyncio.sleep(0.1)

    def _strength(self) -> int:
        return int(self._radio.status("rssi"))

    def _ours(self, found: "list[Any]") -> list[tuple[int, bytes]]:
        """Ends a scan. Gives the strength and BSSID of the site's access points, strongest first."""
        self._scan, self._scanned_at = None, self._clock.now()
        ssid = self._config["ssid"].encode()
        heard = []
        for name, bssid, _, strength, _, _ in found:
            self._is_name_shown |= name == ssid
            # A hidden network has no name in a scan, so only the site's list tells it from a neighbour's.
            if name == ssid or (not name and self._places.of(bssid) is not None):
                heard.append((strength, bssid))
        heard.sort(reverse=True)
        if heard:
            self._restart_at = self._scanned_at + RESTART_RADIO_MS
        self._strongest = heard[0][1] if heard else b""
        self._look_up_place()
        return heard
