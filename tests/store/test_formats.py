"""Records that earlier versions wrote. `tests/formats.py` says how they are made."""

import json
from contextlib import closing

import pytest

from gateway.config.models import load_models
from gateway.connectors.notifications.outbox import Progress
from gateway.model.errors import InputError
from gateway.model.readings import Reading, Tick
from gateway.monitor.engine import Memory, Monitor
from gateway.monitor.journal import SavedDict
from gateway.store.backup import back_up, restore
from gateway.store.holds import list_holds
from gateway.store.reader import Reader, Selection
from gateway.store.schema import FILE_NAME, FORMAT
from gateway.store.series import series
from gateway.store.writer import Writer
from tests.formats import FOLDER, SETTINGS, START, unpack
from tests.records import let_pass, query

NOT_THE_MONITORS = {"cursors", "gateway", "notified", "runs", "sequences"}
# A doubt about one reading, which the next settles, and what the saved points show.
WORKED_OUT_AFRESH = {"seems_out", "past_control"}


def holds_all_of(new, old):
    """A field may have been added since."""
    if isinstance(old, dict):
        kept = old.keys() - WORKED_OUT_AFRESH
        return all(key in new and holds_all_of(new[key], old[key]) for key in kept)
    if isinstance(old, list):
        return len(new) == len(old) and all(any(holds_all_of(item, one) for item in new) for one in old)
    return new == old


@pytest.mark.parametrize("number", range(2, FORMAT + 1))
def test_a_stored_record_opens_with_nothing_lost(tmp_path, number):
    unpack(FOLDER / f"{number}.sql", tmp_path)

    with closing(Writer(tmp_path)) as writer, closing(Reader(tmp_path)) as reader:
        shelves = reader.saved()
        memory = Memory(shelves, reader.sequences(), reader.last_id("journal"), "")
        monitor = Monitor(SETTINGS, load_models(SETTINGS), Tick(START + 60, START + 60, 0), memory)
        assert SavedDict("notified", Progress, shelves["notified"])["Ana"].cursor == 3
        saved = monitor.save_everything().documents
        last = {"heart_rate": 86.0, "body_temp": 34.0, "motion": 0.05, "position": 312.5, "sos": False}
        repeat = Reading("w1", START + 60, START + 60, last, 7, 6)
        pulse = Reading("w1", START + 70, START, {"heart_rate": 99.0}, 7, 7)
        changes = monitor.process([repeat, pulse, Tick(START + 70, START + 70, 0)])
        writer.commit(changes)
        assert writer.stored_ranges("w1", 7) == [[0, 7]]
    let_pass(tmp_path, 40)

    for shelf in shelves.keys() - NOT_THE_MONITORS:
        for name, body in shelves[shelf].items():
            assert holds_all_of(json.loads(saved[shelf, name]), json.loads(body)), (shelf, name)
    assert {"sos", "evacuation"} <= {alert.kind for alert in monitor.alerts()["alerts"]}
    assert {person.name for person in monitor.muster().people} - {"Eva"} == {"李伟", "Bo"}
    assert [hold.reason for hold in list_holds(tmp_path)] == ["A drill"]
    assert series(tmp_path, "w1", ["heart_rate"], START, START + 86_400)["heart_rate"].max == [99]


@pytest.mark.parametrize("opener", [Reader, Writer])
def test_a_record_from_before_the_first_release_is_refused_and_left_alone(tmp_path, opener):
    unpack(FOLDER / "2.sql", tmp_path)
    query(tmp_path, "PRAGMA user_version = 1")
    before = (tmp_path / FILE_NAME).read_bytes()

    with pytest.raises(InputError, match="format 1, from before the first release"):
        opener(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_a_stored_record_is_backed_up_and_restored(tmp_path):
    unpack(FOLDER / "2.sql", tmp_path)
    copy, restored = tmp_path / "copy", tmp_path / "restored"

    back_up(tmp_path, copy, 0, lambda steps, _: steps)
    restore(restored, copy, lambda steps, _: steps)

    assert query(tmp_path, "PRAGMA user_version") == [(2,)]
    assert query(restored, "SELECT sum(readings) FROM packs") == [(15,)]
    assert series(restored, "w1", ["heart_rate"], START, START + 600)["heart_rate"].max[-1] == 86
    with closing(Reader(restored)) as reader:
        assert [row.fields["seq"] for row in reader.readings(Selection("w1", START))] == list(range(7))


@pytest.mark.parametrize("number", range(2, FORMAT + 1))
def test_a_new_record_is_laid_out_as_a_stored_one_becomes(tmp_path, number):
    """So that a change of layout comes with a migration."""
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    new.mkdir()
    unpack(FOLDER / f"{number}.sql", old)
    layouts = []
    for folder in (old, new):
        Writer(folder).close()
        columns = "SELECT s.name, c.name FROM sqlite_schema AS s LEFT JOIN pragma_table_info(s.name) AS c"
        layouts.append(set(query(folder, columns)))

    assert layouts[1] <= layouts[0]
