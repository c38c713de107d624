"""What the record says of the site's areas: their chainages, and where each face was."""

import sqlite3
from collections.abc import Iterator, Mapping
from heapq import merge
from typing import Any, NamedTuple

from pydantic_core import from_json

from gateway.config.areas import WorkArea
from gateway.config.chainages import Chainages
from gateway.store.reader import Reader, Selection, StoredReading
from gateway.store.sound_readings import Loss

_AREAS = """SELECT time / 1000.0, json_extract(CAST(body AS TEXT), '$.areas') FROM in_force
    WHERE name = 'settings' ORDER BY id"""
_MOVES = """SELECT time / 1000.0, body FROM journal
    WHERE kind = 'action' AND json_extract(body, '$.do') IN ('face', 'blast') ORDER BY id"""


class FaceMove(NamedTuple):
    time: float
    area: str
    position: float


def recorded_chainages(database: sqlite3.Connection) -> Chainages:
    """By the last settings that had each area, since a later chainage corrects an earlier one."""
    areas = {
        name: area for _, each in database.execute(_AREAS) for name, area in from_json(each or "{}").items()
    }
    return Chainages({name: WorkArea.model_validate(area) for name, area in areas.items()})


def chainage_of(row: Mapping[str, Any], chainages: Chainages) -> str | None:
    """Of a reading or an event."""
    return None if row.get("position") is None else chainages.name(row.get("area"), row["position"])


def with_chainages(
    reader: Reader, selection: Selection, losses: set[Loss] | None = None
) -> tuple[list[str], Iterator[StoredReading]]:
    """The readings, and their fields. `chainage` is the last, on a site that has any."""
    fields, readings = reader.fields(), reader.readings(selection, losses)
    chainages = recorded_chainages(reader.database)

    def named(reading: StoredReading) -> StoredReading:
        if chainage := chainage_of(reading.fields, chainages):
            reading.fields["chainage"] = chainage
        return reading

    return ([*fields, "chainage"], map(named, readings)) if chainages.datums else (fields, readings)


def face_moves(database: sqlite3.Connection, areas: Mapping[str, WorkArea]) -> Iterator[FaceMove]:
    """By the settings, the `face` command and firings, oldest first. `areas` stands in for lost settings."""
    faces = {name: area.face for name, area in areas.items() if area.face is not None}
    actions = [(time, from_json(body)) for time, body in database.execute(_MOVES)]
    for time, action in merge(face_surveys(database), actions, key=lambda each: each[0]):
        if (area := move_face(faces, action)) is not None:
            yield FaceMove(time, area, faces[area])


def move_face(faces: dict[str, float], action: Mapping[str, Any]) -> str | None:
    """Follow a `face` or `blast` command. Gives the area, if its face has moved."""
    area: str = action["area"] or ""
    if action["do"] == "face":
        faces[area] = action["position"]
    elif action["step"] == "fire" and area in faces:
        faces[area] += action["advance"]
    else:
        return None
    return area


def face_surveys(database: sqlite3.Connection) -> Iterator[tuple[float, dict[str, Any]]]:
    """Each face that was entered or changed in the settings, as the command that would do the same."""
    entered: dict[str, float] = {}
    for time, areas in database.execute(_AREAS).fetchall():
        for name, area in from_json(areas or "{}").items():
            if area["face"] not in (None, entered.get(name)):
                entered[name] = area["face"]
                yield time, {"do": "face", "area": name, "position": area["face"]}
