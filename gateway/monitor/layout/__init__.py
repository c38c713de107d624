"""Where things are: the areas, their faces, and the ways that join them.

Every question about places is asked here.
"""

from gateway.monitor.layout.layout import Layout
from gateway.monitor.layout.places import (
    CURRENT_POSITION,
    ON_FOOT,
    POSITION_ERROR,
    STALE_POSITION,
    UNSEEN,
    Zone,
    reach_after,
)

__all__ = [
    "CURRENT_POSITION",
    "ON_FOOT",
    "POSITION_ERROR",
    "STALE_POSITION",
    "UNSEEN",
    "Layout",
    "Zone",
    "reach_after",
]
