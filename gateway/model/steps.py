"""Long work that can be paused. It is a generator, which yields wherever it may stop, and returns its result.

The gateway runs it with `tasks.in_steps`, so the site may have changed after any `yield`.
"""

from collections.abc import Callable, Generator, Iterable
from typing import TypeAlias, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json

T = TypeVar("T")
R = TypeVar("R")

Steps: TypeAlias = Generator[None, None, T]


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


def json_in_steps(content: object) -> Steps[bytes]:
    """As `to_json` gives it, for a list, or for a model or a dictionary that holds lists."""
    if isinstance(content, list):
        return b"[%s]" % b",".join((yield from map_in_steps(to_json, content)))
    if not isinstance(content, BaseModel | dict):
        return to_json(content)
    fields = []
    for name, value in dict(content).items():
        body = (yield from json_in_steps(value)) if isinstance(value, list) else to_json(value)
        fields.append(b"%s:%s" % (to_json(name), body))
        yield
    return b"{%s}" % b",".join(fields)
