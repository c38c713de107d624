"""A flood of messages that each hold an array of readings."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from benchmarks import crew
from benchmarks.gateway.contender import Contender
from benchmarks.gateway.load import Script
from benchmarks.gateway.ours import tunnelguard
from benchmarks.report import Figures, Table, in_turns

MESSAGES, SIZE = 6000, 100
KINDS = {
    "Wearables": crew.WEARABLE,
    "Wearables that sense the air too": (*crew.WEARABLE, "air_temp", "humidity"),
    "Air and gas nodes": ("position", "air_temp", "humidity", "co", "o2"),
}


def run(options: Namespace) -> Iterator[Table]:
    medians = {}
    for kind, keys in KINDS.items():
        script = Script(options.devices, keys=keys)
        with tunnelguard() as gateway:
            gateway.warm_up_quickly(script)
            medians |= in_turns({kind: partial(_flood, gateway, script)}, options.rounds)
    title = f"{options.devices:,} devices, arrays of {SIZE} readings, median of {options.rounds}"
    yield Table.side_by_side(title, medians)


def _flood(gateway: Contender, script: Script) -> Figures:
    return gateway.cost(script.arrays(MESSAGES, SIZE), size=SIZE)
