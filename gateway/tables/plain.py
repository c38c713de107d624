"""Short cuts for a text file as a machine writes it, with no quotes, gaps, totals or units.

They take a third of the time. At anything unusual they give up, and the general reader decides.
"""

import csv
import re
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from gateway.tables.cells import decimal_marks
from gateway.tables.data_rows import BLOCK_ROWS, is_data, suspect_starts_of, width_of
from gateway.tables.header_row import Header
from gateway.tables.workbooks import TextRows

_parse_numbers: Callable[[str], list[Any]] = msgspec.json.Decoder(list[float]).decode
_MINUS_ZERO = re.compile(r"-0(?![.\d])")  # JSON drops its sign


class Blocks(NamedTuple):
    row_numbers: range
    by_position: dict[int, list[str]]  # of each known column: blocks of cells, joined by NUL


def blocks(header: Header) -> Blocks | None:
    """None if anything in the file needs `data_blocks`."""
    source, width, last = header.sheet.rows, width_of(header), header.row + header.rows_below
    if not isinstance(source, TextRows) or header.unit_columns:
        return None
    columns: dict[int, list[str]] = {position: [] for position in header.known}
    lines, suspect_starts, count = source.lines(), suspect_starts_of(header), 0
    try:
        if '"' in "".join(islice(lines, last)):
            return None
        while some := list(islice(lines, BLOCK_ROWS)):
            found = _cells(some, source.separator, width)
            if not found or not (count or is_data(found[:width], header)):
                return None
            if any(cell.strip().casefold() in suspect_starts for cell in set(found[:: width + 1])):
                return None
            for position, packed in columns.items():
                packed.append("\0".join(found[position :: width + 1]))
            count += len(some)
    except UnicodeDecodeError:
        return None
    return Blocks(range(last + 1, last + 1 + count), columns)


def _cells(lines: list[str], separator: str, width: int) -> list[str] | None:
    """Each line's `width` cells, with a line break as a cell between two lines."""
    joined = "".join(lines).removesuffix("\n").replace("\n", f"{separator}\n{separator}")
    is_padded = " " in joined and f"{separator} " in separator + joined
    is_long = len(joined) > csv.field_size_limit() and max(map(len, lines)) > csv.field_size_limit()
    if '"' in joined or "\0" in joined or is_padded or is_long:
        return None
    found = joined.split(separator)
    is_even = found[width :: width + 1] == ["\n"] * (len(lines) - 1)
    return found if is_even and len(found) == len(lines) * (width + 1) - 1 else None


def numbers(packed: list[str]) -> list[float | None]:
    r"""A column's blocks as numbers, or nothing unless each cell is a JSON number with one meaning.

    >>> numbers(["1.5\0-2", "3e2"]), numbers(["1.500"]), numbers(["1\0"])
    ([1.5, -2.0, 300.0], [], [])
    """
    column = "\0".join(packed)
    if "," in column or _MINUS_ZERO.search(column):
        return []
    if "." in column and not decimal_marks(packed[0].split("\0")):
        return []
    try:
        return _parse_numbers("[" + column.replace("\0", ",") + "]")
    except ValueError:
        return []
