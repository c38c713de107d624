"""The gateway beside Node-RED, on the same messages."""

from argparse import Namespace
from collections.abc import Iterator

from benchmarks.gateway.comparison import compare, flood, steady
from benchmarks.gateway.load import STEADY_RATE, WARM_UP, Script
from benchmarks.gateway.node_red import VERSION, node_red
from benchmarks.gateway.ours import tunnelguard
from benchmarks.report import Table


def run(options: Namespace) -> Iterator[Table]:
    with node_red() as peer, tunnelguard() as ours:
        contenders = {
            "Tunnelguard": (ours, Script(options.devices)),
            f"Node-RED {VERSION}": (peer, Script(options.devices)),
        }
        # At the steady rate, since a burst would swell Node-RED's heap for good.
        for contender, script in contenders.values():
            contender.take(script.singles(options.devices * WARM_UP), STEADY_RATE)
        steps = steady() | flood(50_000)
        table = compare(f"{options.devices:,} wearables", contenders, steps, options.rounds)
    yield table
