"""The record's size on the real recordings, beside the released version's and InfluxDB's."""

import csv
import gzip
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection
from itertools import groupby, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from pydantic_core import to_json

from benchmarks import builds, inside
from benchmarks.cases import DATA
from benchmarks.report import Skipped, Table
from gateway.cli.terminal import progress
from gateway.config.models import load_models
from gateway.config.settings import Settings
from gateway.connectors.native.payloads import ReadingDecoder
from gateway.model.changes import Changes
from gateway.model.quantities import QUANTITIES
from gateway.model.readings import Reading, Tick
from gateway.model.times import MINUTE
from gateway.monitor.engine import Monitor
from gateway.service.replay import with_ticks
from gateway.store.reader import Reader, Selection, StoredReading
from gateway.store.schema import FILE_NAME
from tests.live import wait_until
from tests.servers import HOST, InfluxDB

JITTER = 0.1  # s; a device's timer is not as even as a recording's rows
# By default InfluxDB waits for hours before it compacts in full.
COMPACT_SOON = '[data]\ncache-snapshot-write-cold-duration = "2s"\ncompact-full-write-cold-duration = "3s"\n'


def run(options: Namespace) -> Iterator[Table]:
    if not DATA.is_dir():
        raise Skipped("the recordings are not in ../shared/data")
    released = builds.released()
    recordings = [*sorted(DATA.glob("wearables/*.csv*")), DATA / "air/motes.csv"]
    sizes = {path.name: _sizes(path, released) for path in progress(recordings, len(recordings), "Storing")}
    sizes["All"] = sum(sizes.values(), Counter())
    rows = [
        {"Recording": name, "Readings": (count := each.pop("Readings"))}
        | {way: size / count for way, size in each.items()}
        for name, each in sizes.items()
    ]
    yield Table("Bytes a reading: the whole record, and InfluxDB's compacted data files", rows)


def _sizes(recording: Path, released: builds.Build) -> Counter[str]:
    with TemporaryDirectory() as root:
        even, uneven, old = (Path(root, name) for name in ("even", "uneven", "old"))
        inside.live_through(even, _judged(sent := _sent(recording, 0)))
        inside.live_through(uneven, _judged(_sent(recording, JITTER)))
        with closing(Reader(even)) as reader:
            stored = list(reader.readings(Selection()))
            [(packed,)] = reader.database.execute("SELECT sum(pgsize) FROM dbstat WHERE name LIKE '%packs%'")
        if len(stored) != len(sent):
            raise RuntimeError(f"{len(sent):,} readings were sent, but {len(stored):,} are stored")
        with released.inside() as call:
            call(inside.write, old, [(each.device, each.time, each.fields) for each in stored])
        return Counter(
            {
                "Readings": len(stored),
                "Now": _size(even),
                "Of that, packs": packed,
                f"Now, with times uneven by {JITTER:g} s": _size(uneven),
                "Released, without alerts and state": _size(old),
                "InfluxDB": _in_influxdb(Path(root, "influxdb"), stored),
            }
        )


def _sent(recording: Path, jitter: float) -> list[Reading]:
    """Each row as a device's message, with `ts`, `boot` and `seq`. All devices run at once."""
    random, decode = Random(0), ReadingDecoder(QUANTITIES).decode
    boots: dict[str, int] = {}
    counts: Counter[str] = Counter()
    readings = []
    with (gzip.open if recording.suffix == ".gz" else open)(recording, "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            device, ts = row["device"], round(inside.START + float(row["time"]) + jitter * random.random(), 3)
            numbers = {"boot": boots.setdefault(device, random.getrandbits(30)), "seq": counts[device]}
            values = {key: float(cell) for key, cell in row.items() if cell and key in QUANTITIES}
            readings += decode(device, to_json({"ts": ts} | numbers | values), ts)
            counts[device] += 1
    return sorted(readings, key=lambda reading: reading.time)


def _judged(readings: list[Reading]) -> Iterator[Changes]:
    """With the models' scores, the alerts and the saved state."""
    settings, start = Settings(), readings[0].time
    monitor = Monitor(settings, load_models(settings), Tick(start, start, start))
    for _, items in groupby(with_ticks(readings), lambda item: item.time // MINUTE):
        yield monitor.process(list(items))


def _size(folder: Path) -> int:
    """Closing a record empties its log."""
    return (folder / FILE_NAME).stat().st_size


def _in_influxdb(folder: Path, stored: list[StoredReading]) -> int:
    """The same fields, with the device as the only tag. Its index of series is not counted."""
    server, lines = InfluxDB(folder), map(_line, stored)
    server.config.write_text(server.config.read_text().replace("[data]\n", COMPACT_SOON))

    def is_compacted() -> bool:
        shards = Counter(file.parent for file in folder.glob("data/**/*.tsm*"))
        return set(shards.values()) == {1} and not any(
            file.stat().st_size for file in folder.glob("**/*.wal")
        )

    with server, closing(HTTPConnection(HOST, server.port)) as link:
        while some := "\n".join(islice(lines, 50_000)):
            link.request("POST", f"/write?db={server.bucket}&precision=ms", some)
            link.getresponse().read()
        if server.query("SELECT count(seq) FROM readings")[0]["count"] != len(stored):
            raise RuntimeError("InfluxDB did not take every reading")
        wait_until(is_compacted, server.log.read_text)
    return sum(file.stat().st_size for file in folder.glob("data/**/*.tsm"))


def _line(reading: StoredReading) -> str:
    fields = ",".join(f"{key}={value}{'i' * (type(value) is int)}" for key, value in reading.fields.items())
    return f"readings,device={reading.device} {fields} {round(reading.time * 1000)}"
