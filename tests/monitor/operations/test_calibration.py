"""Test gas is kept apart from the air, and whatever may be air still sounds."""

from contextlib import closing

import pytest

from gateway.config.settings import Settings
from gateway.connectors.influxdb.lines import LineWriter
from gateway.connectors.influxdb.settings import InfluxDB
from gateway.model.changes import Changes
from gateway.model.commands import Question, Refused
from gateway.model.steps import at_once
from gateway.store import rollups
from gateway.store.reader import Reader
from gateway.store.schema import open_to_change
from gateway.store.writer import Writer
from tests.monitor.rig import DAY, MINUTE, Rig, well


def air(co=2, position=400, **more):
    return {"co": co, "ch4": 0, "position": position, "area": "North", **more}


def device(rig, name="n1"):
    return next(each for each in at_once(rig.monitor.views().devices.listed()) if each.name == name)


def under_test(minutes=10, first=None, **settings):
    rig = Rig(areas={"North": {"face": 420}}, **settings)
    rig.send("n1", **air(ts=rig.time, **(first or {})))
    rig.advance(10)
    rig.act("calibrate", device="n1", minutes=minutes)
    return rig


def test_test_gas_sounds_nothing_and_is_logged_with_its_peak():
    rig = under_test(30)
    assert "No other head within 50 m measures" in rig.one("calibration").message
    rig.run(20 * MINUTE, n1=air(2000, gas_alarm=True))
    rig.restart(clean=False)
    rig.run(30, n1=air(900, ch4=None))
    assert device(rig).values["co"].stale
    with pytest.raises(Question, match="still reads"):
        rig.act("end_calibration", device="n1", result="passed")
    rig.run(30, n1=air(gas_alarm=False))
    rig.act("end_calibration", device="n1", result="passed")
    rig.run(MINUTE, n1=air())
    assert rig.alarms() == [] and rig.open() == []
    assert not device(rig).values["co"].stale
    [test] = rig.monitor.views().devices.history("n1").tests
    assert (test.by, test.result, test.peak["co"]) == ("Ana", "passed", 2000)


def test_it_warns_before_it_ends_by_itself_and_gas_left_in_the_head_sounds():
    rig = under_test()
    rig.run(8.5 * MINUTE, n1=air(200))
    assert rig.one("calibration").severity == "warning"
    rig.act("calibrate", device="n1", minutes=10)
    assert rig.one("calibration").severity == "advisory"
    with pytest.raises(Refused, match="120 min at most"):
        rig.act("calibrate", device="n1", minutes=115)
    rig.run(10 * MINUTE, n1=air(200))
    assert not rig.open("gas") and not rig.open("calibration")
    rig.send("n1", **air(200))
    assert rig.one("gas").severity == "critical"
    rig.act("end_calibration", device="n1", result="passed")
    with pytest.raises(Refused, match="not under test"):
        rig.act("end_calibration", device="n1", result="failed")


@pytest.mark.parametrize("step", [-DAY, -5 * MINUTE, DAY])
def test_a_step_of_the_gateways_clock_makes_it_no_longer_or_shorter(step):
    rig = under_test()
    rig.time += step
    rig.run(10)
    rig.run(590, n1=air(200))
    assert not rig.open("gas")
    rig.send("n1", **air(200))
    assert rig.open("gas")


def test_it_ends_while_the_gateway_is_down():
    rig = under_test()
    rig.restart(down_for=11 * MINUTE, clean=False)
    rig.send("n1", **air(200))
    assert rig.open("gas") and not rig.open("calibration")


def test_a_late_reading_from_before_the_start_sounds():
    rig = under_test()
    rig.send("n1", **air(200, ts=rig.time - 8))
    assert rig.open("gas")


def test_an_undated_reading_that_waited_in_the_broker_sounds():
    rig = under_test()
    reading = rig.reading("n1", air(200))
    reading.live = False
    rig.process([reading])
    assert rig.open("gas")


@pytest.mark.parametrize("is_overtaken", [False, True])
def test_late_test_gas_does_not_sound_even_after_a_crash(is_overtaken):
    rig = under_test(2)
    start = rig.time
    rig.run(3 * MINUTE)
    rig.restart(clean=False)
    if is_overtaken:
        rig.send("n1", **air(ts=rig.time))
    for second in (10, 20, 30, 20):
        rig.send("n1", **air(200, ts=start + second))
    assert rig.alarms() == []


def test_a_clock_that_is_set_back_into_the_test_hides_no_gas():
    rig = under_test(2)
    rig.run(3 * MINUTE, n1=lambda: air(ts=rig.time))
    rig.send("n1", **air(200, ts=rig.time - 125))
    assert rig.open("gas")


def test_a_slow_clock_is_allowed_for():
    rig = Rig()
    rig.run(MINUTE, n1=lambda: air(ts=rig.time - 300))
    rig.act("calibrate", device="n1", minutes=2)
    rig.run(2 * MINUTE, n1=lambda: air(200, ts=rig.time - 300))
    assert not rig.open("gas")
    rig.send("n1", **air(200, ts=rig.time - 300))
    assert rig.open("gas")


def test_a_standing_alarm_stays_and_the_head_proves_no_clean_air():
    rig = Rig(areas={"North": {"face": 420}})
    rig.run(30, n1=air(150))
    with pytest.raises(Question, match="an alarm stands"):
        rig.act("calibrate", device="n1", minutes=20)
    rig.act("calibrate", device="n1", minutes=20, force=True)
    rig.run(10 * MINUTE, n1=air(0))
    assert rig.one("gas").severity == "critical"
    with pytest.raises(Refused):
        rig.act("close", alert=rig.one("withdrawal").id, outcome="Clean")


def test_it_is_no_methane_sensor_for_a_firing():
    rig = under_test()
    rig.act("blast", step="clear", area="North")
    rig.run(10, n1=air())
    assert at_once(rig.monitor.views().places.areas({}))[0].blast.no_methane_sensor


@pytest.mark.parametrize(
    ("kind", "values"),
    [("sos", {"sos": True}), ("air_anomaly", {"fire_alarm": True}), ("ventilation", {"fan": False})],
)
def test_all_else_on_the_device_still_sounds(kind, values):
    rig = under_test()
    rig.run(30, n1=air(200, **values))
    assert rig.open(kind) and not rig.open("gas")


def test_a_second_head_covers_the_place_and_sounds():
    rig = under_test()
    rig.run(20, n1=air(200), n2=air(position=390))
    assert rig.one("calibration").details["uncovered"] == []
    rig.run(10, n1=air(200), n2=air(150, position=390))
    assert rig.one("gas").devices in ([], ["n2"]) and rig.one("gas").device == "n2"


@pytest.mark.parametrize("twin", [{"position": 100}, {"boot": 8, "seq": 900}])
def test_a_twin_sounds_and_stops_the_test(twin):
    rig = under_test(first={"boot": 7, "seq": 50})
    rig.run(10, n1=air(150, **twin))
    assert rig.open("gas") and "Gas test stopped" in rig.one("calibration").message


def test_a_head_may_be_restarted_under_test():
    rig = under_test(first={"boot": 7, "seq": 50})
    rig.run(10, n1=air(150, boot=8, seq=0))
    rig.run(10, n1=air(150, boot=8, seq=1))
    assert rig.alarms() == []


def test_a_tag_is_bump_tested_and_its_wearer_gets_no_dose():
    rig = Rig()
    rig.run(30, w1=well(100, co=1))
    rig.act("calibrate", device="w1", minutes=10, kind="bump")
    rig.run(7 * MINUTE, w1=well(100, co=3000))
    rig.run(10 * MINUTE, w1=well(100, co=1))
    assert rig.alarms() == []


def test_a_failed_head_sounds_but_is_unfit_until_it_is_calibrated():
    rig = under_test()
    rig.act("end_calibration", device="n1", result="failed")
    for kind in ("bump", "calibration"):
        rig.restart(clean=False)
        rig.run(20, n1=air())
        assert rig.open("head_unfit") and device(rig).values["co"].stale
        rig.send("n1", **air(30))
        assert rig.open("gas")
        rig.act("calibrate", device="n1", minutes=5, kind=kind, force=True)
        rig.act("end_calibration", device="n1", result="passed", force=True)
    rig.run(10, n1=air())
    assert not rig.open("head_unfit") and not device(rig).values["co"].stale


def test_a_failed_heads_clean_readings_clear_no_alarm():
    rig = under_test()
    rig.act("end_calibration", device="n1", result="failed")
    rig.run(20, n1=air(30))
    rig.run(10 * MINUTE, n1=air(0))
    assert rig.one("gas").details["closable"]


def test_overdue_heads_share_one_advisory_counted_from_when_each_was_first_seen():
    rig = Rig(calibration={"bump_every_days": 7})
    rig.is_listening = False
    rig.run(10, **{f"n{number}": air() for number in range(50)})
    rig.run(6 * DAY, every=DAY)
    rig.run(40, new=air())
    rig.restart(clean=False)
    assert not rig.open("calibration_due")
    rig.run(2 * DAY, every=DAY)
    assert (rig.one("calibration_due").severity, rig.history("calibration_due")) == ("advisory", ["raised"])
    rig.act("calibrate", device="n0", minutes=5, kind="bump")
    rig.act("end_calibration", device="n0", result="passed", force=True)
    rig.run(40)
    assert set(rig.one("calibration_due").details["heads"]) == {f"n{number}" for number in range(1, 50)}


def test_only_a_known_gas_head_is_taken():
    rig = Rig()
    rig.send("t1", air_temp=20)
    for name, why in (("t1", "no gas"), ("n9", "n9")):
        with pytest.raises(Refused, match=why):
            rig.act("calibrate", device=name, minutes=5)


def test_the_record_keeps_test_gas_once_and_apart_from_the_air(tmp_path):
    rig = under_test(first={"boot": 7, "seq": 0})
    rig.act("move_device", device="n1", position=410)
    sent = air(200, boot=7, seq=1, ts=rig.time, air_temp=20)
    for _ in range(2):  # it comes again after a restart
        with closing(Writer(tmp_path)) as writer:
            writer.commit(Changes([rig.send("n1", **sent)]))
            assert writer.stored_ranges("n1", 7) == [[1, 1]]
    with closing(Reader(tmp_path)) as reader, closing(open_to_change(tmp_path)) as database:
        [stored] = reader.readings_after(0)
        assert {"test.co": 200, "position": 410, "own.position": 400}.items() <= stored.fields.items()
        assert rollups.measured_keys(database) == ["score", "core_temp", "position", "air_temp"]
    influxdb = InfluxDB.model_construct(bucket="site", vitals_bucket=None)
    [line] = LineWriter(influxdb, Settings()).by_bucket([], [stored])["site"]
    assert "air_temp=20" in line and "co=" not in line


def test_a_pass_is_questioned_if_the_head_never_showed_the_gas():
    rig = under_test()
    rig.run(MINUTE, n1=air())
    with pytest.raises(Question, match="read no gas past a limit"):
        rig.act("end_calibration", device="n1", result="passed")


def test_retiring_an_unfit_head_that_goes_on_reporting_does_not_make_it_fit():
    rig = under_test()
    rig.act("end_calibration", device="n1", result="failed")
    rig.act("retire", device="n1")
    rig.restart(clean=False)
    rig.run(2 * MINUTE)
    assert not rig.open()
    rig.run(2 * MINUTE, n1=air(0))
    assert rig.one("head_unfit") and device(rig).head.unfit
    rig.act("blast", step="clear")
    assert "no working sensor there measures methane" in rig.one("blast").message


@pytest.mark.parametrize(("queued", "alarms"), [(2, []), (200, ["calibration"])])
def test_after_a_start_the_warning_of_gas_left_waits_for_the_queue(queued, alarms):
    rig = under_test(10)
    rig.run(7 * MINUTE, n1=air(200))
    rig.restart(down_for=2 * MINUTE)
    rig.run(10, n1=air(queued))
    assert rig.alarms() == alarms
