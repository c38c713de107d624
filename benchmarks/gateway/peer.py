"""The gateway beside Node-RED, on the same messages.

Each runs alone and without a break, so that none does any work while another is being timed.
"""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from benchmarks import builds
from benchmarks.gateway.contender import Contender, pooled
from benchmarks.gateway.load import STEADY_RATE, WARM_UP, Script
from benchmarks.gateway.node_red import VERSION, node_red
from benchmarks.gateway.ours import tunnelguard
from benchmarks.report import Figures, Table
from gateway.cli.terminal import progress

PEER = f"Node-RED {VERSION}"
STEADY_SECONDS, FLOOD = 20, 50_000  # for each round


def run(options: Namespace) -> Iterator[Table]:
    starters = {PEER: node_red} | {
        build.name: partial(tunnelguard, build=build) for build in builds.chosen(options.builds)
    }
    script, seconds = Script(options.devices), STEADY_SECONDS * options.rounds
    warm_up, steady = script.singles(options.devices * WARM_UP), script.singles(seconds * STEADY_RATE)
    floods = [script.singles(FLOOD) for _ in range(options.rounds)]
    columns = {}
    for name, start in progress(starters.items(), len(starters), "Timing each"):
        with start() as contender:
            columns[name] = _measure(contender, warm_up, steady, floods)
    load = f"{seconds} s at {STEADY_RATE:,} a second, then {options.rounds} floods of {FLOOD:,}"
    yield Table.side_by_side(
        f"{options.devices:,} wearables, one reading a message at QoS 1: {load}", columns
    )
    yield Table.over(PEER, columns, "per CPU-second", "peak MB")


def _measure(
    contender: Contender, warm_up: list[bytes], steady: list[bytes], floods: list[list[bytes]]
) -> Figures:
    contender.take(warm_up, STEADY_RATE)  # a burst would swell Node-RED's heap for good
    steps = {
        "Steady": contender.cost(steady, STEADY_RATE),
        "Flood": pooled(list(map(contender.cost, floods))),
    }
    return {
        f"{step}: {figure}": value for step, figures in steps.items() for figure, value in figures.items()
    }
