"""A flood of messages that each hold an array of readings."""

from argparse import Namespace
from collections.abc import Iterator

from benchmarks.gateway.load import Script
from benchmarks.gateway.ours import tunnelguard
from benchmarks.report import Table, in_turns

MESSAGES, SIZE = 6000, 100


def run(options: Namespace) -> Iterator[Table]:
    script = Script(options.devices)
    with tunnelguard() as gateway:
        gateway.warm_up_quickly(script)
        turns = {"Tunnelguard": lambda: gateway.cost(script.arrays(MESSAGES, SIZE), size=SIZE)}
        medians = in_turns(turns, options.rounds)
    title = f"{options.devices:,} wearables, arrays of {SIZE} readings, median of {options.rounds}"
    yield Table.side_by_side(title, medians)
