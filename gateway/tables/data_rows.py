"""Tells the rows of data from blank rows, comments, totals and repeated headers."""

from collections.abc import Iterator
from typing import Final

from gateway.model.errors import InputError
from gateway.model.wording import Text, text
from gateway.tables import cells
from gateway.tables.header_row import Header, filled_cells, title_key

BLOCK_ROWS: Final = 500
_AVERAGE = "average"
_SUMMARY_ROWS = {"total", "totals", "subtotal", "sum", _AVERAGE, "mean", "合计", "总计", "小计", "平均"}


def data_blocks(header: Header) -> Iterator[tuple[list[int], list[list[str]]]]:
    """The rows under the header that hold data, and their numbers. Cells are in the header's positions."""
    width, suspect_starts = width_of(header), suspect_starts_of(header)
    length, last, is_workbook = 0, header.row + header.rows_below, header.sheet.separator is None
    numbers: list[int] = []
    rows: list[list[str]] = []
    for number, row in header.sheet.rows():
        if number <= last:
            continue
        is_usual = length and len(row) == length and row[0].strip().casefold() not in suspect_starts
        if not (is_usual or is_data(row, header)):
            continue
        if is_workbook:  # its cells cannot shift
            row += [""] * (width - len(row))
        elif len(row) != width and (len(row) < width or "".join(row[width:]).strip()):
            raise _ragged(header, number, len(row), text("table.header_width", count=width))
        elif length and len(row) != length:  # an unquoted 36,5 may have pushed out an empty last cell
            raise _ragged(header, number, len(row), text("table.width_above", count=length))
        length = len(row)
        numbers.append(number)
        rows.append(row)
        if len(rows) == BLOCK_ROWS:
            yield numbers, rows
            numbers, rows = [], []
    if rows:
        yield numbers, rows


def packed_column(rows: list[list[str]], position: int) -> str:
    return "\0".join([row[position] for row in rows])


def width_of(header: Header) -> int:
    return max(at for at, title in enumerate(header.titles) if title) + 1


def suspect_starts_of(header: Header) -> set[str]:
    """Only a row that starts like this, or changes length, gets a closer look: most cost one look-up."""
    start = header.titles[0].casefold()
    return {start, "\ufeff" + start, *cells.EMPTY, *_SUMMARY_ROWS}


def is_data(row: list[str], header: Header) -> bool:
    """False for an empty row, a comment, a row of totals, and the header over again."""
    filled = filled_cells(row)
    if all(text.casefold() in cells.EMPTY for text in filled):
        return False
    if (start := filled[0].casefold()) in _SUMMARY_ROWS:
        return start == _AVERAGE and header.has_average_cases
    if len(filled) == 1 and start.startswith("#"):
        return False
    titles = filled_cells(header.titles)
    return len(filled) != len(titles) or any(
        title_key(a) != title_key(b) for a, b in zip(filled, titles, strict=True)
    )


def _ragged(header: Header, number: int, count: int, expected: Text) -> InputError:
    return InputError(
        text(
            "table.ragged",
            place=header.sheet.place,
            row=number,
            cells=text("table.cells_one" if count == 1 else "table.cells", count=count),
            expected=expected,
            separator=repr(header.sheet.separator),
        )
    )
