"""The ranges of `seq` that are stored: saved now and then, and read from the readings in between."""

import sqlite3

import msgspec

from gateway.model.ranges import Ranges
from gateway.model.readings import Reading
from gateway.model.runs import Run
from gateway.model.sequences import Sequences
from gateway.store.cursors import read_cursor, write_cursor
from gateway.store.schema import last_reading, quantity_columns, transaction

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
        sequences.boots[device] = {boot: Run(ranges) for boot, ranges in ranges_in(body).items()}
    for device, body in database.execute(in_collection, [RUNS]):
        sequences.boots[device] = runs_in(body)
    covered, keys = read_cursor(database, "sequences"), quantity_columns(database)
    columns = "".join(f', readings."{key}"' for key in keys)
    for device, time, boot, seq, *cells in database.execute(
        f"""SELECT devices.name, time / 1000.0, boot, seq{columns}
        FROM readings JOIN devices ON devices.id = device
        WHERE readings.id > ? AND boot IS NOT NULL AND seq IS NOT NULL ORDER BY readings.id""",
        [covered],
    ):
        values = {key: cell for key, cell in zip(keys, cells, strict=True) if cell is not None}
        sequences.restore(Reading(device, time, time, values, boot, seq), boot, seq)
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
