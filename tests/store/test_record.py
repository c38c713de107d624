import asyncio
import sqlite3
import stat
from contextlib import closing

import pytest

from gateway.model.changes import Changes, Entry
from gateway.model.errors import InputError
from gateway.model.readings import Reading
from gateway.store import recorder, writer
from gateway.store.folder import claim
from gateway.store.reader import Reader, Selection
from gateway.store.schema import FILE_NAME
from gateway.store.writer import Writer


def batch(*numbers, device="w1", **values):
    return Changes([Reading(device, seq, seq, values or {"co": 1.0}, boot=7, seq=seq) for seq in numbers])


def stored(folder):
    with closing(Reader(folder)) as reader:
        return [reading.fields["seq"] for reading in reader.readings(Selection())]


def execute(folder, script):
    with closing(sqlite3.connect(folder / FILE_NAME)) as database:
        database.executescript(script)


@pytest.fixture
def record(tmp_path):
    with closing(Writer(tmp_path)) as opened:
        yield opened


@pytest.mark.parametrize("checkpoint_every", [3, 1000])
def test_a_number_is_stored_once_across_restarts(tmp_path, monkeypatch, checkpoint_every):
    monkeypatch.setattr(writer, "CHECKPOINT_EVERY", checkpoint_every)
    for numbers in [(41, 0, 1, 0), (1, 2), (41, 2, 3)]:
        with closing(Writer(tmp_path)) as record:
            record.commit(batch(*numbers))

    assert stored(tmp_path) == [41, 0, 1, 2, 3]
    assert record.stored_ranges("w1", 7) == [[0, 3], [41, 41]]


def test_a_commit_that_fails_leaves_nothing_and_can_be_repeated(record, tmp_path):
    changes = batch(0, 1, device="new", dust=2.5)
    changes.entries = [Entry(1, 0, "alert", "{}")] * 2
    with pytest.raises(sqlite3.IntegrityError):
        record.commit(changes)
    assert stored(tmp_path) == []
    with pytest.raises(AssertionError, match="not stored"):
        record.stored_ranges("new", 7)

    changes.entries.pop()

    assert record.commit(changes) == {("new", 7)}
    assert record.stored_ranges("new", 7) == [[0, 1]]
    assert stored(tmp_path) == [0, 1]


def test_what_is_prepared_is_stored_once_and_confirmed_only_after_its_commit(record, tmp_path):
    record.commit(batch(0))
    changes = batch(0, 1)
    record.prepare(changes.readings)
    with pytest.raises(AssertionError, match="not stored"):
        record.stored_ranges("w1", 7)
    changes.readings += batch(2, device="new").readings + batch(1, 3).readings
    record.prepare(changes.readings)

    assert record.commit(changes) == {("w1", 7), ("new", 7)}
    assert (stored(tmp_path), record.stored_ranges("w1", 7)) == ([0, 1, 2, 3], [[0, 1], [3, 3]])


def test_what_was_prepared_and_then_dropped_is_neither_stored_nor_confirmed(record, tmp_path):
    record.commit(batch(0))
    record.prepare(batch(1, 2).readings)

    record.commit(batch(2, 3))

    assert (stored(tmp_path), record.stored_ranges("w1", 7)) == ([0, 2, 3], [[0, 0], [2, 3]])


@pytest.mark.parametrize("selection", [Selection(), Selection("w1"), Selection(start=0)])
def test_a_reader_gives_all_that_was_stored_when_it_began_and_no_more(record, tmp_path, selection):
    record.commit(batch(0, 4000, 8000))
    with closing(Reader(tmp_path)) as reader:
        rows = reader.readings(selection)
        first = next(rows)
        record.commit(batch(4001, 9000))

        assert [row.time for row in (first, *rows)] == [0, 4000, 8000]


@pytest.mark.parametrize("opener", [Reader, Writer])
@pytest.mark.parametrize(
    ("script", "cause"),
    [("user_version = 999", "newer Tunnelguard"), ("application_id = 1", "not a Tunnelguard")],
)
def test_a_record_that_is_not_ours_to_open_is_refused(record, tmp_path, opener, script, cause):
    execute(tmp_path, f"PRAGMA {script}")

    with pytest.raises(InputError, match=cause):
        opener(tmp_path)


def test_a_folder_is_private_and_has_one_owner_at_a_time(tmp_path):
    folder = tmp_path / "data"
    with claim(folder), pytest.raises(InputError, match="another gateway"), claim(folder):
        pass

    with claim(folder):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


async def test_a_failing_disk_holds_only_the_newest_and_confirms_only_what_it_stores(
    record, tmp_path, monkeypatch
):
    monkeypatch.setattr(recorder, "MOST_HELD_READINGS", 3)
    monkeypatch.setattr(recorder, "RETRY_AFTER", 0.01)
    confirmed, acknowledged, troubles = [], [], asyncio.Queue()
    recording = recorder.Recorder(record, confirmed.append, troubles.put_nowait, pytest.fail)
    running = asyncio.create_task(recording.run())
    execute(tmp_path, "CREATE TRIGGER full BEFORE INSERT ON batches BEGIN SELECT raise(FAIL, 'full'); END")
    for seq in range(10):
        recording.add(batch(seq))
        recording.commit(lambda seq=seq: acknowledged.append(seq))
        assert not await recording.flush()
    assert (await troubles.get(), acknowledged, confirmed) == ("full", list(range(10)), [])

    execute(tmp_path, "DROP TRIGGER full")

    assert await troubles.get() is None
    assert (stored(tmp_path), recording.dropped) == ([7, 8, 9], 7)
    assert (confirmed[0], record.stored_ranges("w1", 7)) == ({("w1", 7)}, [[7, 9]])
    running.cancel()
