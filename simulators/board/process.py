"""Runs a device's firmware under MicroPython, and plays its hardware."""

import ast
import errno
import json
import subprocess
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import mpy_cross

from simulators.board.parts import Calendar, Watchdog, fit_chips
from simulators.board.radio import SCAN_MS, Radio
from simulators.chips.buses import Chip, FakeI2C, FakeUART, SerialDevice

HEAP = "2M"  # the least PSRAM that an ESP32 module comes with
TICKS = 2**30
ACCESS_POINT = "02:00:00:00:00:01"
PATIENCE = 120.0  # s
START = """
import sys
sys.path[:] = [".frozen", {inside!r}]
import inside
sys.path[:] = ["", ".frozen"]
{prelude}
inside.run({tick}, {packet_id})
"""


def _compile_inside(folder: Path) -> Path:
    """Beside the flash, which holds only what a real board's would."""
    source = Path(__file__).with_name("inside.py")
    folder.mkdir(exist_ok=True)
    if mpy_cross.run("-s", source.name, "-o", str(folder / "inside.mpy"), str(source)).wait():
        raise RuntimeError(f"{source} does not compile")
    return folder


class Board:
    """`flash` is a folder that `tunnelguard firmware --out` made. Times are in ms since the power came on."""

    def __init__(self, flash: Path) -> None:
        config = json.loads((flash / "config.json").read_text("utf-8"))
        self.flash = flash
        self.console: list[str] = []
        self.radio = Radio(config["wifi"]["ssid"], config["wifi"]["password"])
        self.radio.in_range = {ACCESS_POINT: -50}
        self.pressed: set[str] = set()
        self.now = self._earlier = 0
        self.chips = fit_chips(config, lambda: self._earlier + self.now)  # their time outlasts a reboot
        self.has_memory_for_tls = True
        self.prelude = ""  # it runs before `main.py`, as the port's own start does
        self.gets_ctrl_c = False  # while it sleeps after a crash
        self._config = config
        self._inside = _compile_inside(flash.absolute().with_name(f"{flash.name}.board"))
        self._process: subprocess.Popen[str] | None = None
        self._changed = threading.Condition()

    def power_on(self, ticks_wrap_in: int = 3000, packet_id: int = 0) -> None:
        """`packet_id` is the one that MQTT takes to be the last used."""
        self._earlier += self.now
        self.now = self.skipped = self._skipped_at_first = 0
        self._skip_until = SCAN_MS  # nobody need wait for the first scan
        self.powered_at = 0.0  # Unix time
        self.levels: Counter[str] = Counter()
        self.rises: defaultdict[str, list[int]] = defaultdict(list)
        self.calendar, self.watchdog = Calendar(), Watchdog(lambda: self.now)
        self.is_running, self.has_reset = True, False
        self._used_heap: int | None = 0
        program = START.format(
            inside=str(self._inside), tick=TICKS - ticks_wrap_in, packet_id=packet_id, prelude=self.prelude
        )
        self._process = subprocess.Popen(
            ["micropython", "-X", f"heapsize={HEAP}", "-c", program],
            cwd=self.flash,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self._server = threading.Thread(target=self._serve, args=(self._process,), daemon=True)
        self._server.start()

    def power_off(self) -> None:
        if self._process:
            self._process.kill()
            self._server.join()
            self._process = None

    def wait_for(self, condition: Callable[[], object]) -> None:
        """The condition is tried at each of the board's ticks, which come 50 ms apart."""
        with self._changed:
            is_met = self._changed.wait_for(lambda: not self.is_running or condition(), PATIENCE)
        if not (is_met and self.is_running):
            how = "is still running" if self.is_running else "has stopped"
            raise RuntimeError(f"the board {how} at {self.now} ms:\n{''.join(self.console[-30:])}")

    def skip(self, seconds: float) -> None:
        """Let this much time pass as fast as it can. Every task still runs each time it is due."""
        self.begin_skip(seconds)
        self.wait_for(lambda: self.now >= self._skip_until)

    def begin_skip(self, seconds: float) -> None:
        """As `skip`, but it returns at once. It never shortens a skip that is under way."""
        self._skip_until = max(self._skip_until, self.now + round(seconds * 1000))

    def press(self, button: str, seconds: float = 0.8) -> None:
        self.pressed.add(button)
        until = self.now + seconds * 1000
        self.wait_for(lambda: self.now >= until)
        self.pressed.remove(button)
        self.wait_for(lambda: self.now >= until + 200)

    def used_heap(self) -> int | None:
        self._used_heap = None
        self.wait_for(lambda: self._used_heap is not None)
        return self._used_heap

    def tick(self, skipped: int) -> tuple[int, list[int], bool]:
        if self.now >= SCAN_MS and not self.powered_at:
            self.powered_at, self._skipped_at_first = time.time() - self.now / 1000, skipped
        if self.powered_at:
            self.skipped = skipped - self._skipped_at_first
        with self._changed:
            self._changed.notify_all()
        pins = [self._config["pins"][button] for button in self.pressed.copy()]
        return self._skip_until, pins, self._used_heap is None

    def drive(self, number: int, level: int) -> None:
        [name] = [name for name, pin in self._config["pins"].items() if pin == number]
        self.levels[name] = level
        if level:
            self.rises[name].append(self.now)

    def note_heap(self, used: int) -> None:
        self._used_heap = used

    def allocate_for_tls(self) -> None:
        if not self.has_memory_for_tls:
            raise OSError(errno.ENOMEM, "no room for the buffers")

    def is_interrupted(self) -> bool:
        return self.gets_ctrl_c

    def reset(self) -> None:
        """It stays off until `power_on`, so that a test can look at it in between."""
        assert self._process
        self.has_reset = True
        self._process.kill()

    def _serve(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin and process.stdout
        parts = {
            "board": self,
            "I2C": FakeI2C(*[chip for chip in self.chips.values() if isinstance(chip, Chip)]),
            "UART": FakeUART(*[chip for chip in self.chips.values() if isinstance(chip, SerialDevice)]),
            "ADC": self.chips.get("battery"),
            "RTC": self.calendar,
            "WDT": self.watchdog,
            "WLAN": self.radio,
        }
        try:
            with suppress(BrokenPipeError), process:
                for line in process.stdout:
                    if not line.startswith("@"):
                        self.console.append(line)
                    elif self.watchdog.is_starved():
                        self.console.append("the watchdog bit\n")
                        process.kill()
                    else:
                        print(self._answer(parts, line[1:]), file=process.stdin, flush=True)
        finally:
            with self._changed:
                self.is_running = False
                self._changed.notify_all()

    def _answer(self, parts: dict[str, Any], request: str) -> str:
        self.now, part, method, arguments, options = ast.literal_eval(request)
        try:
            return json.dumps([0, getattr(parts[part], method)(*arguments, **options)], default=bytes.hex)
        except OSError as error:
            return json.dumps([error.errno or errno.ENODEV, None])
