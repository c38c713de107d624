"""How many of each area's values were faulty, for the risk index R14."""

from dataclasses import dataclass

from gateway.monitor.devices import Sample


@dataclass(slots=True)
class Count:
    sound: int = 0
    faulty: int = 0


class ValueCounts:
    def __init__(self) -> None:
        self._by_area: dict[str | None, Count] = {}

    def take_over(self, old: "ValueCounts") -> None:
        self._by_area = old._by_area

    def add(self, sample: Sample) -> None:
        count = self._by_area.get(sample.area) or self._by_area.setdefault(sample.area, Count())
        count.sound += len(sample.values)
        if sample.broken and sample.worn and not (sample.in_blast or sample.device.is_out):
            count.faulty += len(sample.broken)

    def collect(self) -> dict[str | None, Count]:
        """Those since the last call."""
        counts, self._by_area = self._by_area, {}
        return counts
