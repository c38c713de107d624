"""The place that the gateway is given outranks the one built into a node."""

from contextlib import closing

import pytest

from gateway.model.commands import Question, Refused
from gateway.reports.places import FixedPlaces
from gateway.store.reader import Reader
from gateway.store.writer import Writer
from tests.monitor.operations.test_calibration import air, device
from tests.monitor.rig import MINUTE, Rig, well

AREAS = {"North": {"face": 900, "chainage": "ZK7+000"}, "South": {"face": 500}}


def site(**listed):
    return {"areas": AREAS, "devices": {"n1": {"area": "North", **listed}} if listed else {}}


def placed(**listed):
    rig = Rig(**site(**listed))
    rig.run(30, n1=air())
    return rig


def test_a_move_outranks_the_node_and_the_disagreement_is_shown():
    rig = placed()
    rig.act("move_device", device="n1", position="ZK7+460")
    rig.restart(clean=False)
    rig.run(20, n1=air(150))
    assert (rig.one("gas").position, rig.one("place_differs").severity) == (460, "advisory")
    assert device(rig).own_place.position == 400
    places = rig.monitor.views().devices.history("n1").places
    assert [(each.position, each.by) for each in places] == [(460, "Ana"), (400, None)]
    rig.run(20, n1=air(position=460))
    assert not rig.open("place_differs")


def test_the_newer_of_the_settings_and_a_command_stands():
    rig = placed(position=450)
    assert device(rig).position == 450 and rig.open("place_differs")
    with pytest.raises(Question, match="out of North, into South"):
        rig.act("move_device", device="n1", area="south", position=100)
    rig.act("move_device", device="n1", area="south", position=100, force=True)
    rig.restart()
    rig.run(10, n1=air())
    assert (device(rig).area, device(rig).position) == ("South", 100)
    rig.renew(**site(position=500))
    rig.run(10, n1=air())
    assert (device(rig).area, device(rig).position) == ("North", 500)
    rig.renew(**site())
    rig.run(10, n1=air())
    assert device(rig).position == 400 and not rig.open("place_differs")


def test_settings_that_a_known_node_contradicts_leave_its_place_in_doubt_until_a_person_says():
    rig = placed()
    rig.restart(**site(position=100))
    rig.run(10, n1=air(), w1=well(400, area="North"))
    assert rig.one("place_differs").severity == "warning"
    rig.run(10, n1=air(150))
    assert "w1" in [tag for tag, _ in rig.orders]
    rig.act("move_device", device="n1", position=400)
    assert not rig.open("place_differs")


def test_old_readings_keep_their_place_and_show_no_air_at_the_new_one():
    rig = Rig(**site())
    rig.send("n1", **air(ts=rig.time))
    rig.advance(4)
    rig.act("move_device", device="n1", position=600)
    assert device(rig).values["co"].stale
    late = rig.send("n1", **air(30, ts=rig.time - 2))
    assert (late.position, rig.one("gas").position, device(rig).position) == (400, 400, 600)
    assert device(rig).values["co"].stale
    rig.run(5 * MINUTE, n1=air())
    assert rig.one("gas").position == 400


@pytest.mark.parametrize("co", [30, 150])
@pytest.mark.parametrize("by_settings", [False, True])
def test_clean_air_at_the_new_place_clears_no_alarm_at_the_old(co, by_settings):
    rig = placed(position=400)
    rig.run(20, n1=air(co))
    if by_settings:
        rig.renew(**site(position=600))
    else:
        rig.act("move_device", device="n1", position=600)
    rig.run(10, n1=air(co))
    rig.run(10 * MINUTE, n1=air())
    assert [(each.position, each.details["closable"]) for each in rig.open("gas")] == [(400, True)]


def test_a_report_gives_the_place_of_its_own_time(tmp_path):
    rig = placed()
    for position in (410, 440):
        rig.advance(MINUTE)
        rig.act("move_device", device="n1", position=position)
    with closing(Writer(tmp_path)) as writer:
        writer.commit(rig.monitor.save_everything())
    with closing(Reader(tmp_path)) as reader:
        reports = [FixedPlaces(reader.database, rig.settings, rig.time + ago) for ago in (-90, -30, 30)]
    assert [places.of("n1", "North").position for places in reports] == [400, 410, 440]


def test_many_moves_make_it_no_tag_and_no_twin():
    rig = placed()
    for position in range(460, 900, 60):
        rig.act("move_device", device="n1", position=position)
        rig.run(10, n1=air(position=position - 60))
        rig.run(10, n1=air(position=position))
    assert device(rig).kind == "node" and rig.alarms() == []


def test_a_twin_of_a_placed_node_sounds_where_it_is_and_does_not_flood():
    rig = placed(position=400)
    for _ in range(30):
        rig.run(5, every=5, n1=air(150, position=800))
        rig.run(5, every=5, n1=air())
    assert rig.one("gas").position == 800
    assert rig.history("place_differs").count("raised") == 1


@pytest.mark.parametrize(
    ("given", "refusal", "why"),
    [
        ({"device": "w1", "position": 10}, Refused, "is a tag"),
        ({"device": "n9", "position": 10}, Refused, "n9"),
        ({"device": "n1", "position": 10, "area": "East"}, Refused, "East"),
        ({"device": "n1", "position": 1e9, "force": True}, Refused, "past the end"),
        ({"device": "n1", "position": 4600}, Question, "beyond the face"),
        ({"device": "n1", "position": 46}, Question, "from 400 m to 46 m"),
    ],
)
def test_a_wrong_move_is_turned_down(given, refusal, why):
    rig = placed()
    rig.send("w1", **well(10, area="North"))
    with pytest.raises(refusal, match=why):
        rig.act("move_device", **given)
    assert device(rig).position == 400
