"""The rate and the forecast of live settlement points."""

from datetime import datetime
from random import Random

import pytest
from pydantic import ValidationError

from gateway.config.settings import Settings
from gateway.model.readings import Reading
from gateway.model.steps import at_once
from gateway.monitor.rules.ground.points import REVIEWS_A_TICK
from gateway.monitor.rules.ground.settlement_series import MOST_LEVELS, Point
from gateway.service.replay import replay
from tests.monitor.rig import DAY, HOUR, MINUTE, START, Rig, models

RATE, FORECAST = "rate", "reaches"  # the details that tell these alerts from that of the total


def story(rig, detail):
    events = [event for event in rig.events if event.kind == "settlement" and detail in event.details]
    # An alarm that nobody answers escalates, and that says nothing new.
    steps = [(event.id, "cleared" if event.state == "cleared" else event.severity) for event in events]
    return [step for _, step in dict.fromkeys(steps)]


def standing(rig, detail):
    return [event for event in rig.open("settlement") if detail in event.details]


def survey(rig, values, every=DAY, point="P1", **payload):
    for value in values:
        rig.advance(every)
        rig.process([rig.now])
        rig.send(point, ts=rig.time, settlement=value, **payload)
        rig.run(1, 1)


def stream(rig, seconds, every, level):
    """A sensor whose level is a function of the seconds that have passed."""
    readings = [
        Reading("P1", rig.time + second, rig.time + second, {"settlement": level(second)})
        for second in range(0, seconds, every)
    ]
    rig.advance(seconds)
    rig.process([*readings, rig.now])


def safety_is_low(rig):
    return rig.monitor.state()["risk"]["p_low"] == 1


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    ("moved", "told"), [(2.0, []), (2.1, ["advisory"]), (2.55, ["warning"]), (3.0, ["critical"])]
)
def test_the_rate_alerts_at_its_shares_down_or_up(way, moved, told):
    rig = Rig()
    survey(rig, [way * 1.1, way * 1.1], every=DAY - 1)
    survey(rig, [way * (1.1 + moved)], every=DAY - 1)
    assert story(rig, RATE) == told
    assert safety_is_low(rig) == (told == ["critical"])
    assert all(event.message.startswith("Heave" if way < 0 else "Settle") for event in standing(rig, RATE))


def test_a_weeks_movement_is_spread_over_the_week_but_a_gap_hides_no_jump():
    rig = Rig()
    survey(rig, [0, 10], every=7 * DAY)
    assert not story(rig, RATE)
    survey(rig, [14], every=HOUR)
    assert story(rig, RATE) == ["critical"]


def test_noise_each_second_trips_nothing_and_a_jump_alerts_on_its_first_reading():
    rig, dice = Rig(), Random(0)
    stream(rig, HOUR, 1, lambda _: dice.gauss(5, 0.6))
    stream(rig, 25 * HOUR, 30, lambda _: dice.gauss(5, 0.6))
    assert not rig.events
    rig.send("P1", settlement=12)
    assert story(rig, RATE) == ["critical"]


def test_a_noisy_creep_at_the_edge_of_a_level_is_one_alert_which_ends_with_it():
    rig, dice = Rig(settlement={"warn_days": 0}), Random(1)
    stream(rig, 3 * DAY, 2 * MINUTE, lambda second: dice.gauss(2.1 * second / DAY, 0.1))
    assert story(rig, RATE) == ["advisory"]
    stream(rig, DAY, 2 * MINUTE, lambda _: dice.gauss(6.3, 0.1))
    assert story(rig, RATE) == ["advisory", "cleared"]


def test_a_glitch_does_not_alert_again_a_day_later():
    rig = Rig()
    stream(rig, 2 * DAY, 30 * MINUTE, lambda second: 15 if second == 5 * HOUR else 1)
    assert story(rig, RATE) == ["critical", "cleared"]
    assert not safety_is_low(rig)


def test_late_and_repeated_rows_raise_nothing_but_fill_the_series():
    rig = Rig()
    rig.send("P1", ts=rig.time, settlement=20)
    for days_ago in [3, 1, 2, 1, 5, 4, 3]:
        rig.send("P1", ts=rig.time - days_ago * DAY, settlement=20 - 1.9 * days_ago)
    assert not rig.events
    rig.run(1, 1)
    assert (story(rig, FORECAST), story(rig, RATE)) == (["warning"], [])


def test_a_corrected_reading_takes_back_all_that_it_raised():
    rig = Rig()
    survey(rig, [22, 22, 22, 222])
    assert story(rig, RATE) == ["critical"]
    rig.send("P1", ts=rig.time - 1, settlement=22.2)
    assert [(event.severity, event.details["value"]) for event in rig.open("settlement")] == [
        ("advisory", 22.2)
    ]
    assert not safety_is_low(rig)


@pytest.mark.parametrize("way", [1, -1])
def test_one_warning_comes_days_ahead_says_when_and_gives_way_to_the_limit(way):
    rig, dice = Rig(), Random(2)
    values = [way * dice.gauss(0.8 * day, 0.25) for day in range(42)]
    survey(rig, values)
    assert story(rig, FORECAST) == ["warning", "cleared"]
    first = next(event for event in rig.events if FORECAST in event.details)
    crossed = START + DAY * (1 + next(day for day, value in enumerate(values) if abs(value) >= 30))
    warned, earliest, reaches, latest = (
        datetime.fromisoformat(time).timestamp()
        for time in (first.time, *(first.details[key] for key in ("earliest", "reaches", "latest")))
    )
    assert crossed - warned >= 5 * DAY
    assert earliest <= reaches <= latest and abs(reaches - crossed) <= 2.1 * DAY
    assert datetime.fromtimestamp(reaches).astimezone().date().isoformat() in first.message


def test_a_warning_ends_when_the_point_has_come_to_rest_and_survives_a_crash_until_then():
    rig = Rig()
    survey(rig, range(10, 25))
    [warning] = standing(rig, FORECAST)
    rig.restart(clean=False)
    rig.run(1, 1)
    assert [event.id for event in standing(rig, FORECAST)] == [warning.id]
    survey(rig, [24] * 10)
    assert story(rig, FORECAST) == ["warning", "cleared"]
    rig.restart(clean=False)
    survey(rig, [27.5])
    assert story(rig, RATE) == ["critical"]


@pytest.mark.parametrize(("behind", "daily", "is_warned"), [(0, 2.0, True), (8, 2.0, False), (8, 2.9, True)])
def test_the_warning_learns_from_earlier_points_unless_this_one_is_faster(behind, daily, is_warned):
    """The earlier ones moved 2 mm a day for ten days, and then stopped."""
    rig = Rig()
    rig.advance(40 * DAY)

    def read(name, start, values):
        times = [START + (start + day) * DAY for day in range(len(values))]
        rig.process([Reading(name, at, at, {"settlement": mm}) for at, mm in zip(times, values, strict=True)])

    for number in range(behind):
        read(f"old {number}", number, [2.0 * min(day, 10) for day in range(30)])
    read("new", 31, [daily * day for day in range(10)])
    rig.run(4, 1)

    assert any(event.device == "new" for event in standing(rig, FORECAST)) == is_warned


def test_a_tick_forecasts_only_a_few_points_and_neighbours_share_the_warning():
    rig, count = Rig(), 2 * REVIEWS_A_TICK
    for days_ago in range(9, -1, -1):
        for number in range(count):
            rig.send(
                f"P{number}", ts=rig.time - days_ago * DAY, position=number, settlement=20 - 2 * days_ago
            )
    for named in REVIEWS_A_TICK, count:
        rig.run(1, 1)
        assert [len(event.devices) for event in standing(rig, FORECAST)] == [named]


def test_a_point_outranks_its_area_and_that_the_site():
    own = {"areas": {"Pit": {"total": 50, "rate": 0}}, "points": {"pipe": {"total": 10}}, "heave": 8}
    rig = Rig(settlement=own, network={"evidence": {}})
    survey(rig, [0, 34], point="wall", area="Pit")
    assert not rig.open("settlement") and not safety_is_low(rig)
    rig.send("pipe", area="Pit", settlement=8.5)
    rig.send("invert", settlement=-8)
    found = [(event.device, event.severity, event.details["limit"]) for event in rig.open("settlement")]
    assert found == [("invert", "critical", 8), ("pipe", "warning", 8.5)]
    assert "heave is past" in rig.one("network_risk").message
    shown = {
        device.name: device.values["settlement"].severity
        for device in at_once(rig.monitor.views().devices.listed())
    }
    assert shown == {"invert": "critical", "pipe": "warning", "wall": None}


def test_new_settings_and_retiring_end_what_no_longer_holds():
    rig = Rig()
    survey(rig, [0, 5, 10, 15, 20])
    assert standing(rig, RATE) and standing(rig, FORECAST)
    rig.renew(settlement={"rate": 0})
    rig.run(1, 1)
    assert not standing(rig, RATE) and not safety_is_low(rig)
    rig.act("retire", device="P1")
    assert not rig.open() and not rig.record.shelves["settlement"]


def test_an_old_survey_makes_no_inspection_stale():
    rig = Rig()
    rig.inspect(indexes={"R11": 0.5})
    rig.send("P1", ts=rig.time - 20 * DAY, settlement=3)
    assert not rig.history("inspection")


def test_the_series_is_bounded_and_keeps_months_in_any_order():
    times = [START + 1000.0 * step for step in range(200 * 86)]
    for order in times, Random(0).sample(times, len(times)):
        point = Point(time=times[-1], level=200)
        for time in order:
            point.keep(time, (time - START) / DAY)
        assert len(point.levels) <= MOST_LEVELS and point.levels == sorted(point.levels)
        assert len(point.daily()) > 100


def test_replay_forecasts_from_the_last_rows_too_whatever_the_batches():
    def events(days, batch):
        rows = [
            Reading(f"P{number}", day * DAY, day * DAY, {"settlement": 12 + number / 9 + 1.5 * day})
            for day in range(days)
            for number in range(6)
        ]
        return [event for each in replay(Settings(), models(), rows, batch) for _, event in each.events]

    whole = events(9, 5000)
    assert whole == events(9, 1) == events(9, 7)
    first = next(event for event in whole if FORECAST in event.details)
    last_day = datetime.fromisoformat(first.time).day - 1
    assert "around day 1" in first.message
    assert first.message in [event.message for event in events(last_day + 1, 5000)]


@pytest.mark.parametrize(
    "wrong",
    [{"rate": -1}, {"rate_advisory": 0.9}, {"points": {"P1": {"total": 0}}}, {"areas": {"A": {"mm": 1}}}],
)
def test_senseless_controls_are_refused(wrong):
    with pytest.raises(ValidationError, match="settlement"):
        Settings(settlement=wrong)
