"""The record as it fills: the speed of storing and packing, reopening, and charts."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import crew
from benchmarks.disk.shift import drop_from_cache
from benchmarks.inside import START, catch_up, scored_readings
from benchmarks.report import Table, timed
from gateway.cli.terminal import progress
from gateway.model.changes import Changes
from gateway.service.links import BATCH_EVERY
from gateway.store import packs
from gateway.store.reader import Reader
from gateway.store.recorder import FULL_AT
from gateway.store.series import series
from gateway.store.writer import CHECKPOINT_EVERY, Writer

YEAR_DEVICES = 50
PACKED_EVERY = 2 * packs.READINGS_A_STEP
TURNS = 9
READINGS_A_TURN = 20_000


class Record:
    """A record, and the stream of readings that goes on filling it."""

    def __init__(self, folder: Path, devices: int) -> None:
        folder.mkdir()
        self.folder = folder
        self._writer = Writer(folder)
        self._readings = scored_readings(devices)

    def close(self) -> None:
        self._writer.close()

    def commit(self, size: int) -> float:
        """Store so many more readings. Gives the seconds that it took, without those of making them."""
        changes = Changes(list(islice(self._readings, size)))
        return timed(lambda: self._writer.commit(changes))

    def speed(self, size: int) -> float:
        commits = READINGS_A_TURN // size + 1
        return commits * size / sum(self.commit(size) for _ in range(commits))


def run(options: Namespace) -> Iterator[Table]:
    live = max(1, round(options.devices * BATCH_EVERY))
    with (
        TemporaryDirectory() as root,
        closing(Record(Path(root, "empty"), options.devices)) as empty,
        closing(Record(Path(root, "full"), options.devices)) as full,
    ):
        commits, packing = range(0, options.stored, live), 0.0
        for done in progress(commits, len(commits), "Filling the record"):
            full.commit(min(live, options.stored - done))
            if done % PACKED_EVERY < live:
                packing += catch_up(full.folder)
        packing += catch_up(full.folder)
        yield Table("Rolling up and packing", [{"µs of processor a reading": packing / options.stored * 1e6}])
        title = f"Readings stored a second, with {options.stored:,} in the record"
        yield Table(title, [_ingest(empty, full, commit_size) for commit_size in (live, FULL_AT)])

        # Reopening reads all that came since the last checkpoint, so leave the most that there can be.
        full.commit(CHECKPOINT_EVERY)
        full.commit(CHECKPOINT_EVERY - 1)
        full.close()
        yield Table(
            "Reopening at its worst, ms",
            [_latency(lambda: _reopen(full.folder), full.folder, options.rounds)],
        )
        charts = [
            _chart(Path(root, "shift"), "12 hours", options.devices, 60, 720, options.rounds),
            _chart(Path(root, "year"), "A year", YEAR_DEVICES, 3600, 8760, options.rounds),
        ]
        yield Table("One worker's chart of four quantities, ms", charts)


def _chart(folder: Path, period: str, devices: int, span: int, spans: int, rounds: int) -> dict[str, object]:
    """One reading a span makes as many roll-ups as one a second. A full step's worth is left unrolled."""
    folder.mkdir()
    readings = scored_readings(devices, span)
    with closing(Writer(folder)) as writer:
        for _ in progress(range(0, spans, 10), spans / 10, "Filling the record"):
            writer.commit(Changes(list(islice(readings, 10 * devices))))
            catch_up(folder)
        writer.commit(Changes(list(islice(readings, packs.READINGS_A_STEP))))
    keys, end = ["heart_rate", "body_temp", "score", "core_temp"], START + span * spans
    latency = _latency(lambda: series(folder, crew.name(devices // 2), keys, START, end), folder, rounds)
    return {"Period": period, "Devices": devices, **latency}


def _ingest(empty: Record, full: Record, size: int) -> dict[str, object]:
    """The two take turns, so that a busy moment of the machine slows both."""
    turns = [(empty.speed(size), full.speed(size)) for _ in range(TURNS)]
    when_empty, when_full = map(median, zip(*turns, strict=True))
    kept = f"{when_full / when_empty:.0%}"
    return {"Readings a commit": size, "New record": when_empty, "Full record": when_full, "Kept": kept}


def _reopen(folder: Path) -> None:
    """What a starting gateway asks of the record."""
    with closing(Writer(folder)) as writer, closing(Reader(folder)) as reader:
        reader.saved()
        writer.commit(Changes())
        reader.sequences()


def _latency(task: Callable[[], object], folder: Path, rounds: int) -> dict[str, float]:
    cold, warm = [], []
    for _ in range(rounds):
        drop_from_cache(folder)
        cold.append(timed(task))
        warm.append(timed(task))
    return {"Cached": median(warm) * 1000, "From disk": median(cold) * 1000}
