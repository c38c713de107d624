"""Writes the record, one durable transaction at a time."""

from itertools import chain
from pathlib import Path

from pydantic_core import to_json

from gateway.model.changes import Changes, Documents
from gateway.model.ranges import Ranges
from gateway.model.readings import Reading
from gateway.model.sequences import Boot
from gateway.store import batches
from gateway.store.cells import Batch
from gateway.store.corrections import drop_replaced
from gateway.store.schema import insert_many, last_reading, open_to_write, stored_quantities, transaction
from gateway.store.sequences import RUNS, encode_runs, load_sequences

# The ranges of `seq` are written out after this many readings. In between, the readings
# themselves say which numbers are stored, in the very transaction that stores them.
CHECKPOINT_EVERY = 50_000


class Writer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._database = open_to_write(folder)
        self._loaded = False

    def close(self) -> None:
        self._database.close()

    def reopen(self) -> None:
        """Go on in the record that has taken this one's place."""
        old, self._database = self._database, open_to_write(self.folder)
        old.close()
        self._loaded = False

    def commit(self, changes: Changes) -> set[Boot]:
        """Store all of `changes` or nothing. Says whose numbered readings were in them."""
        with transaction(self._database):
            if not self._loaded:
                self._load()
            self._loaded = False  # a failure leaves what is held in memory ahead of the file
            numbered = self._write_readings(changes.readings)
            if changes.replaced:
                drop_replaced(self._database, changes.replaced)
            entries = [
                (number, round(time * 1000), kind, body) for number, time, kind, body in changes.entries
            ]
            insert_many(self._database, "INSERT INTO journal", 4, [*chain.from_iterable(entries)])
            self._write_documents(changes.documents | self._checkpoint())
        self._loaded = True
        return numbered

    def stored_ranges(self, device: str, boot: int) -> Ranges:
        """Ask only after a commit has succeeded, and before the next begins."""
        assert self._loaded, "this would confirm what is not stored"
        return self._stored.ranges(device, boot)

    def _load(self) -> None:
        database = self._database
        self._device_ids: dict[str, int] = dict(database.execute("SELECT name, id FROM devices"))
        self._quantities = set(stored_quantities(database))
        self._last_id = last_reading(database)
        self._stored, self._checkpoint_id = load_sequences(database)
        self._unsaved = set(self._stored.boots)

    def _write_readings(self, readings: list[Reading]) -> set[Boot]:
        batch = Batch(self._last_id)
        batch.take(readings, self._stored, self._device_ids, self._add_device)
        for key in chain.from_iterable(batch.groups):
            if key not in self._quantities:
                self._database.execute("INSERT INTO quantities (key) VALUES (?)", [key])
                self._quantities.add(key)
        if batch.groups:
            batches.add(self._database, batch)
        self._last_id = batch.last
        self._unsaved.update([device for device, _ in batch.numbered])
        return batch.numbered

    def _add_device(self, name: str) -> int:
        [(device_id,)] = self._database.execute("INSERT INTO devices (name) VALUES (?) RETURNING id", [name])
        self._device_ids[name] = device_id
        return int(device_id)

    def _checkpoint(self) -> Documents:
        if self._last_id - self._checkpoint_id < CHECKPOINT_EVERY and not self._stored.needs_saving:
            return {}
        documents: Documents = {(RUNS, name): encode_runs(self._stored.boots[name]) for name in self._unsaved}
        self._unsaved.clear()
        self._stored.needs_saving = False
        self._checkpoint_id = self._last_id
        return documents | {("cursors", "sequences"): to_json(self._last_id)}

    def _write_documents(self, documents: Documents) -> None:
        cells = [cell for key, body in documents.items() if body for cell in (*key, body)]
        insert_many(self._database, "REPLACE INTO documents", 3, cells)
        gone = [key for key, body in documents.items() if body is None]
        self._database.executemany("DELETE FROM documents WHERE shelf = ? AND name = ?", gone)
