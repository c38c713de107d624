"""The pulse on recorded runs and on synthetic signals, and its processor time."""

import asyncio
import resource
from argparse import Namespace
from collections.abc import Iterator
from statistics import mean

from benchmarks.firmware.running import RUNS_FILE, Feed, read_runs, score
from benchmarks.report import Table
from gateway.cli.terminal import progress
from simulators.chips.light import Skin
from simulators.chips.trials import pulse_rates
from tests.firmware.test_pulse import SETTLED, SIGNALS
from tests.firmware.test_signals_on_device import micropython

SEED = 7000  # the tests use others
RATES = range(40, 201, 8)
FEEDS = {
    "as recorded": Feed(),
    "without the accelerometer": Feed(has_accelerometer=False),
    "15% slower": Feed(speed=0.85),
    "12% faster": Feed(speed=1.12),
    "accelerometer's clock 2% slow": Feed(drift=1.02),
    "accelerometer's clock 2% fast": Feed(drift=0.98),
    "half the acceleration": Feed(gain=0.5),
    "put on in mid-run": Feed(start=100),
    "in batches of a second": Feed(batch=50),
    "0.4 s of light lost in every 20": Feed(lost=20),
}
TIMED = """
from firmware.signals.pulse import PulseFinder
from simulators.chips import light, movement
async def main():
    skin, trunk, finder = light.Skin(140), movement.Trunk(movement.{act}()), PulseFinder()
    skin.sloshing = {sloshing}
    lights = [[int(count) for count in skin(i / 50)] for i in range(500)]
    moves = [[int(1000 * g) for g in trunk(i / 100)] for i in range(1000)]
    for i in range(50 * {seconds}):
        finder.move(*moves[2 * i % 1000])
        finder.move(*moves[2 * i % 1000 + 1])
        finder.add(*lights[i % 500])
"""


def run(options: Namespace) -> Iterator[Table]:
    if RUNS_FILE.exists():
        runs = read_runs()
        rows = [{"Fed": name, **score(runs.values(), feed)} for name, feed in FEEDS.items()]
        yield Table("Pulse on recorded runs", rows)
        yield Table("Pulse on each run", [{"Run": name, **score([run])} for name, run in runs.items()])
    yield Table("Pulse, from 40 to 200 beats/min", [_pulse(name) for name in SIGNALS] + [_off_skin()])
    yield Table("Pulse under MicroPython", [_cost("standing", 0), _cost("running", 0.01)])


def _cost(act: str, sloshing: float) -> dict[str, object]:
    def processor_time(seconds: int) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        micropython(TIMED.format(act=act, sloshing=sloshing, seconds=seconds), heap="8M")
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

    # Over 1,000 s, seconds in all are milliseconds for each.
    return {"Wearer": act, "Processor ms a second": processor_time(1000) - processor_time(0)}


def _pulse(signal: str) -> dict[str, object]:
    errors, seconds = [], 0
    for truth in progress(RATES, len(RATES), f"Pulse, {signal}"):
        rates = asyncio.run(pulse_rates(Skin(truth, SEED + truth, **SIGNALS[signal]), 40))[SETTLED:]
        errors += [abs(rate - truth) for rate in rates if rate is not None]
        seconds += len(rates)
    given = 100 * len(errors) / seconds
    return {"Signal": signal, "With a value, %": given, "Mean error": mean(errors), "Worst": max(errors)}


def _off_skin() -> dict[str, object]:
    skin = Skin(75, SEED)
    skin.worn = False
    given = 100 * mean(rate is not None for rate in asyncio.run(pulse_rates(skin, 120)))
    return {"Signal": "off the skin", "With a value, %": given, "Mean error": None, "Worst": None}
