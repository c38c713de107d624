"""What a benchmark gives back, and how that is printed."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import median
from time import perf_counter

from gateway.cli.terminal import progress

Figures = dict[str, float]


class Skipped(Exception):
    """A benchmark cannot run here. The message says why."""


@dataclass(frozen=True)
class Table:
    """Every row has the same keys, which are the headings."""

    title: str
    rows: Sequence[Mapping[str, object]]

    @classmethod
    def side_by_side(cls, title: str, columns: Mapping[str, Mapping[str, object]]) -> "Table":
        """A column for each contender, and a row for each figure that any of them has."""
        figures = dict.fromkeys(figure for column in columns.values() for figure in column)
        rows = [
            {"Figure": figure} | {name: column.get(figure) for name, column in columns.items()}
            for figure in figures
        ]
        return cls(title, rows)

    @classmethod
    def with_ratio(cls, title: str, columns: Mapping[str, Figures]) -> "Table":
        """Two columns side by side, and the first divided by the second."""
        first, second = columns.values()
        ratios = {figure: first[figure] / second[figure] for figure in first if second[figure]}
        return cls.side_by_side(title, {**columns, "Ratio": ratios})

    @classmethod
    def over(cls, base: str, columns: Mapping[str, Figures], *endings: str) -> "Table":
        """The figures whose names end so, each divided by that of the column `base`."""
        ratios = {
            name: {key: value / columns[base][key] for key, value in column.items() if key.endswith(endings)}
            for name, column in columns.items()
        }
        return cls.side_by_side(f"As multiples of {base}", ratios)

    def as_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    def as_markdown(self) -> str:
        """Aligned for the terminal, and ready to paste into the docs."""
        lines = [list(self.rows[0]), *([_cell(value) for value in row.values()] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        body = "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)
        return f"{self.title}\n\n{body}"


def in_turns(turns: Mapping[str, Callable[[], Figures]], rounds: int) -> dict[str, Figures]:
    """The median of each one's figures. They alternate, so that a busy spell of the machine slows all."""
    results: defaultdict[str, list[Figures]] = defaultdict(list)
    for name in progress([*turns] * rounds, len(turns) * rounds, "Taking turns"):
        results[name].append(turns[name]())
    return {
        name: {figure: median(each[figure] for each in found) for figure in found[0]}
        for name, found in results.items()
    }


def timed(task: Callable[[], object]) -> float:
    began = perf_counter()
    task()
    return perf_counter() - began


def _cell(value: object) -> str:
    if isinstance(value, float) and abs(value) < 100:
        return f"{value:.3g}"
    if isinstance(value, int | float):
        return f"{value:,.0f}"
    return "–" if value is None else str(value)
