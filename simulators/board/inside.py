"""The ESP32's `time`, `machine`, `network`, `tls` and `_thread`, for a firmware on the Unix port.

It brings back what that port hides: ticks that wrap at 2**30, and an epoch of 2000. Calls to the
hardware go out as lines that begin with "@", and their results come back as JSON.
"""

import asyncio
import binascii
import gc
import json
import sys
import time

import tls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PERIOD = 1 << 30
LOOK_UP_MS = 300


class Time:
    """It passes as it really does, but up to `skip_until` it leaps over every idle moment."""

    first_tick = skipped = skip_until = 0

    def start(self, first_tick: int) -> None:
        self.first_tick = first_tick
        for name in ("ticks_ms", "ticks_diff"):  # an older MicroPython imports no method from an object
            setattr(self, name, getattr(self, name))
        self.real: Any = time
        self.origin = self.real.ticks_ms()
        core: Any = sys.modules["asyncio.core"]
        wait = core._io_queue.wait_io_event

        def idle(ms: int) -> None:
            leap = max(0, min(ms, self.skip_until - self.now()))
            self.skipped += leap
            wait(ms - leap)

        core._io_queue.wait_io_event = idle
        core.ticks = lambda: self.origin + self.now()

    def now(self) -> int:
        return int(self.real.ticks_ms() - self.origin + self.skipped)

    def ticks_ms(self) -> int:
        return (self.first_tick + self.now()) % PERIOD

    def ticks_diff(self, later: int, earlier: int) -> int:
        return (later - earlier + PERIOD // 2) % PERIOD - PERIOD // 2

    def sleep(self, seconds: float) -> None:
        self.skipped += round(1000 * seconds)
        if call("board", "is_interrupted"):
            raise KeyboardInterrupt

    def gmtime(self, seconds: int) -> "Any":
        return time.gmtime(seconds + 946_684_800)


clock = Time()
pressed: list[int] = []


def _decode(value: "Any") -> "Any":
    if isinstance(value, list):
        for index, item in enumerate(value):  # in place, since it is the firmware's heap
            value[index] = _decode(item)
    return binascii.unhexlify(value) if isinstance(value, str) else value


def call(part: str, method: str, *arguments: object, **options: object) -> "Any":
    sys.stdout.write("@" + repr((clock.now(), part, method, arguments, options)) + "\n")
    error, value = json.loads(sys.stdin.readline())
    if error:
        raise OSError(error)
    return _decode(value)


class Part:
    """Both a class, such as `machine.I2C`, and its one instance."""

    ATTN_11DB = 3

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *_: object, **options: object) -> "Part":
        if self.name == "WDT":
            call("WDT", "start", **options)
        return self

    def __getattr__(self, method: str) -> "Any":
        return lambda *arguments, **options: call(self.name, method, *arguments, **options)


def _scan() -> "Any":
    return call("WLAN", "scan")


class Wlan(Part):
    def __init__(self) -> None:
        super().__init__("WLAN")
        self.scan = _scan


class Tls:
    """Both the module and its context. On the ESP32 a connection takes its buffers from outside the heap."""

    PROTOCOL_TLS_CLIENT, CERT_REQUIRED = tls.PROTOCOL_TLS_CLIENT, tls.CERT_REQUIRED
    verify_mode = tls.CERT_NONE

    def SSLContext(self, protocol: int) -> "Tls":
        self._context = tls.SSLContext(protocol)
        self.load_verify_locations = self._context.load_verify_locations
        return self

    def wrap_socket(self, connection: object, **options: object) -> "Any":
        call("board", "allocate_for_tls")
        self._context.verify_mode = self.verify_mode
        return self._context.wrap_socket(connection, **options)


class Pin:
    IN, OUT, PULL_UP, IRQ_FALLING = 1, 3, 2, 2

    def __init__(self, number: int, mode: int = 0, pull: int = 0, value: int = 0) -> None:
        self.number, self.pull, self.level = number, pull, value

    def value(self, level: int | None = None) -> int:
        if level is not None and level != self.level:
            self.level = level
            call("board", "drive", self.number, level)
        return self.pull == Pin.PULL_UP and self.number not in pressed

    def irq(self, handler: object, trigger: int) -> None:
        """Presses arrive only while the tasks run, and polling sees those."""


class Timer:
    ONE_SHOT = 0

    def __init__(self, number: int) -> None:
        self.callback: Any = None

    def init(self, mode: int, period: int, callback: "Any") -> None:
        async def later() -> None:
            await asyncio.sleep(period / 1000)
            if self.callback:
                self.callback(self)

        self.callback = callback
        asyncio.create_task(later())  # noqa: RUF006 - MicroPython's loop holds its tasks

    def deinit(self) -> None:
        self.callback = None


class Modules:
    Pin, Timer = Pin, Timer
    WLAN = Wlan()
    STA_IF = 0

    def __getattr__(self, name: str) -> Part:
        return Part(name)

    def reset(self) -> None:
        call("board", "reset")

    def start_new_thread(self, function: "Any", arguments: "Any") -> None:
        """A task stands in for the thread, so that a scan takes simulated time."""

        async def later() -> None:
            await asyncio.sleep((call("WLAN", "begin_scan") if _scan in arguments else LOOK_UP_MS) / 1000)
            function(*arguments)

        asyncio.create_task(later())  # noqa: RUF006 - MicroPython's loop holds its tasks


def _heap_in_use() -> int:
    gc.collect()
    return int(gc.mem_alloc())  # type: ignore[attr-defined]


async def _keep_in_step(own_heap: int) -> None:
    while True:
        clock.skip_until, pressed[:], wants_heap = call("board", "tick", clock.skipped)
        if wants_heap:
            call("board", "note_heap", _heap_in_use() - own_heap)
        await asyncio.sleep(0.05)


def run(first_tick: int, packet_id: int) -> None:
    clock.start(first_tick)
    modules: Any = sys.modules
    modules["time"], modules["tls"] = clock, Tls()
    modules["machine"] = modules["network"] = modules["_thread"] = Modules()
    own_heap = _heap_in_use()
    if packet_id:  # otherwise the loader must be the first to look at the flash
        from firmware.runtime.mqtt import Client

        Client.packet_id = packet_id
    asyncio.create_task(_keep_in_step(own_heap))  # noqa: RUF006 - MicroPython's loop holds its tasks
    __import__("main")
