"""Long work that can be paused. It is a generator, which yields wherever it may stop, and returns its result.

The gateway runs it with `tasks.in_steps`, so the site may have changed after any `yield`.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from io import BytesIO
from typing import Any, TypeAlias, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json

T = TypeVar("T")
R = TypeVar("R")

Steps: TypeAlias = Generator[None, None, T]

FREED_IN_A_STEP = 20  # rows


def at_once(work: Steps[T]) -> T:
    """
    >>> at_once(map_in_steps(abs, [-1, 2]))
    [1, 2]
    """
    try:
        while True:
            next(work)
    except StopIteration as end:
        result: T = end.value
        return result


def map_in_steps(function: Callable[[T], R], items: Iterable[T]) -> Steps[list[R]]:
    """Of the items as they are when it starts."""
    results = []
    for item in list(items):
        results.append(function(item))
        yield
    return results


def empty_in_steps(*lists: list[Any]) -> Steps[None]:
    """Freeing thousands of rows at once takes milliseconds."""
    for rows in lists:
        while rows:
            del rows[-FREED_IN_A_STEP:]
            yield


def rows_of(content: object) -> list[object]:
    """Whoever drops the content and then empties this list frees it in steps.

    >>> rows_of({"people": [1, 2], "ways": {"a": 3}, "time": "now"})
    [1, 2, 3]
    """
    rows: list[object] = []
    for part in dict(content).values() if isinstance(content, BaseModel | dict) else [content]:
        rows += part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    return rows


def json_in_steps(content: object) -> Steps[bytes]:
    """As `to_json` gives it, for a list, or for a model or a dictionary that holds lists."""
    json = BytesIO()  # joining the pieces would copy megabytes in one step
    for piece in _pieces(content):
        json.write(piece)
        yield
    return json.getvalue()


def _pieces(content: object) -> Iterator[bytes]:
    if isinstance(content, list):
        yield b"["
        for number, row in enumerate(list(content)):
            yield (b"," if number else b"") + to_json(row)
        yield b"]"
    elif isinstance(content, BaseModel | dict):
        yield b"{"
        for number, (name, value) in enumerate(dict(content).items()):
            yield (b"," if number else b"") + to_json({name: 0}).removeprefix(b"{").removesuffix(b"0}")
            yield from _pieces(value) if isinstance(value, list | dict) else [to_json(value)]
        yield b"}"
    else:
        yield to_json(content)
