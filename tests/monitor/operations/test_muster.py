"""Who is underground, and their welfare."""

import pytest

from gateway.model.commands import Refused
from gateway.model.steps import at_once
from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, well

NORTH = {"face": 850, "stretches": [{"name": "Excavation", "start": 0, "end": 30, "behind_face": True}]}


def test_the_muster_counts_people_by_the_portal_and_not_spare_tags():
    rig = Rig()
    rig.roster(Li="t1", Wu="t2", Ma=None)
    rig.run(30, t1=well(10), t2=well(-10), stray=well(20), spare={"position": -10})
    lines = [(line.name, line.tag, line.status) for line in rig.monitor.muster().people]
    assert lines == [
        (None, "stray", "underground"),
        ("Li", "t1", "underground"),
        ("Ma", None, "out"),
        ("Wu", "t2", "out"),
    ]
    rig.send("t1", **well(-2))
    assert rig.monitor.muster().underground == 1


def test_a_place_is_told_from_a_face_that_advances():
    rig = Rig(areas={"North": NORTH})
    rig.send("t1", **well(830, area="North"))
    assert (rig.line("t1").to_face, rig.line("t1").stretch) == (20, "Excavation")
    rig.act("face", area="North", position=870)
    rig.restart(clean=False)
    assert (rig.line("t1").to_face, rig.line("t1").stretch) == (40, None)


@pytest.mark.parametrize("metres_a_second", [0.1, 1.5, -8])
def test_a_crash_forgets_little_of_where_someone_had_got_to(metres_a_second):
    for seconds in range(1, 75, 6):
        rig = Rig()
        for second in range(seconds):
            rig.run(1, 1, t1=well(position := 900 + metres_a_second * second))
        rig.restart(clean=False)
        assert abs(rig.line("t1").position - position) < 20


def test_a_crash_leaves_a_recent_position_of_a_tag_that_sends_it_apart_from_the_pulse():
    rig = Rig()
    for _ in range(60):
        rig.run(5, 5, t1={"heart_rate": 80})
        rig.run(5, 5, t1={"position": 800})
    rig.restart(clean=False)
    assert rig.line("t1").position_age_s <= 70


def test_one_wild_position_takes_nobody_out_or_misleads_the_search():
    rig = Rig()
    rig.run(30, t1=well(800))
    rig.send("t1", **well(-10))
    rig.run(MINUTE)
    assert (rig.line("t1").status, rig.one("silent").position) == ("missing", 800)


def test_metres_along_one_heading_are_not_carried_into_another():
    rig = Rig()
    rig.send("t1", **well(100, area="North"))
    rig.send("t1", **well(area="South"))
    assert (rig.line("t1").area, rig.line("t1").position) == ("South", None)


def test_a_tag_in_the_lamp_room_does_not_undo_a_check_in():
    rig = Rig()
    rig.roster(Li="t1")
    rig.run(30, t1={"position": -20})
    rig.act("check_in", who="li")
    rig.restart(clean=False)
    rig.run(MINUTE, t1={"position": -20})
    assert (rig.line("Li").status, rig.line("Li").position) == ("underground", None)
    rig.run(30, t1=well(5))
    rig.run(30, t1=well(-5))
    assert rig.line("Li").status == "out"


def test_a_spare_tag_that_is_yet_to_be_carried_in_takes_nobody_out():
    rig = Rig()
    rig.roster(Li="t1")
    rig.run(30, t1=well(500), t2={"position": -20})
    rig.act("assign", tag="t2", who="Li")
    rig.run(MINUTE, t2={"position": -20})
    assert (rig.line("Li").status, rig.line("Li").position, rig.line("Li").tag) == ("underground", 500, "t2")


def test_giving_up_a_tag_or_leaving_the_roster_takes_nobody_out():
    rig = Rig()
    rig.roster(Li="t1")
    rig.send("t1", **well(500))
    rig.roster(Wu="t1")
    rig.act("assign", tag="t1")
    assert (rig.line("Li").status, rig.line("Li").tag, rig.line("Wu").status) == ("underground", None, "out")


def test_a_check_out_holds_against_a_backlog_but_not_against_a_worker_who_is_still_inside():
    rig = Rig()
    rig.roster(Li="t1")
    rig.send("t1", **well(500))
    rig.run(5 * MINUTE)
    rig.act("check_out", who="t1")
    rig.send("t1", **well(400, ts=rig.time - MINUTE))
    assert (rig.line("Li").status, rig.open()) == ("out", [])
    rig.send("t1", **well(300))
    assert rig.line("Li").status == "underground"


def test_a_visitor_needs_no_tag_and_is_dropped_a_day_after_leaving():
    rig = Rig(areas={"North": NORTH})
    rig.act("visitor", name="Dr Chen", host="Li", area="North")
    rig.roster(Li=None)
    assert (rig.line("Dr Chen").status, rig.line("Dr Chen").role) == ("underground", "Visitor of Li")
    rig.act("seen", who="Dr Chen")
    assert (rig.line("Dr Chen").status, rig.line("Dr Chen").seen) == ("out", "muster_point")
    rig.run(DAY + HOUR, HOUR)
    assert [line.name for line in rig.monitor.muster().people] == ["Li"]


def test_someone_in_a_refuge_is_underground_and_accounted_for_until_they_leave_it():
    rig = Rig()
    rig.run(30, t1=well(500))
    rig.act("seen", who="t1", place="refuge")
    rig.run(10 * MINUTE)
    assert (rig.line("t1").status, rig.monitor.muster().underground, rig.events) == ("refuge", 1, [])
    for position in 490, 480, 470:
        rig.send("t1", **well(position))
    assert rig.line("t1").status == "underground"


def test_nothing_is_kept_of_the_body_of_someone_who_has_left_the_roster():
    rig = Rig()
    rig.roster(Li="t1")
    rig.run(3 * MINUTE, t1=well(-5, co=1))
    key = rig.line("Li").key
    rig.roster()
    assert [shelf for shelf, documents in rig.record.shelves.items() if key in documents] == ["former_people"]


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ({"do": "check_out", "who": "Li"}, r"could be any of .*id 1.*id 2"),
        ({"do": "check_out", "who": "Nobody"}, "nobody has"),
        ({"do": "check_in", "who": "2", "area": "Nroth"}, "no area is called"),
        ({"do": "retire", "device": "t1"}, "is underground"),
        ({"do": "roster", "people": [{"id": "1", "name": "A"}] * 2}, "two people"),
    ],
)
def test_a_doubtful_command_is_refused(command, reason):
    rig = Rig()
    rig.act("roster", people=[{"id": "1", "name": "Li", "tag": "t1"}, {"id": "2", "name": "Li"}])
    rig.send("t1", **well(10))
    with pytest.raises(Refused, match=reason):
        rig.act(**command)


def test_lying_still_first_asks_the_wearer_and_then_sounds():
    rig = Rig()
    rig.run(4 * MINUTE, t1=well(100, motion=0), outside=well(-5, motion=0))
    assert (rig.one("lying_still").severity, set(rig.told("warn"))) == ("advisory", {"t1"})
    rig.send("t1", answered=rig.one("lying_still").id)
    assert not rig.open()
    rig.run(6 * MINUTE, t1=well(100, motion=0))
    rig.restart()
    assert rig.one("lying_still").severity == "warning"
    rig.send("t1", **well(100))
    assert not rig.open()


def test_the_next_wearer_of_a_tag_has_not_been_lying_still():
    rig = Rig()
    rig.roster(Li="t1", Wu=None)
    rig.run(6 * MINUTE, t1=well(100, motion=0))
    rig.act("assign", tag="t1", who="Wu", force=True)
    rig.run(MINUTE, t1=well(100, motion=0))
    assert not rig.open()


def test_batteries_too_low_for_the_shift_share_a_warning_that_ends_at_the_portal():
    rig = Rig()
    rig.run(MINUTE, t1=well(5, battery=30), t2=well(battery=20), t3=well(5, battery=45))
    assert (rig.one("battery").devices, set(rig.told("warn"))) == (["t1", "t2"], {"t1", "t2"})
    rig.act("check_out", who="t2")
    rig.run(MINUTE, t1=well(-5, battery=30), t3=well(5, battery=45))
    assert not rig.open()


def test_a_tag_outside_raises_no_alert_but_says_why_it_is_not_fit_for_the_next_shift():
    def unfit():
        return {each.name: each.unfit for each in at_once(rig.monitor.views().devices.listed()) if each.unfit}

    rig = Rig()
    rig.run(MINUTE, flat=well(-20, battery=2), full=well(-20, battery=39), n1={"ch4": 0, "battery": 30})
    assert (unfit(), rig.open()) == ({"flat": ["battery"]}, [])
    rig.run(3 * MINUTE, flat=well(-20, battery=90), full=well(20, battery=90, body_temp=900))
    assert unfit() == {"full": ["sensor_fault"]}
    rig.run(25 * HOUR, every=25 * HOUR)
    assert unfit()["flat"] == ["unheard"]


def test_each_overstay_sounds_even_over_a_restart_and_ends_with_a_check_out():
    rig = Rig()
    rig.roster(Li=None, Wu=None)
    for name in "Li", "Wu":
        rig.act("check_in", who=name)
        rig.run(HOUR, HOUR)
    rig.restart(down_for=8 * HOUR, clean=False)
    rig.run(MINUTE)
    rig.act("acknowledge", alert=rig.one("overstay").id)
    rig.run(2 * HOUR, HOUR / 2)
    for name in "Li", "Wu":
        rig.act("check_out", who=name)
    rig.run(MINUTE)
    assert rig.history("overstay") == ["raised", "acknowledged", "raised", "escalated", "cleared"]


def test_a_mistyped_area_gets_no_face_and_so_becomes_no_area():
    rig = Rig(areas={"North": NORTH})
    with pytest.raises(Refused, match=r"no area is called Nrth\. The areas are: North"):
        rig.act("face", area="Nrth", position=870)
    rig.act("face", area="South", position=5, new=True)
    rig.act("evacuate", area="South")
    assert rig.one("evacuation").area == "South"


def test_a_device_that_is_retired_while_the_list_is_made_is_left_out():
    rig = Rig(devices={"n1": {"position": 50}})
    rig.run(MINUTE, n1={"co": 0}, n2={"co": 0, "position": 90})
    rig.act("move_device", device="n2", position=120)
    making = rig.monitor.views().devices.listed()
    next(making)
    rig.act("retire", device="n2")
    assert [each.name for each in at_once(making)] == ["n1"]
