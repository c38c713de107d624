import math
import time
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.tables import cells
from gateway.tables.cells import CellError, iso_seconds, to_seconds

seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.fixture
def in_china(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CST-8")
        time.tzset()
        yield
    time.tzset()


def numbers(*column):
    return cells.numbers(column, cells.decimal_marks(column))


def times(*column, elapsed=True):
    return cells.times(column, lambda: cells.decimal_marks(column), elapsed=elapsed)


@seeded
@given(st.integers(10**15, 4 * 10**15))
def test_one_instant_in_any_unit_is_one_number(microseconds):
    whole, fraction = divmod(microseconds, 10**6)
    iso = f"{datetime.fromtimestamp(whole, UTC):%Y-%m-%dT%H:%M:%S}.{fraction:06}999Z"
    spellings = (microseconds / 1e6, microseconds / 1e3, microseconds, microseconds * 1000 + 999)
    assert {to_seconds(number) for number in spellings} == {iso_seconds(iso)}
    assert iso_seconds(iso) == pytest.approx(microseconds / 1e6, abs=0.000501)


@pytest.mark.parametrize("number", [0, 42, 0.00025, -5, math.inf, 1e300])
def test_numbers_that_are_no_unix_time_pass_through(number):
    assert to_seconds(number) == number


@pytest.mark.parametrize("text", ["", "noon", "2027-02-30", "1801011203120", "0001-01-01"])
def test_iso_seconds_refuses_other_text(text):
    with pytest.raises(ValueError):
        iso_seconds(text)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (["1", " 2.5 ", "", "1e3", "-.5"], [1, 2.5, None, 1000, -0.5]),
        (["NA", "n/a", "NULL", "-", "#N/A", "0"], [None, None, None, None, None, 0]),
        (["36,5", "1,234"], [36.5, 1.234]),
        (["36.5", "1,234"], [36.5, 1234]),
        (["1.234,5", "1.250"], [1234.5, 1250]),
        (["1\u00a0234,5", "1'234.5", "1,234,567"], [1234.5, 1234.5, 1234567]),
        (["−1.25", "１２．５"], [-1.25, 12.5]),
        (["0,125", "inf", "-Infinity", "NA"], [0.125, math.inf, -math.inf, None]),
    ],
)
def test_numbers(column, expected):
    assert numbers(*column) == expected


def test_nan_is_left_for_the_caller_to_count():
    assert math.isnan(numbers("NaN", "1")[0])
    assert math.isnan(numbers("nan", "NA")[0])


@pytest.mark.parametrize("junk", ["1_0", "about 3", "#DIV/0!", "3 mm", "1,2,3", "12 34", "true", "--1"])
def test_junk_is_not_a_number(junk):
    with pytest.raises(CellError, match="not a number") as refusal:
        numbers("1", "1", junk)
    assert refusal.value.index == 2


@pytest.mark.parametrize("column", [["7", "1,234"], ["1.5", "1,5", "1,234"]])
def test_a_number_with_two_meanings_is_not_guessed(column):
    with pytest.raises(CellError, match=r"could be 1\.234 or 1234"):
        numbers(*column)


@seeded
@given(st.lists(st.integers(-(10**10), 10**10), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_survive_any_grouping(hundredths, signs):
    values = [number / 100 for number in hundredths]
    assert numbers(*(f"{value:,.2f}".translate(str.maketrans(",.", signs)) for value in values)) == values


def test_texts_keep_what_tells_names_apart_and_drop_what_does_not():
    assert cells.texts(["007", "7", " 7 ", "none", "N/A"]) == ["007", "7", "7", "none", None]
    assert cells.texts(["Jose\u0301\u00a0A"]) == ["Jos\u00e9 A"]


def test_flags():
    assert cells.flags(["TRUE", "no", "1", "0.0", "是", ""]) == [True, False, True, False, True, None]
    with pytest.raises(CellError, match="neither true nor false"):
        cells.flags(["2"])


@pytest.mark.parametrize(
    "spelling",
    [
        "2027-01-31T20:15:00",
        "2027-01-31 12:15:00Z",
        "2027-01-31 12:15:00 UTC",
        "2027-01-31T13:15:00.000000000+01:00",
        "2027/1/31 20:15",
        "2027年1月31日 20:15",
        "31.01.2027 20:15:00",
        "1/31/27 8:15 PM",
        "31 Jan 2027 20:15",
        "31-JAN-27 20:15",
        "January 31, 2027, 8:15 pm",
        "20270131201500",
        "1801397700",
        "1801397700000",
    ],
)
def test_spellings_of_one_time(spelling, in_china):
    assert times(spelling, "") == [1801397700, None]


def test_unix_times_and_dates_can_share_a_column():
    assert times("1801397700000", "2027-01-31T12:15:00Z", "NA") == [1801397700, 1801397700, None]


def test_small_numbers_are_seconds_elapsed():
    assert times("0", "0,25", "86400") == [0, 0.25, 86400]
    assert times("46389", "46389.25") == [46389, 46389.25]


def test_one_date_settles_the_order_for_its_column():
    assert times("01/02/2027", "13/02/2027") == times("2027-02-01", "2027-02-13")
    assert times("01/02/2027", "01/13/2027") == times("2027-01-02", "2027-01-13")


@pytest.mark.parametrize(
    ("column", "problem"),
    [
        (["01/01/2027", "01/02/2027"], "could have the day first or the month first"),
        (["", "13/01/27"], "could have the day first or the year first"),
        (["13/01/2027", "01/13/2027"], "does not fit the dates above"),
        (["2027-01-01", "2027-02-30"], "not a date"),
        (["2027-01-01", "08:15:00"], "not a date"),
        (["2027-01-01", "42"], "not a date"),
        (["0", "2027-01-01"], "not a number"),
        (["46389.5", "46389.3437847222"], "a spreadsheet's day count"),
        (["0", "nan"], "not a time"),
    ],
)
def test_doubtful_times_are_refused(column, problem):
    with pytest.raises(CellError, match=problem) as refusal:
        times(*column)
    assert refusal.value.index == 1


@seeded
@given(st.lists(st.text("0123456789 .,:/-+eTZ%naif", max_size=22), max_size=4), st.booleans())
def test_any_column_is_read_or_refused_by_cell(column, elapsed):
    for read in (numbers, lambda *column: times(*column, elapsed=elapsed)):
        try:
            assert len(read(*column)) == len(column)
        except CellError as error:
            assert column[error.index]
