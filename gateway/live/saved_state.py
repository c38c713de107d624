"""A trial of saved state, which tells the sound documents of a damaged record from the spoilt."""

from gateway.clocks import Clocks
from gateway.config.models import Models
from gateway.config.settings import Settings
from gateway.monitor.core import Memory, Monitor
from gateway.monitor.journal import Saved, Shelf
from gateway.outputs.notifications.notifier import SHELF
from gateway.outputs.notifications.outbox import Progress


def load_state(settings: Settings, models: Models, shelves: Saved) -> Monitor:
    """Raises ValueError if any of it cannot be loaded."""
    Shelf(SHELF, Progress, shelves.get(SHELF, {}))
    return Monitor(settings, models, Clocks().now(), Memory(shelves))
