"""False alarms and catches on real recordings, through `replay` with default settings."""

from argparse import Namespace
from collections.abc import Iterator

from benchmarks.alarms import air, days, heat, vitals
from benchmarks.cases import DATA
from benchmarks.report import Skipped, Table


def run(_: Namespace) -> Iterator[Table]:
    if not DATA.is_dir():
        raise Skipped(f"it needs the recordings in {DATA}, which do not ship with the project")
    yield from vitals.tables()
    yield from days.tables()
    yield from heat.tables()
    yield from air.tables()
