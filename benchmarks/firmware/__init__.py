"""The firmware's pulse and falls, and the heap that it holds on the simulated board."""

from argparse import Namespace
from collections.abc import Iterator

from benchmarks.firmware import falls, memory, pulse
from benchmarks.report import Table


def run(options: Namespace) -> Iterator[Table]:
    for part in (pulse, falls, memory):
        yield from part.run(options)
