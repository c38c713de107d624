"""Decides what to send next: emergencies, then answers to orders, then readings."""

import json
import os

from firmware.runtime.emergencies import Emergencies
from firmware.runtime.ring import Ring, covers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.runtime.clock import Clock

BATCH = 3  # readings in a message
# The gateway's models learn only from readings that come in order, so a backlog gets this head start.
# After it, each new reading goes first.
IN_ORDER_FOR_MS = 5000
PATIENCE_MS = 10_000  # twice the time between confirmations
GREET_EVERY_MS = 5000
OUT_OF_CONTACT_MS = 30_000
MOST_RECEIPTS = 16


class Outbox:
    def __init__(self, clock: "Clock", measured: list[str], every_ms: int) -> None:
        keys = sorted(set(measured) | {"area", "position"})  # new settings may bring a place
        self.ring = Ring(keys, every_ms)
        self.emergencies = Emergencies(clock)
        self.is_urgent = False  # the newest reading waits for no backlog
        self.expects_position = True  # so that a missing one is sent as unknown
        self._clock = clock
        self._keys = keys
        self._areas: list[str] = []  # it only grows, since the ring holds places in it
        self._contact_lasts = max(OUT_OF_CONTACT_MS, 3 * every_ms)
        self.boot = int.from_bytes(os.urandom(4), "big") >> 2
        self._seq = 0  # that of the greeting
        self._receipts: list[str] = []
        self._greet_at: int | None = 0
        self._is_greeting_stored = self._is_answered = False
        self._connected_at = self._contact_until = self._patient_until = 0

    def is_in_contact(self) -> bool:
        """With the gateway itself. A broker alone raises no alarm."""
        return self._clock.now() < self._contact_until

    def is_heard(self) -> bool:
        """Whether the gateway answers on this connection."""
        return self._is_answered and self.is_in_contact()

    def has_been_heard(self) -> bool:
        return self._is_greeting_stored

    def add_reading(self, values: "dict[str, Any]") -> None:
        if "area" in values:
            if values["area"] not in self._areas:
                self._areas.append(values["area"])
            values["area"] = self._areas.index(values["area"])
        self._seq += 1
        self.ring.add(self._seq, self._clock.now(), [values.get(key) for key in self._keys])

    def add_emergency(self, values: "dict[str, Any]", hold_ms: int = 0) -> None:
        self._seq += 1
        self.emergencies.add(dict(values, boot=self.boot, seq=self._seq), hold_ms)

    def add_receipt(self, kind: str, order_id: str) -> None:
        """It needs no confirmation: the gateway repeats an order until it has one."""
        receipt = json.dumps({kind: order_id})
        if receipt not in self._receipts:
            self._receipts.append(receipt)
            del self._receipts[:-MOST_RECEIPTS]

    def start_over(self) -> None:
        """On a new connection nothing that was sent before can be counted on."""
        self._connected_at = self._greet_at = self._clock.now()
        self._is_answered = False
        self.emergencies.start_over()
        self.ring.lose_patience()
        self.ring.lose_patience()  # the second time, all that was sent is due again
        if self.ring.dropped:
            print("readings dropped since the start:", self.ring.dropped)

    def confirm(self, boot: int, ranges: list[list[int]], unix_ms: int) -> None:
        now = self._clock.now()
        self.emergencies.confirm(boot, ranges)
        self._clock.learn(unix_ms)
        self._contact_until = now + self._contact_lasts
        if boot != self.boot:
            return
        self._is_answered = True
        if covers(ranges, 0):
            self._is_greeting_stored, self._greet_at = True, None
        self.ring.confirm(ranges)
        # Only a gateway that confirms other readings shows that one was lost. A silent one gets no flood.
        if now >= self._patient_until:
            self._patient_until = now + PATIENCE_MS
            self.ring.lose_patience()

    def next_message(self) -> tuple[str, bytes, int] | None:
        """Its channel, payload and QoS."""
        if emergency := self.emergencies.next_payload():
            return "event", emergency.encode(), 1
        if self._receipts:
            return "event", self._receipts.pop(0).encode(), 1
        now = self._clock.now()
        if self._greet_at is not None and now >= self._greet_at:
            # The gateway stores this once, and answers it at once each time: with the time and what it has.
            self._greet_at = None if self._is_greeting_stored else now + GREET_EVERY_MS
            return "event", self._encode(0, 0, []), 0
        slots = self._next_readings(now)
        if not slots:
            return None
        payload = b"[" + b",".join([self._encode(*self.ring.take(slot, now)) for slot in slots]) + b"]"
        # An age goes wrong in a broker's queue, and at QoS 0 nothing is queued.
        return "up", payload, 0 if self._clock.unix_ms(now) is None else 1

    def _next_readings(self, now: int) -> list[int]:
        slots = self.ring.oldest_unsent(BATCH) if self.is_heard() else []
        newest = self.ring.newest_if_unsent()
        may_overtake = self.is_urgent or now - self._connected_at > IN_ORDER_FOR_MS
        return [newest] if may_overtake and newest is not None and newest not in slots else slots

    def _encode(self, seq: int, at: int, values: list[float | None]) -> bytes:
        time_key, time = self._clock.stamp(at)
        text = f'{{"boot":{self.boot},"seq":{seq},"{time_key}":{time}'
        for index, value in enumerate(values):
            key = self._keys[index]
            if value is None:
                if key != "area" and (key != "position" or self.expects_position):
                    text += f',"{key}":null'
            elif key == "area":
                text += ',"area":' + json.dumps(self._areas[int(value)])
            else:
                text += f',"{key}":{value:.6g}'
        return (text + "}").encode()
