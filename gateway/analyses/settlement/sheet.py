"""A survey file as a series for each point, with movements in mm and down positive."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import floor
from pathlib import Path

from detector.settlement.series import Series
from gateway.analyses.settlement import words
from gateway.analyses.settlement.figures import NoPoints, Point
from gateway.analyses.settlement.gauges import by_gauge
from gateway.analyses.settlement.layout import KNOWN, SURVEY_ALIASES, Block, blocks_of, top_rows
from gateway.analyses.settlement.parts import parts_of
from gateway.analyses.settlement.readings import EPOCH, Readings, read_block
from gateway.analyses.settlement.stated import Down, Stated
from gateway.model.chainage import Chainage
from gateway.model.errors import InputError
from gateway.model.point_names import split_depth
from gateway.model.quantities import QUANTITIES
from gateway.model.times import DAY
from gateway.model.wording import Text, text
from gateway.tables.header_row import listing
from gateway.tables.table import NoRows, ignoring, read_table
from gateway.tables.workbooks import QuoteError, Sheet, read_sheets

_SUMMARY = re.compile(
    r"汇总|统计|总表|封面|目录|曲线|图表?$|\b(?:summary|overview|cover|charts?|graphs?)\b", re.I
)
_SCATTER = 2  # mm, between readings of one point at one time


@dataclass(frozen=True)
class About:
    """What a sheet says of a point, beside its readings."""

    name: str
    quantity: str | None = None  # settlement, unless the gateway knows better
    area: str | None = None
    section: str | None = None
    chainage: Chainage | None = None  # from a column of them


@dataclass(frozen=True)
class Survey:
    points: dict[str, Series]  # by name, with the area or the quantity where two share one
    start: datetime | None
    """Day 0 in local time, where the sheet has dates: the midnight before its first reading."""
    notices: list[Text]
    about: dict[str, About] = field(default_factory=dict)

    def quantity(self, point: str) -> str:
        return self.about.get(point, About(point)).quantity or "settlement"

    @property
    def unit(self) -> str:
        """Of its first point, for a survey in which all have the same."""
        return QUANTITIES[self.quantity(next(iter(self.points)))].unit

    def date(self, day: float) -> str | None:
        return None if self.start is None else (self.start + timedelta(day)).date().isoformat()

    def when(self, day: float) -> str:
        return self.date(day) or f"day {day:g}"


def read_survey(path: Path, stated: Stated | None = None, with_gauges: bool = False) -> Survey:
    """Strut loads and water levels are left out, unless `with_gauges`."""
    stated = stated or Stated()
    tables, passed_over, cover_notes = _read_tables(path, stated, with_gauges)
    if len({table.has_dates for table in tables}) > 1:
        raise InputError(text("survey.days_and_dates", path=path))
    if stated.quantity and not stated.gauge:
        _state_movement(tables, stated.quantity)
    has_sections = len({table.block.source.name for table in tables}) > 1
    found = [
        (_about(path, table.block, point, has_sections), point) for table in tables for point in table.points
    ]
    keys = _keys([each for each, _ in found])
    points = [(key, point) for key, (_, point) in zip(keys, found, strict=True)]
    about = {key: each for key, (each, _) in zip(keys, found, strict=True)}
    notices = ignoring(path, _ignored(tables))
    if passed_over:
        notices.append(text("survey.passed_over", path=path, sheets=listing(passed_over)))
    notices += _turn_down_positive(
        path, [each for each in tables if not each.block.gauge], cover_notes, stated.down
    )
    notices += _about_figures(path, points)
    notices += _about_rows(path, tables)

    first_day = floor(min(point.days[0] for _, point in points)) if tables[0].has_dates else None
    readings: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for name, point in points:
        days = point.days if first_day is None else [_since(first_day, day) for day in point.days]
        readings[name] += zip(days, point.values, strict=True)
    _require_one_series(path, points, readings)
    series = {name: Series.of(*zip(*pairs, strict=True)) for name, pairs in readings.items()}
    if repeats := sum(len(readings[name]) - len(series[name]) for name in series):
        notices.append(text("survey.averaged", path=path, count=repeats))
    if unread := [name for table in tables for name in table.unread if name]:
        notices.append(text("survey.unread", path=path, points=list(dict.fromkeys(unread))))
    start = None if first_day is None else EPOCH + timedelta(first_day)
    return Survey(series, start, notices, about)


def _state_movement(tables: list[Readings], quantity: str) -> None:
    """It also overrules a sheet whose every movement is headed alike, as by `settlement_mm`."""
    points = [point for table in tables if not table.block.gauge for point in table.points]
    is_mixed = len({point.quantity for point in points}) > 1
    for point in points:
        point.quantity = (point.quantity if is_mixed else None) or quantity


def _about(path: Path, block: Block, point: Point, has_sections: bool) -> About:
    name, sheet = _full_name(path, block, point, has_sections), (block.source.name or "").strip()
    chainage = point.chainage or Chainage.in_name(name)
    section = point.section or (sheet if sheet and name.startswith(sheet) else None)
    section = section or (str(chainage) if chainage else None)
    return About(
        name, point.quantity, point.area, section, point.chainage or Chainage.in_name(point.section or "")
    )


def _keys(points: list[About]) -> list[str]:
    """A name that says no quantity, as on a continued table, is the same point as one that does."""
    areas: dict[str, set[str | None]] = defaultdict(set)
    quantities: dict[str, set[str | None]] = defaultdict(set)
    for each in points:
        areas[each.name].add(each.area)
        quantities[each.name] |= {each.quantity} - {None}
    return [
        each.name
        + (f"@{each.area}" if each.area and len(areas[each.name]) > 1 else "")
        + (f" {each.quantity or 'settlement'}" if len(quantities[each.name]) > 1 else "")
        for each in points
    ]


def _ignored(tables: list[Readings]) -> list[str]:
    """A table is read once for each kind of quantity, and each time passes over the others' columns."""
    used = {
        name for table in tables for each in table.points for name in (each.source.column, each.source.label)
    }
    is_mixed = any(table.block.gauge for table in tables)
    columns = (column for table in tables for column in table.ignored if not (is_mixed and column in used))
    return list(dict.fromkeys(columns))


def _require_one_series(
    path: Path, points: list[tuple[str, Point]], readings: dict[str, list[tuple[float, float]]]
) -> None:
    """Readings of one time are averaged, which must not blend two points that share a name."""
    tables = Counter(name for name, _ in points)
    for name, point in points:
        if tables[name] > 1 and (point.of_levels or point.source.figure == "step"):
            raise InputError(text("survey.two_starts", path=path, point=name))
    for name, pairs in readings.items():
        by_day = defaultdict(list)
        for day, value in pairs:
            by_day[day].append(value)
        scatter, share = (_SCATTER, len(by_day) / 4) if tables[name] == 1 else (0, 0)
        clashes = sum(max(values) - min(values) > scatter for values in by_day.values())
        if clashes >= max(2, share):
            raise InputError(text("survey.two_points", path=path, point=name, count=clashes))


def _since(first_day: int, day: float) -> float:
    return round((day - first_day) * DAY, 3) / DAY


def _read_tables(
    path: Path, stated: Stated, with_gauges: bool
) -> tuple[list[Readings], list[str], list[str]]:
    """The tables that have points, the names of the other sheets, and the text of those."""
    sheets = read_sheets(path)
    tables: list[Readings] = []
    problems: list[InputError] = []
    texts: dict[str | None, list[str]] = {}
    for sheet, blocks, cells in sorted(_layouts(sheets), key=lambda layout: _is_summary(layout[0])):
        texts.setdefault(sheet.name, []).extend(cells)
        if _is_summary(sheet) and any(not _is_summary(table.block.source) for table in tables):
            continue
        parts = [part for block in blocks for part in by_gauge(block, stated)] if with_gauges else blocks
        for block in parts:
            try:
                table = read_block(path, block, stated)
            except InputError as error:
                if block.is_dated and not isinstance(error, NoPoints | NoRows):
                    raise
                problems.append(error)
            else:
                tables += [table] * bool(table.points)
                problems.append(InputError(text("survey.no_readings", path=sheet.place)))
    _keep_gauges_apart(tables)
    tables = [table for table in tables if table.points]
    if not tables:
        if problems:
            raise problems[0]
        table_of_other = read_table(
            path, [*KNOWN, "settlement_mm"], SURVEY_ALIASES, others=True, sheets=sheets
        )
        raise table_of_other.lacks(text("survey.day_or_date"))
    read = {table.block.source.name for table in tables}
    others = [name for name in texts if name and name not in read]
    return tables, others, [cell for name in others for cell in texts[name]]


def _keep_gauges_apart(tables: list[Readings]) -> None:
    """A column that is read as a load is no movement, nor is the change beside a water level."""
    for gauges in (table for table in tables if table.block.gauge and not table.block.is_by_row):
        taken = {point.source.column for point in gauges.points}
        names = {point.name for point in gauges.points}
        for table in tables:
            if table.block.header is gauges.block.header and not table.block.gauge:
                table.points = [
                    point
                    for point in table.points
                    if point.source.column not in taken and (point.quantity or point.name not in names)
                ]


def _layouts(sheets: list[Sheet]) -> list[tuple[Sheet, list[Block], list[str]]]:
    """The parts of each sheet. Of a text file, only the separator that gives the most columns."""
    found = []
    for sheet in sheets:
        with suppress(QuoteError):
            found.append([(part, blocks_of(part)) for part in parts_of(sheet)])
    if found and sheets[0].separator:
        found = [max(found, key=lambda parts: sum(len(block.columns) for _, each in parts for block in each))]
    return [
        (part, blocks, [cell for _, row in top_rows(part) for cell in row if cell])
        for parts in found
        for part, blocks in parts
    ]


def _is_summary(sheet: Sheet) -> bool:
    return bool(sheet.name and _SUMMARY.search(sheet.name) and not Chainage.in_name(sheet.name))


def _full_name(path: Path, block: Block, point: Point, has_sections: bool) -> str:
    """A workbook that starts with one section keeps its names as it grows, if the sheet has a chainage."""
    section = (block.source.name or "").strip()
    if not (has_sections or (block.is_stacked and Chainage.in_name(section))):
        is_bare_depth = point.quantity == "wall_movement" and split_depth(point.name)[0] == "" != point.name
        return f"{path.stem}-{point.name.lstrip('-')}" if is_bare_depth else point.name or path.stem
    return (
        point.name
        if Chainage.in_name(point.name) and section in point.name
        else f"{section}-{point.name}".replace("--", "-", point.name.startswith("-")).rstrip("-")
    )


def _turn_down_positive(
    path: Path, tables: list[Readings], cover_notes: list[str], stated: Down | None
) -> list[Text]:
    """A point's sign is the user's, or else what its own table shows, or else what the whole file shows."""
    noted = [_downs_in(table.block.notes) for table in tables]
    by_levels = {point.down for table in tables for point in table.points if point.down}
    of_file = _downs_in(cover_notes).union(*noted, by_levels)
    by_cause: dict[tuple[str, Down], list[str]] = defaultdict(list)
    last_values = []
    for table, notes in zip(tables, noted, strict=True):
        for point in (point for point in table.points if not point.of_levels):
            own: set[Down] = notes | ({point.down} if point.down else set())
            if not own and words.counts_upward(point.source.context):
                own = {"negative"}
            shown = {stated} if stated else own or of_file
            if len(shown) > 1:
                raise InputError(
                    text("survey.two_signs", place=table.block.source.place, column=point.source.column)
                )
            if not shown:
                last_values.append(point.values[-1])
                continue
            (down,) = shown
            cause = "stated" if stated else "levels" if point.down and not notes else "noted"
            by_cause[cause, down].append(table.block.source.name or point.name)
            point.values = [0.0 - value for value in point.values] if down == "negative" else point.values
    notices = []
    for (cause, down), where in by_cause.items():
        is_all = len(by_cause) == 1 and not last_values
        place = (
            str(path) if is_all else text("survey.part", path=path, names=listing(list(dict.fromkeys(where))))
        )
        notices.append(text(f"survey.down_{down}", place=place, cause=text(f"survey.sign_{cause}")))
    if (rising := sum(value < 0 for value in last_values)) and 2 * rising >= sum(map(bool, last_values)):
        notices.append(text("survey.like_heave", path=path, count=rising, points=len(last_values)))
    return notices


def _downs_in(notes: Iterable[str]) -> set[Down]:
    return {down for note in set(notes) for down in words.downs_in(note)}


def _about_figures(path: Path, points: list[tuple[str, Point]]) -> Iterator[Text]:
    if names := [name for name, point in points if point.of_levels]:
        yield text("survey.of_levels", path=path, points=listing(names))
    if names := [name for name, point in points if point.source.figure == "step"]:
        yield text("survey.of_steps", path=path, points=listing(names))
    bare = [abs(value) for _, point in points if not point.has_unit for value in point.values]
    if bare and max(bare) < 0.2 and any(round(value, 2) != value for value in bare):
        yield text("survey.like_metres", path=path)
    elif bare and all(_is_steady(point.values) for _, point in points):
        yield text("survey.perhaps_levels", path=path)


def _is_steady(values: list[float]) -> bool:
    change = max(values) - min(values)
    return len(values) > 2 and 0 < change < 1 and abs(values[0]) > 3 * change


def _about_rows(path: Path, tables: list[Readings]) -> Iterator[Text]:
    by_sheet: dict[str | None, list[Readings]] = defaultdict(list)
    for table in tables:
        by_sheet[table.block.source.name].append(table)
        yield from table.notices
    undated = []
    for own in by_sheet.values():
        sheet = own[0].block.source
        wrong = {row: day for table in own for row, day in table.wrong_dates.items()}
        odd = {row: day for table in own for row, day in table.odd_dates.items() if row not in wrong}
        if wrong:
            yield text("survey.wrong_dates", place=sheet.place, dates=_dates(wrong))
        if odd:
            yield text("survey.odd_dates", place=sheet.place, dates=_dates(odd))
        if resets := [each for table in own for each in table.resets]:
            where = [text("survey.point_in_row", point=name or path.stem, row=row) for name, row in resets]
            yield text("survey.reset", place=sheet.place, points=listing(where))
        below = [each for table in own for each in table.block.undated.items()]
        if readings := sorted({row for row, is_reading in below if is_reading}):
            yield text("survey.no_date", place=sheet.place, rows=listing(list(map(str, readings))))
        rows = sorted({row for row, is_reading in below if not is_reading})
        undated += [f"{sheet.name}!{row}" if len(by_sheet) > 1 else str(row) for row in rows]
    if undated:
        yield text("survey.undated", path=path, rows=listing(undated))


def _dates(days: dict[int, float]) -> Text:
    return listing(
        [
            text("survey.date_in_row", date=(EPOCH + timedelta(days[row])).date(), row=row)
            for row in sorted(days)
        ]
    )
