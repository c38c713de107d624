"""What the text in a table's cells means: names, numbers, flags and times.

A column is read as a whole, because only its other cells can tell what 1,234 or 01/02/2027 means.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from math import floor
from typing import Final, TypeVar

from gateway.model.chainage import Chainage
from gateway.model.errors import cause_of
from gateway.model.times import DAY
from gateway.model.wording import Text, Words, joined, text
from gateway.tables.stated_units import split_cell

T = TypeVar("T")

EMPTY = {"", "-", "--", "–", "—", "/", "na", "n/a", "#n/a", "null"}
TRUE = {"true", "yes", "y", "on", "1", "1.0", "是"}
FALSE = {"false", "no", "n", "off", "0", "0.0", "否"}
YES_OR_NO = dict.fromkeys(TRUE, "yes") | dict.fromkeys(FALSE, "no")
_UNIX_FROM: Final = 1e8  # as Unix time this is 1973; anything less is time elapsed


class CellError(ValueError):
    """A cell that cannot be read. The message says what is wrong with it, and the fix."""

    def __init__(self, index: int, problem: Words) -> None:
        super().__init__(problem)
        self.index, self.problem = index, problem


def to_seconds(number: float) -> float:
    """Unix time in s, ms, µs or ns as seconds, to the millisecond. Any other number passes through.

    >>> to_seconds(1798877703120), to_seconds(1798877703120456789), to_seconds(0.25)
    (1798877703.12, 1798877703.12, 0.25)
    """
    if not _UNIX_FROM <= number < 1e20:
        return number
    if number < 1e11:
        return _round_microseconds(number * 1e6)
    if number < 1e14:
        return _round_microseconds(number * 1e3)
    return _round_microseconds(number if number < 1e17 else number // 1000)


def iso_seconds(text: str) -> float:
    """An ISO 8601 time as Unix seconds, to the millisecond; local time unless it has an offset.

    >>> iso_seconds("2027-01-02T08:15:03.120456789Z")
    1798877703.12
    """
    if text.isdigit():  # fromisoformat would find a date in some Unix times
        raise ValueError(f"not an ISO 8601 time: {text!r}")
    try:
        return _round_microseconds(datetime.fromisoformat(text).timestamp() * 1e6)
    except (OverflowError, OSError) as error:
        raise ValueError(f"time out of range: {text!r}") from error


def _round_microseconds(microseconds: float) -> float:
    # To whole microseconds too, so that half a millisecond goes the same way whatever unit it came in.
    return floor((microseconds + 500.5) / 1000.0) / 1000


def each_distinct(cells: Sequence[str], read: Callable[[str], T]) -> list[T | None]:
    """Read each distinct cell once, which also lets equal cells share one object."""
    values: dict[str, T | None] = dict.fromkeys(cells)
    for cell in values:
        if cell.strip().casefold() not in EMPTY:
            try:
                values[cell] = read(cell)
            except ValueError as error:
                raise CellError(cells.index(cell), cause_of(error)) from None
    return list(map(values.__getitem__, cells))


def fold_cell(cell: str) -> str:
    """Without full-width forms, typographic dashes, capitals or outer spaces."""
    return unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-").strip().lower()


def texts(cells: Sequence[str]) -> list[str | None]:
    # Names that look the same must be the same, whichever system typed their accents and spaces.
    return each_distinct(cells, lambda cell: unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip())


def chainages(cells: Sequence[str]) -> list[Chainage | None]:
    """A stretch, as in "K8+650~K8+660", stands for its start."""
    return each_distinct(cells, _chainage)


def chainages_among(cells: Sequence[str]) -> dict[str, Chainage]:
    """The cells that are chainages. Each has a plus sign, which may be of full width."""
    column = "".join(cells)
    if column.isascii() and "+" not in column:
        return {}
    return {cell: chainage for cell in set(cells) if (chainage := Chainage.parse(cell))}


def _chainage(cell: str) -> Chainage:
    if not (found := Chainage.in_name(cell)):
        raise ValueError(text("chainage.not_a_chainage"))
    return found


def flags(cells: Sequence[str]) -> list[bool | None]:
    return each_distinct(cells, _flag)


def _flag(cell: str) -> bool:
    word = fold_cell(cell)
    if word not in TRUE and word not in FALSE:
        raise ValueError(text("cell.not_a_flag"))
    return word in TRUE


def folded(text: str) -> str:
    """One spelling for all the ways of typing a state or a category.

    >>> folded(" Ｓoft  Clay.")
    'soft clay'
    """
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold().removesuffix(".")


def state_meant(text: str, states: Sequence[str]) -> str | None:
    """However it is typed, and with any word for yes or no standing for any other.

    >>> state_meant("Low ", ["low", "high"]), state_meant("yes", ["TRUE", "FALSE"])
    ('low', 'TRUE')
    """
    word, spelt = folded(text), {folded(state): state for state in states}
    if word in spelt or word not in YES_OR_NO:
        return spelt.get(word)
    return next((state for each, state in spelt.items() if YES_OR_NO.get(each) == YES_OR_NO[word]), None)


_NUMBER = {  # by decimal mark
    ".": re.compile(r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:[, ']\d{3})+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"),
    ",": re.compile(r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,\d*)?|,\d+)(?:e[-+]?\d+)?"),
}
_NOT_FINITE = re.compile(r"[-+]?(?:nan|inf|infinity)")
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def _meanings(cell: str) -> dict[str, float]:
    """The number that a cell holds, under each decimal mark that makes it one."""
    text = fold_cell(cell)
    if _NOT_FINITE.fullmatch(text):
        return {".": float(text)}
    return {mark: float(text.translate(_TO_PYTHON[mark])) for mark in ".," if _NUMBER[mark].fullmatch(text)}


def decimal_marks(cells: Collection[str]) -> set[str]:
    """The decimal marks that these cells prove to be in use: 1,5 proves the comma, and 1,500 nothing."""
    column = "".join(cells)
    return {
        mark
        for mark in ".,"
        if mark in column
        and any(_meanings(split_cell(cell)[0]).keys() == {mark} for cell in cells if mark in cell)
    }


def numbers(cells: Sequence[str], marks: Collection[str]) -> list[float | None]:
    """Read a column in which `marks` are the decimal marks in use. Unless there is just one, 1,500 fails."""
    mark = next(iter(marks)) if len(marks) == 1 else None

    # Most columns need only float(), which is ten times as fast. It would take 1_0 for ten, though.
    column = "".join(cells)
    if not any(sign in column for sign in ".,_" if sign != mark):
        with suppress(ValueError):
            plain = [cell.replace(",", ".") for cell in cells] if mark == "," else cells
            if all(plain):
                return list(map(float, plain))
            return [float(cell) if cell else None for cell in plain]

    def read(cell: str) -> float:
        meanings = _meanings(cell)
        if not meanings:
            raise ValueError(text("cell.not_a_number"))
        if len(set(meanings.values())) == 1:
            return meanings.popitem()[1]
        if mark is None:
            small, large = sorted(meanings.values(), key=abs)
            raise ValueError(text("cell.two_numbers", small=small, large=large, decimal=f"{small:.4f}"))
        return meanings[mark]

    return each_distinct(cells, read)


_COMPACT_TIME = re.compile(r"((?:19|20)\d{6})(\d{6})")
_DAY_AND_CLOCK = re.compile(
    r"(?P<day>.{6,30}?)(?:[ t,]*(?<!\d)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]m)?"
    r" ?(?P<utc>z|utc|gmt)?(?P<offset>[-+]\d\d(?::?\d\d)?)?)?"
)
_CHINESE_CLOCK = re.compile(r"(?:([上下])午 ?|(?=\d\d?时))(\d\d?)[:时](\d\d)(?:[:分](\d\d)秒?|分)?$")
_CLEAR_LAYOUTS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%d %b %y")
_LAYOUTS = {
    "day_first": (*_CLEAR_LAYOUTS, "%d %m %Y", "%d %m %y"),
    "month_first": (*_CLEAR_LAYOUTS, "%m %d %Y", "%m %d %y"),
    "year_first": (*_CLEAR_LAYOUTS, "%y %m %d"),
}
_NOT_A_DATE = text("cell.not_a_date")


def times(cells: Sequence[str], marks: Callable[[], Collection[str]], *, elapsed: bool) -> list[float | None]:
    """Read a column of times as seconds. `elapsed` admits small numbers; `marks` is for `numbers`."""
    first = next((fold_cell(cell) for cell in cells if fold_cell(cell) not in EMPTY), "")
    if elapsed and (start := _meanings(first)) and not _COMPACT_TIME.fullmatch(first):
        try:
            return seconds(numbers(cells, marks()))
        except CellError:
            if max(start.values()) < _UNIX_FROM:  # only Unix times can share a column with dates
                raise
    with suppress(ValueError):
        return [iso_seconds(cell) if cell else None for cell in cells]
    return _dates(cells)


def seconds(values: list[float | None]) -> list[float | None]:
    for index, value in enumerate(values):
        if value is not None and not -1e11 < value < 1e20:
            raise CellError(index, text("cell.not_a_time"))
    if all(value is None or _could_be_day_count(value) for value in values):
        for index, value in enumerate(values):
            if value and round(value, 3) != value:  # finer than a recording's clock would be
                raise CellError(index, text("cell.day_count"))
    return [None if value is None else to_seconds(value) for value in values]


def _could_be_day_count(value: float) -> bool:
    """Whether this is a whole second between 2009 and 2064, in a spreadsheet's days since 1900."""
    return 40_000 < value < 60_000 and abs(value * DAY - round(value * DAY)) < 0.05


def _dates(cells: Sequence[str]) -> list[float | None]:
    orders = set(_LAYOUTS)

    def narrow(cell: str) -> dict[str, float]:
        instants = _instants(cell)
        if orders.isdisjoint(instants):
            raise ValueError(text("cell.other_order", orders=joined("cell.or", _named(orders))))
        orders.intersection_update(instants)
        return instants

    values: list[float | None] = []
    for index, instants in enumerate(each_distinct(cells, narrow)):
        possible = {instants[order] for order in orders} if instants else set()
        if len(possible) > 1:
            raise CellError(index, text("cell.two_orders", orders=joined("cell.or_the", _named(orders))))
        values.append(possible.pop() if possible else None)
    return values


def _named(orders: Collection[str]) -> list[Text]:
    return [text(f"cell.{order}") for order in sorted(orders)]


def _instants(cell: str) -> dict[str, float]:
    """The time that a cell holds, under each order of day, month and year that makes it one."""
    text = _CHINESE_CLOCK.sub(_western_clock, fold_cell(cell))
    with suppress(ValueError):
        if compact := _COMPACT_TIME.fullmatch(text if len(text) > 8 else text + "000000"):
            return dict.fromkeys(_LAYOUTS, iso_seconds("T".join(compact.groups())))
        if _UNIX_FROM <= float(text) < 1e20:
            return dict.fromkeys(_LAYOUTS, to_seconds(float(text)))
    with suppress(ValueError):
        if (parts := _DAY_AND_CLOCK.fullmatch(text)) and (days := _days(parts["day"])):
            clock = _iso_clock(parts)
            seconds = {day: iso_seconds(day + clock) for day in set(days.values())}
            return {order: seconds[day] for order, day in days.items()}
        return dict.fromkeys(_LAYOUTS, iso_seconds(text.upper()))
    raise ValueError(_NOT_A_DATE)


def _western_clock(parts: re.Match[str]) -> str:
    half = {"上": "am", "下": "pm"}.get(parts[1], "")
    return f"{parts[2]}:{parts[3]}:{parts[4] or '00'}{half}"


@lru_cache(maxsize=4096)
def _days(text: str) -> dict[str, str]:
    words = " ".join(re.findall(r"\d+|[^\d\s/.,年月日-]+", text))
    days = {}
    for order, layouts in _LAYOUTS.items():
        for layout in layouts:
            with suppress(ValueError):
                days[order] = datetime.strptime(words, layout).date().isoformat()  # noqa: DTZ007
    return days


def _iso_clock(parts: re.Match[str]) -> str:
    if not parts["hour"]:
        return ""
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    return f"T{hour:02}{parts['rest']}{parts['offset'] or ('Z' if parts['utc'] else '')}"
