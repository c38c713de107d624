"""How the cost of a message grows with the number of devices."""

from argparse import Namespace
from collections.abc import Iterator

from benchmarks.gateway.comparison import compare, flood, once_a_second, steady
from benchmarks.gateway.load import Script
from benchmarks.gateway.ours import tunnelguard
from benchmarks.report import Table

GROWTH = 10


def run(options: Namespace) -> Iterator[Table]:
    with tunnelguard() as large, tunnelguard() as small:
        sites = {options.devices * GROWTH: large, options.devices: small}
        contenders = {f"{devices:,} devices": (site, Script(devices)) for devices, site in sites.items()}
        for contender, script in contenders.values():
            contender.warm_up_quickly(script)
        steps = once_a_second(seconds=10) | steady() | flood(150_000)
        table = compare(f"{GROWTH} times the devices", contenders, steps, options.rounds)
    yield table
