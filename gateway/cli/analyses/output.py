"""What an analysis gives back: its progress, its notices, its result and its model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gateway.cli.terminal import plain, print_json

if TYPE_CHECKING:
    from detector.model_file import ModelFile


def save(model: "ModelFile", out: Path) -> None:
    from gateway.analyses.mistakes import blaming

    with blaming(out):
        model.save(out)


def show(result: object, lines: Iterable[str], as_json: bool) -> None:
    """Print `result` as JSON, or else `lines`, which may be a generator that is then never run."""
    if as_json:
        print_json(result)
        return
    for line in lines:
        print(plain(line))


def aligned(rows: Sequence[Mapping[str, str]], left: int = 1) -> Iterator[str]:
    """Rows under their keys as headings. The first `left` columns are names, and the rest figures.

    >>> print(*aligned([{"Point": "P1", "mm": "3.5"}, {"Point": "P22", "mm": "12.0"}]), sep="\\n")
    Point    mm
    P1      3.5
    P22    12.0
    """
    from rich.cells import cell_len  # a Chinese character is two cells wide

    lines = [[plain(cell) for cell in line] for line in (rows[0], *(row.values() for row in rows))]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [cell + pads[at] if at < left else pads[at] + cell for at, cell in enumerate(line)]
        yield "  ".join(cells).rstrip()
