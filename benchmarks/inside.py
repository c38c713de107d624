"""Work on a record with one build's own code. `Build.inside` runs this file, also on the released commit."""

import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import cache
from itertools import groupby, islice, starmap
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

from benchmarks import crew
from gateway.config.settings import Settings
from gateway.store import rollups
from gateway.store.reader import Reader, Selection
from gateway.store.schema import open_to_change
from gateway.store.writer import Writer

try:
    from gateway.model.changes import Changes
    from gateway.model.readings import Reading
    from gateway.store.maintenance import Maintenance
    from gateway.store.maintenance import catch_up as _catch_up
except ModuleNotFoundError:  # the release has them elsewhere
    from gateway.changes import Changes
    from gateway.readings import Reading
    from gateway.store.upkeep import Upkeep as Maintenance

    def _catch_up(folder: Path) -> None:
        with closing(open_to_change(folder)) as database:
            database.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY;"
            )  # as it has them
            while rollups.unrolled(database):
                rollups.roll_up(database)


START = 1_800_000_000.0
Row = tuple[str, float, dict[str, Any]]  # a reading's device, time, and other fields


@cache
def _reader(folder: Path) -> Reader:
    return Reader(folder)


def stored(folder: Path) -> int:
    return _reader(folder).last_id("readings")


def catch_up(folder: Path) -> float:
    """Does all that a gateway has put off, which a short turn would seldom pay for. Gives the CPU-seconds."""
    began = process_time()
    _catch_up(folder)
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


def scored_readings(devices: int, every: float = 1) -> Iterator[Reading]:
    """As the monitor hands them on, spread evenly over each interval."""
    for number, (device, boot, seq, values) in enumerate(crew.reports(devices)):
        time, pulse = START + every * number / devices, values["heart_rate"]
        reading = Reading(device, time, time, values, boot, seq)
        reading.zone = int(values["position"] // 50) + 1
        reading.score, reading.core_temp = round(pulse * values["motion"] / 7, 4), round(37 + pulse / 301, 3)
        yield reading


def write(folder: Path, rows: list[Row]) -> None:
    live_through(folder, _by_minute(starmap(_reading, rows)))


def _reading(device: str, time: float, fields: dict[str, Any]) -> Reading:
    named = {key: fields.pop(key, None) for key in ("boot", "seq", "area", "zone", "score", "core_temp")}
    return Reading(device, time, time, fields, **named)


def write_crew(folder: Path, devices: int, seconds: int) -> None:
    live_through(folder, _by_minute(islice(scored_readings(devices), devices * seconds)))


def _by_minute(readings: Iterable[Reading]) -> Iterator[Changes]:
    return (Changes(list(some)) for _, some in groupby(readings, lambda reading: reading.time // 60))


def live_through(folder: Path, minutes: Iterable[Changes]) -> None:
    """Stores each minute's changes and then tends the record, as a gateway would in that much time."""
    folder.mkdir(parents=True, exist_ok=True)
    maintenance, settings = Maintenance(folder), Settings()
    with closing(Writer(folder)) as writer:
        for minute, changes in enumerate(minutes):
            writer.commit(changes)
            list(maintenance.round(settings, 60 * minute))
    _catch_up(folder)


def load(folder: Path, device: str, start: float, end: float) -> tuple[int, float]:
    """How many readings there were, and the seconds that it took to open the record and read them."""
    began = perf_counter()
    with closing(Reader(folder)) as reader:
        count = len(list(reader.readings(Selection(device, start, end))))
    return count, perf_counter() - began


if __name__ == "__main__":
    with suppress(EOFError):
        while True:
            name, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(globals()[name](*arguments), sys.stdout.buffer)
            sys.stdout.flush()
