"""A drill is timed and marked, and hides nothing real."""

import pytest

from gateway.connectors.forwarding.redaction import without_people
from gateway.connectors.notifications.messages import News, compose
from gateway.connectors.sirens import Siren, calls_for
from gateway.model.commands import Refused
from gateway.reports.formats import as_html, as_summary
from gateway.reports.shift_layout import lay_out
from tests.monitor.rig import Rig, well
from tests.recorded import RecordedRig

SITE = {"areas": {"North": {"face": 900}}, "shift": {"silent_after": 3600}}
REAL = {
    "evacuation": lambda rig: rig.act("evacuate"),
    "withdrawal": lambda rig: rig.send("n1", co=400, position=500, area="North"),
}


def begin_drill(rig):
    rig.roster(Li="w1", Mei="w2", Tom="w3")
    rig.run(20, w1=well(20, area="North"), w2=well(500, area="North"), w3=well(600, area="North"))
    rig.act("evacuate", drill=True)
    return rig.one("evacuation")


def test_each_person_is_timed_through_a_crash_and_no_alarm_is_counted(tmp_path):
    rig = RecordedRig(tmp_path, **SITE)
    drill = begin_drill(rig)
    for reply in ("received", "answered"):
        rig.send("w1", **{reply: drill.id})
        rig.run(5, every=5)
    rig.restart(down_for=20, clean=False)
    rig.act("seen", who="Mei", place="refuge")
    assert [(each.ended, each.mustered.count) for each in rig.report(1).drills] == [(None, 1)]
    rig.run(30)
    rig.act("seen", who="Li")
    rig.send("w2", received=drill.id)
    rig.act("close", alert=drill.id, outcome="Slow", force=True)

    report = rig.report(1)
    [line] = report.drills
    assert [(one.name, one.received_s, one.answered_s, one.mustered_s) for one in line.people] == [
        ("Tom", None, None, None),
        ("Li", 5, 10, 60),
        ("Mei", 60, None, 30),
    ]
    assert (line.mustered.median_s, line.mustered.longest_s, line.interrupted) == (45, 60, False)
    assert report.alarm_load.alarms == sum(each.raised for each in report.alarm_load.responses) == 0
    document = lay_out(report, rig.settings)
    assert "  Emergencies: 0" in as_summary(document, "en")
    assert "演练用时" in as_html(document, "zh").decode()


def test_it_is_marked_wherever_it_goes_and_frees_the_sirens():
    rig, siren = Rig(**SITE), Siren(topic="siren/set", kinds=["evacuation"])
    drill = begin_drill(rig)
    assert all(order["drill"] and order["text"].startswith("DRILL") for _, order in rig.orders)
    assert without_people(drill).is_drill and without_people(drill).message.startswith("DRILL")
    for language, word in (("en", "DRILL"), ("zh", "演练")):
        title, body, _ = compose("site", [News(drill, drill)], 500, language)
        assert word in title and word in body
    assert calls_for(siren, drill) and not rig.monitor.views().places.closures()
    rig.run(70)
    assert not calls_for(siren, rig.one("evacuation"))


@pytest.mark.parametrize("kind", REAL)
def test_a_real_order_inherits_nothing_and_outlasts_the_drill(kind):
    rig = Rig(**SITE)
    drill = begin_drill(rig)
    rig.send("w2", answered=drill.id)
    rig.act("seen", who="Mei", place="refuge")
    rig.run(10)
    assert (rig.line("Mei").status, rig.line("Mei").answered) == ("refuge", True)

    rig.orders.clear()
    REAL[kind](rig)
    assert (rig.line("Mei").status, rig.line("Mei").answered) == ("underground", False)
    [real] = [event for event in rig.open(kind) if not event.is_drill]
    assert ("w2", real.id) in [(tag, order["id"]) for tag, order in rig.orders if "drill" not in order]
    assert rig.open()[-1].is_drill
    with pytest.raises(Refused, match="a real emergency is open"):
        rig.act("evacuate", drill=True, area="North")

    rig.send("w3", answered=real.id)
    rig.act("seen", who="Tom", place="refuge")
    assert rig.line("Tom").answered
    rig.act("close", alert=drill.id, outcome="Called off", force=True)
    rig.run(30)
    assert rig.one(kind).id == real.id and not rig.told("all_clear")
    assert rig.line("Tom").status == "refuge"


def test_a_call_sounds_in_a_drill_and_no_drill_begins_in_an_emergency(tmp_path):
    rig = RecordedRig(tmp_path, **SITE)
    drill = begin_drill(rig)
    rig.send("w2", sos=True)
    rig.act("close", alert=drill.id, outcome="Called off", force=True)
    assert rig.one("sos").state == "raised" and rig.report(1).drills[0].interrupted
    with pytest.raises(Refused, match="a real emergency is open"):
        rig.act("evacuate", drill=True)


def test_a_refuge_mark_from_a_drill_hides_neither_silence_nor_stillness():
    rig = Rig(areas=SITE["areas"], shift={"still_after": 120})
    begin_drill(rig)
    for who in ("Mei", "Tom"):
        rig.act("seen", who=who, place="refuge")
    rig.restart(clean=False)
    rig.run(200, w1=well(20, area="North"), w3=well(600, area="North", motion=0))
    assert {(each.kind, each.person) for each in rig.open() if each.person} == {
        ("silent", "Mei"),
        ("lying_still", "Tom"),
    }
    assert (rig.line("Mei").status, rig.line("Tom").status) == ("missing", "refuge")


def test_an_unanswered_drill_gives_way_to_a_real_warning_with_no_all_clear():
    rig = Rig(**SITE)
    drill = begin_drill(rig)
    first = dict(rig.orders)["w2"]
    rig.send("w2", received=drill.id)
    rig.run(200, w2=well(500, area="North", heart_rate=25))
    latest = {tag: order for tag, order in rig.orders if order["id"] == drill.id}
    assert (latest["w2"]["type"], latest["w3"]["type"]) == ("warn", "evacuate")
    assert latest["w2"]["given"] != first["given"] and not rig.told("all_clear")
