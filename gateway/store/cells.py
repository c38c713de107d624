"""Takes the readings of a commit apart, for `batches` to store."""

from collections.abc import Callable
from math import floor, nan
from typing import Any, Final

from gateway.model.readings import Reading
from gateway.model.sequences import Boot, Sequences
from gateway.store import columns

ABSENT: Final[object] = columns.ABSENT
NAN: Final[object] = nan


class Cells:
    """Readings that have the same keys, one after the other."""

    def __init__(self) -> None:
        self.whole: list[Any] = []  # as in `columns.WHOLE`
        self.values: list[object] = []  # `columns.WORKED_OUT`, and then the keys'
        self.areas: list[str | None] = []

    def add(self, reading: Reading, number: int, device: int) -> None:
        whole, values = self.whole, self.values
        whole.append(number)
        whole.append(floor(reading.time * 1000.0 + 0.5))
        whole.append(device)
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
        values.extend(reading.values.values())
        self.areas.append(reading.area or None)


class Batch:
    """Gives each new reading the next id."""

    def __init__(self, after: int) -> None:
        self.after = self.last = after
        self.groups: dict[tuple[str, ...], Cells] = {}
        self.numbered: set[Boot] = set()  # whose numbered readings came, new or not

    def take(
        self,
        readings: list[Reading],
        stored: Sequences,
        device_ids: dict[str, int],
        add: Callable[[str], int],
    ) -> None:
        """`add` gives a new device its id."""
        for reading in readings:
            device, boot = reading.device, reading.boot
            if boot is not None and reading.seq is not None:
                self.numbered.add((device, boot))
                if not stored.add(reading):
                    continue
            keys = tuple(reading.values)
            cells = self.groups.get(keys)
            if cells is None:
                cells = self.groups[keys] = Cells()
            self.last += 1
            cells.add(reading, self.last, device_ids.get(device) or add(device))
