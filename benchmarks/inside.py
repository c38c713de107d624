"""Work on a record with one build's own code. `Build.inside` runs this file, also on the released commit."""

import pickle
import sys
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from time import process_time

from gateway.store import rollups
from gateway.store.reader import Reader
from gateway.store.schema import open_to_change


@cache
def _reader(folder: Path) -> Reader:
    return Reader(folder)


def stored(folder: Path) -> int:
    return _reader(folder).last_id("readings")


def catch_up(folder: Path) -> float:
    """Does all that a gateway has put off, which a short turn would seldom pay for. Gives the CPU-seconds."""
    began = process_time()
    with closing(open_to_change(folder)) as database:
        database.executescript("PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY;")  # as it has them
        while rollups.unrolled(database):
            rollups.roll_up(database)
    return process_time() - began


def check(folder: Path) -> None:
    """The counts have matched, so with no gap in any `seq` each reading is stored exactly once."""
    reader = _reader(folder)
    for device, boots in reader.sequences().boots.items():
        runs = [getattr(run, "ranges", run) for run in boots.values()]  # the release has bare ranges
        if any(len(ranges) > 1 or ranges[0][0] for ranges in runs):
            raise RuntimeError(f"readings of {device} are missing from the record")
    latest = reader.readings_after(stored(folder) - 1000)
    if not latest or not all("score" in each.fields for each in latest if "heart_rate" in each.fields):
        raise RuntimeError("the model did not score the readings, so the figures would flatter the gateway")


if __name__ == "__main__":
    with suppress(EOFError):
        while True:
            name, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(globals()[name](*arguments), sys.stdout.buffer)
            sys.stdout.flush()
