"""Chainages in recordings, inspection tables and survey sheets."""

import pytest

from gateway.analyses.settlement.sheet import read_survey
from gateway.analyses.settlement.surveys import places_of
from gateway.config.chainages import Chainages
from gateway.model.errors import InputError
from gateway.tables.recordings import read_recording
from tests.monitor.layout.twin_bore import site
from tests.monitor.rig import Rig, models


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "sheet.csv").write_text(content, "utf-8")
        return tmp_path / "sheet.csv"

    return save


def play(rig, path):
    recording = read_recording(path, rig.settings, models())
    rig.process(list(recording))
    return recording.notices


@pytest.mark.parametrize(
    ("columns", "cells", "position"),
    [
        ("position", "ZK8+650", 350),
        ("里程", "zk 8＋650", 350),
        ("桩号,区域", "K8+650,L-east", 350),
        ("Chainage,position", "ZK8+650,12", 350),
        ("chainage,position,area", "ZK8+650,350.4,L-east", 350.4),
        ("chainage,position,area", "ZK8+650,,L-east", 350),
    ],
)
def test_a_recorded_call_keeps_its_place(saved, columns, cells, position):
    rig = site()
    assert play(rig, saved(f"time,device,sos,{columns}\n0,w1,yes,{cells}\n")) == []
    assert (rig.one("sos").area, rig.one("sos").position) == ("L-east", position)


def test_one_column_may_hold_metres_and_chainages(saved):
    path = saved("time;device;position\n0;w1;12,5\n1;w2;ZK8+650\n2;w3;\n3;w4;DK1+000\n")
    recording = read_recording(path, site().settings, models())
    assert [(row.values, row.chainage and str(row.chainage)) for row in recording][:3] == [
        ({"position": 12.5}, None),
        ({}, "ZK8+650"),
        ({}, None),
    ]
    [notice] = recording.notices
    assert "row 5" in notice and "none of the site's areas" in notice


@pytest.mark.parametrize(
    ("rig", "column", "cell", "cause"),
    [
        (site, "position", "ZK8-650", "row 3.*metres, or a chainage"),
        (site, "chainage", "8650", "row 3.*not a chainage"),
        (Rig, "position", "12", "row 2.*no area has one"),
    ],
)
def test_a_mistyped_chainage_is_named(saved, rig, column, cell, cause):
    with pytest.raises(InputError, match=cause):
        play(rig(), saved(f"time,device,co,{column}\n0,n1,1,ZK8+650\n1,n1,1,{cell}\n"))


def test_a_site_with_no_chainages_ignores_a_column_of_them(saved):
    [notice] = play(Rig(), saved("time,device,co,chainage\n0,n1,1,8650\n"))
    assert "chainage" in notice


def test_an_inspection_finds_its_area_by_its_chainage(saved):
    rig = site()
    play(rig, saved("里程,R11\nZK8+650～ZK8+640,3.2\n"))
    rig.inspect(position="YK7+300", indexes={"R11": 4})
    rig.inspect(chainage="K7+300", indexes={"R11": 5})
    views = rig.monitor.views()
    assert [views.places.inspected(area).indexes["R11"][0] for area in ("L-east", "R-west", None)] == [
        3.2,
        4,
        5,
    ]
    assert "K7+300 may be in any of" in rig.one("inspection").message


@pytest.mark.parametrize(
    "content",
    ["day,ZK8+650,ZK8+700 (mm)\n0,1,2\n1,2,3\n", "里程,day,沉降\nZK8+650,0,1\nZK8+700,0,2\nZK8+650,1,2\n"],
)
def test_survey_points_may_be_named_by_chainage(saved, content):
    survey = read_survey(saved(content))
    assert (list(survey.points), survey.notices) == (["ZK8+650", "ZK8+700"], [])


def test_a_column_places_survey_points_and_a_misfit_is_told(saved):
    survey = read_survey(saved("point,桩号,day,沉降\nA,ZK8+650,0,1\nA,,1,2\nB,K7+300,0,1\nDK1+000,,0,1\n"))
    places, [notice] = places_of(survey, Chainages(site().settings.areas), None)
    assert {point: str(each.chainage) for point, each in places.items() if each.chainage} == {"A": "ZK8+650"}
    assert "place: 2. The first is B: K7+300 may be in any of" in str(notice)


def test_a_mistyped_chainage_in_a_survey_is_told_and_costs_no_reading(saved):
    survey = read_survey(saved("point,桩号,day,沉降\nA,ZK8+650,0,1\nB,ZK8-700,0,1\n"))
    [notice] = survey.notices
    assert list(survey.points) == ["A", "B"]
    assert "row 3, column chainage ('ZK8-700'): not a chainage" in str(notice)
