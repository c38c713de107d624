"""A flood of messages that each hold an array of readings."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks import builds, crew
from benchmarks.gateway.contender import pooled
from benchmarks.gateway.load import Script
from benchmarks.gateway.ours import tunnelguard
from benchmarks.report import Figures, Table
from gateway.cli.terminal import progress

MESSAGES, SIZE = 1500, 100


def run(options: Namespace) -> Iterator[Table]:
    chosen = builds.chosen(options.builds)
    columns: dict[str, Figures] = {build.name: {} for build in chosen}
    for kind, keys in progress(crew.KINDS.items(), len(crew.KINDS), "Taking turns"):
        for name, figures in _take_turns(chosen, options.devices, keys, options.rounds).items():
            del figures["messages per CPU-second"]
            figures["readings per CPU-second"] = 1e6 / figures["µs of CPU a reading"]
            columns[name] |= {f"{kind}: {figure}": value for figure, value in figures.items()}
    title = f"{options.devices:,} devices, {options.rounds} floods of arrays of {SIZE} readings"
    yield Table.side_by_side(title, columns)
    if "Released" in columns:
        yield Table.over("Released", columns, "a second", "per CPU-second")


def _take_turns(
    chosen: list[builds.Build], devices: int, keys: tuple[str, ...], rounds: int
) -> dict[str, Figures]:
    costs: dict[str, list[Figures]] = {build.name: [] for build in chosen}
    with ExitStack() as stack:
        gateways = {build.name: stack.enter_context(tunnelguard(build=build)) for build in chosen}
        for gateway in gateways.values():
            gateway.warm_up_quickly(script := Script(devices, keys=keys))
        for _ in range(rounds):
            packets = script.arrays(MESSAGES, SIZE)
            for name, gateway in gateways.items():
                costs[name].append(gateway.cost(packets, size=SIZE))
    return {name: pooled(each) for name, each in costs.items()}
