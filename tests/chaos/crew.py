"""Tags that keep each reading until the gateway confirms it, as the firmware does."""

import asyncio
import json
import random
import time
from dataclasses import dataclass, field

from gateway.model.address import Address
from gateway.model.topics import Topics
from gateway.mqtt.connection import Connection, Session, stay_connected

TOPICS = Topics("main")
ROUND = 0.1  # s
RESEND_AFTER = 12.0  # s; more than twice the pause between confirmations
MOST_A_MESSAGE = 100
UNCONFIRMED = 30  # the first readings of each tag, which a released gateway may have stored already


def values_of(seq: int) -> dict[str, int]:
    """Lets the audit check them without remembering them."""
    return {"heart_rate": 70 + seq % 17, "position": 300}


@dataclass
class Tag:
    name: str
    boot: int
    sos_at: int | None  # the seq of its one SOS
    made: int = 0
    held: dict[int, float] = field(default_factory=dict)  # seq to when it was measured
    sent: dict[int, float] = field(default_factory=dict)

    def measure(self, ago: float = 0) -> None:
        self.held[self.made] = time.monotonic() - ago
        self.made += 1

    def send_due(self, connection: Connection) -> None:
        now = time.monotonic()
        due = [seq for seq in self.held if now - self.sent.get(seq, -RESEND_AFTER) >= RESEND_AFTER]
        self.sent |= dict.fromkeys(due, now)
        if self.sos_at in due:
            due.remove(self.sos_at)
            press = self._reading(self.sos_at, now) | {"sos": True}
            connection.publish(TOPICS.device(self.name, "event"), json.dumps(press))
        for start in range(0, len(due), MOST_A_MESSAGE):
            readings = [self._reading(seq, now) for seq in due[start : start + MOST_A_MESSAGE]]
            connection.publish(TOPICS.device(self.name, "up"), json.dumps(readings))

    def confirm(self, ranges: list[list[int]]) -> None:
        for seq in [seq for seq in self.held if any(low <= seq <= high for low, high in ranges)]:
            del self.held[seq]
            self.sent.pop(seq, None)

    def _reading(self, seq: int, now: float) -> dict:
        age_ms = round((now - self.held[seq]) * 1000)
        return {"boot": self.boot, "seq": seq, "age_ms": age_ms} | values_of(seq)


class Crew:
    def __init__(self, size: int, readings: int, rng: random.Random) -> None:
        self._each = readings // size
        self.tags = {
            f"w{n}": Tag(f"w{n}", 2**29 + n, rng.randrange(UNCONFIRMED, self._each) if n % 2 else None)
            for n in range(size)
        }

    @property
    def held(self) -> int:
        return sum(len(tag.held) for tag in self.tags.values())

    def still_hold(self, times: list[float]) -> None:
        """Each tag's first readings, which it took at these Unix times."""
        for tag in self.tags.values():
            for taken in times:
                tag.measure(ago=time.time() - taken)

    def measure_up_to(self, share: float) -> None:
        for tag in self.tags.values():
            while tag.made < int(self._each * share):
                tag.measure()

    async def stay_in_touch(self, broker: Address) -> None:
        await stay_connected(broker, Session(), self._talk)

    async def _talk(self, connection: Connection) -> None:
        await connection.subscribe(TOPICS.device("+", "down"))
        sending = asyncio.create_task(self._keep_sending(connection))
        try:
            while True:
                messages = await connection.receive()
                for each in messages:
                    tag, message = self.tags[Topics.device_of(each.topic)], json.loads(each.payload)
                    if message["type"] == "confirm" and message["boot"] == tag.boot:
                        tag.confirm(message["seq"])
                connection.acknowledge(messages)
        finally:
            sending.cancel()

    async def _keep_sending(self, connection: Connection) -> None:
        while True:
            for tag in self.tags.values():
                tag.send_due(connection)
            await asyncio.sleep(ROUND)
