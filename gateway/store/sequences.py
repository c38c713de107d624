"""The ranges of `seq` that are stored: saved now and then, and read from the readings in between."""

import sqlite3

import msgspec

from gateway.model.ranges import Ranges
from gateway.model.readings import Reading
from gateway.model.runs import Run
from gateway.model.sequences import Sequences
from gateway.store.cursors import read_cursor, write_cursor
from gateway.store.readings import as_readings, following
from gateway.store.schema import last_reading, stored_quantities, transaction

READINGS_A_PAGE = 8192
RUNS = "runs"
BARE_RANGES = "sequences"  # a collection that older records have. A device's runs replace its entry there

runs_in = msgspec.json.Decoder(dict[int, Run]).decode
ranges_in = msgspec.json.Decoder(dict[int, Ranges]).decode


def encode_runs(boots: dict[int, Run]) -> bytes:
    for run in boots.values():
        run.settle()
        if run.earlier:
            run.earlier.settle()
    return msgspec.json.encode(boots)


def load_sequences(database: sqlite3.Connection) -> tuple[Sequences, int]:
    """The numbers stored, and the id of the last reading that the saved ranges cover."""
    sequences, in_collection = Sequences(), "SELECT name, body FROM documents WHERE shelf = ?"
    for device, body in database.execute(in_collection, [BARE_RANGES]):
        sequences.load(device, {boot: Run(ranges) for boot, ranges in ranges_in(body).items()})
    for device, body in database.execute(in_collection, [RUNS]):
        sequences.load(device, runs_in(body))
    after = covered = read_cursor(database, "sequences")
    quantities = set(stored_quantities(database))
    while page := as_readings(database, following(database, after, READINGS_A_PAGE)):
        for _, time, device, fields in page:
            if (boot := fields.get("boot")) is not None and (seq := fields.get("seq")) is not None:
                values = {key: float(value) for key, value in fields.items() if key in quantities}
                sequences.restore(Reading(device, time, time, values, boot, seq), boot, seq)
        after = page[-1].id
    return sequences, covered


def save_ranges(database: sqlite3.Connection, sequences: Sequences) -> None:
    database.executemany(
        "REPLACE INTO documents VALUES (?, ?, ?)",
        [(RUNS, device, encode_runs(boots)) for device, boots in sequences.boots.items()],
    )


def save_sequences(database: sqlite3.Connection) -> None:
    """Bring the saved ranges up to date, unless the writer does so meanwhile."""
    with transaction(database, writes=False):
        (sequences, covered), last = load_sequences(database), last_reading(database)
    with transaction(database):
        if read_cursor(database, "sequences") == covered:
            save_ranges(database, sequences)
            write_cursor(database, "sequences", last)
