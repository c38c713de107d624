"""What is believed of a device whose clock, spelling, position or numbering is wrong."""

import ast
from itertools import count, cycle
from pathlib import Path

import pytest

from gateway import monitor
from gateway.connectors.native.payloads import ReadingDecoder
from gateway.model.quantities import QUANTITIES
from tests.monitor.messy import blast, north, refuses_firing, site
from tests.monitor.rig import HOUR, MINUTE, Rig, well


def publish(rig, device, payload):
    rig.process(ReadingDecoder(QUANTITIES).decode(device, payload.encode(), rig.time))


def test_no_rule_can_read_a_reading_as_it_came():
    folder = Path(monitor.__file__).parent
    readers = {
        path.relative_to(folder).parts[0]
        for path in folder.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.alias) and node.name == "Reading"
    }
    assert readers == {"belief", "passes.py"}


@pytest.mark.parametrize("reports", [1, 6])
@pytest.mark.parametrize("step", ["check out", "hand on"])
def test_a_slow_clock_hides_nobody_and_names_nobody_wrongly(step, reports):
    rig = site()
    rig.roster(Li="t1", Wu=None)
    rig.run(10 * reports, t1=lambda: north(820, ts=rig.time - 10 * MINUTE))
    rig.act("check_out", who="Li")
    if step == "hand on":
        rig.act("assign", tag="t1", who="Wu")
    wearer = "Wu" if step == "hand on" else "Li"
    rig.send("t1", **north(840, ts=rig.time - 10 * MINUTE, sos=True))
    assert (rig.line(wearer).status, rig.one("sos").person) == ("underground", wearer)
    refuses_firing(rig)
    rig.run(20, t1=lambda: north(840, ts=rig.time - 10 * MINUTE))
    assert "10 min slow" in rig.one("clock").message
    assert rig.send("t1", **north(840, ts=rig.time - 10 * MINUTE)).time == rig.time


def test_a_backlog_is_not_taken_for_a_slow_clock():
    rig = site()
    rig.send("t1", **north(500, ts=rig.time))
    rig.advance(10 * MINUTE)
    ages = count(590, -10)
    times = []
    for _ in range(59):
        ts = rig.time - next(ages)
        times.append(rig.send("t1", **north(500, ts=ts)).time == ts)
        rig.advance(0.5)
    assert (all(times), rig.open("clock")) == (True, [])


@pytest.mark.parametrize("spelling", ["north", "NORTH", " N orth", "Ｎorth"])
def test_an_area_is_the_same_in_any_case_and_spacing(spelling):
    rig = site()
    rig.run(20, t1=north(845, area=spelling))
    refuses_firing(rig)
    assert (rig.line("t1").area, rig.told("evacuate"), rig.open("place")) == ("North", ["t1"], [])
    rig.act("evacuate", area=spelling)
    assert rig.one("evacuation").area == "North"


def test_an_area_that_the_site_lacks_is_anywhere_until_it_is_opened():
    rig = site()
    rig.run(20, t1=north(100, area="East"))
    refuses_firing(rig)
    assert ("'East'" in rig.one("place").message, rig.told("evacuate")) == (True, ["t1"])
    rig.act("face", area="East", position=120, new=True)
    rig.run(90, t1=north(100, area="East"))
    blast(rig, "fire")
    assert not rig.open("place")


def test_with_no_areas_declared_a_name_with_no_face_may_be_a_misspelling():
    rig = Rig()
    rig.act("face", area="North", position=850, new=True)
    rig.run(20, t1=north(845, area="Nrth"))
    refuses_firing(rig)


def test_a_tag_stays_a_tag_unless_it_is_declared_a_node():
    rig = site()
    rig.send("t1", area="North", position=840)
    rig.run(20, t1={"position": 840, "co": 1})
    refuses_firing(rig)
    rig.renew(areas={"North": {"face": 850}}, devices={"t1": {"kind": "node"}})
    rig.run(20, t1={"position": 840, "co": 1})
    assert rig.monitor.muster().underground == 0


@pytest.mark.parametrize(
    ("positions", "people"), [(range(100, 250, 12), 1), ([-20, 200, 400, 600], 1), ([800, 830] * 9, 0)]
)
def test_a_gas_detector_that_is_carried_is_a_person(positions, people):
    rig = site()
    for position in positions:
        rig.run(170, 170, g1={"area": "North", "position": position, "co": 1})
    assert rig.monitor.muster().underground == people


def cooled(rig, position):
    skins = (max(20.0, 33 - 0.7 * step) for step in count())
    rig.run(5 * MINUTE, t1=lambda: {"position": position, "motion": 0, "body_temp": next(skins)})


def test_a_cooled_tag_that_moves_inside_undoes_a_check_out():
    rig = site()
    rig.roster(Li="t1")
    rig.run(MINUTE, t1=north(-20))
    rig.act("seen", who="Li")
    cooled(rig, -20)
    rig.send("t1", position=840, motion=0, body_temp=20)
    assert rig.line("Li").status == "underground"


def test_a_cooled_tag_that_lies_where_it_was_lost_does_not():
    rig = site()
    rig.roster(Li="t1")
    rig.run(MINUTE, t1=north(840))
    cooled(rig, 840)
    rig.act("check_out", who="Li")
    rig.run(MINUTE, t1={"position": 840, "motion": 0, "body_temp": 20})
    blast(rig, "clear")
    blast(rig, "fire")
    assert rig.line("Li").status == "out"


@pytest.mark.parametrize("position", [600, 15])
@pytest.mark.parametrize("silent_for", [MINUTE, HOUR])
def test_one_reading_from_outside_does_not_find_a_missing_worker(position, silent_for):
    rig = site()
    rig.run(MINUTE, t1=north(position))
    rig.run(silent_for)
    rig.send("t1", **north(-1))
    rig.run(MINUTE)
    assert (rig.line("t1").status, rig.one("silent").position) == ("missing", position)
    rig.run(20, t1=north(-5))
    assert rig.monitor.muster().underground == 0


def test_a_tag_that_lies_still_and_has_never_found_a_pulse_clears_nobody():
    rig = site()
    rig.run(5 * MINUTE, t1=north(100) | {"heart_rate": None, "body_temp": 31, "motion": 0.001})
    assert rig.line("t1").unconfirmed
    refuses_firing(rig)


def test_one_leap_out_of_the_blast_zone_clears_nobody():
    rig = site()
    rig.run(MINUTE, t1=north(600))
    rig.run(10, t1=north(500))
    assert rig.line("t1").unconfirmed
    refuses_firing(rig)


def test_a_second_tag_of_the_same_name_outside_takes_nobody_out():
    rig, places = site(), cycle([840, -20])
    rig.run(MINUTE, t1=north(840))
    for _ in range(60):
        rig.run(5, 5, t1=north(next(places)))
        assert (rig.line("t1").status, rig.line("t1").position) == ("underground", 840)
    assert "two devices may have this name" in rig.one("place").message


@pytest.mark.parametrize("order", ["zone", "gas", "blast"])
def test_a_tag_whose_position_is_old_gets_every_order(order):
    rig = site()
    rig.send("t1", **well(100, area="South"))
    rig.run(16 * MINUTE, t1=well())
    if order == "zone":
        rig.act("evacuate", area="North", zones=[17])
    elif order == "gas":
        rig.send("n1", area="North", position=840, ch4=3)
    else:
        blast(rig, "clear")
    assert [tag for tag, _ in rig.orders] == ["t1"]


def test_a_worn_tag_that_has_lost_its_position_outside_may_have_gone_in():
    rig = site()
    rig.run(MINUTE, t1=north(-10))
    rig.run(3 * MINUTE, t1=well())
    assert (rig.line("t1").status, rig.line("t1").position) == ("underground", None)
    rig.run(20, t1=north(-10))
    assert rig.monitor.muster().underground == 0


@pytest.mark.parametrize("is_numbered", [True, False])
def test_gas_sounds_at_once_from_a_node_that_sends_arrays_and_has_stepped_its_clock_back(is_numbered):
    rig, numbers = site(), count()

    def array(error, ch4):
        for _ in range(3):
            rig.run(10)
        marks = (f'"boot":1,"seq":{next(numbers)},' * is_numbered for _ in range(3))
        items = (f'{{{next(marks)}"ts":{rig.time + error - age},"ch4":{ch4}}}' for age in (20, 10, 0))
        publish(rig, "n1", f"[{','.join(items)}]")

    array(0, 0.1)
    array(-HOUR, 4)
    assert rig.one("gas").severity == "critical"
    for _ in range(5):
        array(-HOUR, 0.1)
    assert (rig.open("gas"), len(rig.open("clock"))) == ([], 1)


@pytest.mark.parametrize("error", [-3, -HOUR])
def test_gas_sounds_from_either_of_two_nodes_that_share_a_name(error):
    rig = site()
    for ch4 in 0.1, 0.1, 4:
        rig.advance(10)
        rig.send("n1", area="North", position=100, ch4=0.1, ts=rig.time)
        rig.send("n1", area="North", position=840, ch4=ch4, ts=rig.time + error)
    assert (rig.one("gas").severity, rig.one("gas").position) == ("critical", 840)


def test_a_frozen_clock_is_reported_and_its_alarms_still_clear():
    rig, levels = site(), cycle([1, 2])
    frozen = rig.time
    rig.run(30, n1={"ts": frozen, "co": 50})
    rig.run(2 * MINUTE, n1=lambda: {"ts": frozen, "co": next(levels)})
    assert (rig.history("gas"), len(rig.open("clock"))) == (["raised", "cleared"], 1)


@pytest.mark.parametrize("second", ["used number", "frozen clock", "frozen clock and no number"])
def test_a_second_press_sounds_whatever_its_number_and_time(second):
    rig = site()
    first = {"sos": True, "ts": rig.time} | ({} if "no number" in second else {"boot": 1, "seq": 5})
    rig.send("t1", **first)
    rig.act("close", alert=rig.one("sos").id, outcome="Safe")
    rig.run(MINUTE)
    changes = {"used number": {"ts": rig.time}, "frozen clock": {"seq": 6}}
    rig.send("t1", **first | changes.get(second, {}))
    assert rig.history("sos") == ["raised", "cleared", "raised"]


@pytest.mark.parametrize(
    "payload",
    [
        '{"position":840,"sos":true,"heart_r',
        '{"position":840,"sos":true,}',
        '{"position":840,"body_temp":ovf,"sos":true}',
        '{"position":840,"sos":2}',
        "{'position': 840, 'sos': True}",
        "{position:840,sos:true}",
    ],
)
def test_a_call_in_a_damaged_payload_sounds_with_its_place(payload):
    rig = site()
    publish(rig, "t1", payload)
    assert rig.one("sos").position == 840


@pytest.mark.parametrize("first", [0, 40])
def test_gas_sounds_from_a_node_that_numbers_afresh_and_has_no_clock(first):
    rig, numbers = site(), count()
    rig.run(HOUR, n1=lambda: {"boot": 1, "seq": next(numbers), "co": 1})
    rig.send("n1", boot=1, seq=first, co=400)
    assert rig.one("gas").severity == "critical"


def test_what_is_wrong_with_a_clock_or_a_place_is_told_in_chinese_too():
    rig = site()
    rig.run(60, t1=lambda: north(820, ts=rig.time - 10 * MINUTE), t2=north(100, area="East"))
    assert "时钟慢了 10 分钟" in rig.one("clock").message_in("zh")
    assert "本工地没有名为 'East' 的区域" in rig.one("place").message_in("zh")


def test_a_twin_outside_does_not_take_out_a_wearer_whose_fix_looks_old():
    rig = site()
    rig.run(MINUTE, 5, t1=lambda: north(-30) | {"ts": rig.time})
    rig.send("t1", **north(110), ts=rig.time - 3 * 86_400)
    rig.run(5, 5, t1=lambda: north(-30) | {"ts": rig.time})
    assert rig.monitor.muster().underground == 1
    rig.run(2 * MINUTE, 5, t1=lambda: north(-30) | {"ts": rig.time})
    assert rig.monitor.muster().underground == 0


@pytest.mark.parametrize("slow_by", [0, 72 * HOUR])
def test_a_twin_elsewhere_does_not_clear_moving_ground(slow_by):
    rig = site()
    for step in range(90):
        rig.advance(5)
        rig.send("s1", area="North", position=800, settlement=80, ts=rig.time - slow_by * (step > 9))
        rig.send("s1", area="North", position=100, settlement=5, ts=rig.time)
        if step > 5:  # by when the name is known to be shared
            totals = [event for event in rig.open("settlement") if "value" in event.details]
            assert [event.position for event in totals] == [800]


@pytest.mark.parametrize(("position", "sounds"), [(800, True), (100, False)])
def test_moving_ground_with_an_old_date_is_an_earlier_survey_only_at_the_same_place(position, sounds):
    rig = site()
    rig.run(30, s1=lambda: {"area": "North", "position": 100, "settlement": 5, "ts": rig.time})
    rig.send("s1", area="North", position=position, settlement=80, ts=rig.time - 72 * HOUR)
    assert bool(rig.open("withdrawal")) == sounds


def test_a_twin_that_is_not_worn_does_not_make_a_wrong_check_out_hold():
    rig, spare = site(), {"area": "North", "position": -30, "heart_rate": None, "motion": 0.001}
    rig.roster(Li="t1")
    for step in range(240):
        rig.advance(5)
        if step == 239:
            rig.act("check_out", who="Li")
        rig.send("t1", area="North", position=300)
        rig.send("t1", **spare, body_temp=max(20, 33 - step / 3))
    assert rig.line("Li").status == "underground"


def test_gas_in_a_backlog_that_a_newer_reading_overtook_is_marked_late():
    rig, node = site(), {"area": "North", "position": 800}
    rig.run(30, n1=lambda: node | {"co": 2, "ts": rig.time})
    rig.advance(10 * MINUTE)
    rig.send("n1", **node, co=2, ts=rig.time)
    rig.send("n1", **node, co=40, ts=rig.time - 5 * MINUTE)
    assert rig.one("gas").late
