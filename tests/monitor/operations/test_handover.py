"""A signature is for what was shown, and goes into the shift report."""

import time
from datetime import date

import pytest
from pydantic import ValidationError

from gateway.config.settings import Settings
from gateway.model.commands import Refused
from gateway.model.errors import InputError
from gateway.model.steps import at_once
from gateway.reports.formats import as_html
from gateway.reports.period import Period
from gateway.reports.shift_layout import lay_out
from tests.monitor.rig import HOUR, Rig, well
from tests.recorded import RecordedRig

SITE = {
    "areas": {"North": {"face": 900}, "South": {"face": 900}},
    "shift": {"silent_after": 3600},
    "shifts": {"Day": {"starts": "8:00"}, "Night": {"starts": "20:00"}},
}


def gas(rig, co):
    rig.send("n1", co=co, position=100, area="North")


def offered(rig):
    rig.roster(Li="w1", Bo="w2")
    rig.run(20, w1=well(20, area="North"))
    gas(rig, 40)
    rig.act("offer_handover", note="<Pump 2> is noisy")
    return at_once(rig.monitor.views().people.handover()).code


def test_the_sheet_is_signed_kept_and_reported(tmp_path):
    cutoffs = {
        "power": {
            "levels": {"ch4": 0.4},
            "devices": ["n4"],
            "topic": "relay/set",
            "state_topic": "relay/state",
        }
    }
    rig = RecordedRig(tmp_path, **SITE, cutoffs=cutoffs)
    offered(rig)
    rig.act("shelve", alert=rig.one("gas").id, minutes=30)
    for name, position in (("n2", 300), ("n3", 600)):
        rig.send(name, co=1, position=position, area="North")
        rig.act("calibrate", device=name, minutes=30, force=True)
    rig.act("end_calibration", device="n3", result="failed")
    rig.act("blast", step="clear", area="South")
    rig.send("n4", ch4=0.45, position=800, area="North")
    rig.send("fan-1", fan=False, area="North")
    rig.run(200, w1=well(20, area="North", heart_rate=25))
    rig.restart(clean=False)
    assert [each.signed for each in rig.report(1).handovers] == [None]

    sheet, before = at_once(rig.monitor.views().people.handover()), rig.open()
    kinds = {event.id: event.kind for event in before}
    stopped = {kinds.get(line.alert, line.message) for line in sheet.lines if line.topic == "out_of_service"}
    assert stopped == {"calibration", "head_unfit", "blast", "cutoff", "Fan fan-1"}
    assert [(kinds[line.alert], bool(line.until)) for line in sheet.lines if line.topic == "shelved"] == [
        ("gas", True)
    ]
    assert [line.message[:3] for line in sheet.lines if line.topic == "underground"] == ["Li:"]
    assert "Li: A health alert (w1)" in [line.message for line in sheet.lines]
    assert "pulse" not in sheet.model_dump_json().lower()

    with pytest.raises(Refused, match="under their own login"):
        rig.act("sign_handover", sheet=sheet.code, by="ANA")
    rig.act("sign_handover", sheet=sheet.code, by="Mei")
    assert [event.state for event in rig.open()] == [event.state for event in before]
    with pytest.raises(Refused, match="no handover waits"):
        rig.act("sign_handover", sheet=sheet.code, by="Tom")

    report = rig.report(1)
    [handover] = report.handovers
    assert (handover.offered_by, handover.signed_by, handover.lines) == ("Ana", "Mei", sheet.lines)
    for language in ("en", "zh"):
        assert "&lt;Pump 2&gt; is noisy" in as_html(lay_out(report, rig.settings), language).decode()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda rig: gas(rig, 400), "Carbon monoxide"),
        (lambda rig: rig.act("shelve", alert=rig.one("gas").id, minutes=5), "Carbon monoxide"),
        (lambda rig: rig.send("w1", sos=True), "SOS"),
        (lambda rig: rig.run(HOUR + 60, every=60), "Li: "),
        (lambda rig: rig.send("fan-1", fan=False, area="South"), "Fan fan-1"),
        (lambda rig: rig.act("offer_handover", note="And pump 3"), "the note of Ana"),
        (lambda rig: rig.restart(), "Read the handover again"),
    ],
)
def test_what_matters_must_be_seen_first(change, named):
    rig = Rig(**SITE)
    code = offered(rig)
    change(rig)
    with pytest.raises(Refused, match=named):
        rig.act("sign_handover", sheet=code, by="Mei")
    rig.act("sign_handover", sheet=at_once(rig.monitor.views().people.handover()).code, by="Mei")


def test_a_new_value_an_answer_or_the_traffic_at_the_portal_holds_nothing_up():
    rig = Rig(**SITE)
    code = offered(rig)
    gas(rig, 41)
    rig.act("acknowledge", alert=rig.one("gas").id)
    rig.act("check_out", who="Li")
    rig.act("check_in", who="Bo")
    rig.renew(**SITE)
    rig.act("sign_handover", sheet=code, by="Mei")
    assert at_once(rig.monitor.views().people.handover()).latest.signed_by == "Mei"


def test_a_named_shift_runs_over_midnight_and_a_change_of_the_clocks(monkeypatch):
    shifts = Settings(**SITE).shifts
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        night = Period.of_shift(shifts, "night", date(2024, 10, 26))
        name = night.shift_in(shifts)
    time.tzset()
    assert (night.start, night.length, name) == (1_729_965_600, 13 * HOUR, "Night")
    assert 0 < time.time() - Period.of_shift(shifts, "Day", None).start <= 25 * HOUR
    with pytest.raises(InputError, match="Day, Night"):
        Period.of_shift(shifts, "Late", None)


@pytest.mark.parametrize("starts", [6, "6", "25:00", "24:30", "06:00Z", "20:00"])
def test_a_shift_that_could_be_misread_is_refused(starts):
    with pytest.raises(ValidationError, match=r"time of day|same time"):
        Settings(shifts=SITE["shifts"] | {"Day": {"starts": starts}})
