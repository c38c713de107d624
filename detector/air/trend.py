"""One node's air: its changes for the one-class SVM, and whether an anomaly is under way."""

from dataclasses import dataclass, field
from typing import Final

from detector.air.recent_change import RecentChange

FEATURES: Final = ("air_temp_change", "humidity_change")

FAST_RISE: Final = 5.0
"""The default rise in °C within a minute that may be a fire: well past a fan or a whole-degree sensor."""

CALM_TO_CLEAR: Final = 5 * 60.0
"""Seconds of normal scores that end an anomaly, so that its rise and its decay are one alarm."""


class AirChange:
    """Every value in it has been confirmed by a second reading."""

    def __init__(self, features: tuple[float, float], air_temp: float | None, clock: float) -> None:
        self.features = features
        """The changes within a minute that `FEATURES` names, in °C and points of relative humidity."""
        self.air_temp = air_temp
        self.clock = clock

    @property
    def rise(self) -> float:
        """°C within a minute; negative for a fall."""
        return self.features[0]


@dataclass(slots=True)
class AirTrend:
    """`add_reading` and `update_alarm` share no state, so a batch can be scored in one call between them.

    >>> from detector.model_file import starter_path
    >>> from detector.one_class import THRESHOLD, OneClassModel
    >>> model, trend = OneClassModel.load(starter_path("air")), AirTrend()
    >>> for step, air_temp in enumerate([22.0, 22.0, 22.0, 40.0, 61.0]):
    ...     change = trend.add_reading(step * 5, air_temp, humidity=60)
    >>> change.rise, trend.update_alarm(change, float(model.score([change.features])[0]), THRESHOLD)
    (18.0, True)
    """

    air_temp: RecentChange = field(default_factory=RecentChange)
    humidity: RecentChange = field(default_factory=RecentChange)
    time: float | None = None
    clock: float = 0.0
    """Seconds that stand still while the node's own time steps back."""
    abnormal_until: float = 0.0
    """On `clock`. The only field that `update_alarm` writes."""

    def add_reading(self, time: float, air_temp: float | None, humidity: float | None) -> AirChange | None:
        """Take a reading at `time` seconds. None if it holds no air, or too little came before it."""
        if air_temp is None and humidity is None:
            return None
        if self.time is not None and time > self.time:
            self.clock += time - self.time
        self.time = time
        warmth, damp, clock = self.air_temp, self.humidity, self.clock
        if air_temp is None:
            warmth.expire(clock)
        else:
            warmth.add(clock, air_temp)
        if humidity is None:
            damp.expire(clock)
        else:
            damp.add(clock, humidity)
        if warmth.level is None and damp.level is None:
            return None
        return AirChange((warmth.change, damp.change), warmth.level, clock)

    def update_alarm(self, change: AirChange, score: float, threshold: float) -> bool:
        """Whether the air is abnormal, given the model's score of `change.features`."""
        if score > threshold:
            self.abnormal_until = change.clock + CALM_TO_CLEAR
        return change.clock < self.abnormal_until
