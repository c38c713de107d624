"""The table reader behind every command that takes a file."""

from array import array
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from gateway.model.chainage import Chainage
from gateway.model.errors import InputError, cause_of
from gateway.model.quantities import Quantity
from gateway.model.units import UnitError, is_unit
from gateway.model.values import is_running
from gateway.model.wording import Text, Words, text
from gateway.tables import cells, clocks, counters, measures, plain
from gateway.tables.data_rows import BLOCK_ROWS, data_blocks, packed_column
from gateway.tables.header_row import Header, find_header, is_number, known_names, listing, title_key
from gateway.tables.stated_units import is_note, split_cell, split_title
from gateway.tables.unit_rows import with_units
from gateway.tables.workbooks import Sheet, read_sheets

T = TypeVar("T")


class NoRows(InputError):
    """A header with nothing under it."""


class Table:
    """The known columns of a file. A column is converted when it is asked for; an empty cell is None."""

    def __init__(self, path: Path, header: Header) -> None:
        self.path, self.place = path, header.sheet.place
        self.columns = [name for name, _ in header.known.values()]
        self.units = {name: unit for name, unit in header.known.values() if unit}  # by the header
        self.quantities: dict[str, Quantity] = {}  # by column; `numbers` converts to their units
        used = {*header.known, *header.unit_columns.values()}
        self.ignored = [title for at, title in enumerate(header.titles) if title and at not in used]
        self._header = header
        self._titles = {name: header.titles[at] for at, (name, _) in header.known.items()}
        self._row_numbers = array("L")
        # A block of cells is kept as one string, joined by NUL, in a tenth of the memory of one string each.
        self._blocks: dict[str, list[str]] = {name: [] for name in self.columns}
        if split := plain.blocks(header):
            self._row_numbers.extend(split.row_numbers)
            self._blocks = {name: split.by_position[at] for at, (name, _) in header.known.items()}
        else:
            for numbers, rows in data_blocks(header):
                self._append(numbers, rows)

    def __len__(self) -> int:
        return len(self._row_numbers)

    def require(self, *columns: str) -> None:
        if missing := [column for column in columns if column not in self._blocks]:
            raise self.lacks(listing(missing))

    def lacks(self, missing: Words) -> InputError:
        header, present = self._header, listing(self.columns + self.ignored)
        return InputError(
            text("table.lacks", place=header.sheet.place, row=header.row, missing=missing, present=present)
        )

    def texts(self, column: str) -> list[str | None]:
        return self._read(column, cells.texts)

    def first_text(self, column: str) -> str:
        return cells.texts([self._blocks[column][0].partition("\0")[0]])[0] or ""

    def flags(self, column: str) -> list[bool | None]:
        return self._read(column, cells.flags)

    def switches(self, column: str) -> list[bool | None]:
        return self._read(column, lambda texts: cells.each_distinct(texts, _is_running))

    def unit(self, column: str) -> str:
        """As its title, the row of units or else the first of its cells states it; "" if none does."""
        return self._stated_unit(column) or self._read(column, measures.first_unit)

    def numbers(self, column: str, quantity: Quantity | None = None) -> list[float | None]:
        """In the unit of `quantity`, or else in the column's `unit`. One that does not convert is refused.

        NaN and infinity come back as they are, for the caller to count as faults.
        """
        found = self._plain_numbers(column, quantity)
        return found or self._read(column, lambda texts: self._numbers(column, texts, quantity))

    def numbers_among_words(self, column: str, quantity: Quantity) -> list[float | None]:
        """Likewise, where a cell that holds no number is None."""

        def read(texts: list[str]) -> list[float | None]:
            figures = set(filter(is_number, set(texts)))
            return self._numbers(column, [cell if cell in figures else "" for cell in texts], quantity)

        return self._read(column, read)

    def counts_rows(self, column: str) -> bool:
        """Whether it is a row counter, by its title or its numbers. A column with a unit is never one."""
        if self.units.get(column, "").upper() == "RN":  # a logger's record number
            return True
        if self.unit(column) or not self.holds_numbers(column):
            return False
        if counters.is_counter_title(self.title(column)):
            return counters.are_whole(self.texts(column))  # an "index" may be a price level
        return counters.counts(self.numbers(column), is_first=column == self.columns[0])

    def row_number(self, row_index: int) -> int:
        return self._row_numbers[row_index]

    def title(self, column: str) -> str:
        """As the file has it."""
        return self._titles[column]

    def chainages(self, column: str) -> list[Chainage | None]:
        return self._read(column, cells.chainages)

    def positions(self, column: str) -> list[float | Chainage | None]:
        """Each cell may be metres or a chainage."""

        def read(texts: list[str]) -> list[float | Chainage | None]:
            found = cells.chainages_among(texts)
            try:
                metres = self._numbers(column, ["" if cell in found else cell for cell in texts], None)
            except cells.CellError as error:
                if found and error.problem == text("cell.not_a_number"):
                    raise cells.CellError(error.index, text("chainage.not_a_position")) from None
                raise
            return [found.get(cell, number) for cell, number in zip(texts, metres, strict=True)]

        return [*self._plain_numbers(column, None)] or self._read(column, read)

    def holds_numbers(self, column: str) -> bool:
        """Whether most filled cells do, so that one mistyped number does not turn a column into names."""
        filled = Counter(filter(None, self.texts(column)))
        return 2 * sum(count for text, count in filled.items() if is_number(text)) > filled.total()

    def times(self, column: str) -> list[float | None]:
        """Unix seconds, or seconds elapsed where the column holds small numbers.

        Where `time` holds the time of day on a `date`, either column gives the two together.
        """
        if column in ("date", "time") and self.has_time_of_day:
            days = self._read("date", clocks.days)
            times = self._read("time", lambda texts: clocks.on_days(days, self._clocks(texts) or texts))
            if column == "time":
                return times
            return [day if time is None else time for day, time in zip(days, times, strict=True)]
        # Under "date", 46389 is not time elapsed but a spreadsheet's day count that has lost its format.
        elapsed = {"date", "日期"}.isdisjoint(map(title_key, [column, self._titles.get(column, "")]))
        return self._read(column, lambda texts: self._times(column, texts, elapsed))

    @cached_property
    def has_time_of_day(self) -> bool:
        return {"date", "time"} <= self._blocks.keys() and bool(self._read("time", self._clocks))

    def error(self, row_index: int, column: str, problem: Words) -> InputError:
        """An error that names a cell and shows its value. `problem` says what is wrong, and the fix."""
        return InputError(self.about(row_index, column, problem))

    def about(self, row_index: int, column: str, problem: Words) -> Text:
        """Likewise, as a notice."""
        block, offset = divmod(row_index, BLOCK_ROWS)
        value = self._blocks[column][block].split("\0")[offset].strip() if column in self._blocks else ""
        shown = repr(value if len(value) <= 60 else value[:60] + "…") if value else text("table.empty_cell")
        place, row = self._header.sheet.place, self._row_numbers[row_index]
        problem = problem.rstrip(".") if isinstance(problem, str) else problem
        return text("table.cell", place=place, row=row, column=column, value=shown, problem=problem)

    def _append(self, numbers: list[int], rows: list[list[str]]) -> None:
        self._row_numbers.extend(numbers)
        for at, unit_at in self._header.unit_columns.items():
            for row in rows:
                if row[at].strip()[-1:].isdigit() and row[unit_at].strip().casefold() not in cells.EMPTY:
                    row[at] += f" {row[unit_at]}"
        for position, (name, _) in self._header.known.items():
            packed = packed_column(rows, position)
            if packed.count("\0") >= len(rows):
                number = next(numbers[at] for at, row in enumerate(rows) if "\0" in row[position])
                raise InputError(text("table.nul", place=self._header.sheet.place, row=number))
            self._blocks[name].append(packed)

    def _read(self, column: str, convert: Callable[[list[str]], T]) -> T:
        self.require(column)
        try:
            return convert("\0".join(self._blocks[column]).split("\0"))
        except cells.CellError as error:
            raise self.error(error.index, column, error.problem) from None

    def _stated_unit(self, column: str) -> str:
        title = self._titles.get(column, "")
        unit = (
            self.units.get(column)
            or split_title(column if title_key(column) == title_key(title) else title)[1]
        )
        return "" if is_note(unit) else unit

    def _unit_to_convert(self, column: str, quantity: Quantity | None) -> str:
        # The end of a quantity's own key, as in noise_db, does not overrule the unit that it is declared in.
        is_declared = (quantity or column in self.quantities) and column not in self.units
        return "" if is_declared else self._stated_unit(column)

    def _plain_numbers(self, column: str, quantity: Quantity | None) -> list[float | None]:
        self.require(column)
        return [] if self._unit_to_convert(column, quantity) else plain.numbers(self._blocks[column])

    def _numbers(self, column: str, texts: list[str], quantity: Quantity | None) -> list[float | None]:
        quantity, unit = quantity or self.quantities.get(column), self._unit_to_convert(column, quantity)
        try:
            return measures.read(texts, self._decimal_marks(texts), column, unit, quantity)
        except UnitError as error:
            raise InputError(
                text("table.unknown_unit", path=self.path, column=column, unit=unit, problem=cause_of(error))
            ) from None

    def _times(self, column: str, texts: list[str], elapsed: bool) -> list[float | None]:
        unit, first = self.units.get(column, ""), next(filter(None, texts), "")
        if elapsed and is_number(first) and (split_cell(first)[1] or (unit and not is_note(unit))):
            return cells.seconds(self._numbers(column, texts, measures.in_unit("s")))
        if elapsed and unit and not (is_note(unit) or is_unit(unit)):
            raise InputError(text("table.unknown_zone", path=self.path, column=column, unit=unit))
        return cells.times(clocks.in_zone(texts, unit), lambda: self._decimal_marks(texts), elapsed=elapsed)

    def _clocks(self, texts: list[str]) -> list[str] | None:
        note = self.units.get("time", "")
        found = clocks.times_of_day(texts, note)
        return found and clocks.in_zone(clocks.in_zone(found, note), self.units.get("date", ""))

    @cached_property
    def _marks_of_any_column(self) -> set[str]:
        return cells.decimal_marks(
            {cell for blocks in self._blocks.values() for cell in blocks[0].split("\0")}
        )

    def _decimal_marks(self, column: list[str]) -> set[str]:
        marks = cells.decimal_marks(column) or set(self._marks_of_any_column)
        # Only where semicolons separate the cells is it likely that 1.234 means over a thousand.
        if "." not in marks and self._header.sheet.separator != ";" and "." in "".join(column):
            marks.add(".")
        return marks


def read_table(
    path: Path,
    known: Collection[str],
    aliases: Mapping[str, str] = {},
    *,
    others: bool = False,
    sheets: Sequence[Sheet] = (),
    may_repeat: Collection[str] = (),
) -> Table:
    """Read the `known` columns of a CSV or xlsx file. `aliases` maps other headers to known names.

    With `others`, every other titled column is read too, under its title, and `known` may be empty.
    `sheets` are where to look, if not in the whole file. Of several columns that mean one of `may_repeat`,
    the first is read.
    """
    names = known_names(known, aliases)
    header = with_units(find_header(path, sheets or read_sheets(path), names, others), names)

    first_at: dict[str, int] = {}
    for position, (name, _) in list(header.known.items()):
        if (first := first_at.setdefault(name, position)) != position and name in may_repeat:
            del header.known[position]
        elif first != position:
            raise InputError(
                text(
                    "table.same_meaning",
                    place=header.sheet.place,
                    row=header.row,
                    first=first + 1,
                    first_title=repr(header.titles[first]),
                    second=position + 1,
                    second_title=repr(header.titles[position]),
                    name=name,
                )
            )

    table = Table(path, header)
    if not len(table):
        raise NoRows(text("table.no_rows", place=header.sheet.place, row=header.row))
    return table


def ignoring(path: Path, columns: Sequence[str]) -> list[Text]:
    """The notice about columns that go unused, if there are any."""
    if not columns:
        return []
    return [
        text("table.ignoring" if len(columns) > 1 else "table.ignoring_one", path=path, columns=list(columns))
    ]


def counting(path: Path, columns: Sequence[str]) -> list[Text]:
    """The notices about columns that are taken for row counters."""
    return [text("table.counter", path=path, column=column) for column in columns]


def _is_running(cell: str) -> bool:
    return is_running(cells.folded(cell))
