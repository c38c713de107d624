"""The MAX30205 skin thermometer."""

import asyncio
import struct

from firmware.sensors.sensor import Sensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.sensors.ports import I2C
    from firmware.sensors.sensor import Values

_ADDRESS = 0x48
_TEMPERATURE, _CONFIGURATION = 0x00, 0x01
_SHUTDOWN, _EXTENDED_FORMAT = 0x01, 0x20


class SkinTemperature(Sensor):
    name = "skin"
    keys = ("body_temp",)

    def __init__(self, i2c: "I2C") -> None:
        self._i2c = i2c

    async def start(self) -> None:
        self._i2c.writeto_mem(_ADDRESS, _CONFIGURATION, b"\0")
        await asyncio.sleep(0.1)  # the first conversion

    async def _measure(self) -> "Values":
        configuration = self._i2c.readfrom_mem(_ADDRESS, _CONFIGURATION, 1)[0]
        if configuration & _SHUTDOWN:
            raise OSError("it has shut down")
        (raw,) = struct.unpack(">h", self._i2c.readfrom_mem(_ADDRESS, _TEMPERATURE, 2))
        return (round(raw / 256 + (64 if configuration & _EXTENDED_FORMAT else 0), 2),)
