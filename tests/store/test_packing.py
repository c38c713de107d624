"""The record against a plain list, wherever its readings lie: in rows of format 2, in batches or in packs."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from itertools import count, islice
from random import Random

import pytest

from gateway.config.settings import Settings
from gateway.model.changes import Changes, Replaced
from gateway.model.errors import InputError
from gateway.model.readings import Reading
from gateway.store import batches, old_rows, packing, packs, reader, rollups
from gateway.store.backup import back_up, restore
from gateway.store.holds import add_hold
from gateway.store.maintenance import Maintenance, catch_up
from gateway.store.reader import Reader, Selection, StoredReading
from gateway.store.salvage import damaged_records, set_aside
from gateway.store.schema import FILE_NAME, is_damage, open_to_change
from gateway.store.series import series
from gateway.store.surveys import StoredValues
from gateway.store.writer import Writer
from tests.formats import FOLDER, unpack
from tests.live import tunnelguard
from tests.records import let_pass, query, stored_fields

START, DAY = 1_800_000_000, 86_400
TIMES = [START + after for after in (0, 59.999, 60, 61, 3599, 3600, 7300, DAY, -20 * DAY)]
KEYS = ["co", "settlement", "position", "sos", "test.co"]
SETTINGS = Settings.model_validate({"storage": {"free_gb": 0}})


@pytest.fixture
def small_steps(monkeypatch):
    sizes = {
        (packs, "READINGS_A_STEP"): 12,
        (packs, "READINGS_A_PACK"): 4,
        (batches, "READINGS_A_PART"): 5,
        (old_rows, "IDS_A_STRETCH"): 3,
        (rollups, "ROWS_A_STEP"): 9,
        (reader, "PAGE"): 7,
    }
    for (module, name), size in sizes.items():
        monkeypatch.setattr(module, name, size)


def fields_of(reading):
    fixed = {key: getattr(reading, key) for key in ("boot", "seq", "area", "zone", "score", "core_temp")}
    return {key: value for key, value in (fixed | reading.values).items() if value is not None}


def as_released(folder, readings, indexed):
    """A record in format 2, with only these readings."""
    unpack(FOLDER / "2.sql", folder)
    with closing(sqlite3.connect(folder / FILE_NAME)) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        for table in ("readings", "sqlite_sequence", "documents", "rollups", "blocks", "marks", "holds"):
            database.execute(f"DELETE FROM {table}")
        database.execute('ALTER TABLE readings ADD COLUMN "test.co" REAL')
        for reading in readings:
            database.execute("INSERT OR IGNORE INTO devices (name) VALUES (?)", [reading.device])
            [(device,)] = database.execute("SELECT id FROM devices WHERE name = ?", [reading.device])
            cells = {"time": round(reading.time * 1000), "device": device} | fields_of(reading)
            names, marks = '", "'.join(cells), ",".join("?" * len(cells))
            database.execute(f'INSERT INTO readings ("{names}") VALUES ({marks})', [*cells.values()])
        index = "INSERT INTO reading_index SELECT time / 60000, device, id FROM readings WHERE id <= ?"
        database.execute(index, [indexed])
        database.execute("INSERT INTO documents VALUES ('cursors', 'index', ?)", [b"%d" % indexed])


@dataclass
class Story:
    noise: Random
    kept: list[StoredReading]
    last_id: int = 0

    def __post_init__(self):
        self._numbers = count()

    def arrive(self, most):
        noise, readings = self.noise, []
        for _ in range(noise.randrange(most)):
            keys = noise.sample(KEYS, noise.randrange(3))
            values = {key: key == "sos" or noise.choice([noise.random(), 1.25, 7.0]) for key in keys}
            boot, seq = noise.choice([(None, None), (2**62, next(self._numbers))])
            reading = Reading(noise.choice("abc"), noise.choice(TIMES), 0, values, boot, seq)
            reading.area, reading.zone = noise.choice([(None, None), ("北", 3)])
            reading.score = noise.choice([None, noise.random()])
            readings.append(reading)
            self.last_id += 1
            self.kept.append(StoredReading(self.last_id, reading.time, reading.device, fields_of(reading)))
        return readings

    def correct(self):
        noise = self.noise
        replaced = Replaced(
            noise.choice("abc"), "settlement", tuple(noise.sample(TIMES, 4)), noise.random() < 0.3
        )
        for time in replaced.times:
            same = [
                row for row in self.kept if row[1:3] == (time, replaced.device) and "settlement" in row.fields
            ]
            for row in same if replaced.is_withdrawn else same[:-1]:
                del row.fields["settlement"]
                if not row.fields.keys() & {"seq", *KEYS} - {"position"}:
                    self.kept.remove(row)
        return replaced

    def check(self, folder, is_thinned):
        noise, kept = self.noise, self.kept
        selection = Selection(noise.choice([None, "a", "x"]), *(noise.choice([None, *TIMES]) for _ in "ab"))
        after = noise.randint(0, self.last_id)
        with closing(Reader(folder)) as record:
            assert list(record.readings(Selection())) == kept
            wanted = [
                row for row in kept if selection.device in (None, row.device) and selection.covers(row.time)
            ]
            assert list(record.readings(selection)) == wanted
            assert record.readings_after(after) == [row for row in kept if row.id > after][: reader.PAGE]
            assert record.last_id("readings") >= max((row.id for row in kept), default=0)
            surveyed = [row for row in kept if row.device == "a" and "settlement" in row.fields]
            found = StoredValues(record.database).at("a", "settlement", TIMES[::2])
            assert [each.id for each in found] == [row.id for row in surveyed if row.time in TIMES[::2]]
            if not is_thinned:
                chart = series(record, "a", ["settlement"], START, START + 2 * DAY, 9999)["settlement"]
                minutes = {row.time // 60 * 60 for row in surveyed if row.time >= START}
                values = [
                    [row.fields["settlement"] for row in surveyed if row.time // 60 * 60 == at]
                    for at in sorted(minutes)
                ]
                assert chart.mean == pytest.approx([sum(each) / len(each) for each in values])


def is_kept_longer(row):
    return "settlement" in row.fields or 60 <= row.time - START < 3600


@pytest.mark.parametrize("seed", range(6))
def test_the_record_is_a_list_whatever_happens(tmp_path, small_steps, seed):
    noise = Random(seed)
    story, thinned = Story(noise, []), 0
    if seed % 2:
        as_released(tmp_path, rows := story.arrive(150), noise.randint(0, len(rows)))
        story.check(tmp_path, thinned)
    Writer(tmp_path).close()
    add_hold(tmp_path, START + 60, START + 3600, "A fall", "Ana")
    for _ in range(10):
        with closing(Writer(tmp_path)) as writer, closing(Reader(tmp_path)) as record:
            exporting, exported = record.readings(Selection()), [row.id for row in story.kept]
            first = list(islice(exporting, 3))
            # A round that is cut short, as by a crash, with commits between its steps.
            with closing(Maintenance(tmp_path).round(SETTINGS, 0)) as steps:
                for _ in range(noise.randrange(4)):
                    list(islice(steps, noise.randrange(5)))
                    writer.commit(Changes(story.arrive(15)))
            assert [row.id for row in (*first, *exporting)] == exported
            readings = story.arrive(9)
            writer.commit(Changes(readings, replaced=[story.correct() for _ in range(noise.randrange(3))]))
        if noise.random() < 0.12:
            let_pass(tmp_path, 8)
            story.kept = [row for row in story.kept if row.id <= thinned or is_kept_longer(row)]
            thinned = story.last_id
        story.check(tmp_path, thinned)


def commit(folder, *readings, **others):
    with closing(Writer(folder)) as writer:
        writer.commit(Changes(list(readings), **others))


def while_packs_are_made(monkeypatch, interfere):
    """Once, between a step's reading and its swap."""
    make = packs.make

    def interrupted(*arguments):
        monkeypatch.setattr(packs, "make", make)
        interfere()
        return make(*arguments)

    monkeypatch.setattr(packs, "make", interrupted)


@pytest.mark.parametrize("step", ["packing", "migration", "retention"])
def test_a_value_withdrawn_during_a_step_stays_gone(tmp_path, monkeypatch, step):
    readings = [Reading("a", START + n, 0, {key: 1.0}) for n, key in enumerate(["settlement"] * 2)]
    readings.append(Reading("a", START, 0, {"co": 1.0}))
    as_released(tmp_path, readings, 0) if step == "migration" else commit(tmp_path, *readings)
    if step == "retention":
        catch_up(tmp_path)
    withdrawal = [Replaced("a", "settlement", (START,), is_withdrawn=True)]
    while_packs_are_made(monkeypatch, lambda: commit(tmp_path, replaced=withdrawal))

    let_pass(tmp_path, 8)

    assert stored_fields(tmp_path, "id") == [(2,)]


def test_a_hold_added_during_a_step_of_retention_counts(tmp_path, monkeypatch):
    commit(tmp_path, *(Reading("a", START + n, 0, {"co": 1.0}) for n in range(3)))
    catch_up(tmp_path)
    while_packs_are_made(monkeypatch, lambda: add_hold(tmp_path, START + 1, START + 2, "A fall", "Ana"))

    let_pass(tmp_path, 8)

    assert stored_fields(tmp_path, "id") == [(2,)]


def test_two_who_pack_at_once_double_nothing(tmp_path, monkeypatch):
    commit(tmp_path, Reading("a", START, 0, {"co": 1.0}))
    while_packs_are_made(monkeypatch, lambda: catch_up(tmp_path))

    catch_up(tmp_path)

    assert stored_fields(tmp_path, "id") == [(1,)]


def test_readings_are_packed_within_minutes_and_sooner_when_there_are_many(tmp_path, small_steps):
    Writer(tmp_path).close()
    maintenance, waiting = Maintenance(tmp_path), []
    for minute, arriving in enumerate([1, 1, 1, 1, 1, 1, 20]):
        commit(tmp_path, *[Reading("a", START, 0, {"co": 1.0})] * arriving)
        list(maintenance.round(SETTINGS, 60 * minute))
        waiting += query(tmp_path, "SELECT total(readings) FROM batches")[0]

    assert waiting == [0, 1, 2, 3, 0, 1, 0]


def test_what_is_deleted_leaves_no_trace_in_the_file(tmp_path):
    noise, bodies = Random(0), []
    as_released(tmp_path, [], 0)  # whose file cannot shrink
    commit(tmp_path, *(Reading("a", START, 0, {"heart_rate": noise.random()}) for _ in range(3000)))
    bodies += query(tmp_path, "SELECT body FROM batches")
    catch_up(tmp_path)
    bodies += query(tmp_path, "SELECT body FROM packs LIMIT 20")

    let_pass(tmp_path, 8)

    file = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert not any(body[at : at + 24] in file for (body,) in bodies for at in range(0, len(body) - 24, 999))


def test_a_full_disk_migrates_before_it_deletes(tmp_path, monkeypatch):
    as_released(tmp_path, [Reading("a", START + n, 0, {"co": 1.0}) for n in range(3000)], 3000)
    query(tmp_path, "VACUUM")
    query(tmp_path, "INSERT INTO marks VALUES (-86400, 3000)")
    monkeypatch.setattr("shutil.disk_usage", lambda _: type("Usage", (), {"free": 0}))

    let_pass(tmp_path, 0, storage={"free_gb": 40e-6})

    assert len(stored_fields(tmp_path)) == 3000
    with closing(open_to_change(tmp_path)) as database:
        assert not packing.is_migrating(database)


def test_a_released_backup_is_restored_and_gives_its_room_back_once_it_is_packed(tmp_path):
    as_released(tmp_path, [Reading("a", START + n, 0, {"co": 1.0}) for n in range(9000)], 9000)
    restored = tmp_path / "restored"

    copy = restore(restored, tmp_path / FILE_NAME, lambda steps, _: steps)
    catch_up(restored)

    assert copy.readings == 9000
    assert stored_fields(restored, "id", "co") == stored_fields(tmp_path, "id", "co")
    assert (restored / FILE_NAME).stat().st_size < copy.bytes / 2


@pytest.mark.parametrize("table", ["batches", "packs"])
def test_damaged_readings_are_an_error_and_reach_no_backup(tmp_path, table):
    commit(tmp_path, Reading("a", START, 0, {"co": 1.0}))
    if table == "packs":
        catch_up(tmp_path)
    [(body,)] = query(tmp_path, f"SELECT body FROM {table}")
    query(tmp_path, f"UPDATE {table} SET body = ?", body[:-1] + bytes([body[-1] ^ 1]))

    with pytest.raises(sqlite3.DatabaseError, match="readings are damaged") as caught:
        stored_fields(tmp_path)
    assert is_damage(caught.value)
    with pytest.raises(InputError, match="is damaged, so no copy"):
        back_up(tmp_path, tmp_path / "copy", 0, lambda steps, _: steps)


def test_a_record_that_was_set_aside_exports_all_but_its_damaged_packs_and_batches(tmp_path):
    noise = Random(0)
    for step in range(6):
        times = range(START + 900 * step, START + 900 * (step + 1))
        commit(tmp_path, *(Reading("a", time, 0, {"co": noise.random()}) for time in times))
        if step < 4:
            catch_up(tmp_path)
    query(tmp_path, "UPDATE packs SET body = zeroblob(length(body)) WHERE after = 0")
    query(tmp_path, "UPDATE batches SET body = zeroblob(length(body)) WHERE after = 3600")
    query(tmp_path, "PRAGMA wal_checkpoint(TRUNCATE)")
    # A page that SQLite itself cannot read: that of the third pack.
    [(page, size)] = query(
        tmp_path, "SELECT pageno, pgsize FROM dbstat WHERE name = 'packs' AND path = '/002/'"
    )
    with (tmp_path / FILE_NAME).open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(bytes(size))
    set_aside(tmp_path)

    exported = tunnelguard("export", "readings", "--data", *damaged_records(tmp_path))

    assert len(exported.stdout.splitlines()) == 1 + 3 * 900
    assert exported.returncode == 2
    assert (
        "Up to 2,700 of its readings, from 2027-01-15T08:00:00.000Z to 2027-01-15T09:14:59" in exported.stderr
    )
