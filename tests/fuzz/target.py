"""What a target is, and what the targets share."""

import json
import tempfile
from collections.abc import Callable, Coroutine
from contextlib import suppress
from copy import deepcopy
from functools import cache
from math import inf, nan
from pathlib import Path
from typing import Any, NamedTuple

NOW = 1_798_877_703.0
ODD_VALUES = (
    *(0, -1, 1, 0.5, 1e-320, 1e18, 1e308, -1e308, 2**63, 10**400, inf, nan, True, False),
    *("", " ", "x", "0", "é\0\n", "x" * 300, "../x", "#", "+", "{0}%s", "L-west", "CP1", "w1", "co"),
    *("ZK8+650", "K0+000", "YK9999+999", "24:00", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00"),
    *([], [0], [1, 2], ["x"], [[]], [{}], {}, {"x": 1}, {"": {}}, {"co": 1e308}),
)


class Target(NamedTuple):
    parse: Callable[[bytes], None]
    seeds: tuple[bytes, ...]


TARGETS: dict[str, Target] = {}


def target(*seeds: bytes):
    def register(parse):
        TARGETS[parse.__name__] = Target(parse, seeds)

    return register


@cache
def _scratch() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory()


def as_file(data: bytes, name: str = "table.csv") -> Path:
    path = Path(_scratch().name, name)
    path.write_bytes(data)
    return path


def finish(step: Coroutine) -> Any:
    """Runs a coroutine that waits for nothing but its turn."""
    try:
        while True:
            step.send(None)
    except StopIteration as end:
        return end.value


def spoilt(document: Any, edits: bytes) -> Any:
    """Each three bytes drop one of its values or make it odd. Random bytes would seldom pass the syntax."""
    document = deepcopy(document)
    for high, low, choice in zip(edits[:12:3], edits[1::3], edits[2::3], strict=False):
        if places := list(_places(document)):
            holder, key = places[(high * 256 + low) % len(places)]
            if choice < 240:
                holder[key] = deepcopy(ODD_VALUES[choice % len(ODD_VALUES)])
            else:
                del holder[key]
    return document


def spoilt_json(data: bytes) -> bytes:
    """JSON, a zero byte, and the edits that spoil it."""
    content, _, edits = data.partition(b"\0")
    with suppress(ValueError, RecursionError):
        return json.dumps(spoilt(json.loads(content), edits)).encode() if edits else content
    return content


def _places(holder: Any):
    if isinstance(holder, dict | list):
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            yield holder, key
            yield from _places(holder[key])
