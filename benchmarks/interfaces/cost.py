"""What one use of an interface took, how long it may take, and how that grows."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.interfaces.inputs import write_files
from benchmarks.report import Table
from gateway.cli.terminal import progress

# Seconds: to feel instant, to keep a train of thought, and to keep attention.
INSTANT, PROMPT, BATCH = 0.1, 1.0, 10.0
GROWTH = 10


class Cost(NamedTuple):
    interface: str
    variant: str
    allowed: float
    seconds: float
    megabytes: float
    busy: dict[str, float] | None = None  # processor seconds by heading, which other work does not stretch


Costs = Callable[[Path, int], Iterable[Cost]]  # given a folder of input files, and their scale


def compare(what: str, costs: Costs) -> Table:
    small = list(progress(_at_scale(costs, 1), None, "Small inputs"))
    large = list(progress(_at_scale(costs, GROWTH), len(small), "Large inputs"))
    rows = sorted(map(_row, small, large), key=lambda row: -row["Gap"])
    return Table(f"{what}: small inputs and {GROWTH} times as large. A gap over 1 needs a look", rows)


def _at_scale(costs: Costs, scale: int) -> Iterator[Cost]:
    with TemporaryDirectory() as name:
        write_files(Path(name), scale)
        yield from costs(Path(name), scale)


def _row(small: Cost, large: Cost) -> dict[str, object]:
    growth = large.seconds / small.seconds
    return {
        "Interface": f"{large.interface} {large.variant}".strip(),
        "Gap": max(large.seconds / large.allowed, growth / GROWTH),
        "Allowed ms": large.allowed * 1000,
        "Small ms": small.seconds * 1000,
        "Large ms": large.seconds * 1000,
        "Time ratio": growth,
        **{f"Large {heading} ms": seconds * 1000 for heading, seconds in (large.busy or {}).items()},
        "Small MB": small.megabytes,
        "Large MB": large.megabytes,
        "Memory ratio": large.megabytes / small.megabytes,
    }
