"""The month's report, from a record that has been thinned to minutes."""

import sqlite3
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from pydantic_core import to_json

from benchmarks.report import Table
from gateway.config.settings import Settings
from gateway.model.changes import Changes, Entry, EntryKind
from gateway.model.times import DAY, HOUR, MINUTE
from gateway.reports import month_layout
from gateway.reports.formats import as_html
from gateway.reports.month import month_report
from gateway.reports.period import Period
from gateway.store.reader import Reader
from gateway.store.rollups import PARTS
from gateway.store.schema import FILE_NAME
from gateway.store.writer import Writer

START, DAYS = 1_798_761_600, 31  # January 2027
GASES = {"co": 6.0, "o2": 20.8, "no2": 0.2}
HEADS = 6
SETTINGS = Settings.model_validate({"areas": {"North": {"face": 600}}})


def run(_: Namespace) -> Iterator[Table]:
    rows = []
    for people in (20, 200):
        with TemporaryDirectory() as name:
            fill(Path(name), people)
            began = process_time()
            with closing(Reader(Path(name))) as reader:
                report = month_report(reader, SETTINGS, Period(START, START + DAYS * DAY))
            as_html(month_layout.lay_out(report, SETTINGS), "en")
            rows.append({"People": people, "Shifts": report.shifts, "Processor s": process_time() - began})
    yield Table(f"{DAYS} days of three shifts, with {HEADS} heads for {len(GASES)} gases", rows)


def fill(folder: Path, people: int) -> None:
    """Everyone works 8 hours a day. The minutes are written directly, as readings would take an hour."""
    changes, numbers = Changes(), count(1)

    def note(kind: EntryKind, time: float, person: int, **body: object) -> None:
        entry = to_json({"wearer": f"person/#{person}", **body}).decode()
        changes.entries.append(Entry(next(numbers), time, kind, entry))

    for person in range(people):
        note("person", START, person, id=str(person), name=f"Worker {person}")
        note("employer", START, person, company=f"Company {person % 4}")
        for day in range(DAYS):
            began = START + day * DAY + person % 3 * 8 * HOUR
            note("crossing", began, person, tag=f"w{person}", inside=True)
            note("crossing", began + 8 * HOUR, person, tag=f"w{person}", inside=False)
    with closing(Writer(folder)) as writer:
        writer.commit(changes)
    with closing(sqlite3.connect(folder / FILE_NAME)) as database, database:
        names = [f"w{person}" for person in range(people)] + [f"head-{head}" for head in range(HEADS)]
        database.executemany("INSERT INTO devices VALUES (?, ?)", enumerate(names))
        for key in GASES:
            database.execute("INSERT INTO quantities (key) VALUES (?)", [key])
            for part in PARTS:
                database.execute(f'ALTER TABLE rollups ADD COLUMN "{key}.{part}" REAL')
        levels = ", ".join(
            f"iif(id < {people}, NULL, {1 if part == 'count' else level})"
            for level in GASES.values()
            for part in PARTS
        )
        database.execute(
            f"""WITH RECURSIVE minutes(start) AS (
                SELECT {START} UNION ALL SELECT start + {MINUTE} FROM minutes LIMIT {DAYS * DAY // MINUTE})
            INSERT INTO rollups
            SELECT {MINUTE}, start / {HOUR}, id, start, start * 1000,
                'North', 1 + 2 * (id % {HEADS}), {levels}
            FROM minutes CROSS JOIN devices WHERE id >= {people} OR id % 3 = start % {DAY} / {8 * HOUR}"""
        )
