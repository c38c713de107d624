"""Times a command as a process of its own, start-up included.

A script's line is the command, a colon, and its arguments. What stands in brackets names a variant.
"""

import os
import shlex
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.gateway.contender import resident_peak
from benchmarks.interfaces.cost import Cost
from tests.live import COMMAND

LONGEST = 600.0  # s


def time_script(script: str, allowed: float, folder: Path, typed: Path = Path(os.devnull)) -> Iterator[Cost]:
    for line in script.strip().splitlines():
        yield time_command(line, allowed, folder, typed)


def time_command(line: str, allowed: float, folder: Path, typed: Path, until: str | None = None) -> Cost:
    """`typed` is its standard input. One that never ends is timed `until` it has logged those words."""
    title, _, arguments = line.partition(":")
    name, bracket, variant = title.partition(" (")
    command, log = [*COMMAND, *name.split(), *shlex.split(arguments)], folder / "command.log"
    with log.open("wb") as errors, typed.open("rb") as keys:
        began, used, peak = time.perf_counter(), _used_by_children(), 0.0
        process = psutil.Popen(command, cwd=folder, stdin=keys, stdout=subprocess.DEVNULL, stderr=errors)
        try:
            while process.poll() is None and not (until and until in log.read_text(encoding="utf-8")):
                if time.perf_counter() - began > LONGEST:
                    raise RuntimeError(f"`{line}` is still running after {LONGEST:g} s")
                peak = max(peak, resident_peak(process))
                time.sleep(0.005)
            seconds = time.perf_counter() - began
            if process.returncode:
                raise RuntimeError(f"`{line}` failed:\n{log.read_text(encoding='utf-8')}")
        finally:
            if process.poll() is None:
                process.terminate()
                process.wait()
    return Cost(name, bracket.strip() + variant, allowed, seconds, peak, {"CPU": _used_by_children() - used})


def _used_by_children() -> float:
    """Processor seconds, of those that have ended."""
    times = os.times()
    return times.children_user + times.children_system
