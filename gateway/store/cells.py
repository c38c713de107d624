"""Takes the readings of a commit apart, for `batches` to store."""

from math import floor, inf, nan
from struct import pack
from typing import Any, Final

from gateway.model.readings import Reading
from gateway.model.sequences import Boot, Sequences
from gateway.store import columns

ABSENT: Final[object] = columns.ABSENT
NAN: Final[object] = nan


def milliseconds(time: float) -> int:
    return floor(time * 1000.0 + 0.5)


class Sender:
    """A device of the record."""

    def __init__(self, name: str, number: int) -> None:
        self.name = name
        self.id: object = number  # so that compiled code passes it on as it is
        self._boot = -1
        self._key: Any = None

    def key(self, boot: int) -> Any:
        """Its `Boot`. Sets of them merge much faster if it is the same object each time."""
        if boot != self._boot or self._key is None:
            self._boot, self._key = boot, (self.name, boot)
        return self._key


class Cells:
    """Readings that have the same keys, one after the other."""

    def __init__(self) -> None:
        self.whole: list[Any] = []  # as in `columns.WHOLE`
        self.values: list[object] = []  # `columns.WORKED_OUT`, and then the keys'
        self.areas: list[str | None] = []

    def add(self, reading: Reading, number: int, sender: Sender) -> None:
        whole, values = self.whole, self.values
        whole.append(number)
        whole.append(milliseconds(reading.time))
        whole.append(sender.id)
        boot: object = reading.boot  # so that compiled code passes them on as they are
        seq: object = reading.seq
        zone: object = reading.zone
        whole.append(ABSENT if boot is None else boot)
        whole.append(ABSENT if seq is None else seq)
        whole.append(zone or ABSENT)
        score: object = reading.score
        core_temp: object = reading.core_temp
        values.append(NAN if score is None else score)
        values.append(NAN if core_temp is None else core_temp)
        given: dict[str, Any] = reading.values
        for value in given.values():  # compiled, this is quicker than `extend`
            values.append(value)
        self.areas.append(reading.area or None)


class Group:
    """The same as `Cells`, with the numbers as bytes."""

    def __init__(self) -> None:
        self.whole, self.values = bytearray(), bytearray()
        self.areas: list[str | None] = []

    def add(self, cells: Cells) -> None:
        self.whole += pack(f"<{len(cells.whole)}q", *cells.whole)
        self.values += pack(f"<{len(cells.values)}d", *cells.values)
        self.areas += cells.areas


class Batch:
    """Gives each new reading the next id."""

    def __init__(self, after: int) -> None:
        self.after = self.last = after
        self.earliest, self.latest = inf, -inf
        self.groups: dict[tuple[str, ...], Group] = {}
        self.numbered: set[Boot] = set()  # whose numbered readings came, new or not
        self._taken = 0
        self._last_taken: Reading | None = None

    def is_start_of(self, readings: list[Reading]) -> bool:
        taken = self._taken
        return not taken or (taken <= len(readings) and readings[taken - 1] is self._last_taken)

    def take(self, readings: list[Reading], stored: Sequences, senders: dict[str, Sender]) -> str | None:
        """Go on where the last call stopped. It stops at a device that has no id, and gives its name."""
        fresh: dict[tuple[str, ...], Cells] = {}
        newcomer = None
        numbered: set[Any] = self.numbered
        while self._taken < len(readings):
            reading = readings[self._taken]
            sender, boot = senders.get(reading.device), reading.boot
            if sender is None:
                newcomer = reading.device
                break
            self._taken, self._last_taken = self._taken + 1, reading
            if boot is not None and reading.seq is not None:
                numbered.add(sender.key(boot))
                if not stored.add(reading, trust_boot=True):
                    continue
            keys = tuple(reading.values)
            cells = fresh.get(keys)
            if cells is None:
                cells = fresh[keys] = Cells()
            self.last += 1
            cells.add(reading, self.last, sender)
            self.earliest, self.latest = min(self.earliest, reading.time), max(self.latest, reading.time)
        for keys, cells in fresh.items():
            (self.groups.get(keys) or self.groups.setdefault(keys, Group())).add(cells)
        return newcomer
