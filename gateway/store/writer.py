"""Writes the record, one durable transaction at a time."""

from itertools import chain
from pathlib import Path

from pydantic_core import to_json

from gateway.model.changes import Changes, Documents
from gateway.model.ranges import Ranges
from gateway.model.readings import Reading
from gateway.model.sequences import Boot
from gateway.store import batches
from gateway.store.cells import Batch, Sender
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

    def prepare(self, readings: list[Reading]) -> None:
        """Do the next commit's work on its readings so far, while they are in the processor's cache.

        It touches no disk. Never call it during a commit.
        """
        if self._loaded and self._batch.is_start_of(readings):
            self._loaded = False  # as in `commit`
            self._batch.take(readings, self._stored, self._senders)
            self._loaded = True

    def commit(self, changes: Changes) -> set[Boot]:
        """Store all of `changes` or nothing. Says whose numbered readings were in them."""
        with transaction(self._database):
            if not (self._loaded and self._batch.is_start_of(changes.readings)):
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
        """Ask only after a commit has succeeded, and before the next is prepared."""
        assert self._loaded and not self._batch.numbered, "this would confirm what is not stored"
        return self._stored.ranges(device, boot)

    def _load(self) -> None:
        database = self._database
        devices = database.execute("SELECT name, id FROM devices")
        self._senders = {name: Sender(name, number) for name, number in devices}
        self._quantities = set(stored_quantities(database))
        self._batch = Batch(last_reading(database))
        self._stored, self._checkpoint_id = load_sequences(database)
        self._unsaved = {(device, boot) for device, boots in self._stored.boots.items() for boot in boots}

    def _write_readings(self, readings: list[Reading]) -> set[Boot]:
        batch = self._batch
        while (newcomer := batch.take(readings, self._stored, self._senders)) is not None:
            self._add_device(newcomer)
        for key in chain.from_iterable(batch.groups):
            if key not in self._quantities:
                self._database.execute("INSERT INTO quantities (key) VALUES (?)", [key])
                self._quantities.add(key)
        if batch.groups:
            batches.add(self._database, batch)
        self._batch = Batch(batch.last)
        self._unsaved |= batch.numbered
        return batch.numbered

    def _add_device(self, name: str) -> None:
        [(device_id,)] = self._database.execute("INSERT INTO devices (name) VALUES (?) RETURNING id", [name])
        self._senders[name] = Sender(name, device_id)

    def _checkpoint(self) -> Documents:
        last = self._batch.last
        if last - self._checkpoint_id < CHECKPOINT_EVERY and not self._stored.needs_saving:
            return {}
        boots, unsaved = self._stored.boots, {device for device, _ in self._unsaved}
        documents: Documents = {(RUNS, device): encode_runs(boots[device]) for device in unsaved}
        self._unsaved.clear()
        self._stored.needs_saving = False
        self._checkpoint_id = last
        return documents | {("cursors", "sequences"): to_json(last)}

    def _write_documents(self, documents: Documents) -> None:
        cells = [cell for key, body in documents.items() if body for cell in (*key, body)]
        insert_many(self._database, "REPLACE INTO documents", 3, cells)
        gone = [key for key, body in documents.items() if body is None]
        self._database.executemany("DELETE FROM documents WHERE shelf = ? AND name = ?", gone)
