"""The readings of one survey table, by point and in mm, with what the table shows of their sign."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

from gateway.analyses.settlement import words
from gateway.analyses.settlement.columns import Source, choose_columns, is_length
from gateway.analyses.settlement.dates import mistyped
from gateway.analyses.settlement.figures import GaugeColumn, MovementColumn, NoPoints, Point, failed_rows
from gateway.analyses.settlement.gauges import choose_gauges
from gateway.analyses.settlement.layout import KNOWN, SURVEY_ALIASES, TIMES, Block
from gateway.analyses.settlement.naming import (
    as_one_point,
    at_depths,
    depth_column,
    filled_down,
    naming_column,
    point_chainages,
    point_names,
    spelt_alike,
)
from gateway.analyses.settlement.stated import Stated
from gateway.model.errors import InputError
from gateway.model.wording import Text, text
from gateway.tables.measures import in_unit
from gateway.tables.stated_units import split_title
from gateway.tables.table import Table, read_table

EPOCH = datetime(1970, 1, 1)  # noqa: DTZ001
_MOST_DAYS = 100_000
_RESET_FROM = 5  # mm; from less, a point may come back to 0 by scatter


@dataclass
class Readings:
    block: Block
    has_dates: bool
    points: list[Point] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    wrong_dates: dict[int, float] = field(default_factory=dict)  # days by row number
    odd_dates: dict[int, float] = field(default_factory=dict)
    resets: list[tuple[str, int]] = field(default_factory=list)  # points and row numbers
    notices: list[Text] = field(default_factory=list)


def read_block(path: Path, block: Block, stated: Stated) -> Readings:
    table = read_table(path, KNOWN, SURVEY_ALIASES, others=True, sheets=[block.sheet()])
    choices, unused = (choose_gauges if block.gauge else choose_columns)(table, block, stated)
    if stated.gauge and not (block.gauge or block.is_by_row):
        choices = [each for each in choices if words.direction_of([each.taken.column])]
    if not choices:
        for source in unused:
            if source.unit and not is_length(source.unit) and source.figure in (None, "total", "movement"):
                raise NoPoints(
                    text("survey.not_a_length", place=table.place, column=source.column, unit=source.unit)
                )
        raise NoPoints(table.lacks("settlement_mm").message)
    when = next(column for column in TIMES if column in table.columns)
    days, has_dates = _days(table, when)
    naming = None if choices[0].taken.point else naming_column(table)
    names = point_names(table, naming) if naming else None
    depths = None if choices[0].taken.point or block.gauge else depth_column(table, names, block, stated)
    if depths:
        names = at_depths(table, names, depths)
    areas, sections = spelt_alike(filled_down(table, "area")), filled_down(table, "section")
    names = names and as_one_point(names, days, areas)
    chainages, slips = (
        point_chainages(table) if naming == "point" and "chainage" in table.columns else ({}, [])
    )

    found = Readings(block, has_dates)
    used = {
        when,
        naming,
        "area",
        "section",
        "unit",
        "chainage" * bool(chainages),
        "time" * table.has_time_of_day,
    }
    found.ignored = [column for column in table.columns if column in KNOWN and column not in used]
    found.ignored += [
        source.label if source.figure and block.is_stacked else source.column
        for source in unused
        if source.column not in (words.SUBHEADING, depths) and not words.is_kind_title(source.column)
    ]
    if chainages and slips:
        found.notices.append(table.about(slips[0], "chainage", text("chainage.not_a_chainage")))
    noted = next((words.unit_in(note) for note in _unit_notes(block)), "")
    columns = [
        GaugeColumn(table, choice, noted, stated, block.gauge)
        if block.gauge
        else MovementColumn(table, choice, noted, stated)
        for choice in choices
    ]
    for column in columns:
        if failed := failed_rows(table, column.source):
            problem = text("survey.no_reading", count=len(failed))
            found.notices.append(table.about(failed[0], column.source.column, problem))
    remarks = [table.texts(each.column) for each in unused if not table.holds_numbers(each.column)]
    kinds = [table.texts(each.column) for each in unused if words.is_kind_title(each.column)]
    resets = {
        row for cells in remarks for row, cell in enumerate(cells) if cell and words.tells_of_reset(cell)
    }
    has_levels = any(column.is_high for column in columns)
    for column in columns:
        rows_of: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        for row, value in enumerate(column.values):
            name = names[row] if names else column.source.point
            if value is not None and (name is None or days[row] is None):
                raise table.error(row, naming if naming and name is None else when, text("cell.needs_value"))
            if name is not None:
                rows_of[name, areas[row]] += [row] * (value is not None)
        for (name, area), rows in rows_of.items():
            said = [cells[row] or "" for cells in kinds for row in rows[:1]]
            if names and not block.gauge and _is_no_point(name, said, column.source):
                found.ignored.append(name)
                continue
            if not rows:
                found.unread.append(name)
                continue
            dated = {row: days[row] or 0.0 for row in rows}
            if has_dates:
                _drop_mistyped(table, dated, found)
            rows = sorted(dated, key=dated.__getitem__)
            point = Point(name, column.source, [dated[row] for row in rows], [], chainage=chainages.get(name))
            column.fill(point, rows, has_levels)
            direction = words.direction_of([*said, name, *column.context])
            if len(columns) > 1 and not column.source.point:  # each of its columns says which it is
                direction = words.direction_of(column.context)
            point.quantity = block.gauge or direction or ("wall_movement" if depths else None)
            point.area, point.section = area, sections[rows[0]]
            found.points.append(point)
            if point.of_levels and column.first_level and column.first_level.column in found.ignored:
                found.ignored.remove(column.first_level.column)
            found.resets += [(name, table.row_number(row)) for row in _restarts(point, rows, resets)]
    if not names and found.ignored and not choices[0].taken.point:
        for point in found.points:
            if 2 * len(set(point.days)) <= len(point.days):
                raise InputError(text("survey.no_point_column", path=table.place, columns=found.ignored))
    return found


def _is_no_point(name: str, kinds: list[str], source: Source) -> bool:
    """By its name or its kind, a row of limits, of loads, or of the steps beside a point's totals."""
    bare, unit = split_title(name)
    return (
        (name.endswith((")", "）", "]")) and not is_length(unit or "mm"))
        or (source.is_bare and words.figure_of(bare) == ("", "other"))
        or any(words.subject_of(kind) in ("other", "rate") for kind in kinds)
        or any(words.figure_of(kind)[1] in ("step", "level") and name.startswith(kind) for kind in kinds)
    )


def _restarts(point: Point, rows: list[int], remarked: set[int]) -> list[int]:
    """The rows where it jumps back to exactly 0, or jumps beside a remark that it was reset."""
    return [
        row
        for row, (before, after) in zip(rows[1:], pairwise(point.values), strict=True)
        if (after == 0 and abs(before) >= _RESET_FROM) or (row in remarked and abs(after - before) > 1)
    ]


def _unit_notes(block: Block) -> list[str]:
    """Those that are about the whole table, unlike a column's own title."""
    titles = {cell.strip() for _, row in block.header for cell in row}
    return [
        note for note in block.notes if note not in titles and words.states_unit(note) and words.unit_in(note)
    ]


def _drop_mistyped(table: Table, dated: dict[int, float], found: Readings) -> None:
    rows = list(dated)
    wrong, odd = mistyped(list(dated.values()))
    found.odd_dates |= {table.row_number(rows[at]): dated[rows[at]] for at in odd}
    found.wrong_dates |= {table.row_number(rows[at]): dated.pop(rows[at]) for at in wrong}


def _days(table: Table, column: str) -> tuple[list[float | None], bool]:
    """Each row's day, and whether the column has dates."""
    if column == "day" and table.holds_numbers(column):
        days = table.numbers(column, in_unit("d"))
        for row, day in enumerate(days):
            if day is not None and not abs(day) < _MOST_DAYS:
                raise table.error(row, column, text("survey.not_a_day"))
        return days, False
    times = table.times(column)
    for row, time in enumerate(times):
        if time is not None and not 1e8 <= time < 1e10:
            raise table.error(row, column, text("survey.not_a_date"))
    # By the wall clock, so that a change to summer time leaves whole days whole.
    return [time and (datetime.fromtimestamp(time) - EPOCH) / timedelta(days=1) for time in times], True  # noqa: DTZ006
