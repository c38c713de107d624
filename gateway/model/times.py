"""Lengths of time in seconds, and how times are written."""

from datetime import UTC, datetime
from typing import Final

MINUTE: Final = 60
HOUR: Final = 60 * MINUTE
DAY: Final = 24 * HOUR


def iso(time: float) -> str:
    """
    >>> iso(1798877703.12)
    '2027-01-02T08:15:03.120Z'
    """
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def minute_of(time: float) -> int:
    """When the minute began."""
    return int(time // MINUTE) * MINUTE
