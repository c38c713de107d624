import json
import sqlite3
import stat
from contextlib import closing

import pytest

from gateway.accounts import database as accounts
from gateway.accounts import keys
from gateway.model.changes import Changes
from gateway.model.errors import InputError
from gateway.model.readings import Reading
from gateway.store.schema import FILE_NAME
from gateway.store.writer import Writer
from tests.live import output_of
from tests.records import query, spoil, stored_fields


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    with closing(Writer(folder)) as writer:
        writer.commit(Changes([Reading("w1", 1_800_000_000, 0, {"co": 1.0}, area="Kept")]))
    return folder


def test_a_backup_is_private_and_packed(data, tmp_path):
    file = tmp_path / "备份 #1?.sqlite"

    copy = json.loads(output_of("backup", file, "--data", data, "--json"))
    output_of("backup", "--restore", file, "--data", tmp_path / "new")

    assert (copy["readings"], copy["last_reading"]) == (1, "2027-01-15T08:00:00.000Z")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert query(tmp_path / "new", "SELECT * FROM batches") == []
    assert stored_fields(tmp_path / "new", "area") == [("Kept",)]


def test_a_backup_overwrites_nothing_and_leaves_nothing_when_it_fails(data, tmp_path):
    config = tmp_path / "site.toml"
    config.write_text("[storage]\nfree_gb = 1e9")
    for file, options, cause in [
        (data / FILE_NAME, (), "exists already"),
        (tmp_path / "missing" / "copy", (), "No such file"),
        (tmp_path / "copy", ("--config", config), "GB are needed"),
    ]:
        with pytest.raises(InputError, match=cause):
            output_of("backup", file, "--data", data, *options)
    spoil(data, "batches")
    with pytest.raises(InputError, match=f"{FILE_NAME}.* damaged"):
        output_of("backup", tmp_path / "copy", "--data", data)

    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "site.toml"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda good: b"", "not a Tunnelguard record"),
        (lambda good: b"time,device\n" * 50, "not a database"),
        (lambda good: good[: len(good) // 2], "malformed"),
        (lambda good: good[:63] + b"\x63" + good[64:], "newer Tunnelguard"),
    ],
)
def test_a_bad_backup_replaces_nothing(data, tmp_path, change, cause):
    file = tmp_path / "copy"
    output_of("backup", file, "--data", data)
    file.write_bytes(change(file.read_bytes()))

    with pytest.raises(InputError, match=cause):
        output_of("backup", "--restore", file, "--data", data)

    assert stored_fields(data, "area") == [("Kept",)]
    assert not any(path.is_dir() for path in data.iterdir())


def provisioned(folder):
    paths = [path for name in ("devices", "mosquitto", "tls") for path in (folder / name).rglob("*")]
    return {
        path.relative_to(folder): (
            path.stat().st_mode,
            path.is_file() and path.read_text().replace(str(folder), "DATA"),
        )
        for path in paths
    }


def test_one_file_restores_every_login_elsewhere(data, tmp_path):
    site, file, new = (
        ("--data", data, "--config", tmp_path / "site.toml"),
        tmp_path / "copy",
        tmp_path / "new",
    )
    output_of("init", tmp_path, "--host", "localhost", "--data", data)
    output_of("device", "add", "w1", "--kind", "other", *site)
    output_of("user", "add", "mei", "--role", "admin", "--no-password", "--data", data)
    token = output_of("user", "token", "mei", "--data", data).strip()
    with accounts.changing(data) as database:
        keys.store(database, "a cookie", "session", "mei")
    output_of("user", "add", "other", "--role", "admin", "--no-password", "--data", new)

    output_of("backup", file, *site)
    restored = json.loads(output_of("backup", "--restore", file, "--data", new, "--json"))

    assert provisioned(new) == provisioned(data)
    assert (new / "broker").is_dir()
    with closing(accounts.connect(new)) as database:
        assert keys.find_caller(database, token, "token").name == "mei"
        assert keys.find_caller(database, "a cookie", "session") is None
    assert "token_issued" in output_of("user", "audit", "--data", new)
    assert "other" in output_of("user", "list", "--data", restored["set_aside"])
    assert b"PRIVATE KEY" not in (new / FILE_NAME).read_bytes()


def test_a_record_alone_leaves_the_logins_and_a_stray_file_is_refused(data, tmp_path):
    file, new = tmp_path / "copy", tmp_path / "new"
    output_of("user", "add", "mei", "--role", "admin", "--no-password", "--data", new)
    output_of("backup", "--restore", data / FILE_NAME, "--data", new)
    assert "mei" in output_of("user", "list", "--data", new)

    output_of("backup", file, "--data", new)
    with closing(sqlite3.connect(file)) as backup, backup:
        backup.execute("UPDATE logins SET name = 'tls/../../stray'")
    with pytest.raises(InputError, match="no part of a data folder"):
        output_of("backup", "--restore", file, "--data", new)
    assert not (new / "stray").exists()


def test_damaged_accounts_are_named(data, tmp_path):
    (data / accounts.FILE_NAME).write_text("ruined" * 100)

    with pytest.raises(InputError, match=f"{accounts.FILE_NAME} is damaged"):
        output_of("backup", tmp_path / "copy", "--data", data)
