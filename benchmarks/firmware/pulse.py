"""The pulse on synthetic signals."""

import asyncio
from argparse import Namespace
from collections.abc import Iterator
from statistics import mean

from benchmarks.report import Table
from gateway.cli.terminal import progress
from simulators.chips.light import Skin
from simulators.chips.trials import pulse_rates
from tests.firmware.test_pulse import SETTLED, SIGNALS

SEED = 7000  # the tests use others
RATES = range(40, 201, 8)


def run(options: Namespace) -> Iterator[Table]:
    yield Table("Pulse, from 40 to 200 beats/min", [_pulse(name) for name in SIGNALS] + [_off_skin()])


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
