import json
from contextlib import closing
from random import Random

import pytest
from pydantic import ValidationError

from gateway.config.settings import Settings
from gateway.model.changes import Changes, Entry
from gateway.model.readings import Reading
from gateway.store import packs, retention
from gateway.store.holds import add_hold, is_thinned, release_hold
from gateway.store.maintenance import Maintenance
from gateway.store.reader import Reader, Selection
from gateway.store.schema import FILE_NAME
from gateway.store.series import series
from gateway.store.writer import Writer
from tests.records import let_pass, query

START, HOUR, DAY = 1_800_000_000, 3600, 86_400
INFLUXDB = {"url": "http://127.0.0.1:8086"}  # retention only asks whether there is one
NO_ROOM = {"free_gb": 1e9}


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(retention, "ROWS_A_STEP", 50)
    monkeypatch.setattr(packs, "READINGS_A_STEP", 50)


def minutes(numbers, device="w1", **values):
    return [Reading(device, START + 60 * n, START, values or {"co": 1.0}, boot=7, seq=n) for n in numbers]


def store(folder, *parts, **named):
    with closing(Writer(folder)) as writer:
        return writer.commit(Changes(*parts, **named))


def kept(folder, device="w1"):
    with closing(Reader(folder)) as reader:
        return sorted(reading.fields["seq"] for reading in reader.readings(Selection(device)))


def steps(folder):
    """Of a chart of ten minutes, which shows the finest data that is left, and of one of a day."""
    charts = [series(folder, "w1", ["co"], START, START + length, 9999)["co"] for length in (600, DAY)]
    return [chart.step if chart.time else None for chart in charts]


def alert(number, minute, **fields):
    event = {"device": None, "devices": [], "severity": "warning", "category": "health"} | fields
    return Entry(number, START + 60 * minute, "alert", json.dumps(event))


def test_readings_give_way_to_minutes_and_minutes_to_hours(tmp_path):
    store(tmp_path, minutes(range(130)))
    seen = []
    for days in (6.9, 0.2, 23, 1800):
        let_pass(tmp_path, days)
        seen.append(steps(tmp_path))

    assert seen == [[0, 60], [60, 60], [3600, 3600], [None, None]]
    assert query(tmp_path, "SELECT * FROM rollups") == query(tmp_path, "SELECT * FROM blocks") == []


@pytest.mark.parametrize(
    ("storage", "days"), [({}, 30), ({"minutes_days": 10}, 10), ({"minutes_days": 90}, 30)]
)
def test_readings_are_kept_for_30_days_unless_their_minutes_go_sooner(storage, days):
    assert Settings(storage=storage).storage.readings_days == days


def test_age_runs_from_arrival_whatever_the_clocks_say(tmp_path):
    year = 365 * 1440
    store(tmp_path, minutes([year]))
    let_pass(tmp_path, 6)
    store(tmp_path, minutes([0]))
    # The next start finds the clock ten years on.
    list(Maintenance(tmp_path).round(Settings(), clock=3650 * DAY))
    assert kept(tmp_path) == [0, year]

    let_pass(tmp_path, 2)

    assert kept(tmp_path) == [0]
    assert steps(tmp_path) == [0, 60]


def test_the_amendments_of_an_advisory_keep_no_readings(tmp_path):
    tags = [reading for tag in ("w1", "w2", "w3") for reading in minutes(range(100), tag)]
    advisory = {"severity": "advisory", "category": "environment"}
    entries = [
        alert(1, 0, device="w1", amended=False, **advisory),
        alert(2, 50, device="w1", amended=True, by=None, **advisory),
        alert(3, 50, device="w2", amended=True, by="Ana", **advisory),
        alert(4, 50, device="w3", amended=True),
    ]
    store(tmp_path, tags, entries)

    let_pass(tmp_path, 8)

    assert kept(tmp_path) == list(range(11))
    assert kept(tmp_path, "w2") == kept(tmp_path, "w3") == list(range(40, 61))


def test_slow_data_and_the_readings_around_alerts_outlast_the_rest(tmp_path):
    tags = [reading for tag in ("w1", "w2", "w3") for reading in minutes(range(100), tag)]
    slow = minutes([0], "point", settlement=0.0) + minutes([0], "well", level=2.0)
    entries = [
        alert(1, 30, device="w1"),
        alert(2, 95, devices=["w2", "never heard"]),
        alert(3, 50, device="w3", severity="advisory", category="device"),
        Entry(4, START, "alert", "{spoilt"),
    ]
    store(tmp_path, tags + slow, entries)
    own = {"level": {"unit": "m", "group": "ground"}}

    let_pass(tmp_path, 8, quantities=own)
    assert [kept(tmp_path, tag) for tag in ("w1", "w2", "w3")] == [[*range(20, 41)], [*range(85, 100)], []]

    let_pass(tmp_path, 1825, quantities=own)
    assert [kept(tmp_path, device) for device in ("w1", "w2", "point", "well")] == [[], [], [0], [0]]
    assert len(query(tmp_path, "SELECT * FROM journal")) == 4


def test_what_influxdb_has_yet_to_take_goes_only_to_save_the_disk(tmp_path):
    store(tmp_path, minutes(range(5)), documents={("cursors", "influxdb/readings"): b"2"})

    assert not let_pass(tmp_path, 2000, influxdb=INFLUXDB).is_short_of_room
    assert kept(tmp_path) == [2, 3, 4]

    assert let_pass(tmp_path, 0, influxdb=INFLUXDB, storage=NO_ROOM).is_short_of_room
    assert kept(tmp_path) == []


def test_a_full_disk_spares_the_last_hour_holds_and_alerts(tmp_path):
    store(tmp_path, minutes(range(100)), [alert(1, -9, device="w1")])
    add_hold(tmp_path, START + 50 * 60, START + 52 * 60, "A fall", "Ana")
    let_pass(tmp_path, 0.5)
    store(tmp_path, minutes([200]))

    let_pass(tmp_path, 0.03, storage=NO_ROOM)

    assert kept(tmp_path) == [0, 1, 50, 51, 200]


def test_deleting_early_stops_once_there_is_room(tmp_path, monkeypatch):
    noise = Random(0)
    with closing(Writer(tmp_path)) as writer:
        for first in range(0, 3000, 100):
            writer.commit(Changes([minutes([n], co=noise.random())[0] for n in range(first, first + 100)]))
    let_pass(tmp_path, 1)
    monkeypatch.setattr("shutil.disk_usage", lambda _: type("Usage", (), {"free": 0}))

    maintenance = let_pass(tmp_path, 0, storage={"free_gb": 4e-6})

    left = kept(tmp_path)
    assert 0 < left[0] < 2000
    assert left == list(range(left[0], 3000))
    assert maintenance.is_short_of_room


def test_a_hold_keeps_all_of_its_period_until_it_is_released(tmp_path):
    store(tmp_path, minutes(range(200)))
    hold = add_hold(tmp_path, START, START + 600, "A fall", "Ana")
    assert not is_thinned(tmp_path, START)
    let_pass(tmp_path, 2000)
    assert kept(tmp_path) == list(range(10))
    assert query(tmp_path, "SELECT span, count(*) FROM rollups GROUP BY span") == [(60, 60), (3600, 4)]
    assert is_thinned(tmp_path, START + 900)

    release_hold(tmp_path, hold.id, "Bo")
    let_pass(tmp_path, 0)

    assert kept(tmp_path) == query(tmp_path, "SELECT * FROM rollups") == []


def test_a_deleted_reading_that_is_sent_again_is_confirmed_and_not_stored(tmp_path):
    with closing(Writer(tmp_path)) as writer:
        writer.commit(Changes(minutes([0, 1, 3])))
        let_pass(tmp_path, 8)
        writer.commit(Changes(minutes([4])))

    with closing(Writer(tmp_path)) as writer:
        assert writer.commit(Changes(minutes(range(5)))) == {("w1", 7)}
        assert writer.stored_ranges("w1", 7) == [[0, 4]]
    assert kept(tmp_path) == [2, 4]


def test_the_file_stops_growing(tmp_path):
    storage, sizes = {"readings_days": 1, "minutes_days": 1, "history_days": 1, "free_gb": 0}, []
    for day in range(12):
        store(tmp_path, minutes(range(day * 1440, (day + 1) * 1440)))
        let_pass(tmp_path, 1, storage=storage)
        sizes.append((tmp_path / FILE_NAME).stat().st_size)

    assert sizes[-1] <= sizes[3] * 1.1


@pytest.mark.parametrize("storage", [{"readings_days": 0}, {"readings_days": 90}, {"history_days": 9}])
def test_days_that_make_no_sense_are_refused(storage):
    with pytest.raises(ValidationError, match="_days"):
        Settings(storage=storage)
