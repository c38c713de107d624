import asyncio
import random
import shutil
from contextlib import closing, suppress
from functools import partial

import pytest

from gateway.config.models import load_models
from gateway.model.address import Address
from gateway.model.changes import Changes
from gateway.model.commands import Refused
from gateway.model.readings import Reading, Tick
from gateway.monitor.operations.blast_steps import Blast
from gateway.monitor.operations.people import Assign
from gateway.service.gateway import Gateway
from gateway.service.saved_state import load_state
from gateway.store import housekeeping
from gateway.store.salvage import damaged_records, despite_damage
from gateway.store.schema import FILE_NAME
from gateway.store.writer import Writer
from tests.formats import SETTINGS, START, make_record
from tests.records import query, spoil, stored_fields

MODELS = load_models(SETTINGS)
NOWHERE = Address.of_broker("mqtt://127.0.0.1:9")  # these gateways are made, and never run


@pytest.fixture
def record(tmp_path):
    make_record(tmp_path)
    return tmp_path / FILE_NAME


def start(folder):
    make = partial(Gateway, SETTINGS, MODELS, folder, NOWHERE)
    return despite_damage(folder, make, partial(load_state, SETTINGS, MODELS)).monitor


def assert_watching(monitor):
    """Gives the number of the new alert's entry."""
    time = START + 100
    sos = Reading("w1", time, time, {"fall": True, "position": 320.0, "heart_rate": 90.0})
    changes = monitor.process([sos, Tick(time, time, 40), Tick(time + 900, time + 900, 940)])
    monitor.muster(), monitor.state()
    return next(number for number, event in changes.events if event.kind == "fall")


@pytest.mark.parametrize("body", [b'{"half": ', b'{"of another kind": 1}', b"\xff"])
def test_a_spoilt_document_costs_only_itself(record, body):
    folder = record.parent
    [(entries,)] = query(folder, "SELECT count(*) FROM journal")
    readings = stored_fields(folder, "id")
    query(
        folder,
        "UPDATE documents SET body = ? WHERE shelf IN ('faces', 'notified', 'runs', 'sequences')",
        body,
    )

    monitor = start(folder)

    assert {"sos", "evacuation"} <= {alert.kind for alert in monitor.alerts()["alerts"]}
    assert {person.name for person in monitor.muster().people} == {"李伟", "Bo", "Eva"}
    assert query(folder, "SELECT count(*) FROM journal") == [(entries,)]
    assert query(folder, "SELECT reason FROM holds") == [("A drill",)]
    assert stored_fields(damaged_records(folder)[0], "id") == readings


def test_no_number_that_an_output_has_passed_is_given_again(record):
    [(last,)] = query(record.parent, "SELECT max(id) FROM journal")
    spoil(record.parent, "journal")

    assert assert_watching(start(record.parent)) > last
    with closing(Writer(record.parent)) as writer:
        values = {"heart_rate": 86.0, "body_temp": 34.0, "motion": 0.05, "position": 312.5, "sos": False}
        writer.commit(Changes([Reading("w1", START, START, values, 7, seq) for seq in (6, 7)]))
    assert writer.stored_ranges("w1", 7) == [[0, 7]]
    assert [(seq, number > 15) for seq, number in stored_fields(record.parent, "seq", "id")] == [(7, True)]


def test_watching_starts_whichever_page_is_lost_or_wherever_the_file_is_cut(record):
    sound, noise = record.read_bytes(), random.Random(0)
    pages = range(0, len(sound), 4096)
    files = [sound[:at] + noise.randbytes(4096) + sound[at + 4096 :] for at in pages]
    for number, content in enumerate(files + [sound[: at + 100] for at in pages[::8]]):
        folder = record.parent / str(number)
        folder.mkdir()
        (folder / FILE_NAME).write_bytes(content)

        assert assert_watching(start(folder))


@pytest.mark.parametrize("lost", ["alerts", "orders", "blasts", "devices", "people", "presence"])
def test_what_is_left_of_the_state_can_be_worked_with(record, lost):
    query(record.parent, "UPDATE documents SET body = x'00' WHERE shelf = ?", lost)

    monitor = start(record.parent)

    assert assert_watching(monitor)
    for command in (Blast(by="Ana", step="cancel"), Assign(by="Ana", tag="w1")):
        with suppress(Refused):
            monitor.act(command, Tick(START + 2000, START + 2000, 950))
    saved = monitor.save_everything().documents
    standing = [key for key, body in saved.items() if body and b"all_clear" not in body]
    orders, alerts = ({name for kind, name in standing if kind == each} for each in ("orders", "alerts"))
    assert orders <= alerts
    assert [each.of for each in monitor.muster().withdrawals] == ["the whole site", "Pit"]


@pytest.mark.parametrize(("lost", "kind"), [("orders", "evacuation"), ("alerts", "blast")])
def test_an_evacuation_or_a_blast_stands_though_half_of_it_is_lost(record, lost, kind):
    query(record.parent, "UPDATE documents SET body = x'00' WHERE shelf = ?", lost)

    monitor = start(record.parent)

    assert kind in {alert.kind for alert in monitor.alerts()["alerts"]}


def test_a_fault_of_the_program_does_not_cost_the_record(record):
    with pytest.raises(ValueError, match="literal"):
        despite_damage(record.parent, partial(int, "x"), partial(load_state, SETTINGS, MODELS))

    assert not any(path.is_dir() for path in record.parent.iterdir())


async def test_housekeeping_reports_damage_and_the_alert_lasts_until_the_folder_is_moved(record, monkeypatch):
    monkeypatch.setattr(housekeeping, "ROUND_EVERY", 0.01)
    spoil(record.parent, "marks")
    (aside := record.parent / "damaged-1").mkdir()
    damage, troubles = asyncio.Queue(), asyncio.Queue()
    tending = housekeeping.Housekeeping(
        record.parent, damage.put_nowait, lambda *trouble: troubles.put_nowait(trouble)
    )
    tending.follow(SETTINGS, MODELS)
    running = asyncio.create_task(tending.run())

    async with asyncio.timeout(60):
        assert [*map(str, await troubles.get())] == ["record", "it is set aside as damaged-1"]
        assert "malformed" in await damage.get()
        shutil.rmtree(aside)
        while await troubles.get() != ("record", None):
            pass
    running.cancel()
    await asyncio.wait([running])
