"""The record as it fills: ingest speed, size, one worker's shift, charts, and reopening."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import crew
from benchmarks.inside import catch_up
from benchmarks.report import Table, timed
from gateway.cli.terminal import progress
from gateway.model.changes import Changes
from gateway.model.readings import Reading
from gateway.service.links import BATCH_EVERY
from gateway.store import packs
from gateway.store.reader import Reader, Selection
from gateway.store.recorder import FULL_AT
from gateway.store.schema import FILE_NAME
from gateway.store.series import series
from gateway.store.writer import CHECKPOINT_EVERY, Writer

START = 1_800_000_000.0
SHIFT = 8 * 3600  # s
YEAR_DEVICES = 50
TURNS = 9
READINGS_A_TURN = 20_000


class Record:
    """A record, and the stream of readings that goes on filling it."""

    def __init__(self, folder: Path, devices: int) -> None:
        folder.mkdir()
        self.folder = folder
        self._writer = Writer(folder)
        self._readings = _scored_readings(devices)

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
        commits = range(0, options.stored, live)
        for done in progress(commits, len(commits), "Filling the record"):
            full.commit(min(live, options.stored - done))
        size = sum(file.stat().st_size for file in full.folder.iterdir())
        title = f"Readings stored a second, with {options.stored:,} in the record"
        yield Table(title, [_ingest(empty, full, commit_size) for commit_size in (live, FULL_AT)])

        # Reopening reads all that came since the last checkpoint, so leave the most that there can be.
        full.commit(CHECKPOINT_EVERY)
        full.commit(CHECKPOINT_EVERY - 1)
        full.close()
        yield Table("Size", [{"MB": size / 1e6, "Bytes a reading": size / options.stored}])
        end = START + options.stored // options.devices
        shift = Selection(crew.name(options.devices // 2), end - SHIFT, end)
        tasks = {
            f"One worker's last {_load(full.folder, shift):,} readings": lambda: _load(full.folder, shift),
            "Reopening, at its worst": lambda: _reopen(full.folder),
        }
        rows = [{"Task": name} | _latency(task, full.folder, options.rounds) for name, task in tasks.items()]
        yield Table("Reading the full record, ms", rows)
        yield Table(
            "Rolling up", [{"µs of processor a reading": catch_up(full.folder) / options.stored * 1e6}]
        )
        charts = [
            _chart(Path(root, "shift"), "12 hours", options.devices, 60, 720, options.rounds),
            _chart(Path(root, "year"), "A year", YEAR_DEVICES, 3600, 8760, options.rounds),
        ]
        yield Table("One worker's chart of four quantities, ms", charts)


def _chart(folder: Path, period: str, devices: int, span: int, spans: int, rounds: int) -> dict[str, object]:
    """One reading a span makes as many roll-ups as one a second. A full step's worth is left unrolled."""
    folder.mkdir()
    readings = _scored_readings(devices, span)
    with closing(Writer(folder)) as writer:
        for _ in progress(range(0, spans, 10), spans / 10, "Filling the record"):
            writer.commit(Changes(list(islice(readings, 10 * devices))))
            catch_up(folder)
        writer.commit(Changes(list(islice(readings, packs.READINGS_A_STEP))))
    keys, end = ["heart_rate", "body_temp", "score", "core_temp"], START + span * spans
    latency = _latency(lambda: series(folder, crew.name(devices // 2), keys, START, end), folder, rounds)
    return {"Period": period, "Devices": devices, **latency}


def _scored_readings(devices: int, every: float = 1) -> Iterator[Reading]:
    """As the monitor hands them on, spread evenly over each interval."""
    for number, (device, boot, seq, values) in enumerate(crew.reports(devices)):
        time, pulse = START + every * number / devices, values["heart_rate"]
        reading = Reading(device, time, time, values, boot, seq)
        reading.zone = int(values["position"] // 50) + 1
        reading.score, reading.core_temp = pulse / 301, 37 + pulse / 301
        yield reading


def _ingest(empty: Record, full: Record, size: int) -> dict[str, object]:
    """The two take turns, so that a busy moment of the machine slows both."""
    turns = [(empty.speed(size), full.speed(size)) for _ in range(TURNS)]
    when_empty, when_full = map(median, zip(*turns, strict=True))
    kept = f"{when_full / when_empty:.0%}"
    return {"Readings a commit": size, "New record": when_empty, "Full record": when_full, "Kept": kept}


def _load(folder: Path, selection: Selection) -> int:
    with closing(Reader(folder)) as reader:
        return len(list(reader.readings(selection)))


def _reopen(folder: Path) -> None:
    """What a starting gateway asks of the record."""
    with closing(Writer(folder)) as writer, closing(Reader(folder)) as reader:
        reader.saved()
        writer.commit(Changes())
        reader.sequences()


def _latency(task: Callable[[], object], folder: Path, rounds: int) -> dict[str, float]:
    cold, warm = [], []
    for _ in range(rounds):
        with (folder / FILE_NAME).open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        cold.append(timed(task))
        warm.append(timed(task))
    return {"Cached": median(warm) * 1000, "From disk": median(cold) * 1000}
