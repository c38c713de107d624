"""The plan's geometry, and what else the page is told of the layout."""

import random
from itertools import combinations

import pytest

from gateway.model.steps import at_once
from tests.monitor.layout.twin_bore import site
from tests.monitor.rig import Rig, well
from tests.worlds.sites import Site


def passage(start, position, end, there, length=25):
    return {
        "starts": {"area": start, "position": position},
        "ends": {"area": end, "position": there, "length": length},
    }


def plan_of(rig):
    return rig.monitor.views().places.plan()


def drawn(rig):
    return {area.name: area for group in plan_of(rig) for area in group.areas}


def spot(area, position):
    share = position / area.metres
    return pytest.approx([a + (b - a) * share for a, b in zip(area.start, area.end, strict=True)], abs=1e-4)


def test_a_twin_bore_lies_side_by_side_with_its_headings_face_to_face():
    rig = site()
    groups = [(group.rows, [area.name for area in group.areas]) for group in plan_of(rig)]
    assert groups == [(2, ["L-west", "L-east", "R-west", "CP2"]), (1, ["Adit"]), (1, ["Through"])]
    areas = drawn(rig)
    assert (areas["L-west"].start, areas["L-east"].start, areas["R-west"].start) == ((0, 0), (1, 0), (0, 1))
    assert areas["R-west"].end[0] == pytest.approx(1400 / 1800, abs=1e-4)
    assert areas["CP2"].start == spot(areas["R-west"], 500)
    assert areas["CP2"].end == spot(areas["L-west"], 505)


def test_the_plan_is_the_same_after_a_restart():
    rig = site()
    before = plan_of(rig)
    rig.restart()
    assert plan_of(rig) == before


@pytest.mark.parametrize(
    "areas",
    [
        {
            "A": {"face": 900, "chainage": "ZK1+000", "beside": {"area": "B", "gap": 20}},
            "B": {"face": 800, "chainage": "YK2+000", "chainage_falls": True},
        },
        {
            "A": {"face": 900},
            "B": {"face": 800},
            "P1": passage("A", 300, "B", 700),
            "P2": passage("B", 400, "A", 600),
        },
    ],
)
def test_bores_from_opposite_ends_are_lined_up_by_chainages_or_passages(areas):
    found = drawn(Rig(areas=areas))
    assert (found["A"].start, found["B"].start, found["B"].end) == ((0, 0), (1, 1), (0.2, 1))


@pytest.mark.parametrize("face", [600, 700])
def test_the_first_bore_stays_on_top_whichever_face_leads(face):
    areas = {"Left": {"face": 650}, "Right": {"face": face}, "CP": passage("Right", 200, "Left", 200)}
    found = drawn(Rig(areas=areas))
    assert (found["Left"].start, found["Right"].start) == ((0, 0), (0, 1))


def test_a_pit_a_drive_and_a_shaft_share_a_row():
    drive = passage("Box", 180, "Shaft", 28, 600) | {"face": 420}
    rig = Rig(areas={"Box": {"kind": "pit"}, "Drive": drive, "Shaft": {"kind": "shaft", "face": 28}})
    areas = drawn(rig)
    assert [(group.rows, group.links) for group in plan_of(rig)] == [(1, [])]
    assert (areas["Box"].end, areas["Shaft"].end) == (areas["Drive"].start, areas["Drive"].end)
    assert areas["Shaft"].start[0] - areas["Shaft"].end[0] > 28 / 808  # long enough to hold its marks


def test_an_area_with_no_face_is_drawn_as_far_as_its_devices():
    rig = Rig()
    assert drawn(rig)[None].metres == 50
    rig.run(30, w1=well(420))
    assert drawn(rig)[None].metres == 450


def tangle(dice):
    """Each area starts at a portal or in an earlier one, and may end in another."""
    areas = {"A0": {"face": 1000}}
    for number in range(1, dice.randrange(2, 14)):
        length = dice.choice([20, 100, 400, 1500])
        area = {"face": length}
        for key in ("starts", "ends"):
            other = dice.choice(list(areas))
            if dice.random() < 0.6 and other != area.get("starts", {}).get("area"):
                area[key] = {"area": other, "position": areas[other]["face"] * dice.choice([0.2, 0.5, 1])}
        if "ends" in area:
            area["ends"]["length"] = length
        areas[f"A{number}"] = area
    return areas


@pytest.mark.parametrize("make", [tangle, lambda dice: Site(dice).areas])
def test_any_layout_is_drawn_whole_joined_up_and_with_no_bore_on_another(make):
    for seed in range(100):
        rig = Rig(areas=make(random.Random(seed)))
        settings, areas = rig.settings.areas, drawn(rig)
        assert areas.keys() == settings.keys(), seed
        for group in plan_of(rig):
            links = [(link.start, link.end) for link in group.links]
            for area in group.areas:
                assert area.start != area.end, seed
                assert all(0 <= x <= 1 and 0 <= row < group.rows for x, row in (area.start, area.end)), seed
                for end, joint in (
                    (area.start, settings[area.name].starts),
                    (area.end, settings[area.name].ends),
                ):
                    if joint and joint.position is not None:
                        there = spot(areas[joint.area], joint.position)
                        assert end == there or (end, there) in links, seed
            bores = {tuple(sorted((a.start, a.end))) for a in group.areas if a.start[1] == a.end[1]}
            for (left, right), (other_left, other_right) in combinations(bores, 2):
                assert left[1] != other_left[1] or right <= other_left or other_right <= left, seed


def test_an_area_tells_its_portals_junctions_and_refuges():
    refuges = {"R1": {"area": "L-west", "position": 1200, "capacity": 8}}
    views = site({"L-east": 810}, refuges=refuges).monitor.views()
    areas = {area.name: area for area in at_once(views.places.areas({}))}
    assert [areas[name].portals for name in ("L-west", "CP2", "Through")] == [[0], [], [0, 700]]
    junctions = [(each.area, each.position, each.open) for each in areas["L-west"].junctions]
    assert junctions == [("L-east", 990, True), ("CP2", 505, False)]
    dead_ends = [
        (name, each.area) for name, area in areas.items() for each in area.junctions if each.dead_end
    ]
    assert dead_ends == [("R-west", "CP2")]
    assert [(each.name, each.position) for each in areas["L-east"].refuges] == [("R1", 600)]
    assert (areas["L-west"].through, areas["CP2"].through, areas["CP2"].dug) == (True, False, 9)


def test_a_closure_has_every_span_of_its_order_and_a_vehicle_outside_in_it_is_shown():
    rig = site(devices={"truck": {"kind": "vehicle"}})
    rig.run(10, truck={"area": "Adit", "position": -30})
    assert at_once(rig.monitor.views().devices.vehicles()) == []
    rig.act("blast", step="clear", area="Adit")
    rig.act("evacuate", area="R-west", zones=[20, 21])
    views = rig.monitor.views()
    spans = {
        each.kind: [tuple(vars(span).values()) for span in each.spans] for each in views.places.closures()
    }
    assert spans["blast"] == [("Adit", None, None), ("Adit", -240, None)]
    assert spans["evacuation"] == [("R-west", 950, 1050)]
    assert [(each.name, each.kind) for each in at_once(views.devices.vehicles())] == [("truck", "vehicle")]
