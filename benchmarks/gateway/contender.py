"""A running program that takes the load, and what the load costs it."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, harmonic_mean

import psutil

from benchmarks.gateway.load import PATIENCE, WARM_UP, Script, send
from benchmarks.report import Figures

QUICK_WARM_UP = 2 * WARM_UP  # readings a device; the second half is a second apart
SETTLING = 0.2  # s, for the acknowledgements that follow the last commit


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def cpu_seconds(process: psutil.Process) -> float:
    """User and system time of every thread and descendant, living or not."""
    return sum(sum(member.cpu_times()[:4]) for member in family(process))


def resident_peak(process: psutil.Process) -> float:
    """The most megabytes that it has had resident since it started, or 0 once it has ended."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return sum(map(int, re.findall(r"VmHWM:\s*(\d+) kB", status))) * 1024 / 1e6


def peak_megabytes(process: psutil.Process) -> float:
    return sum(map(resident_peak, family(process)))


def pooled(costs: Sequence[Figures]) -> Figures:
    """Equal turns as one. A median would leave out the work that comes only now and then."""
    ways = {"readings a second": harmonic_mean, "messages per CPU-second": harmonic_mean, "peak MB": max}
    return {figure: ways.get(figure, fmean)([each[figure] for each in costs]) for figure in costs[0]}


@dataclass
class Contender:
    """It has subscribed to the devices' topics. Each step ends only when all that was sent is stored."""

    process: psutil.Process
    port: int  # the broker's
    stored: Callable[[], int]  # readings so far; it is asked often, so it must be cheap
    catch_up: Callable[[], float] = float  # does the work that it has put off, and gives the CPU-seconds
    sent: int = 0  # readings

    def warm_up_quickly(self, script: Script) -> None:
        """With arrays, which leave a higher peak of memory than single readings do."""
        self.take(script.arrays(script.devices, QUICK_WARM_UP), size=QUICK_WARM_UP)

    def take(self, packets: Sequence[bytes], rate: float | None = None, size: int = 1) -> None:
        """Messages of `size` readings each, so many a second or all at once."""
        send(self.port, packets, rate)
        self.expect(len(packets) * size)

    def cost(self, packets: Sequence[bytes], rate: float | None = None, size: int = 1) -> Figures:
        self.catch_up()
        time.sleep(SETTLING)
        began, cpu_before = time.perf_counter(), cpu_seconds(self.process)
        self.take(packets, rate, size)
        seconds = time.perf_counter() - began
        time.sleep(SETTLING)
        at_once, put_off = cpu_seconds(self.process) - cpu_before, self.catch_up()
        cpu, readings = at_once + put_off, len(packets) * size
        return {
            "readings a second": readings / seconds,
            "messages per CPU-second": len(packets) / cpu,
            "µs of CPU a reading": cpu / readings * 1e6,
            "µs of that put off": put_off / readings * 1e6,
            "peak MB": peak_megabytes(self.process),
        }

    def expect(self, readings: int) -> None:
        """Wait until so many more are stored, for as long as the count grows."""
        self.sent += readings
        before, deadline = -1, 0.0
        while (stored := self.stored()) != self.sent:
            if stored > before:
                before, deadline = stored, time.monotonic() + PATIENCE
            if stored > self.sent or time.monotonic() > deadline:
                raise RuntimeError(f"{self.sent:,} readings were sent, but {stored:,} are stored")
            time.sleep(0.01)
