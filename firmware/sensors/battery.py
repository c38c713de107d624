"""The charge of one lithium cell, from its voltage."""

from firmware.sensors.sensor import Sensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.sensors.ports import ADC
    from firmware.sensors.sensor import Values

# mV at 0, 10, ... 100 % of a typical cell under a light load. Below the first, the regulator drops out.
_CURVE = (3400, 3680, 3740, 3770, 3800, 3840, 3880, 3950, 4020, 4100, 4180)
_NO_CELL = 2500  # mV
_DIVIDER = 2  # the cell's voltage over the pin's


class Battery(Sensor):
    name = "battery"
    keys = ("battery",)
    period_ms = 5000

    def __init__(self, adc: "ADC") -> None:
        self._adc = adc
        self._level = 0.0

    async def _measure(self) -> "Values":
        # The median passes over the dips that the radio causes.
        level = sorted(self._adc.read_uv() for _ in range(5))[2] * _DIVIDER / 1000
        if level < _NO_CELL:
            self._level = 0
            return (None,)
        self._level = level = self._level + (level - self._level) / 8 if self._level else level
        tenths = sum(min(max((level - _CURVE[i]) / (_CURVE[i + 1] - _CURVE[i]), 0), 1) for i in range(10))
        return (round(10 * tenths),)
