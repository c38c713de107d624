"""The rescue sheet follows people, and drops nobody who may still be trapped."""

import json
from contextlib import closing
from datetime import datetime

import pytest

from gateway.model.commands import Refused
from gateway.model.steps import at_once
from gateway.monitor.rescue_sheet import past_sheet, present_sheet
from gateway.reports.look_back.moment import look_back
from gateway.store.reader import Reader
from tests.monitor.rig import MINUTE, Rig, well
from tests.recorded import RecordedRig

CREW = {f"t{number}": well(at, area="North") for number, at in enumerate((1150, 1160, 1170, 1181))}
AIR = {"air": {"position": 1100, "area": "North", "o2": 17}, "far": {"position": 9, "area": "East", "co": 0}}


@pytest.fixture
def rig():
    """Two tags fall silent on their own, and then four together. Nobody is known to wear `t3`."""
    rig = Rig()
    rig.roster(Li="t0", Wu="t1", Bo="t2", Al="lone", Ed="east", New=None)
    rig.run(MINUTE, **CREW, **AIR, lone=well(120, area="North"), east=well(300, area="East"))
    rig.run(3 * MINUTE, **CREW, **AIR)
    rig.run(MINUTE, **AIR)
    return rig


def sheet(rig):
    return at_once(present_sheet(rig.monitor, rig.one("trapped")))


def names(people):
    return sorted(each.name or each.tag for each in people)


def walk_out(rig, tag):
    rig.walk(tag, CREW[tag]["position"], -40, AIR, area="North")


def test_others_who_are_missing_are_listed_apart(rig):
    found = sheet(rig)
    assert (names(found.people), names(found.others)) == (["Bo", "Li", "Wu", "t3"], ["Al", "Ed"])
    assert ([area.name for area in found.areas], [each.name for each in found.air]) == (["North"], ["air"])


@pytest.mark.parametrize(("tag", "who"), [("t0", "Li"), ("t3", "t3")])
def test_a_tag_that_comes_out_and_is_handed_on_does_not_bring_its_new_wearer(rig, tag, who):
    walk_out(rig, tag)
    rig.act("assign", tag=tag, who="New")
    rig.restart(clean=False)
    rig.walk(tag, -40, 200, AIR, area="North")
    found, event = sheet(rig), rig.one("trapped")
    assert (len(found.people), names(found.out), tag in event.devices) == (3, [who], False)
    assert "New" not in names(found.people)
    assert event.message.startswith("3 people may be trapped")


@pytest.mark.parametrize(
    "commands",
    [
        [("assign", {"tag": "t0", "force": True})],
        [("assign", {"tag": "t0", "who": "New", "force": True})],
        [("assign", {"tag": "spare", "who": "Li", "force": True})],
        [("check_out", {"who": "Li"}), ("check_in", {"who": "Li"})],
        [("roster", {"people": []})],
    ],
)
def test_no_change_at_the_desk_finds_someone_who_is_trapped(rig, commands):
    for do, fields in commands:
        rig.act(do, **fields)
    rig.run(10, **AIR)
    [li] = [each for each in sheet(rig).people if each.name == "Li"]
    assert (li.status, li.position, len(sheet(rig).people)) == ("missing", 1150, 4)
    assert rig.one("trapped").message.endswith("went silent together")


def test_naming_the_wearer_of_a_silent_tag_names_their_row(rig):
    rig.act("assign", tag="t3", who="New", force=True)
    rig.run(10, **AIR)
    assert names(sheet(rig).people) == ["Bo", "Li", "New", "Wu"]


def test_a_second_collapse_with_a_tag_from_the_first_leaves_the_first_sheet_whole(rig):
    walk_out(rig, "t0")
    first = rig.one("trapped").id
    rig.run(2 * MINUTE, **{tag: well(30, area="East") for tag in ("t0", "x", "y")})
    rig.run(2 * MINUTE, **AIR)
    sheets = {
        each.id == first: names(at_once(present_sheet(rig.monitor, each)).people)
        for each in rig.open("trapped")
    }
    assert sheets == {True: ["Bo", "Wu", "t3"], False: ["Li", "x", "y"]}


def test_a_sheet_that_the_first_release_saved_follows_people_too(rig):
    rig.act("assign", tag="t0", who="New", force=True)
    shelf, alert = rig.record.shelves["alerts"], rig.one("trapped").id
    saved = json.loads(shelf[alert])
    for row in saved["members"]["trapped/t0"]["details"]["people"]:
        del row["key"], row["status"]
    shelf[alert] = json.dumps(saved).encode()
    rig.restart(clean=False)
    assert names(sheet(rig).people) == ["Bo", "Li", "Wu", "t3"]


def test_a_call_stays_its_callers(rig):
    rig.send("t0", **CREW["t0"], sos=True)
    rig.act("assign", tag="t0", who="New", force=True)
    assert names(at_once(present_sheet(rig.monitor, rig.one("sos"))).people) == ["Li"]


def test_a_closed_alert_keeps_its_sheet_and_says_who_closed_it(rig):
    alert = rig.one("trapped").id
    rig.act("seen", who="Wu")
    rig.act("close", alert=alert, outcome="Dug out", by="Mei")
    rig.act("assign", tag="t1", who="New")
    rig.restart(clean=False)
    found = past_sheet(rig.monitor, [event for event in rig.events if event.id == alert][-1])
    assert (names(found.people), names(found.out), found.alert.by) == (["Bo", "Li", "t3"], ["Wu"], "Mei")
    oxygen = found.air[0].values["o2"]
    assert (oxygen.value, oxygen.stale, oxygen.severity) == (17, True, "critical")
    for do, fields in ("close", {"outcome": "Late"}), ("acknowledge", {}), ("shelve", {"minutes": 5}):
        with pytest.raises(Refused, match="Mei has already closed"):
            rig.act(do, alert=alert, **fields)
    rig.act("comment", alert=alert, note="Two stretchers")


@pytest.mark.parametrize("spare", [False, True])
def test_someone_whose_tag_is_taken_stays_missing_until_heard_or_seen(rig, spare):
    def alarms():
        return [each.position for each in rig.open("silent") if each.person == "Li"]

    rig.act("assign", force=True, **({"tag": "spare", "who": "Li"} if spare else {"tag": "t0"}))
    assert rig.line("Li").status == "missing"
    rig.act("close", alert=rig.one("trapped").id, outcome="An access point")
    rig.restart(clean=False)
    rig.run(10, **AIR)
    assert (rig.line("Li").status, alarms()) == ("missing", [1150])

    if spare:
        rig.send("spare", **CREW["t0"])
    else:
        rig.act("seen", who="Li")
    rig.run(10, **AIR)
    assert (rig.line("Li").status, alarms()) == ("underground" if spare else "out", [])


def test_looking_back_shows_them_missing_too(tmp_path):
    rig = RecordedRig(tmp_path)
    rig.roster(Li="t0")
    rig.run(MINUTE, **CREW, **AIR)
    rig.run(2 * MINUTE, **AIR)
    rig.act("assign", tag="t0", force=True)
    rig.act("close", alert=rig.one("trapped").id, outcome="An access point")
    rig.run(10, **AIR)
    [alarm] = [each for each in rig.open("silent") if each.person == "Li"]
    assert names(at_once(present_sheet(rig.monitor, alarm)).people) == ["Li"]
    with closing(Reader(tmp_path)) as reader:
        time = rig.monitor.muster().time
        now = datetime.fromisoformat(time).timestamp()
        moment = look_back(reader, rig.settings, rig.monitor.views().models, now, now)
    assert moment.missing == rig.monitor.muster().missing == 4
