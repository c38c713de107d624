"""Gathers what the monitor's parts produce, and the state that they want kept over a restart."""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import compress
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from gateway.model.changes import Changes, Documents, Entry, EntryKind, Replaced
from gateway.model.events import AlertEvent

T = TypeVar("T")
Saved = Mapping[str, Mapping[str, bytes]]


class SavedDict(dict[str, T], Generic[T]):
    """A dictionary whose touched items are saved with the next commit."""

    def __init__(self, name: str, kind: type[T], saved: Mapping[str, bytes]) -> None:
        self._name = name
        self._adapter = _adapter_for(kind)
        self.touched: set[str] = set()
        self.touch = self.touched.add
        super().__init__({key: self._adapter.validate_json(body) for key, body in saved.items()})

    def put(self, key: str, item: T) -> T:
        self[key] = item
        self.touch(key)
        return item

    def remove(self, key: str) -> None:
        if self.pop(key, None) is not None:
            self.touch(key)

    def collect(self) -> Documents:
        documents = {
            (self._name, key): self._adapter.dump_json(self[key]) if key in self else None
            for key in self.touched
        }
        self.touched.clear()
        return documents


_adapter_for: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Journal:
    def __init__(self, saved: Saved, last_number: int, is_kept: bool) -> None:
        self._saved = saved
        self._is_kept = is_kept
        self._number = last_number
        self._collections: list[SavedDict[Any]] = []
        self._touched: list[set[str]] = []  # of each collection
        self._changes = Changes()

    def saved(self, name: str, kind: type[T]) -> SavedDict[T]:
        """The name, and the fields of `kind`, are part of the record's format."""
        collection = SavedDict(name, kind, self._saved.get(name, {}))
        self._collections.append(collection)
        self._touched.append(collection.touched)
        return collection

    def announce(self, event: AlertEvent, time: float) -> None:
        self.note("alert", time, event)
        self._changes.events.append((self._number, event))

    def note(self, kind: EntryKind, time: float, body: Any) -> None:
        self._number += 1
        self._changes.entries.append(Entry(self._number, time, kind, to_json(body).decode()))

    def send(self, device: str, order: dict[str, Any]) -> None:
        self._changes.orders.append((device, order))

    def store(self, changes: Changes) -> None:
        """Readings that came from a sheet or a person, and not from a device."""
        self._changes.readings += changes.readings

    def replace(self, replaced: Replaced) -> None:
        self._changes.replaced.append(replaced)

    def touch_everything(self) -> None:
        for collection in self._collections:
            for key in collection:
                collection.touch(key)

    def collect(self) -> Changes:
        changes, self._changes = self._changes, Changes()
        if self._is_kept:
            for collection in compress(self._collections, self._touched):
                changes.documents |= collection.collect()
        return changes
