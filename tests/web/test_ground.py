"""What the Ground view and the weekly report say of each kind of point."""

from contextlib import closing
from math import log

import pytest

from gateway.model.steps import at_once
from gateway.model.times import DAY, iso
from gateway.monitor.rules.ground.ground_views import copy_of
from gateway.reports import weekly_layout
from gateway.reports.formats import as_html
from gateway.reports.period import Period
from gateway.reports.weekly import weekly_report
from gateway.store.reader import Reader
from gateway.web.ground import profiles_of, study_of
from tests.monitor.rig import START, Rig
from tests.recorded import RecordedRig

DAYS = 25
END = START + DAYS * DAY


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    """Each is read daily, but for the lower depth of CX1 and the two that are left after five days."""
    settings = {"water_level": {"total": 1}, "wall_movement": {"points": {"CX1": {"total": 25}}}}
    rig = RecordedRig(tmp_path_factory.mktemp("record"), **settings)
    for day in range(DAYS):
        readings = {
            "SW1": {"water_level": -4 - day / 32},
            "ZC1": {"strut_load": 900},
            "creeping": {"settlement": -7 * log(1 - day / 27)},
            "CX1-2m": {"wall_movement": day},
        }
        readings |= {"CX1-10m": {"wall_movement": day / 2}} if day >= 15 else {}
        readings |= {name: {"convergence": 1} for name in ("lined", "left")} if day < 5 else {}
        rig.advance(DAY if day else 0)
        rig.process([rig.reading(name, values) for name, values in readings.items()])
    rig.run(20)  # so that every point is reviewed
    rig.act("close_points", points=["lined"], note="Lined")
    return rig


def study(rig, name, quantity):
    views = rig.monitor.ground()
    point = views.find(name, quantity)
    return study_of(views.of(point), views.controls(point), at_once(views.copies(quantity)), rig.settings, 14)


def report(rig, until=END):
    with closing(Reader(rig.folder)) as reader:
        return weekly_report(reader, rig.settings, Period(until - 7 * DAY, until))


def test_a_water_levels_limits_and_forecast_count_from_its_first_reading(rig):
    found = study(rig, "SW1", "water_level")
    assert [each.level for each in found.limits] == [-4.7, -4.85, -5]
    assert found.opposite_limits[-1].level == -3
    assert iso(START + 32 * DAY) <= found.reaches <= iso(START + 34 * DAY)


def test_an_accelerating_point_warns_under_its_limits_and_has_no_final_value(rig):
    found = study(rig, "creeping", "settlement")
    assert found.point.share < 0.7 and found.point.severity == "warning"
    assert found.acceleration.earliest < iso(START + 27 * DAY) < found.acceleration.latest
    assert {fit.invalid for fit in found.fits} == {"speeding_up"} and found.final is None


def test_a_sensor_that_fails_or_stops_is_unknown_before_it_is_overdue():
    rig = Rig()
    rig.run(1800, 60, **{name: {"settlement": 1} for name in ("working", "failing", "stopping")})
    rig.run(1800, 60, working={"settlement": 1}, failing={"settlement": None})
    points = at_once(rig.monitor.ground().all())
    assert {each.name for each in points if each.is_silent} == {"failing", "stopping"}
    assert not any(each.is_overdue for each in points)


def test_a_profile_goes_down_in_order_and_leaves_out_what_was_not_yet_read(rig):
    views = rig.monitor.ground()
    [wall] = profiles_of(
        [(each, copy_of(views.find(each.name, each.quantity))) for each in at_once(views.all())]
    )
    assert (wall.instrument, wall.depths) == ("CX1", [2, 10])
    assert [each.values for each in wall.surveys] == [[10, None], [17, 8.5], [21, 10.5], [23, 11.5], [24, 12]]


def test_the_weekly_report_holds_each_point_against_its_own_limits(rig):
    lines = {line.point: line for line in report(rig).points}
    found = {name: (line.total_mm, line.unit, line.share, line.severity) for name, line in lines.items()}
    assert found["SW1"] == (-0.75, "m", 0.75, "advisory")
    assert found["CX1-2m"] == (24, "mm", 0.96, "warning")
    assert found["ZC1"] == (900, "kN", None, None)
    assert [name for name, line in lines.items() if line.is_overdue] == ["left"]
    assert [name for name, line in lines.items() if line.is_closed] == ["lined"]
    assert not any(line.is_closed for line in report(rig, END - 2 * DAY).points)


def test_the_weekly_report_has_a_table_for_each_quantity(rig):
    document = weekly_layout.lay_out(report(rig))
    titles = ["Settlement", "Convergence", "Wall movement", "Strut load", "Water level"]
    assert [str(section.title) for section in document.sections] == titles
    page = as_html(document, "en").decode()
    for words in ">Overdue</td>", ">Closed as stable</td>", ">No control value</td>", "SW1: -0.75 m":
        assert words in page
