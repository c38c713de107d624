"""Columns for a chart of one device over any period."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import count, groupby
from math import ceil, floor, inf, isnan
from pathlib import Path
from typing import NamedTuple

from gateway.model.errors import InputError
from gateway.model.times import HOUR, MINUTE
from gateway.store.columns import Where
from gateway.store.cursors import read_cursor
from gateway.store.reader import Reader
from gateway.store.readings import device_id, scan
from gateway.store.retention import AROUND_ALERTS
from gateway.store.rollups import CURSOR, PARTS, SPANS_A_BLOCK, measured_keys, rolled_keys
from gateway.store.schema import transaction

# The longest periods, in seconds, that are drawn from raw readings and from minutes.
LONGEST_RAW = HOUR
LONGEST_IN_MINUTES = 7 * 24 * HOUR
END_OF_TIME = 2.0**38
FINER = {HOUR: MINUTE, MINUTE: 0}


@dataclass(frozen=True, slots=True)
class ChartSeries:
    """A point sums up `step` seconds from its time, or is one reading if `step` is 0.

    Where there was no value there is no point.
    """

    step: float
    time: list[float]
    min: list[float]
    mean: list[float]
    max: list[float]


class Sum(NamedTuple):
    key: str
    time: float
    latest: float  # the time of its last reading
    readings: float
    min: float
    sum: float
    max: float


def series(
    source: Path | Reader,
    device: str,
    keys: Sequence[str],
    start: float,
    end: float,
    most_points: int = 1000,
    bounds: tuple[float, float] = (-inf, inf),
) -> dict[str, ChartSeries]:
    """By key, from `start` up to `end` in Unix seconds. An unknown device or key has no points.

    Where only a summary is left of an end of the period, it counts whole, unless it may hold a reading
    from outside `bounds`. It reads the disk, so call it off the event loop.
    """
    if not 0 <= start < end <= END_OF_TIME:
        raise InputError("a chart's period must begin after 1970, and end after it begins")
    if most_points < 2:
        raise InputError("a chart needs at least 2 points")
    if isinstance(source, Path):
        with closing(Reader(source)) as reader:
            return series(reader, device, keys, start, end, most_points, bounds)
    database, length = source.database, end - start
    step = length / (most_points - 1)
    is_raw = length <= LONGEST_RAW and step < MINUTE
    span = 0 if is_raw else MINUTE if length <= LONGEST_IN_MINUTES and step < HOUR else HOUR
    with transaction(database, writes=False):
        span, sums = _Period(database, device, keys, start, end, bounds).finest(span)
    return {key: _thin([row for row in sums if row.key == key], span, step, most_points) for key in keys}


class _Period:
    def __init__(
        self,
        database: sqlite3.Connection,
        device: str,
        keys: Sequence[str],
        start: float,
        end: float,
        bounds: tuple[float, float],
    ) -> None:
        self._database, self._bounds = database, bounds
        self._start, self._end = round(start, 3), round(end, 3)
        self._keys = [key for key in measured_keys(database) if key in keys]  # so only ours reach the SQL
        self._rolled_keys = [key for key in rolled_keys(database) if key in self._keys]
        self._device, self._rolled = device_id(database, device), read_cursor(database, CURSOR)

    def finest(self, span: int) -> tuple[int, list[Sum]]:
        """Sums of that span, or of a longer one where retention has taken part of them."""
        sums = self._cover(span, self._start, self._end)
        for longer in (MINUTE, HOUR):
            if longer <= span or ((span, longer) == (0, HOUR) and self._is_near_alert(sums)):
                continue
            if _lacks_some(sums, coarse := self._cover(longer, self._start, self._end), longer):
                span, sums = longer, coarse
        return span, sums

    def _is_near_alert(self, readings: list[Sum]) -> bool:
        """Those readings outlast their minutes, and say more than their hour does."""
        if not (minutes := [row.time // MINUTE for row in readings]):
            return False
        first, last = min(minutes) - AROUND_ALERTS, max(minutes) + AROUND_ALERTS
        query = "SELECT 1 FROM alerted WHERE device = ? AND minute BETWEEN ? AND ?"
        return bool(self._database.execute(query, [self._device, first, last]).fetchall())

    def _cover(self, span: int, start: float, end: float) -> list[Sum]:
        """Whole spans, and finer sums where an end cuts one."""
        if not span:
            return self._sums(span, start, end)
        first, last = ceil(start / span) * span, end // span * span
        if first > last:
            return self._part(span, start, end)
        return self._part(span, start, first) + self._sums(span, first, last) + self._part(span, last, end)

    def _part(self, span: int, start: float, end: float) -> list[Sum]:
        """Of one minute or hour."""
        first, finer = start // span * span, FINER[span]
        if start == end or not (whole := self._rollups(span, first, first + span)):
            return _between(self._unrolled, start, end)
        rest = _between(self._unrolled, first, first + span)
        is_thinned = _lacks_some(self._sums(finer, first, first + span), whole + rest, span)
        if is_thinned and first >= self._bounds[0] and whole[0].latest < self._bounds[1]:
            return whole + _between(rest, start, end)
        return self._cover(finer, start, end)

    def _sums(self, span: int, start: float, end: float) -> list[Sum]:
        """`start` and `end` are multiples of the span."""
        if span:
            return self._rollups(span, start, end) + _between(self._unrolled, start, end)
        where = Where(self._device, floor(start * 1000), ceil(end * 1000), last=self._rolled)
        return _between(self._readings(where) + self._unrolled, start, end)

    @cached_property
    def _unrolled(self) -> list[Sum]:
        """In the hours that the period touches."""
        start, end = int(self._start // HOUR * HOUR), ceil(self._end / HOUR) * HOUR
        return self._readings(Where(self._device, start * 1000, end * 1000, after=self._rolled))

    def _readings(self, where: Where) -> list[Sum]:
        return [
            Sum(key, time, time, 1, value, value, value)
            for part in scan(self._database, where)
            for key in self._keys
            for time, value in zip((part["time"] / 1000).tolist(), part[key].tolist(), strict=True)
            if not isnan(value)
        ]

    def _rollups(self, span: int, start: float, end: float) -> list[Sum]:
        columns = "".join(f', "{key}.{part}"' for key in self._rolled_keys for part in PARTS)
        first, last = (int(time // (span * SPANS_A_BLOCK)) for time in (start, end))
        # The minutes of a handover outlast their entry in `blocks`.
        blocks = (
            ",".join(map(str, range(first, last + 1)))
            if span == MINUTE
            else f"SELECT block FROM blocks WHERE span = {span} AND block BETWEEN {first} AND {last}"
        )
        rows = self._database.execute(
            f"""SELECT start, latest / 1000.0 {columns} FROM rollups
            WHERE span = ? AND block IN ({blocks}) AND device = ? AND start >= ? AND start < ?""",
            [span, self._device, start, end],
        ).fetchall()
        return [
            Sum(key, row[0], row[1], *row[at : at + len(PARTS)])
            for key, at in zip(self._rolled_keys, count(2, len(PARTS)))
            for row in rows
            if row[at]
        ]


def _between(rows: list[Sum], start: float, end: float) -> list[Sum]:
    return [row for row in rows if start <= row.time < end]


def _lacks_some(fine: list[Sum], coarse: list[Sum], span: int) -> bool:
    """Whether any span has fewer readings in `fine`."""
    lacking: defaultdict[float, float] = defaultdict(float)
    for sign, rows in ((1, coarse), (-1, fine)):
        for row in rows:
            lacking[row.time // span] += sign * row.readings
    return any(number > 0 for number in lacking.values())


def _thin(rows: list[Sum], span: int, step: float, most_points: int) -> ChartSeries:
    """Steps lie on a fixed grid, so that a chart that slides along keeps its shape."""
    rows.sort()
    points: Iterable[Sum] = rows
    if not span and len(rows) <= most_points:
        step = 0
    else:
        step = ceil(step / (span or 1)) * (span or 1)
        groups = groupby(rows, lambda row: row.time // step * step)
        points = [_merge(time, group) for time, group in groups]
    chart = ChartSeries(step, [], [], [], [])
    for point in points:
        chart.time.append(point.time)
        chart.min.append(point.min)
        chart.mean.append(max(point.min, min(point.max, point.sum / point.readings)))  # sums can overflow
        chart.max.append(point.max)
    return chart


def _merge(time: float, rows: Iterable[Sum]) -> Sum:
    keys, _, latest, counts, lows, sums, highs = zip(*rows, strict=True)
    return Sum(keys[0], time, max(latest), sum(counts), min(lows), sum(sums), max(highs))
