"""A running gateway's record is backed up, restored, damaged and short of room."""

import json
import os
import resource
from contextlib import closing
from functools import partial

import pytest

from gateway.model.changes import Changes
from gateway.model.errors import InputError
from gateway.model.readings import Reading
from gateway.store.schema import FILE_NAME
from gateway.store.writer import Writer
from tests.live import output_of, tunnelguard, wait_until
from tests.records import let_pass, query, spoil, stored_fields


def ask(gateway, *command):
    return json.loads(output_of(*command, "--data", gateway.data, "--json"))


def raise_an_sos(gateway):
    gateway.client.send("w17", {"boot": 7, "seq": 0, "position": 312.5, "sos": True}, "event")
    return gateway.wait_for_rows("alerts", kind="sos")[0]


def assert_watching_as_before(gateway, sos):
    assert sos["id"] in [alert["id"] for alert in ask(gateway, "alerts")["alerts"]]
    assert [(one["tag"], one["position"]) for one in ask(gateway, "muster")["people"]] == [("w17", 312.5)]
    gateway.client.wait_until_subscribed()
    gateway.client.send("gas-1", {"co": 150})
    gateway.wait_for_rows("alerts", kind="gas")
    gateway.wait_for_rows("readings", device="gas-1")


def test_a_backup_made_while_running_is_restored(gateway, tmp_path):
    sos, file = raise_an_sos(gateway), tmp_path / "backup.sqlite"
    gateway.flood("air-1", ({"boot": 7, "seq": seq, "co": 1} for seq in range(3000)))
    copy = ask(gateway, "backup", file)
    gateway.wait_for_rows("readings", 3001)
    with pytest.raises(InputError, match="Stop it"):
        ask(gateway, "backup", "--restore", file)
    gateway.kill()

    aside = ask(gateway, "backup", "--restore", file)["set_aside"]

    assert [row["seq"] for row in gateway.export("readings", device="air-1")] == [
        *range(copy["readings"] - 1)
    ]
    assert len(stored_fields(gateway.data / aside)) == 3001
    gateway.start()
    assert_watching_as_before(gateway, sos)


def test_damage_found_at_a_start_is_set_aside(new_gateway, mosquitto):
    gateway = new_gateway(broker=mosquitto)
    sos = raise_an_sos(gateway)
    gateway.stop()
    spoil(gateway.data, "batches")

    gateway.start()

    alert, [aside] = gateway.client.wait_for_alert(kind="record"), gateway.data.glob("damaged-*")
    assert aside.name in alert["message"]
    assert_watching_as_before(gateway, sos)
    assert len(gateway.client.alerts(kind="sos")) == 1


def test_damage_found_while_running_is_set_aside_and_outputs_go_on(new_gateway, mosquitto, influxdb):
    gateway = new_gateway(f'[influxdb]\nurl = "{influxdb.url}"', mosquitto)
    sos = raise_an_sos(gateway)
    spoil(gateway.data, "documents")
    query(gateway.data, "CREATE TABLE changed (so_no_page_is_cached)")

    gateway.client.send("air-1", {"co": 2})

    gateway.client.wait_for_alert(kind="record")
    gateway.wait_for_rows("readings", device="air-1")
    wait_until(lambda: influxdb.query("SELECT co FROM readings WHERE device = 'air-1'"))
    wait_until(lambda: query(gateway.data, "SELECT 1 FROM documents WHERE shelf = 'presence'"))
    gateway.kill()
    gateway.start()
    assert_watching_as_before(gateway, sos)
    assert len(list(gateway.data.glob("damaged-*"))) == 1


def test_too_little_room_deletes_old_readings_and_alerts(new_gateway, mosquitto):
    gateway = new_gateway("[storage]\nfree_gb = 1e9", mosquitto, start=False)
    gateway.data.mkdir()
    with closing(Writer(gateway.data)) as writer:
        writer.commit(Changes([Reading("air-1", 0, 0, {"co": 2.0})]))
    let_pass(gateway.data, 1)
    client = gateway.client

    gateway.start()

    client.wait_for_alert(kind="disk")
    wait_until(lambda: not gateway.export("readings"))
    assert query(gateway.data, "SELECT count(*) FROM in_force WHERE name = 'settings'") == [(1,)]


def test_a_first_start_on_a_full_disk_is_a_plain_error(new_gateway, mosquitto):
    gateway = new_gateway(broker=mosquitto, start=False)
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (40_000, 40_000))
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}

    result = tunnelguard(*gateway.command[3:], preexec_fn=limit, env=env, cwd=gateway.folder)

    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert FILE_NAME in result.stderr
    assert "disk" in result.stderr
