"""Who wore which tag when, as the journal tells it."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import count, pairwise
from math import inf
from pathlib import Path
from typing import NamedTuple

from pydantic_core import from_json, to_json

from gateway.monitor.roster import PERSON
from gateway.readings import iso
from gateway.store.reader import Reader


@dataclass(slots=True)
class Wearing:
    tag: str
    id: str
    name: str | None
    since: str
    until: str | None = None


class Span(NamedTuple):
    """A time during which a tag did not change hands."""

    tag: str
    person: str | None  # an id, if anyone is known to have worn it
    start: float
    end: float

    def within(self, start: float, end: float) -> "Span | None":
        start, end = max(start, self.start), min(end, self.end)
        return self._replace(start=start, end=end) if start < end else None


def tag_history(folder: Path) -> list[Wearing]:
    """Who wore which tag when, oldest first."""
    wearings: list[Wearing] = []
    latest: dict[str, Wearing] = {}
    with closing(Reader(folder)) as reader:
        names = names_by_id(reader)
        for entry in reader.entries("assignment"):
            change, time = from_json(entry.body), iso(entry.time)
            if before := latest.pop(change["tag"], None):
                before.until = time
            if change["wearer"]:
                person = change["wearer"].removeprefix(PERSON)
                latest[change["tag"]] = Wearing(change["tag"], person, names.get(person), time)
                wearings.append(latest[change["tag"]])
    return wearings


def names_by_id(reader: Reader) -> dict[str, str]:
    """Of everyone who was ever listed or signed in. Visitors get the next number that is free."""
    names: dict[str, str] = {}
    numbered, listed = (f"visitor-{number}" for number in count(1)), {}
    for entry in reader.entries("action"):
        action = from_json(entry.body)
        if action["do"] == "roster":
            listed = {person["id"]: person["name"] for person in action["people"]}
            names |= listed
        elif action["do"] == "visitor":
            names[next(key for key in numbered if key not in listed)] = action["name"]
    return names


def spans_of_tags(reader: Reader, tags: Iterable[str]) -> list[Span]:
    """Each tag's time, without a gap, cut wherever it changed hands."""
    spans = {tag: [Span(tag, None, -inf, inf)] for tag in tags}
    changes = reader.database.execute(
        """SELECT json_extract(body, '$.tag') AS tag, json_extract(body, '$.wearer'), time / 1000.0
        FROM journal WHERE kind = 'assignment' AND tag IN (SELECT value FROM json_each(?)) ORDER BY id""",
        [to_json(list(spans)).decode()],
    )
    for tag, wearer, time in changes.fetchall():
        before = spans[tag].pop()
        time = max(time, before.start)  # the clock may have stepped back
        spans[tag] += [
            before._replace(end=time),
            Span(tag, wearer and wearer.removeprefix(PERSON), time, inf),
        ]
    return [span for of_tag in spans.values() for span in of_tag]


def spans_of_person(reader: Reader, person: str) -> list[Span]:
    """With a tag's time before it was first handed out, which the monitor takes to be its first wearer's."""
    tags = reader.database.execute(
        """SELECT DISTINCT json_extract(body, '$.tag') FROM journal
        WHERE kind = 'assignment' AND json_extract(body, '$.wearer') = ?""",
        [PERSON + person],
    )
    spans = spans_of_tags(reader, [tag for (tag,) in tags.fetchall()])
    before = [first for first, then in pairwise(spans) if first.start == -inf and then.person == person]
    return sorted(before + [span for span in spans if span.person == person], key=lambda span: span.end)
