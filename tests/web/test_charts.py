"""A chart's least and greatest values are the record's, whatever the period and whoever wore the tag."""

import json
from contextlib import closing
from random import Random

import pytest

from gateway.config.settings import Settings
from gateway.model.changes import Changes, Entry, Replaced
from gateway.model.readings import Reading
from gateway.model.times import DAY, HOUR, MINUTE
from gateway.store.maintenance import Maintenance
from gateway.store.people import PeopleHistory
from gateway.store.reader import Reader
from gateway.store.tag_history import spans_of_tags
from gateway.store.writer import Writer
from gateway.web import charts
from tests.records import query, stored_fields

START, DAYS = 1_800_000_000, 4
SETTINGS = Settings.model_validate({"storage": {"readings_days": 1, "minutes_days": 3, "history_days": 9}})
# By the finest that is left of the readings, in seconds: the days for which the gateway has run since.
AGES = {0: 0, MINUTE: 2, HOUR: 4}


def age(folder, days):
    maintenance = Maintenance(folder)
    for clock in (0, days * DAY):
        list(maintenance.round(SETTINGS, clock))


def hand_over(times):
    """Each is taken back before it is handed out again."""
    return [
        Entry(
            number,
            time,
            "assignment",
            json.dumps({"tag": "t1", "wearer": f"w{number}" * (number % 2) or None}),
        )
        for number, time in enumerate(times, 1)
    ]


def spans_of(reader, device):
    return spans_of_tags(reader, PeopleHistory(reader), [device])


def extremes(reader, key, spans, start, end, points=360):
    curves = {}
    charts._draw(
        reader, curves, [key], spans, charts.ChartRequest(spans[0].tag, None, start, end, [], points)
    )
    curve = curves.get(key, charts.Curve())
    assert curve.time == sorted(curve.time)
    return {*curve.min, *curve.max}


@pytest.mark.parametrize("finest", AGES)
@pytest.mark.parametrize("seed", range(2))
def test_a_chart_has_its_periods_extremes_and_nothing_of_another_wearer(tmp_path, seed, finest):
    random = Random(seed)

    def near(time):
        return round(time + random.uniform(-1, 1) * random.choice([0, 20, 200, HOUR, 6 * HOUR]), 3)

    out = [round(START + day * DAY + random.uniform(0, HOUR), 3) for day in range(DAYS)]
    handovers = sorted(out + [time + random.choice([5, 900, 8 * HOUR]) for time in out])
    times = list({near(time) for time in handovers for _ in range(30)})
    random.shuffle(times)
    pulses, levels = (dict(zip(times, random.sample(range(9999), len(times)), strict=True)) for _ in "ab")
    readings = [Reading("t1", time, time, {"heart_rate": pulses[time]}) for time in times]
    readings += [Reading("crown", time, time, {"settlement": levels[time]}) for time in times]
    random.shuffle(readings)
    with closing(Writer(tmp_path)) as writer:
        writer.commit(Changes(readings[:-40], hand_over(handovers)))
        age(tmp_path, AGES[finest])
        writer.commit(Changes(readings[-40:]))  # late, and not summed up yet
        for worst in (min, max) * 3:
            time, is_withdrawn = worst(levels, key=levels.get), random.random() < 0.5
            del levels[time]
            if not is_withdrawn:
                levels[time] = random.randrange(9999)
            new = [] if is_withdrawn else [Reading("crown", time, time, {"settlement": levels[time]})]
            writer.commit(Changes(new, replaced=[Replaced("crown", "settlement", (time,), is_withdrawn)]))

    with closing(Reader(tmp_path)) as reader:
        worn = spans_of(reader, "t1")
        cases = [("heart_rate", pulses, [span]) for span in worn] + [("heart_rate", pulses, worn)]
        cases += [("settlement", levels, spans_of(reader, "crown"))] * 3
        for key, record, spans in cases:
            own = {time: value for time, value in record.items() if spans[0].start <= time < spans[-1].end}
            for length in (30, 600, HOUR, 12 * HOUR, DAY, 7 * DAY, 30 * DAY):
                start = round(random.choice([*own] or times) - random.random() * length, 3)
                end = start + length
                shown = extremes(reader, key, spans, start, end, random.choice([2, 30, 360]))
                held = {value for time, value in own.items() if start <= time < end}
                # Of a thinned minute or hour at the period's end, the record cannot tell which part is in it.
                wider = {value for time, value in own.items() if start - finest <= time < end + finest}
                assert shown <= wider, (key, spans, start, length)
                assert not held or min(shown) <= min(held) <= max(held) <= max(shown), (spans, start, length)


def test_what_is_kept_of_a_handover_goes_with_the_rest_of_the_history(tmp_path):
    readings = [Reading("t1", START + at, START + at, {"heart_rate": 60}) for at in range(0, 3 * HOUR, 10)]
    with closing(Writer(tmp_path)) as writer:
        writer.commit(Changes(readings, hand_over([START + HOUR + 90])))

    def kept_after(days):
        age(tmp_path, days)
        tables = (f"rollups WHERE span = {MINUTE}", f"rollups WHERE span = {HOUR}")
        return [
            len(stored_fields(tmp_path)),
            *(len(query(tmp_path, f"SELECT 1 FROM {each}")) for each in tables),
        ]

    assert [kept_after(4), kept_after(6)] == [[6, 60, 3], [0, 0, 0]]


def test_an_hour_that_an_earlier_release_thinned_shows_only_if_it_is_one_wearers(tmp_path):
    pulses = {600: 177, 2 * HOUR + 600: 60, 2 * HOUR + 2400: 90}
    with closing(Writer(tmp_path)) as writer:
        writer.commit(
            Changes([Reading("t1", START + at, START, {"heart_rate": pulses[at]}) for at in pulses])
        )
        age(tmp_path, AGES[HOUR])
        writer.commit(Changes(entries=hand_over([START - DAY, START + 1800, START + 2 * HOUR + 1800])))
    with closing(Reader(tmp_path)) as reader:
        shown = [
            extremes(reader, "heart_rate", [span], START, START + DAY) for span in spans_of(reader, "t1")
        ]
    assert shown == [set(), {177}, set(), set()]
