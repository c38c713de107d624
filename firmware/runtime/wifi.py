"""Joins the strongest access point, and moves on as the wearer walks. The ESP32 does not roam by itself."""

import asyncio
import binascii
import json

import network

from firmware.runtime.background import Search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.runtime.clock import Clock

JOIN_WITHIN_MS = 10_000
WEAK_DBM = -72
STRONGER_BY_DB = 8  # so that it does not flit between two
SCAN_WHEN_WEAK_MS = 15_000
SCAN_ANYWAY_MS = 120_000
SHUN_MS = 600_000  # no roaming back to an access point that led nowhere


def _look_up(bssid: bytes) -> "dict[str, Any]":
    """A long tunnel's list would not fit the heap, so it is read a line at a time."""
    wanted = binascii.hexlify(bssid, ":").decode()
    with open("access_points.txt") as file:
        for line in file:
            if line.startswith(wanted):
                return dict(json.loads(line[len(wanted) :]))
    return {}


class Wifi:
    def __init__(self, clock: "Clock", config: "dict[str, Any]") -> None:
        self._clock = clock
        self._config = config
        self._radio = network.WLAN(network.STA_IF)
        self._radio.active(True)
        self._radio.config(reconnects=0)  # the driver's own retries would make scans fail
        self.place: dict[str, Any] = {}  # the `position` and `area` of the strongest in the last scan
        self._joined = self._better = self._tried = self._shunned = b""
        self._scan: Search | None = None
        self._scanned_at = self._shunned_until = 0

    def is_joined(self) -> bool:
        return bool(self._joined) and self._radio.isconnected()

    async def choose(self, rank: int) -> bytes:
        """The strongest access point, if any. With a `rank`, one of the next, as that may lead nowhere."""
        chosen, self._better, self._joined = self._better, b"", b""
        self._radio.disconnect()
        await self._wait_until(is_connected=False)  # for a moment the driver still says that it is
        if chosen:
            return chosen
        heard = self._ours(await (self._scan or Search(self._radio.scan)).result())
        if not heard:
            return b""
        if rank and self._tried == heard[0][1]:
            self._shunned, self._shunned_until = self._tried, self._clock.now() + SHUN_MS
        return heard[rank % len(heard)][1]

    async def join(self, bssid: bytes) -> None:
        self._tried = bssid
        self._radio.connect(self._config["ssid"], self._config["password"], bssid=bssid)
        await self._wait_until(is_connected=True)
        self._joined = bssid

    def should_move(self) -> bool:
        """Scans now and then, without waiting for the result."""
        if self._scan is None:
            since = self._clock.now() - self._scanned_at
            if since > SCAN_ANYWAY_MS or (since > SCAN_WHEN_WEAK_MS and self._strength() < WEAK_DBM):
                self._scan = Search(self._radio.scan)
        elif self._scan.found is not None:
            shunned = self._shunned if self._clock.now() < self._shunned_until else b""
            for strength, bssid in self._ours(self._scan.found):
                if bssid not in (self._joined, shunned) and strength >= self._strength() + STRONGER_BY_DB:
                    self._better = bssid
                    break
        return bool(self._better)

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
        heard = sorted([(entry[3], entry[1]) for entry in found if entry[0] == ssid], reverse=True)
        self.place = _look_up(heard[0][1]) if heard else {}
        return heard
