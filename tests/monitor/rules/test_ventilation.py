import random

import pytest

from gateway.config.settings import Settings
from gateway.model.commands import Question, Refused
from tests.monitor.rig import HOUR, MINUTE, Rig


def at(position, area="North"):
    return {"area": area, "position": position}


AREAS = {
    "North": {"face": 800},
    "South": {"face": 600},
    "Adit": {"face": 40, "starts": {"area": "North", "position": 300}},
}
CLEAN = {"co": 2, "o2": 20.9, "no2": 0}
ON, OFF = ({"area": "North", "position": -30, "fan": is_on} for is_on in (True, False))
CREW = {"w1": at(700), "w2": at(20, "Adit"), "w3": at(500, "South")}
OUT = {"w1": at(-20)}


def flow(speed):
    return {"area": "North", "position": 600, "air_speed": speed}


def site(crew=CREW, ventilation=None, **devices):
    rig = Rig(areas=AREAS, ventilation=ventilation or {})
    rig.run(30, **crew, **devices)
    return rig


def go_back(rig, **gas):
    rig.act("close", alert=rig.one("withdrawal").id, outcome="Tested", gas=CLEAN | gas)


def test_a_stopped_fan_warns_at_once_withdraws_later_and_ends_on_a_persons_word():
    rig = site(fan=ON)
    rig.send("fan", **OFF)
    assert (rig.one("ventilation").severity, rig.one("ventilation").areas) == ("warning", ["North", "Adit"])
    assert rig.told("warn") == ["w1", "w2"]
    rig.run(290, fan=OFF, **CREW)
    assert not rig.open("withdrawal")
    rig.run(10, fan=OFF, **CREW)
    assert rig.one("withdrawal").details["sounding"] == ["ventilation"]
    assert set(rig.told("evacuate")) == {"w1", "w2"}
    with pytest.raises(Refused, match="not restored: The fan for"):
        go_back(rig, air_speed=1)
    rig.run(20, fan=ON, **CREW)
    with pytest.raises(Refused, match="only just come back"):
        go_back(rig)
    rig.run(60, fan=ON, **CREW)
    assert not rig.open("ventilation")
    assert not rig.told("all_clear")
    with pytest.raises(Refused, match="no sensor measures"):
        rig.act("close", alert=rig.one("withdrawal").id, outcome="Looks fine")
    with pytest.raises(Refused, match="past"):
        go_back(rig, ch4=1.2)
    go_back(rig)
    rig.run(10, fan=ON, **CREW)
    assert set(rig.told("all_clear")) == {"w1", "w2"}
    assert not rig.open()


@pytest.mark.parametrize("runs_for", [20, 3 * MINUTE, 10 * MINUTE])
def test_the_time_without_air_adds_up_over_trips(runs_for):
    rig = site(fan=ON)
    for _ in range(3):
        assert not rig.open("withdrawal")
        rig.run(110, fan=OFF, **CREW)
        rig.run(runs_for, fan=ON, **CREW)
    assert rig.open("withdrawal")


def test_a_trip_is_forgotten_after_a_long_run():
    rig = site(fan=ON)
    for _ in range(2):
        rig.run(200, fan=OFF, **CREW)
        rig.run(16 * MINUTE, fan=ON, **CREW)
    cleared = [each.details for each in rig.events if each.state == "cleared"]
    assert [(each["lost_s"], each["trips"]) for each in cleared] == [(200, 1)] * 2
    assert not rig.open()


@pytest.mark.parametrize("how", ["crash", "reload"])
def test_the_clock_runs_on_though_the_relay_spoke_only_once(how):
    rig = site(fan=ON)
    rig.send("fan", **OFF)
    rig.run(20, **CREW)
    rig.restart(10, clean=False) if how == "crash" else rig.renew(areas=AREAS)
    rig.run(280, **CREW)
    assert rig.history("ventilation") == ["raised", "escalated"]
    assert "last word" in rig.one("ventilation").message
    assert rig.open("withdrawal")


def test_a_stop_with_nobody_there_is_quiet_until_someone_walks_in():
    rig = site(OUT, fan=ON)
    rig.run(HOUR, every=30, fan=OFF, **OUT)
    assert (rig.alarms(), rig.orders) == ([], [])
    rig.act("shelve", alert=rig.one("ventilation").id, minutes=60)
    rig.run(10, fan=OFF, w1=at(10))
    assert rig.one("ventilation").state == "escalated"
    assert rig.told("evacuate") == ["w1"]


def test_the_morning_after_a_stop_needs_nobodys_word():
    rig = site(OUT, fan=ON, wind=flow(0.4))
    rig.run(HOUR, every=30, fan=OFF, wind=flow(0), **OUT)
    rig.run(90, fan=ON, wind=flow(0.4), w1=at(10))
    assert (rig.alarms(), rig.open()) == ([], [])
    rig.run(60, fan=ON, wind=flow(0.1), w1=at(10))
    assert (rig.one("ventilation").severity, rig.open("withdrawal")) == ("warning", [])


def test_leaving_in_time_does_not_spare_the_air_test():
    rig = site({"w1": at(10)}, fan=ON)
    rig.run(10, fan=OFF, w1=at(10))
    rig.run(300, fan=OFF, **OUT)
    assert rig.open("withdrawal")


def test_a_site_that_tracks_nobody_is_never_taken_for_empty():
    rig = site({}, fan=OFF)
    assert rig.one("ventilation").severity == "warning"


def test_a_stop_for_a_firing_sounds_nothing_but_tells_those_who_wait_inside():
    waiting = {"w1": at(100)}
    rig = site(waiting, fan=ON)
    rig.act("blast", step="clear", area="North")
    rig.run(2 * MINUTE, fan=OFF, **waiting)
    assert rig.alarms() == []
    assert "w1" in rig.told("warn")
    rig.run(4 * MINUTE, fan=OFF, **waiting)
    assert rig.open("withdrawal")


@pytest.mark.parametrize("answer", ["sensor", "hand", "word"])
def test_a_firing_in_a_heading_withdrawn_for_lack_of_air_needs_methane_or_a_persons_word(answer):
    rig = site({"w1": at(100)}, fan=ON)
    tested = {"area": "North", "position": 790, "gas": {"ch4": 0}, "instrument": "GX", "tester": "Mei"}
    rig.act("air_test", **tested)
    rig.run(6 * MINUTE, fan=OFF, w1=at(100), far=at(600) | {"ch4": 0}, w3=at(100, "South"))
    for area in ("North", "South"):
        rig.act("blast", step="clear", area=area)
    rig.act("blast", step="fire", area="South")
    with pytest.raises(Question, match="methane may have gathered"):
        rig.act("blast", step="fire", area="North")
    if answer == "sensor":
        rig.run(10, near=at(780) | {"ch4": 0})
    elif answer == "hand":
        rig.act("air_test", **tested)
    rig.act("blast", step="fire", area="North", force=answer == "word")
    assert {each.details["phase"] for each in rig.open("blast")} == {"fired"}


@pytest.mark.parametrize("value", [None, "unreadable"])
def test_a_fan_that_has_never_given_a_sound_value_is_unknown(value):
    rig = site(fan=ON | {"fan": value})
    rig.run(10 * MINUTE, **CREW, fan=ON | {"fan": value})
    assert rig.one("ventilation").details["air"] == "unknown"


@pytest.mark.parametrize("signal", [{}, {"fan": ON | {"fan": None}}], ids=["silent", "faulty"])
def test_a_fan_with_no_signal_is_unknown_and_withdraws_nobody(signal):
    rig = site(fan=ON)
    rig.run(10 * MINUTE, **CREW, **signal)
    assert (rig.one("ventilation").severity, rig.one("ventilation").details["air"]) == ("warning", "unknown")
    assert (rig.open("withdrawal"), rig.orders) == ([], [])
    rig.act("shelve", alert=rig.one("ventilation").id, minutes=60)
    rig.send("fan", **OFF)
    assert rig.one("ventilation").state == "raised"


def test_an_outage_of_the_gateway_accuses_no_fan():
    rig = site(OUT)
    rig.run(10 * MINUTE, every=120, fan=ON)
    rig.restart(HOUR)
    rig.run(100, **CREW)
    rig.run(10, fan=ON, **CREW)
    assert rig.history("ventilation") == []


def test_a_backlog_of_a_stop_that_is_over_tells_nobody():
    rig = site(OUT)
    rig.send("fan", **ON, ts=rig.time)
    began = rig.time
    rig.restart(HOUR)
    rig.run(10, **CREW)
    backlog = [OFF | {"ts": began + 60}, ON | {"ts": began + 600}, ON | {"ts": rig.time}]
    rig.process([*(rig.reading("fan", each) for each in backlog), rig.now])
    assert rig.history("ventilation") == []


def test_a_speed_by_hand_stands_in_for_a_dead_signal():
    rig = site(fan=OFF)
    rig.run(6 * MINUTE, **CREW)
    with pytest.raises(Refused, match="give a hand-held air_speed"):
        go_back(rig)
    with pytest.raises(Refused, match="too little"):
        go_back(rig, air_speed=0.1)
    go_back(rig, air_speed=0.4)
    rig.restart(clean=False)
    rig.run(10 * MINUTE, **CREW)
    assert (rig.open("withdrawal"), rig.one("ventilation").details["air"]) == ([], "unknown")
    rig.run(10, fan=OFF, **CREW)
    assert rig.one("ventilation").severity == "warning"


def test_shelving_puts_off_the_withdrawal_but_newcomers_are_still_told():
    rig = site(fan=OFF)
    rig.act("shelve", alert=rig.one("ventilation").id, minutes=20)
    rig.run(19 * MINUTE, fan=OFF, w4=at(50), **CREW)
    assert "w4" in rig.told("warn")
    assert not rig.open("withdrawal")
    rig.run(80, fan=OFF, w4=at(50), **CREW)
    assert rig.open("withdrawal")


def test_retiring_the_sensor_of_a_stopped_fan_restores_no_air():
    rig = site(fan=OFF)
    rig.act("retire", device="fan")
    rig.restart()
    rig.run(5 * MINUTE, new=ON, **CREW)
    assert "taken away" in rig.one("ventilation").message
    rig.act("close", alert=rig.one("ventilation").id, outcome="The new sensor shows it running")
    go_back(rig)
    rig.run(MINUTE, new=ON, **CREW)
    assert not rig.open()


def test_a_replaced_sensor_of_a_running_fan_leaves_nothing_behind():
    rig = site(fan=ON)
    rig.run(3 * MINUTE, new=ON, **CREW)
    rig.act("retire", device="fan")
    assert not rig.open()


def test_a_standby_may_take_over_but_fans_in_series_are_all_needed():
    fans = {"duty": {"serves": ["North", "South"]}, "spare": {"standby_for": "duty"}}
    rig = site(ventilation={"fans": fans}, duty=ON, spare=OFF, booster=ON)
    rig.run(20, duty=OFF, spare=OFF, booster=ON, **CREW)
    rig.run(60, duty=OFF, spare=ON, booster=ON, **CREW)
    assert rig.history("ventilation") == []
    rig.run(40, duty=OFF, spare=OFF, booster=ON, **CREW)
    assert set(rig.told("warn")) == {"w1", "w2", "w3"}
    rig.run(5 * MINUTE, duty=OFF, spare=ON, booster=OFF, **CREW)
    assert (rig.one("ventilation").device, rig.one("withdrawal").areas) == ("booster", ["North", "Adit"])
    with pytest.raises(Refused, match=r"ventilation\.fans"):
        rig.act("retire", device="spare")


def test_a_standby_whose_signal_is_lost_does_not_cover_for_a_stopped_fan():
    rig = site(ventilation={"fans": {"duty": {}, "spare": {"standby_for": "duty"}}}, duty=ON, spare=ON)
    rig.run(2 * MINUTE, duty=ON, **CREW)
    rig.run(6 * MINUTE, duty=OFF, **CREW)
    assert rig.open("withdrawal")


def test_a_listed_fan_that_never_reports_is_missed():
    rig = site(ventilation={"fans": {"fan": {"serves": ["South"]}}})
    rig.run(16 * MINUTE, every=20, **CREW)
    assert rig.one("ventilation").area == "South"


def test_gas_widens_a_withdrawal_for_a_fan_and_keeps_its_areas():
    rig = site(ventilation={"fans": {"fan": {"serves": ["North", "South"]}}, "withdraw_after": 0}, fan=OFF)
    rig.send("gas", area="North", position=700, co=300)
    assert set(rig.one("withdrawal").areas) == {"North", "South", "Adit"}


@pytest.mark.parametrize("every", [2, 10, 60])
def test_gusts_and_lorries_do_not_chatter(every):
    dice, rig = random.Random(every), site(OUT)

    def gusty():
        is_passing = rig.time % 180 < 10
        return flow(dice.uniform(-2, 0) if is_passing else dice.gauss(0.35, 0.07))

    rig.run(20 * MINUTE, every=every, wind=gusty)
    assert rig.history("ventilation") == []


def test_a_speed_that_hovers_at_the_limit_is_one_alert():
    rig = site(wind=flow(0.4))
    for speed in (0.14, 0.16) * 3:
        rig.run(40 if speed < 0.15 else 200, wind=flow(speed), **CREW)
    assert rig.history("ventilation").count("raised") == 1


@pytest.mark.parametrize(
    ("airway", "speed", "air"),
    [
        ({}, 0.15, "low"),
        ({}, 0.16, None),
        ({}, -0.05, "low"),
        ({}, -0.5, "reversed"),
        ({"direction": "negative"}, -0.5, None),
        ({"direction": "negative"}, 0.5, "reversed"),
        ({"direction": "either"}, -0.5, None),
        ({"least_speed": 0}, -0.01, None),
        ({"cross_section": 1}, 0.18, "low"),  # two people need 2 * 5.66 / 60 = 0.189 m³/s
        ({"cross_section": 1}, 0.2, None),
    ],
)
def test_enough_air_is_by_speed_direction_and_volume(airway, speed, air):
    rig = site(ventilation={"areas": {"North": airway}}, wind=flow(speed))
    assert [each.details["air"] for each in rig.open("ventilation")] == [air] * bool(air)


def test_a_stopped_fan_and_its_still_air_are_one_alert_but_a_burst_duct_is_found():
    rig = site(fan=ON, wind=flow(0.4))
    rig.run(MINUTE, fan=OFF, wind=flow(0), **CREW)
    assert rig.one("ventilation").device == "fan"
    rig.run(90, fan=ON, wind=flow(0), **CREW)
    assert rig.one("ventilation").device == "wind"


def test_a_slow_anemometer_does_not_accuse_a_fan_that_has_just_started():
    rig = site({})
    for fan, speed in ((ON, 0.4), (OFF, 0), (ON, 0.4)):
        rig.run(4 * MINUTE, every=60, fan=fan, wind=flow(speed))
    assert {each.device for each in rig.events if each.kind == "ventilation"} == {"fan"}


def test_the_wind_outside_and_a_sites_own_quantity_are_no_ventilation():
    assert not site(mast=flow(0) | {"position": -40}).open()
    rig = Rig(quantities={"air_speed": {"unit": "ft/min"}})
    rig.run(60, wind={"air_speed": 0})
    assert not rig.open()


@pytest.mark.parametrize(
    ("ventilation", "cause"),
    [
        ({"fans": {"a": {"serves": ["Nort"]}}}, "list the area 'Nort'"),
        ({"areas": {"Nort": {}}}, "list the area 'Nort'"),
        ({"fans": {"a": {"standby_for": "b"}}}, "list 'b' under"),
        ({"fans": {"a": {"standby_for": "a"}}}, "as a duty fan"),
        ({"fans": {"a": {}, "b": {"standby_for": "a", "serves": ["North"]}}}, "give `serves` there"),
    ],
)
def test_a_mistyped_name_is_refused(ventilation, cause):
    with pytest.raises(ValueError, match=cause):
        Settings.model_validate({"areas": AREAS, "ventilation": ventilation})


@pytest.mark.parametrize(("good", "bad"), [(ON, OFF), (flow(1), flow(0))])
def test_a_second_device_of_the_same_name_hides_no_lack_of_air(good, bad):
    rig = site(signal=good)
    for _ in range(32):
        rig.send("signal", **bad)
        rig.run(10, signal=good | at(200, "South"), **CREW)
    assert rig.one("withdrawal").areas == ["North", "Adit"]


def test_a_second_device_hides_no_stopped_fan_whose_area_is_misspelt():
    rig, stopped = site(fan=ON), OFF | {"area": "Nrth", "position": 2}
    for _ in range(6):
        rig.send("fan", **stopped)
        rig.run(10, fan=ON | at(400, "South"), **CREW)
    assert rig.one("ventilation").details["air"] == "stopped"


def test_a_stop_is_not_ended_by_a_word_from_another_area():
    rig = site(fan=ON)
    rig.send("fan", **OFF)
    rig.run(310, fan=ON | at(-30, "South"), **CREW)
    rig.restart()
    rig.run(30, fan=ON | at(-30, "South"), **CREW)
    with pytest.raises(Refused):
        go_back(rig)
    go_back(rig, air_speed=1)
    rig.run(6 * MINUTE, fan=ON | at(-30, "South"), **CREW)
    assert not rig.open("ventilation")


def test_with_every_fan_of_a_large_site_stopped_whoever_walks_in_is_soon_warned():
    names = [f"A{number}" for number in range(20)]
    rig = Rig(areas={name: {"face": 500} for name in names})
    fans = {f"fan-{name}": {"area": name, "fan": False} for name in names}
    rig.run(10, w=at(-200, "A0"), **fans)
    rig.run(3, every=1, **{f"w-{name}": at(300, name) for name in names})
    assert len(set(rig.told("warn"))) == len(names)


def test_an_air_test_ends_a_withdrawal_after_the_clock_is_set_back():
    crew = {"w3": at(500, "South")}
    rig = site(crew)
    tested = {"area": "South", "position": 590, "gas": CLEAN, "instrument": "GX", "tester": "Mei"}
    rig.act("air_test", **tested)
    rig.run(310, fan=OFF | {"area": "South"}, **crew)
    rig.time -= HOUR
    rig.run(100, fan=ON | {"area": "South"}, **crew)
    with pytest.raises(Refused, match="no sensor measures"):
        rig.act("close", alert=rig.one("withdrawal").id, outcome="Tested")
    rig.act("air_test", **tested)
    rig.act("close", alert=rig.one("withdrawal").id, outcome="Tested")
    assert not rig.open("withdrawal")
