"""One wearer's core temperature, estimated from pulse and air, and when to warn of it."""

from dataclasses import dataclass
from enum import IntEnum
from math import exp
from typing import Final

from detector.heat.index import wbgt
from detector.heat.model import HeatModel

RESTING_PULSE: Final = 70.0  # beats/min; effort runs from 0 here to 1 at the highest pulse for the age
USUAL_AGE: Final = 25.0  # stands in for an unknown age: about that of the people the starter was fitted to
OLDEST_AGE: Final = 80.0  # a mistyped age must not leave the wearer without a range of pulse

WORK_LAG: Final = 12 * 60.0  # s; the core follows a change of effort with this time constant
STORAGE_LAG: Final = 60 * 60.0  # s; heat that the air will not take builds up, and leaves, more slowly

TEMPERATE_WBGT: Final = 20.0  # °C; air up to here takes all the heat of work, and its hindrance is 0
HOT_WBGT: Final = 30.0  # °C; past the limits for most work: a hindrance of 1
MOST_HINDRANCE: Final = 2.0  # at a WBGT of 40 °C no heat leaves the body, so hotter air hinders no more
USUAL_HUMIDITY: Final = 80.0  # %; stands in for an unknown humidity, since tunnels are damp
AIR_KEPT: Final = 60 * 60.0  # s; the last known air stands this long, so a dead node does not cool a wearer

LONGEST_CREDIT: Final = 120.0  # s; one pulse reading speaks for no more time than this
LONGEST_DROPOUT: Final = 10 * 60.0  # s; loads hold through a gap this long, and any more of it counts as rest

TEMPERATE_ALLOWANCE: Final = 0.1  # °C added to the warning limit in temperate air, where the core levels off
HYSTERESIS: Final = 0.2  # °C; a level ends this far under its limit


class StrainLevel(IntEnum):
    NORMAL = 0
    WARNING = 1
    CRITICAL = 2


@dataclass(slots=True)
class HeatStrain:
    """Two lagging loads. Both are 0 at rest, so a new wearer is the same as one who has rested for hours.

    >>> from detector.model_file import starter_path
    >>> model, strain = HeatModel.load(starter_path("heat")), HeatStrain()
    >>> for minute in range(40):
    ...     core = strain.update(model, minute * 60, heart_rate=150, air_temp=34, humidity=80, age=30)
    >>> round(core, 1), strain.update_level(core, warning=38.0, critical=38.5).name
    (38.2, 'WARNING')
    """

    work: float = 0.0
    """Effort, lagged by `WORK_LAG`."""
    stored_heat: float = 0.0
    """Effort times hindrance, lagged by `STORAGE_LAG`."""
    pulse_time: float | None = None
    hindrance: float = 0.0
    """How much the air hinders cooling: 0 if temperate or unknown, 1 if hot."""
    air_temp: float | None = None
    humidity: float = USUAL_HUMIDITY
    air_time: float = 0.0
    level: StrainLevel = StrainLevel.NORMAL

    def update(
        self,
        model: HeatModel,
        time: float,
        heart_rate: float | None,
        air_temp: float | None = None,
        humidity: float | None = None,
        age: float | None = None,
    ) -> float | None:
        """Take a reading at `time` seconds. Return the core temperature in °C, or None without a pulse."""
        self.add_reading(time, heart_rate, air_temp, humidity, age)
        if heart_rate is None:
            return None
        return model.resting_core + model.work_gain * self.work + model.heat_gain * self.stored_heat

    def add_reading(
        self,
        time: float,
        heart_rate: float | None,
        air_temp: float | None,
        humidity: float | None,
        age: float | None,
    ) -> None:
        """Advance the loads, which need no model."""
        if air_temp is not None or humidity is not None or self.air_temp is not None:
            self._note_air(time, air_temp, humidity)
        if heart_rate is None:
            return
        elapsed = 0.0 if self.pulse_time is None else time - self.pulse_time
        self.pulse_time = time
        if elapsed > LONGEST_CREDIT:
            self._advance(max(elapsed - LONGEST_DROPOUT, 0.0), effort=0.0)
            elapsed = LONGEST_CREDIT
        if elapsed > 0.0:
            self._advance(elapsed, _effort(heart_rate, age))

    def update_level(self, core_temp: float, warning: float, critical: float) -> StrainLevel:
        """The level of an estimate from `update`, against the site's limits in °C."""
        if self.level is StrainLevel.NORMAL and core_temp < warning and core_temp < critical:
            return self.level
        if self.hindrance < 1:
            warning += TEMPERATE_ALLOWANCE * (1 - self.hindrance)
        if self.level:
            warning -= HYSTERESIS
            if self.level is StrainLevel.CRITICAL:
                critical -= HYSTERESIS
        if core_temp >= critical:
            self.level = StrainLevel.CRITICAL
        else:
            self.level = StrainLevel.WARNING if core_temp >= warning else StrainLevel.NORMAL
        return self.level

    def _advance(self, seconds: float, effort: float) -> None:
        """The exact answer of each lag to a steady effort, so the reading rate does not matter."""
        self.work = effort + (self.work - effort) * exp(-seconds / WORK_LAG)
        if self.hindrance > 0.0 or self.stored_heat > 0.0:
            unshed = effort * self.hindrance
            self.stored_heat = unshed + (self.stored_heat - unshed) * exp(-seconds / STORAGE_LAG)

    def _note_air(self, time: float, air_temp: float | None, humidity: float | None) -> None:
        if air_temp is not None:
            self.air_time = time
        elif self.air_temp is not None and abs(time - self.air_time) > AIR_KEPT:
            self.air_temp, self.humidity, self.hindrance = None, USUAL_HUMIDITY, 0.0
        else:
            air_temp = self.air_temp
        if humidity is None:
            humidity = self.humidity
        if air_temp != self.air_temp or humidity != self.humidity:
            self.air_temp, self.humidity = air_temp, humidity
            self.hindrance = 0.0 if air_temp is None else _hindrance(air_temp, humidity)


def _effort(heart_rate: float, age: float | None) -> float:
    """The share of the pulse reserve in use. Its ceiling of 1 bounds what a spike can add."""
    if heart_rate <= RESTING_PULSE:
        return 0.0
    years = USUAL_AGE if age is None else min(age, OLDEST_AGE)
    highest_pulse = 208.0 - 0.7 * years  # Tanaka's formula
    if heart_rate >= highest_pulse:
        return 1.0
    return (heart_rate - RESTING_PULSE) / (highest_pulse - RESTING_PULSE)


def _hindrance(air_temp: float, humidity: float) -> float:
    if air_temp <= TEMPERATE_WBGT:  # WBGT never exceeds the air temperature
        return 0.0
    excess = (wbgt(air_temp, humidity) - TEMPERATE_WBGT) / (HOT_WBGT - TEMPERATE_WBGT)
    return min(max(excess, 0.0), MOST_HINDRANCE)
