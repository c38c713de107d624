"""Falls on synthetic signals and on real recordings."""

import asyncio
from argparse import Namespace
from collections.abc import Iterator

from benchmarks import fall_cases
from benchmarks.report import Table
from gateway.cli.terminal import notify, progress
from simulators.chips import movement
from simulators.chips.trials import fall_times
from tests.firmware.test_falls import FALLS, WORK

SEED = 7000  # the tests use others
ANGLES = range(0, 180, 36)


def run(options: Namespace) -> Iterator[Table]:
    falls = {name: acts for name, (acts, _) in FALLS.items()}
    yield Table("Synthetic falls", [_falls("Falls and slumps", falls), _falls("Work", WORK)])
    if fall_cases.FILE.exists():
        yield fall_cases.table()
    else:
        notify(f"Real falls are skipped: they need {fall_cases.FILE}, which does not ship with the project")


def _falls(name: str, kinds: dict[str, list[tuple["movement.Act", float]]]) -> dict[str, object]:
    trials = [(acts, angle) for acts in kinds.values() for angle in ANGLES]
    raised = sum(
        bool(asyncio.run(fall_times([(movement.walking(), 8 + angle / 180), *acts], SEED + angle, angle)))
        for acts, angle in progress(trials, len(trials), name)
    )
    return {"Movement": name, "Trials": len(trials), "Raised a fall": raised}
