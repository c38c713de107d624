"""Thirty days of a small site through the monitor and the record, on a simulated clock."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from math import sin
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks import crew
from benchmarks.report import Table
from gateway.cli.terminal import progress
from gateway.config.models import load_models
from gateway.config.settings import Settings
from gateway.config.storage import Storage
from gateway.model.readings import Item, Reading, Tick
from gateway.model.times import DAY, HOUR, MINUTE
from gateway.monitor.engine import Monitor
from gateway.monitor.operations.answers import Close
from gateway.store.maintenance import GB, Maintenance
from gateway.store.reader import Reader
from gateway.store.readings import tally
from gateway.store.schema import FILE_NAME
from gateway.store.writer import Writer

START = 1_800_057_600  # a midnight
DAYS = 30
# To take minutes, the site is small and reports slowly, and commits and maintenance are rare.
WEARERS, NODES = 10, 2
REPORT_EVERY, ROUND_EVERY = 10, 600  # s
# Readings and minutes are kept for less than the default, so that they level off within the month.
SETTINGS = Settings(storage=Storage(minutes_days=14))
SHOWN = (1, 4, 7, 10, 14, 18, 22, 26, 30)
SITES = (20, 100, 500)  # devices


def run(options: Namespace) -> Iterator[Table]:
    monitor = Monitor(SETTINGS, load_models(SETTINGS), Tick(START, 0, 0))
    reports, days = crew.reports(WEARERS), []
    with TemporaryDirectory() as name, closing(Writer(Path(name))) as writer:
        maintenance = Maintenance(writer.folder)
        for clock in progress(range(0, DAYS * DAY, ROUND_EVERY), DAYS * DAY / ROUND_EVERY, "Simulating"):
            moments = range(clock, end := clock + ROUND_EVERY, REPORT_EVERY)
            writer.commit(monitor.process(item for now in moments for item in _moment(now, reports)))
            alerts = monitor.alerts()["alerts"]
            has_gas = any(alert.kind == "gas" for alert in alerts)
            for alert in alerts:
                if alert.category == "emergency" or (alert.kind == "withdrawal" and not has_gas):
                    close = Close(by="operator", alert=alert.id, outcome="A drill")
                    writer.commit(monitor.act(close, Tick(START + end, end, end)))
            list(maintenance.round(SETTINGS, end))
            if end / DAY in SHOWN:
                days.append({"Day": end // DAY, **_state(writer.folder)})
        sizes = _bytes_a_row(writer.folder)
    for day in days:
        day["By the formula, MB"] = (
            _size(sizes, SETTINGS.storage, WEARERS + NODES, REPORT_EVERY, day["Day"]) / 1e6
        )
    yield Table(f"{WEARERS + NODES} devices, a reading every {REPORT_EVERY} s, kept for 14 days", days)
    yield Table("Bytes for each", [sizes])
    yield Table(
        "GB with the default settings and a reading a second", [_sizing(sizes, site) for site in SITES]
    )


def _moment(now: int, reports: Iterator[crew.Report]) -> Iterator[Item]:
    """Every day has three shifts, a restart of each device, a rise of gas and an SOS."""
    time, (day, second) = START + now, divmod(now, DAY)
    boot, seq = 2**29 + day, second // REPORT_EVERY
    yield Tick(time, now, now)
    for number, (device, _, _, values) in enumerate(islice(reports, WEARERS)):
        if now % (8 * HOUR) < 600:
            values["position"] = -20.0
        if second == 15 * HOUR and number == day % WEARERS:
            values["sos"] = True
        yield Reading(device, time, time, values, boot, seq)
    for number in range(NODES):
        drift, is_rising = sin(now / 5000 + number), number == 0 and 0 <= second - 10 * HOUR < 300
        air = {
            "air_temp": round(24 + drift, 1),
            "humidity": round(70 + 3 * drift, 1),
            "o2": 20.9,
            "ch4": 0.05,
        }
        values = air | {"co": 150.0 if is_rising else round(3 + drift, 1), "position": 400.0 + 900 * number}
        yield Reading(f"air-{number}", time, time, values, boot, seq)
    if now % HOUR == 0:
        yield Reading("point-1", time, time, {"settlement": round(now / DAY / 5, 2)})
        yield Reading("rain", time, time, {"rainfall": 0.2})


def _state(folder: Path) -> dict[str, float]:
    with closing(Reader(folder)) as reader:
        kept, _ = tally(reader.database)
        return {
            "Readings taken": reader.last_id("readings"),
            "Readings kept": kept,
            "Journal entries": reader.last_id("journal"),
            "Memory, MB": psutil.Process().memory_info().rss / 1e6,
            "Log, MB": (folder / f"{FILE_NAME}-wal").stat().st_size / 1e6,
            "Record, MB": (folder / FILE_NAME).stat().st_size / 1e6,
        }


def _bytes_a_row(folder: Path) -> dict[str, float]:
    """With their indexes, and the slack in their pages."""
    with closing(Reader(folder)) as reader:
        database = reader.database
        query = "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name) GROUP BY tbl_name"
        sizes = dict(database.execute(query))
        return {"readings": (sizes["packs"] + sizes["batches"]) / tally(database)[0]} | {
            table: sizes[table] / database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
            for table in ("rollups", "journal")
        }


def _size(sizes: dict[str, float], storage: Storage, devices: int, every: float, day: float) -> float:
    """Without alerts, whose number the formula cannot know."""
    readings = min(day, storage.readings_days) * DAY / every
    rollups = min(day, storage.minutes_days) * DAY / MINUTE + min(day, storage.history_days) * DAY / HOUR
    return devices * (readings * sizes["readings"] + rollups * sizes["rollups"])


def _sizing(sizes: dict[str, float], devices: int) -> dict[str, float]:
    days = {"A week": 7, "A month": 30, "A year": 365, "Five years, and after": 1825}
    return {"Devices": devices} | {
        name: _size(sizes, Storage(), devices, 1, day) / GB for name, day in days.items()
    }
