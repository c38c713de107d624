"""The ESP32's Wi-Fi. Sockets stay the computer's own."""

import errno

SCAN_MS = 2000  # 13 channels, at up to 120 ms each, and returns to its own in between


class Radio:
    def __init__(self, ssid: str, password: str) -> None:
        self.in_range: dict[str, int] = {}  # dBm, by BSSID
        self.refusing: list[str] = []
        self.joined: str | None = None
        self.is_hidden = False
        self.scan_ms = SCAN_MS
        self.neighbours = {"02:00:00:00:00:99": "a neighbour"}
        self.is_deaf = False  # until it is switched off
        self.fault: str | None = None  # the driver's words for why it cannot scan
        self.is_scanning = self._is_active = False
        self._is_leaving = False  # the driver learns of it a moment later
        self._login = ssid, password

    def active(self, is_active: bool) -> None:
        self._is_active, self._is_leaving, self.joined = is_active, False, None
        self.is_scanning = False
        self.is_deaf &= is_active

    def config(self, reconnects: int) -> None:
        assert reconnects == 0, "the driver's own retries are not simulated"

    def begin_scan(self) -> int:
        assert self._is_active and not self.is_scanning
        self.is_scanning = True
        return self.scan_ms

    def scan(self) -> list[tuple[bytes, bytes, int, int, int, bool]]:
        """At its end. The port gives a hidden network no name, and never sets the last field."""
        self.is_scanning = False
        if self.fault:
            raise OSError(self.fault, "")
        if self.is_deaf:
            return []
        name = "" if self.is_hidden else self._login[0]
        heard = [(name, bssid, strength) for bssid, strength in self.in_range.items()]
        heard += [(name, bssid, -20) for bssid, name in self.neighbours.items()]
        return [(s.encode(), bytes.fromhex(b.replace(":", "")), 1, dbm, 3, False) for s, b, dbm in heard]

    def connect(self, ssid: str, password: str, bssid: bytes | None) -> None:
        """With no BSSID the driver takes the first that it finds, which need not be the strongest."""
        if self._is_leaving or self.is_scanning:
            raise OSError(errno.EBUSY, "still scanning, or leaving the last access point")
        name = bssid.hex(":") if bssid else next(iter(self.in_range), None)
        self.joined = name if (ssid, password) == self._login and name not in self.refusing else None

    def disconnect(self) -> None:
        self._is_leaving, self.joined = self.joined is not None, None

    def isconnected(self) -> bool:
        if self._is_leaving:
            self._is_leaving = False
            return True
        if self.joined not in self.in_range:
            self.joined = None
        return self.joined is not None

    def status(self, what: str) -> int:
        if (strength := self.in_range.get(self.joined or "")) is None:
            raise OSError(errno.ENOTCONN, "not connected")
        return strength
