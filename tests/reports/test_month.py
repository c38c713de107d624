"""The month's report, against the sum of its shifts."""

import json
import shutil
import time
from contextlib import closing
from io import BytesIO

import pytest
from openpyxl import load_workbook
from pytest import approx

from gateway.model.errors import InputError
from gateway.model.wording import catalogue
from gateway.reports import month_layout
from gateway.reports.formats import as_html, as_workbook
from gateway.reports.month import month_report
from gateway.reports.period import Period
from gateway.reports.shift import shift_report
from gateway.store.reader import Reader
from tests.monitor.rig import HOUR, MINUTE, START, well
from tests.recorded import RecordedRig
from tests.records import let_pass, stored_fields

PERIOD = Period(START, START + 16 * HOUR)
NORTH = {"area": "North", "position": 400}


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    """Li works two hours twice, for two companies. Nothing is heard in between."""
    rig = RecordedRig(tmp_path_factory.mktemp("month"), areas={"North": {"face": 850}})

    def work(company, co):
        people = [{"id": "1", "name": "Li", "tag": "w1", "company": company, "phone": "13800138001"}]
        rig.act("roster", people=[*people, {"id": "2", "name": "=Bo<b>", "tag": "w2"}])
        for name in ("1", "2"):
            rig.act("check_in", who=name, area="North")
        rig.run(2 * HOUR, MINUTE, w1=well(**NORTH), w2=well(**NORTH), n1={**NORTH, "co": co})

    def leave():
        for name in ("1", "2"):
            rig.act("check_out", who=name)

    work("Acme", 8)
    rig.act("evacuate", drill=True)
    leave()
    rig.act("close", alert=rig.one("evacuation").id, outcome="Li had asthma")
    rig.act("calibrate", device="n1", minutes=1, kind="bump")
    rig.act("end_calibration", device="n1", result="passed", force=True)
    rig.run(7 * HOUR, HOUR)
    work("Bore", 16)
    rig.run(3 * MINUTE, 10, w1=well(**NORTH, heart_rate=30), w2=well(**NORTH, sos=True))
    health = next(event for event in rig.open() if event.category == "health")
    rig.act("comment", alert=health.id, note="He has asthma")
    leave()
    rig.send("crown", settlement=4, **NORTH)
    rig.act("blast", step="clear", area="North")
    rig.act("blast", step="fire", area="North", advance=2.5)
    rig.take(rig.monitor.save_everything())
    return rig


def report_of(rig, period=PERIOD, folder=None):
    with closing(Reader(folder or rig.folder)) as reader:
        return month_report(reader, rig.settings, period)


def doses(report):
    return {line.company: line.gas.mean * line.gas.minutes for line in report.exposure}


def test_it_agrees_with_the_sum_of_its_shifts(rig):
    month = report_of(rig)
    with closing(Reader(rig.folder)) as reader:
        cuts = [START + hours * HOUR for hours in (0, 1.5, 10, 16)]
        shifts = [shift_report(reader, rig.settings, Period(*cuts[at : at + 2])) for at in range(3)]
    people = [person for shift in shifts for person in shift.people]
    assert {each.company: each.hours for each in month.companies} == {"Acme": 2, "Bore": 2.05, None: 4.05}
    assert sum(each.hours for each in month.companies) == approx(sum(person.hours for person in people))
    assert sum(doses(month).values()) == approx(
        sum(person.gases["co"].mean * person.gases["co"].minutes for person in people), rel=1e-4
    )
    assert month.alarm_load.alarms == sum(shift.alarm_load.alarms for shift in shifts) > 0
    assert len(month.drills) == sum(len(shift.drills) for shift in shifts) == 1
    assert "evacuation" not in [alarm.kind for alarm in month.alarms]


def test_the_8_hour_figure_is_of_the_worst_shift_and_gaps_are_listed(rig):
    month = report_of(rig)
    assert [(line.shifts, line.gas.over_8_hours) for line in month.exposure] == [(1, 2), (1, 4.1), (2, 4.1)]
    assert [(gap.lack, gap.minutes) for gap in month.gaps] == [("no_readings", 420), ("no_readings", 296)]
    assert [(test.device, test.result) for test in month.gas_tests] == [("n1", "passed")]
    assert ([blast.advance for blast in month.blasts], len(month.ground.points)) == ([2.5], 1)
    assert report_of(rig, Period(PERIOD.end, PERIOD.end + HOUR)).blasts == []


@pytest.mark.parametrize(("days", "lacks"), [(10, {"no_readings"}), (40, {"no_readings", "hourly"})])
def test_it_is_the_same_once_the_record_is_thinned(rig, tmp_path, days, lacks):
    folder = shutil.copytree(rig.folder, tmp_path / "old")
    let_pass(folder, days)
    assert len(stored_fields(folder)) < len(stored_fields(rig.folder))
    fresh, thinned = report_of(rig), report_of(rig, folder=folder)
    assert (thinned.companies, thinned.alarms) == (fresh.companies, fresh.alarms)
    assert doses(thinned) == approx(doses(fresh))
    assert {gap.lack for gap in thinned.gaps} == lacks


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_files_have_a_place_to_sign_and_nothing_about_health(rig, language):
    month, words = report_of(rig), catalogue(language)
    document = month_layout.lay_out(month, rig.settings)
    page, workbook = (
        as_html(document, language).decode(),
        load_workbook(BytesIO(as_workbook(document, language))),
    )
    cells = [cell for sheet in workbook for row in sheet.rows for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f"]
    assert "=Bo&lt;b&gt;" in page
    for content in (page, json.dumps([str(cell.value) for cell in cells], ensure_ascii=False)):
        assert words["month.signer.client"] in content
        assert words["kind.health"] in content
        assert "month." not in content
        content += month.model_dump_json()
        for secret in ("asthma", "vitals_", "heart_rate", "Pulse", words["kind.vitals_limit"], "13800138001"):
            assert secret not in content


def test_a_month_is_the_calendars_own(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        hours = [Period.of_month(month).length / HOUR for month in ("2024-02", "2024-10", "2024-12")]
    time.tzset()
    assert hours == [29 * 24, 31 * 24 + 1, 31 * 24]
    assert Period.of_month(None).end <= time.time()
    for month in ("2024-13", "May", "", "2999-01"):
        with pytest.raises(InputError):
            Period.of_month(month)
