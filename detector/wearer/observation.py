"""What the tracker makes of one reading."""

from enum import StrEnum
from typing import Final

from mypy_extensions import mypyc_attr

FEATURES: Final = ("pulse_departure", "skin_rise")
"""Beats/min and °C from the wearer's usual, less what effort, the air and a noisy signal explain."""

FEATURE_UNITS: Final[tuple[float, ...]] = (10.0, 0.7)
"""The departures that count as equally unusual: about a resting person's ordinary wander in each."""


class Reason(StrEnum):
    """Why an alarm stands, in words that hold no vital-sign values."""

    PULSE_HIGH = "pulse well above this wearer's usual"
    PULSE_LOW = "pulse well below this wearer's usual"
    SKIN_WARM = "skin much warmer than this wearer's usual"


class SignalFault(StrEnum):
    """How a sensor looks broken although its values are in range."""

    PULSE_ERRATIC = "the pulse sensor is erratic"
    PULSE_STUCK = "the pulse sensor is stuck on one value"
    SKIN_ERRATIC = "the skin sensor is erratic"
    SKIN_STUCK = "the skin sensor is stuck on one value"


@mypyc_attr(acyclic=True)
class Observation:
    """Everything that `Wearer.update_alarm` and the fixed limits need to know about one reading."""

    def __init__(
        self,
        features: tuple[float, float] | None,
        worn: bool,
        pulse: float | None,
        skin: float | None,
        trouble: SignalFault | None,
        clock: float,
        pulse_known: bool,
        skin_known: bool,
    ) -> None:
        self.features = features
        """The row to score, in the order of `FEATURES`; None when there is nothing to score."""
        self.worn = worn
        self.pulse = pulse
        """Despiked; None if this reading has no pulse or the sensor is erratic. Likewise `skin`."""
        self.skin = skin
        self.trouble = trouble
        self.clock = clock
        """Seconds for which this wearer has been followed. Unlike a reading's time, it never jumps."""
        self.pulse_known = pulse_known
        """Whether `features` rests on a recent, trusted pulse. Likewise `skin_known`."""
        self.skin_known = skin_known
