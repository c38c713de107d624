"""Which settings and models were in force, and since when."""

import re
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_json

from gateway.config.models import Models
from gateway.config.settings import Settings
from gateway.store.schema import open_to_change, transaction

# An @ after the host may end a password that has a slash in it, or be in a key. Then only the scheme stays.
_URL = re.compile(r"(\w+://)(?:(?:[^/?#]*@)?([^/?#@]*)(?:[/?#][^@]*)?\Z|.*)", re.DOTALL)


class Version(NamedTuple):
    number: int
    time: float
    name: str
    body: bytes


def record(folder: Path, time: float, settings: Settings, models: Models) -> None:
    """Only what has changed is stored."""
    bodies = {
        "program": to_json({"version": version("tunnelguard")}),
        "settings": to_json(_hosts_only(settings.model_dump(mode="json")), indent=2),
        **{f"model-{name}": model.model_dump_json().encode() for name, model in models.by_name().items()},
    }
    with closing(open_to_change(folder)) as database, transaction(database):
        latest = "SELECT name, body FROM in_force WHERE id IN (SELECT max(id) FROM in_force GROUP BY name)"
        known = dict(database.execute(latest))
        database.executemany(
            "INSERT INTO in_force (time, name, body) VALUES (?, ?, ?)",
            [(round(time * 1000), name, body) for name, body in bodies.items() if body != known.get(name)],
        )


def during(database: sqlite3.Connection, start: float, end: float) -> list[Version]:
    """Those in force at the start, and each change up to the end."""
    rows = database.execute(
        """SELECT id, time / 1000.0, name, body FROM in_force
        WHERE id IN (SELECT max(id) FROM in_force WHERE time <= ?1 GROUP BY name) OR time > ?1 AND time < ?2
        ORDER BY id""",
        [start * 1000, end * 1000],
    )
    return [Version(*row) for row in rows]


def _hosts_only(value: Any) -> Any:
    """Secret settings come masked already, but any other URL may carry a login or a key too.

    >>> _hosts_only(["https://ana:p@ss@db:8086/w?key=1", "https://db/w?u=a@b&key=1", "https://ana:p/ss@db"])
    ['https://db:8086', 'https://', 'https://']
    """
    if isinstance(value, dict):
        return {key: _hosts_only(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_hosts_only(item) for item in value]
    return _URL.sub(r"\1\2", value) if isinstance(value, str) else value
