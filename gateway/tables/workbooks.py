"""A CSV or xlsx file as numbered rows of text."""

import csv
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, time, timedelta
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from xml.parsers.expat import ExpatError

from gateway.model.errors import InputError
from gateway.model.wording import Words, text
from gateway.tables.archives import Archive

MAX_BYTES = 500_000_000  # of a file, and of a workbook once unpacked
MOST_SHEETS = 2000
LAST_ROW, LAST_COLUMN = 1_048_576, 16_384  # of any xlsx sheet
_CHARACTERS_A_BYTE, _SPARE_CHARACTERS = 4, 5_000_000  # in a sheet's cells, for each byte of its XML
SEPARATORS = ",;\t|"

Rows = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Sheet:
    """One place where the table may be: a workbook's sheet, or a text file split at one separator."""

    place: Words
    rows: Callable[[], Rows]
    name: str | None = None
    separator: str | None = None
    starts_with_header: bool = False


class QuoteError(InputError):
    """Quotes that do not pair up, as also happens when a sound file is split at the wrong separator."""


def read_sheets(path: Path) -> list[Sheet]:
    data = _read_bytes(path)
    if data.startswith(b"PK\x03\x04"):  # an xlsx workbook is a zip archive
        with _reading_workbook(path):
            return _Workbook(path, data).sheets()
    return [Sheet(str(path), TextRows(path, data, sign), separator=sign) for sign in SEPARATORS]


def _read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise InputError(text("table.folder", path=path))
    try:
        with path.open("rb") as file:
            size = path.stat().st_size  # a pipe has none
            _check_size(path, size)
            data = file.read() if size else file.read(MAX_BYTES + 1)  # which sets that much memory aside
    except OSError as error:
        raise InputError(text("table.unreadable", path=path, cause=error.strerror)) from error
    if not data or data.isspace():
        raise InputError(text("table.empty", path=path))
    _check_size(path, len(data))
    return data


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(text("table.too_large", path=path, size=MAX_BYTES / 1e6))


@dataclass(frozen=True)
class TextRows:
    path: Path
    data: bytes
    separator: str

    def lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8-sig")

    def __call__(self) -> Rows:
        # Unless it is strict, the reader lets one stray quote swallow the rest of the file.
        reader = csv.reader(self.lines(), delimiter=self.separator, skipinitialspace=True, strict=True)
        line = 1
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except UnicodeDecodeError as error:
            raise InputError(text("table.not_utf8", path=self.path)) from error
        except csv.Error as error:
            raise QuoteError(text("table.quotes", path=self.path, row=line, cause=error)) from error


@contextmanager
def _reading_workbook(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            yield
    except InputError:
        raise
    # openpyxl has no error of its own for damage: these come from the zip and XML readers beneath it.
    except (
        zipfile.BadZipFile, zlib.error, ExpatError, EOFError, OSError, RuntimeError,
        LookupError, SyntaxError, TypeError, ValueError, OverflowError,
    ) as error:  # fmt: skip
        raise InputError(text("table.damaged", path=path)) from error


class _Workbook:
    """Takes the steps of openpyxl's `load_workbook` one by one, because that fills in every missing row."""

    def __init__(self, path: Path, data: bytes) -> None:
        from openpyxl.reader.excel import ExcelReader  # slow to import, and most files are CSV
        from openpyxl.styles.stylesheet import apply_stylesheet

        self._path, self._archive = path, Archive(path, data)
        self._spare_used: dict[str, int] = {}  # by sheet
        _check_size(path, sum(part.file_size for part in self._archive.infolist()))
        self._reader = reader = ExcelReader(io.BytesIO(data), keep_links=False)
        reader.archive = self._archive
        reader.read_manifest()
        reader.read_strings()
        reader.read_workbook()
        apply_stylesheet(self._archive, reader.wb)

    def sheets(self) -> list[Sheet]:
        parts = {
            link.target: sheet.name
            for sheet, link in self._reader.parser.find_sheets()
            if sheet.state == "visible"
        }
        if len(parts) > MOST_SHEETS:
            raise InputError(text("workbook.too_many_sheets", path=self._path, most=f"{MOST_SHEETS:,}"))
        self._archive.sheets.update(parts)
        places = {part: text("table.sheet", path=self._path, sheet=name) for part, name in parts.items()}
        return [
            Sheet(place, partial(self._rows, part, place), name=parts[part]) for part, place in places.items()
        ]

    def _rows(self, part: str, place: Words) -> Rows:
        """The rows that hold something. One long text in every cell, or one far column, costs little XML."""
        rows, used, widest = self._filled_rows(part, place), 0, 0
        spare = _SPARE_CHARACTERS - sum(used for each, used in self._spare_used.items() if each != part)
        while True:
            with _reading_workbook(self._path):  # row by row, so that it covers none of the caller's code
                number, filled = next(rows, (0, {}))
            if not number:
                return
            row = [""] * max(filled)
            for column, cell in filled.items():
                row[column - 1] = cell
            widest = max(widest, len(row))
            # A reader pads each row to the header's width, which is much quicker than reading cells.
            used += len(row) + widest // 8 + sum(map(len, filled.values()))
            if (over := used - _CHARACTERS_A_BYTE * self._archive.getinfo(part).file_size) > spare:
                raise self._archive.swollen()
            self._spare_used[part] = max(over, self._spare_used.get(part, 0))
            yield number, row

    def _filled_rows(self, part: str, place: Words) -> Iterator[tuple[int, dict[int, str]]]:
        from openpyxl.cell.read_only import ReadOnlyCell
        from openpyxl.worksheet._reader import WorkSheetParser

        book, strings = self._reader.wb, self._reader.shared_strings
        sheet = SimpleNamespace(parent=book)  # where a cell looks up its format
        with self._archive.open(part) as source:
            parser = WorkSheetParser(
                source, strings, True, book.epoch, book._date_formats, book._timedelta_formats
            )
            for count, (number, cells) in enumerate(parser.parse(), start=1):
                parser.row_dimensions.clear()  # or it keeps each row's height
                is_off = count > LAST_ROW or any(
                    cell["column"] > LAST_COLUMN or cell["row"] > LAST_ROW for cell in cells
                )
                if is_off or not 0 < number <= LAST_ROW:
                    rows, columns = f"{LAST_ROW:,}", f"{LAST_COLUMN:,}"
                    raise InputError(
                        text("workbook.off_the_sheet", place=place, row=number, rows=rows, columns=columns)
                    )
                texts = {cell["column"]: _cell_text(ReadOnlyCell(sheet, **cell)) for cell in cells}
                if filled := {column: cell for column, cell in texts.items() if cell}:
                    yield number, filled


def _cell_text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int() | float() if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
            return f"{value * 100:.15g}%"  # the sheet shows 5% and stores 0.05
        case float() if value.is_integer():
            return str(int(value))
        case date() | time():
            return str(value.isoformat())
        case timedelta():
            return str(value.total_seconds())
        case _:
            return str(value).strip()
