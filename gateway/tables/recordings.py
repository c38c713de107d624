"""Files as input: recordings, inspection tables and settlement tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar, cast

from detector.risk.indexes import INDEXES
from gateway.config.chainages import Chainages
from gateway.config.models import Models
from gateway.config.settings import Settings
from gateway.model.chainage import Chainage
from gateway.model.errors import InputError
from gateway.model.names import folded
from gateway.model.point_names import free_name
from gateway.model.quantities import EMERGENCY_FLAGS, FLAGS, MONITORED, switches
from gateway.model.readings import LONGEST_NAME, Inspection, Reading
from gateway.model.times import DAY
from gateway.model.wording import Text, text
from gateway.tables.counters import may_be_counter_title
from gateway.tables.findings import columns_of_nodes, measurement_columns, read_measurements, read_states
from gateway.tables.headers import ALIASES, GASES, convert_units
from gateway.tables.inspections import INDEX_QUANTITIES, sort_out
from gateway.tables.measures import AGE, COUNT
from gateway.tables.places import Positions, read_positions
from gateway.tables.reading_columns import ReadingColumns
from gateway.tables.stated_units import split_cell
from gateway.tables.table import Table, counting, ignoring, read_table

T = TypeVar("T")
Row = Callable[[int], Reading | Inspection]

LAST_TIME = 32_503_680_000  # the year 3000


class IsSurvey(InputError):
    """The file is one that only the survey reader reads rightly."""


@dataclass(frozen=True, slots=True)
class Recording:
    """A file's rows in order of time. Each is made when it is needed, which keeps a long file small."""

    times: Sequence[float]
    row: Row
    notices: list[str]
    is_dated: bool  # the file spells its times as dates, not as numbers
    unused: Sequence[str] = ()  # columns, if it holds only monitored points

    def __len__(self) -> int:
        return len(self.times)

    def __iter__(self) -> Iterator[Reading | Inspection]:
        return map(self.row, sorted(range(len(self.times)), key=self.times.__getitem__))

    @property
    def span(self) -> float:
        return max(self.times) - min(self.times)


def read_recording(path: Path, settings: Settings, models: Models) -> Recording:
    inspected = [*INDEXES, *models.network.nodes, *measurement_columns(models.network)]
    measured = [*settings.all_quantities, *EMERGENCY_FLAGS]
    context = ["time", "date", "day", "device", "point", "area", "age", "boot", "seq", "settlement_mm"]
    table = read_table(path, [*context, "chainage", "section", *measured, *inspected], GASES | ALIASES)
    counters = _counters(table, measured)
    measured = [key for key in measured if key not in counters]
    if _is_survey(table, measured):
        raise IsSurvey(text("recording.is_survey", path=path))
    convert_units(
        table, INDEX_QUANTITIES | settings.all_quantities | {"age": AGE, "boot": COUNT, "seq": COUNT}
    )
    is_inspection = not {"device", "point"} & set(table.columns) and bool(set(inspected) & set(table.columns))
    time_column, times = _times(table, may_be_undated=is_inspection)
    areas, lines = _optional(table, "area", lambda column: _names(table, column)), Chainages(settings.areas)
    is_placed = "chainage" in table.columns and bool(lines.datums)
    if is_inspection:
        used = [column for column in dict.fromkeys(inspected) if column in table.columns]
        marks = table.chainages("chainage") if is_placed else None
        row, notices = _inspections(table, times, areas, marks, used, models)
    else:
        # In an order of our own, so that the file's does not change the order of alerts.
        used = [column for column in (*measured, "settlement_mm") if column in table.columns]
        positions, notices = read_positions(table, areas, lines)
        row = _readings(table, times, areas, positions, used)
        used += ["device", "point", "age", "boot", "seq"]
    used += ["chainage"] if is_placed else []
    used += counters
    used += ["date"] if table.has_time_of_day else []
    ignored = table.ignored + [name for name in table.columns if name not in (*used, time_column, "area")]
    notices[:0] = map(str, ignoring(path, ignored) + counting(path, list(map(table.title, counters))))
    is_dated = time_column in ("time", "date") and (
        table.has_time_of_day or not _is_number(split_cell(table.first_text(time_column))[0])
    )
    return Recording(times, row, notices, is_dated, ignored if _holds_points(table, settings, models) else ())


def _counters(table: Table, measured: Iterable[str]) -> list[str]:
    """A gas may rise by ones too, so only a title such as "No" raises the question."""
    doubtful = [key for key in measured if key in table.columns and may_be_counter_title(table.title(key))]
    return list(filter(table.counts_rows, doubtful))


def _is_survey(table: Table, measured: list[str]) -> bool:
    """Its points have a bare column of mm, or the same names in several sections."""
    if "point" not in table.columns or "device" in table.columns:
        return False
    if set(table.columns).isdisjoint([*measured, "settlement_mm"]):
        return "mm" in map(str.casefold, table.ignored)
    sections = _optional(table, "section", table.texts)
    pairs = {pair for pair in zip(table.texts("point"), sections, strict=True) if all(pair)}
    return len(pairs) > len(dict(pairs))


def may_be_survey(path: Path, settings: Settings, models: Models) -> bool:
    """For a file that is no recording: whether nothing in it belongs to a device or an inspection."""
    known = ["time", "date", "day", "device", "point", *settings.all_quantities, *EMERGENCY_FLAGS]
    try:
        table = read_table(path, [*known, *INDEXES, *models.network.nodes], GASES | ALIASES)
    except InputError:
        return True
    return _holds_points(table, settings, models) and not {"point", "date", "day"}.isdisjoint(table.columns)


def _holds_points(table: Table, settings: Settings, models: Models) -> bool:
    others = {*settings.all_quantities, *EMERGENCY_FLAGS, *INDEXES, *models.network.nodes, "device"}
    return (others - {*settings.monitored, "position", *_counters(table, others)}).isdisjoint(table.columns)


def _apart(names: list[str], areas: list[str | None], times: list[float], are_points: bool) -> list[str]:
    """One name in two areas is two points. A device may have been moved, unless it reports from both."""
    spans: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
    for name, area, time in zip(names, areas, times, strict=True):
        if area:
            first, last = spans[name].get(folded(area), (time, time))
            spans[name][folded(area)] = min(first, time), max(last, time)
    split = {
        name: next(iter(own))
        for name, own in spans.items()
        if any(are_points or later[0] <= earlier[1] for earlier, later in pairwise(sorted(own.values())))
    }
    spelt = {folded(area): area for area in dict.fromkeys(areas) if area}
    return [
        free_name(name, spelt[folded(area)], {name})
        if area and split.get(name) not in (None, folded(area))
        else name
        for name, area in zip(names, areas, strict=True)
    ]


def _times(table: Table, may_be_undated: bool) -> tuple[str | None, list[float]]:
    column = next((name for name in ("time", "date", "day") if name in table.columns), None)
    if column is None:
        if not may_be_undated:
            table.require("time")
        return None, [row * DAY for row in range(len(table))]
    if column == "day":
        times = [day * DAY for day in _filled(table, column, table.numbers(column))]
    else:
        if table.has_time_of_day:
            _filled(table, "date", table.texts("date"))
        times = _filled(table, column, table.times(column))
    if column == "time" and "date" in table.columns and not table.has_time_of_day and not table.unit(column):
        # 1430 and 0.604 are times of day, and time elapsed would start at 0.
        latest = max(times)
        if 0 < latest <= 240_000 and (min(times) > 0 or latest < 1):
            raise table.error(times.index(latest), column, text("cell.clock_or_elapsed"))
    for row, time in enumerate(times):
        if not -1e9 < time < LAST_TIME:
            raise table.error(row, column, "is not a time")
    return column, times


def _readings(
    table: Table, times: list[float], areas: list[str | None], positions: Positions, measured: list[str]
) -> Row:
    name_column = "point" if "point" in table.columns and "device" not in table.columns else "device"
    devices = _filled(table, name_column, _names(table, name_column))
    if "area" in table.columns and set() < {*measured} - {"position"} <= {*MONITORED, "settlement_mm"}:
        devices = _apart(devices, areas, times, are_points=name_column == "point")
    if not measured and not any(positions):
        table.require("heart_rate, co, settlement_mm or another quantity")
    metres = [None if type(each) is Chainage else each for each in positions]
    columns: list[tuple[str, list[Any]]] = [
        (
            "settlement" if key == "settlement_mm" else key,
            metres if key == "position" else _values(table, key),
        )
        for key in measured
    ]
    ages, boots, seqs = (_optional(table, column, table.numbers) for column in ("age", "boot", "seq"))
    for row, age in enumerate(ages if "age" in table.columns else ()):
        if age is not None and not 14 <= age <= 100:
            raise table.error(row, "age", "is not a worker's age in years")

    return ReadingColumns(devices, times, areas, positions, columns, ages, boots, seqs).reading


def _inspections(
    table: Table,
    times: list[float],
    areas: list[str | None],
    marks: list[Chainage | None] | None,
    keys: list[str],
    models: Models,
) -> tuple[Row, list[str]]:
    network, nodes = models.network, columns_of_nodes(table, keys, models.network)
    columns: dict[str, Sequence[Any]] = {
        name: read_states(table, column, network, name)
        for name, column in nodes.items()
        if name not in INDEXES
    }
    figures = {name: read_measurements(table, nodes[name], network, name) for name in columns}
    columns = {key: table.numbers(key) for key in keys if key in INDEXES} | columns
    inspections, notices = [], []
    for row, time in enumerate(times):
        given = {key: column[row] for key, column in columns.items()}
        unread = {key: given.pop(key) for key in list(given) if isinstance(given[key], Text)}
        indexes, findings, faults = sort_out(given, network)
        unread = {str(fault).split()[0]: fault for fault in faults} | unread
        inspections.append(
            Inspection(
                time,
                time,
                areas[row],
                indexes,
                findings,
                stamped=True,
                faults=tuple(unread.values()),
                chainage=marks[row] if marks else None,
                measurements={name: at for name in findings if (at := figures[name][row]) is not None},
            )
        )
        for key, fault in unread.items():
            notices.append(str(table.error(row, nodes.get(key, key), f"is left out: {fault}")))
    return inspections.__getitem__, notices


def _values(table: Table, column: str) -> list[Any]:
    if column in switches(table.quantities):
        return table.switches(column)
    return table.flags(column) if column in FLAGS else table.numbers(column)


def _names(table: Table, column: str) -> list[str | None]:
    names = table.texts(column)
    for name in dict.fromkeys(names):
        if name and len(name) > LONGEST_NAME:
            raise table.error(names.index(name), column, f"is longer than {LONGEST_NAME} characters")
    return names


def _optional(table: Table, column: str, read: Callable[[str], list[T | None]]) -> list[T | None]:
    return read(column) if column in table.columns else [None] * len(table)


def _filled(table: Table, column: str, cells: list[T | None]) -> list[T]:
    if None in cells:
        raise table.error(cells.index(None), column, "needs a value. Fill it in, or remove the row")
    return cast(list[T], cells)


def _is_number(cell: str) -> bool:
    return cell.lstrip("+-").replace(".", "", 1).replace(",", "", 1).isdigit()
