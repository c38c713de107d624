"""Looking back at a shift whose every step is known."""

import json
from contextlib import closing
from datetime import datetime

import pytest
from typer.testing import CliRunner

from gateway.cli.main import app
from gateway.model.errors import InputError
from gateway.reports.look_back.moment import look_back
from gateway.store import checkpoints, in_force
from gateway.store.reader import Reader
from gateway.store.standing import Standing
from tests.monitor.rig import DAY, HOUR, START, models, well
from tests.recorded import RecordedRig
from tests.records import let_pass, query
from tests.store.test_first_release import SHOWN, unpack


@pytest.fixture
def rig(tmp_path):
    return RecordedRig(tmp_path, areas={"North": {"face": 500}})


def at(rig, time):
    with closing(Reader(rig.folder)) as reader:
        return look_back(reader, rig.settings, models(), time, rig.time)


def inside(moment):
    return {
        each.name: (each.tag, each.area, each.position) for each in moment.workers if each.status != "out"
    }


def test_people_keep_their_own_places_through_a_handover_a_visit_and_a_check_out(rig):
    rig.roster(Li="w1", Mei=None, Tom=None)
    rig.run(20, w1=well(200, area="North"))
    rig.act("check_in", who="Tom", area="North")
    rig.act("visitor", name="Vera", host="Li")
    rig.advance(10)
    rig.act("assign", tag="w1", who="Mei", force=True)
    rig.advance(10)
    rig.run(30, w1=well(225, area="North"))
    rig.act("check_out", who="Li")
    rig.roster(Mei="w1")

    others = {"Tom": (None, "North", None), "Vera": (None, None, None)}
    assert inside(at(rig, START + 15)) == {"Li": ("w1", "North", 200)}
    assert inside(at(rig, START + 35)) == {"Li": (None, "North", 200), **others}
    assert inside(at(rig, START + 65)) == {"Li": (None, "North", 200), "Mei": ("w1", "North", 225), **others}
    assert inside(at(rig, rig.time)) == {"Mei": ("w1", "North", 225), **others}
    lines = {each.name: each for each in at(rig, START + 65).workers}
    assert (lines["Li"].position_age_s, lines["Vera"].role, lines["Tom"].by) == (55, "Visitor of Li", "Ana")


def test_people_have_the_company_of_that_time(rig):
    rig.act("roster", people=[{"id": "1", "name": "Li", "company": "Acme"}])
    rig.act("check_in", who="Li")
    rig.act("visitor", name="Vera", company="Client")
    rig.advance(20)
    rig.act("roster", people=[{"id": "1", "name": "Li", "company": "Bore"}])
    assert {each.name: each.company for each in at(rig, START + 10).workers} == {
        "Li": "Acme",
        "Vera": "Client",
    }


def test_a_moved_sensor_and_a_face_are_where_they_were(rig):
    rig.run(30, n1={"co": 3, "position": 340, "area": "North"})
    rig.act("move_device", device="n1", position=400)
    rig.act("face", area="North", position=510)
    rig.advance(10)
    rig.run(20, n1={"co": 5, "position": 340, "area": "North"})

    def then(seconds):
        moment = at(rig, START + seconds)
        [node] = moment.nodes
        return moment.areas[0].face, node.position, node.values["co"].value, node.values["co"].stale

    assert [then(25), then(35), then(55)] == [(500, 340, 3, False), (510, 400, 3, True), (510, 400, 5, False)]


def test_what_was_silent_shows_its_age_also_as_minutes_and_hours(rig):
    rig.roster(Li="w1")
    rig.walk("w1", 10, 190, others={"n1": {"co": 3, "position": 340, "area": "North"}}, area="North")
    rig.run(3 * HOUR, every=600)
    let_pass(rig.folder, 0)
    for span, thin in (
        (0, "SELECT 1"),
        (60, "DELETE FROM packs"),
        (3600, "DELETE FROM rollups WHERE span = 60"),
    ):
        query(rig.folder, thin)
        moment = at(rig, START + 2 * HOUR)
        [li], [node] = moment.workers, moment.nodes
        assert (moment.summed_s, li.status, li.position_age_s) == (span, "missing", 2 * HOUR - 50)
        assert (li.position, li.between) == ((150, (40, 190)) if span else (190, None))
        assert node.silent and node.values["co"].stale and moment.unheard_s == 2 * HOUR - 50
        assert "heart_rate" not in moment.model_dump_json()


def test_a_refuge_mark_ends_when_its_wearer_walks_away(rig):
    rig.roster(Li="w1")
    rig.run(20, w1=well(200, area="North"))
    rig.act("evacuate", area="North")
    rig.act("seen", who="Li", place="refuge")
    rig.run(20, w1=well(200, area="North"))
    rig.walk("w1", 200, 140, area="North")
    assert [at(rig, START + time).workers[0].status for time in (15, 35, 55)] == [
        "underground",
        "refuge",
        "underground",
    ]
    assert at(rig, START + 35).closures == rig.monitor.views().places.closures()


def test_a_refuge_mark_ends_with_a_new_evacuation_if_the_old_one_was_elsewhere(tmp_path):
    rig = RecordedRig(tmp_path, areas={"North": {"face": 500}, "South": {"face": 500}})
    rig.run(20, w1=well(200, area="South"))
    rig.act("evacuate", area="North")
    rig.act("seen", who="w1", place="refuge")
    rig.run(20, w1=well(200, area="South"))
    rig.act("evacuate", area="South")
    assert [at(rig, START + time).workers[0].status for time in (35, 40)] == ["refuge", "underground"]


def test_a_drill_closes_nothing_and_its_refuge_mark_does_not_hold_in_a_real_danger(rig):
    rig.run(20, w1=well(200, area="North"))
    rig.act("evacuate", area="North", drill=True)
    rig.act("seen", who="w1", place="refuge")
    rig.run(20, w1=well(200, area="North"))
    rig.send("n1", co=300, position=340, area="North")
    rig.run(10, w1=well(200, area="North"))
    drill, danger = at(rig, START + 35), at(rig, rig.time)
    assert (drill.workers[0].status, drill.closures, drill.alerts[0].is_drill) == ("refuge", [], True)
    assert danger.workers[0].status == "underground"


def test_the_entries_that_are_read_do_not_grow_with_the_record(rig, monkeypatch):
    rig.roster(Li=None)
    for turn in range(30):
        rig.advance(60)
        rig.act("check_out" if turn % 2 else "check_in", who="Li")
    times = [START + 60 * turn + 30 for turn in range(0, 30, 7)]
    before, followed, follow = [at(rig, time) for time in times], [], Standing.follow
    monkeypatch.setattr(checkpoints, "STRETCH", 5)
    let_pass(rig.folder, 0, areas={"North": {"face": 500}})
    monkeypatch.setattr(Standing, "follow", lambda *entry: (followed.append(entry), follow(*entry)))
    assert [at(rig, time) for time in times] == before
    assert len(followed) <= 5 * len(times)


def test_the_settings_are_those_of_that_time(rig):
    rig.run(20, n1={"co": 20, "position": 340, "area": "North"})
    in_force.record(rig.folder, START, rig.settings, models())
    rig.renew(areas={"North": {"face": 520}}, limits={"co": {"warning": 10}})
    in_force.record(rig.folder, rig.time, rig.settings, models())
    found = [at(rig, time) for time in (START + 15, rig.time)]
    assert [(each.areas[0].face, each.nodes[0].values["co"].severity) for each in found] == [
        (500, None),
        (520, "warning"),
    ]


@pytest.mark.parametrize(("time", "why"), [(START + DAY, "has not come yet"), (START - DAY, "holds nothing")])
def test_a_time_outside_the_record_is_refused(rig, time, why):
    rig.run(20, w1=well(200))
    with pytest.raises(InputError, match=why):
        at(rig, time)


def test_the_command_gives_the_muster_that_the_first_release_showed(tmp_path):
    unpack(tmp_path)
    shown = SHOWN["muster"]
    command = ["look-back", datetime.fromisoformat(shown["time"]).isoformat(), "--data", str(tmp_path)]
    found = json.loads(CliRunner().invoke(app, [*command, "--json"], catch_exceptions=False).stdout)

    def facts(people):
        return [[each[key] for key in ("id", "name", "tag", "status", "area", "position")] for each in people]

    assert facts(found["workers"]) == facts(shown["people"])
    assert {alert["id"] for alert in found["alerts"]} == {alert["id"] for alert in SHOWN["alerts"]}
    assert f"{shown['underground']} underground" in CliRunner().invoke(app, command).stdout
