"""A survey column's figures, as each point's values in its quantity's unit."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import isfinite

from gateway.analyses.settlement.columns import Choice, Source, is_large, is_length
from gateway.analyses.settlement.stated import Down, Stated
from gateway.model.chainage import Chainage
from gateway.model.errors import InputError
from gateway.model.quantities import QUANTITIES, Quantity
from gateway.model.units import DECIMALS, is_same_unit
from gateway.model.wording import text
from gateway.tables.measures import conversion
from gateway.tables.table import Table

_SETTLEMENT = QUANTITIES["settlement"]
_NO_READING = re.compile(r"-999(?:[.,](?:0+|9+))?|[-+]?(?:9{4,6}|[67]999)(?:[.,]0+)?")  # as loggers write it


class NoPoints(InputError):
    """A table of something else, which is passed over if another has points."""


@dataclass
class Point:
    name: str  # "" if the table names none
    source: Source
    days: list[float]  # oldest first; dates count from EPOCH
    values: list[float]
    has_unit: bool = False
    of_levels: bool = False
    down: Down | None = None  # as its levels or its title show
    chainage: Chainage | None = None
    quantity: str | None = None  # if the sheet says
    area: str | None = None
    section: str | None = None


class MovementColumn:
    """A column's figures in mm, which may be movements, steps or levels."""

    def __init__(self, table: Table, choice: Choice, noted: str, stated: Stated) -> None:
        self._table, self._stated, self.source = table, stated, choice.taken
        figure = self.source.figure
        self._is_level = figure == "level" or (bool(stated.levels) and figure in (None, "movement"))
        if self._is_level and is_same_unit(noted, "mm"):  # which is the unit of the movement
            noted = ""
        self._unit = self.source.unit or stated.unit or noted or ("m" if self._is_level else "")
        self.values = _millimetres(table, self.source, self._unit)
        beside = choice.levels if choice.levels and table.holds_numbers(choice.levels.column) else None
        self._levels = beside and _millimetres(table, beside, beside.unit or "m")
        self.first_level = choice.first_level
        self.context = [
            *self.source.context[:1],
            *([beside.label] if beside else []),
            *self.source.context[1:],
        ]
        # No point's record starts with a metre of movement.
        first = next((value for value in self.values if value is not None), 0.0)
        self._is_large_unit = is_large(self._unit)
        self.is_high = self.source.is_bare and self._is_large_unit and abs(first) >= 1000

    def fill(self, point: Point, rows: list[int], has_levels: bool) -> None:
        """`has_levels` says that other columns like this one are plainly levels."""
        values = [self.values[row] or 0.0 for row in rows]
        point.has_unit = bool(self._unit)
        is_open = self._stated.levels is None and not self._is_level
        if self._is_level or (is_open and has_levels and self._is_large_unit and self.source.is_bare):
            firsts = (self._first_levels[row] for row in rows)
            first = next((level for level in firsts if level is not None), values[0])
            values, point.of_levels = [first - value for value in values], True
        elif is_open and self._look_like_levels(values):
            raise InputError(text("survey.like_levels", place=self._table.place, column=self.source.column))
        else:
            values = list(accumulate(values)) if self.source.figure == "step" else values
            values, point.down = self._by_levels(rows, values)
        for row, value in zip(rows, values, strict=True):
            if abs(value) > _SETTLEMENT.high:
                problem = text("survey.too_large", most=f"{_SETTLEMENT.high:g}")
                raise self._table.error(row, self.source.column, problem)
        point.values = [round(value, DECIMALS) for value in values]  # a formula gives 0.599999999963

    @cached_property
    def _first_levels(self) -> list[float | None]:
        source = self.first_level
        return _millimetres(self._table, source, source.unit or self._unit) if source else self.values

    def _look_like_levels(self, values: list[float]) -> bool:
        """They start far from 0 and barely change, in a unit or with decimals too fine for movements."""
        start, change = abs(values[0]), max(values) - min(values)
        if self._is_large_unit:
            return start >= 100 and start > 2 * change
        if self._unit:
            return self.source.is_bare and start >= 1000 and start > 2 * change
        is_fine = any(abs(value - round(value, 2)) > 1e-6 for value in values)
        return start > 3 * change and ((is_fine and change < 0.5) or (start > 100 and change < 1))

    def _by_levels(self, rows: list[int], values: list[float]) -> tuple[list[float], Down | None]:
        """The levels beside a column show its sign, and whether a bare "settlement" is only the step."""
        levels = [self._levels[row] for row in rows] if self._levels else []
        for totals in [values, list(accumulate(values))][: 1 + (self.source.figure == "movement")]:
            pairs = [
                (total, level) for total, level in zip(totals, levels, strict=False) if level is not None
            ]
            moves = [(total - pairs[0][0], pairs[0][1] - level) for total, level in pairs]
            size = sum(abs(fall) for _, fall in moves)
            if sum(abs(move - fall) for move, fall in moves) < size / 4:
                return totals, "positive"
            if sum(abs(move + fall) for move, fall in moves) < size / 4:
                return totals, "negative"
        return values, None


class GaugeColumn:
    """A column of loads or of water levels."""

    is_high, first_level = False, None

    def __init__(self, table: Table, choice: Choice, noted: str, stated: Stated, key: str) -> None:
        self._table, self._quantity, self.source = table, QUANTITIES[key], choice.taken
        self.context = list(self.source.context)
        unit = self.source.unit or ((stated.unit or noted) if is_length(self._quantity.unit) else "")
        self.values = _figures(table, self.source, unit, self._quantity)

    def fill(self, point: Point, rows: list[int], has_levels: bool) -> None:
        point.has_unit, point.values = True, [round(self.values[row] or 0.0, DECIMALS) for row in rows]
        for row, value in zip(rows, point.values, strict=True):
            if not self._quantity.low <= value <= self._quantity.high:
                problem = text("survey.impossible", quantity=self._quantity.name, unit=self._quantity.unit)
                raise self._table.error(row, self.source.column, problem)


def _millimetres(table: Table, source: Source, unit: str) -> list[float | None]:
    if unit and not table.unit(source.column) and not is_length(unit):
        raise NoPoints(text("survey.not_a_length", place=table.place, column=source.column, unit=unit))
    return _figures(table, source, unit, _SETTLEMENT)


def _figures(table: Table, source: Source, unit: str, quantity: Quantity) -> list[float | None]:
    values = table.numbers(source.column, quantity)
    if unit and not table.unit(source.column):
        convert = conversion(unit, source.column, quantity)
        values = [value and convert(value) for value in values]
    for row in failed_rows(table, source):
        values[row] = None
    return [value if value is not None and isfinite(value) else None for value in values]


def failed_rows(table: Table, source: Source) -> list[int]:
    cells = table.texts(source.column)
    marks = {cell for cell in set(cells) if cell and _NO_READING.fullmatch(cell)}
    return [row for row, cell in enumerate(cells) if cell in marks]
