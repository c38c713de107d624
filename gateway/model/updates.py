"""Updates over the air: what a device says about them, and what the gateway has for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True, slots=True)
class Refusal:
    id: str  # of the package
    why: str
    asked: int | None = None  # the admin's request that it answers


@dataclass(frozen=True, slots=True)
class Running:
    """The ids of the packages that a device has in use."""

    device: str
    arrived: float
    code: str
    settings: str
    challenge: str  # an offer must be signed with the latest
    boot: int | None = None
    trial: bool = False  # the code is new, and may yet be rolled back
    ready: str | None = None  # code that is checked, and waits for the word to restart
    refused: Refusal | None = None


@dataclass(frozen=True, slots=True)
class Fetch:
    device: str
    id: str
    start: int


class Sendable(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def data(self) -> bytes: ...

    def piece(self, start: int) -> dict[str, Any]: ...


@dataclass(frozen=True, slots=True)
class Target:
    """What one device with our firmware should have."""

    is_tag: bool
    settings: Sendable
    moved_to: tuple[str | None, float | None] | None  # the place by command that is in those settings
    levels: str  # its siren's gas limits
    flashed_levels: str  # those of its last flash by USB
    offer: Callable[[Any, str, int], dict[str, Any]]  # signs a package, a challenge and a request's number
