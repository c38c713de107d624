"""Replays one device's recording, and says which alarms a control room would have heard."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from math import inf
from pathlib import Path

from gateway.config.models import Models, load_models
from gateway.config.settings import Settings
from gateway.model.events import RANK
from gateway.model.readings import Reading
from gateway.monitor.discovery import all_kinds
from gateway.service.replay import replay
from gateway.tables.recordings import read_recording


@dataclass(slots=True)
class Alarm:
    """One kind in an alert, from when it reaches `warning` or `critical` until it ends."""

    kind: str
    began: float
    sounded: bool  # or else it joined an alarm that was sounding already
    ended: float = inf

    @property
    def is_health(self) -> bool:
        return all_kinds()[self.kind].category == "health"


@dataclass(frozen=True)
class Setup:
    settings: Settings
    models: Models
    unheard: frozenset[str] = frozenset()  # kinds of alert that this setup lacks

    def using(self, **models: object) -> "Setup":
        return replace(self, models=replace(self.models, **models))

    def alarms(self, readings: Iterable[Reading]) -> list[Alarm]:
        """The replay ends with the recording, so the silence after it raises nothing.

        The monitor fills in each reading's `score` and `core_temp`.
        """
        alarms: list[Alarm] = []
        standing: dict[str, dict[str, Alarm]] = defaultdict(dict)  # by the alert's id, and by kind
        for changes in replay(self.settings, self.models, readings):
            for _, event in changes.events:
                time = datetime.fromisoformat(event.time).timestamp()
                signs = standing[event.id]
                kinds = set() if event.state == "cleared" else event.kinds - self.unheard
                for kind in kinds - signs.keys() if RANK[event.severity] >= RANK["warning"] else ():
                    signs[kind] = Alarm(kind, time, sounded=not signs)
                    alarms.append(signs[kind])
                for kind in signs.keys() - kinds:
                    signs.pop(kind).ended = time
        return alarms


@cache
def shipped(health_model: str = "personal") -> Setup:
    settings = Settings.model_validate({"health": {"model": health_model}})
    return Setup(settings, load_models(settings))


def limits_alone() -> Setup:
    """The limits run beside the models and owe them nothing, so it is enough not to hear the models."""
    return replace(shipped(), unheard=frozenset({"vitals_anomaly", "heat_strain", "air_anomaly"}))


def readings_by_device(path: Path) -> dict[str, list[Reading]]:
    devices = defaultdict(list)
    for reading in read_recording(path, shipped().settings, shipped().models):
        if isinstance(reading, Reading):
            devices[reading.device].append(reading)
    return dict(devices)


def seconds_in_alarm(alarms: Sequence[Alarm], end: float) -> float:
    """Overlapping alarms count once."""
    total, counted_to = 0.0, -inf
    for alarm in sorted(alarms, key=lambda alarm: alarm.began):
        until = min(alarm.ended, end)
        total += max(0.0, until - max(alarm.began, counted_to))
        counted_to = max(counted_to, until)
    return total


def out_of(hits: int, cases: Sized) -> str:
    return f"{hits}/{len(cases)}"
