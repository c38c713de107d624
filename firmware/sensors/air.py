"""Sensirion's SHT31 and SHT4x, for air temperature and humidity."""

import asyncio

from firmware.sensors.sensor import Sensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.sensors.ports import I2C
    from firmware.sensors.sensor import Values

_ADDRESS = 0x44
# The command to measure, and the humidity's offset and span.
MODELS = {"sht31": (b"\x24\x00", 0, 100), "sht4x": (b"\xfd", -6, 125)}


def crc8(data: bytes) -> int:
    crc = 0xFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc << 1 ^ 0x131 if crc & 0x80 else crc << 1
    return crc


def _fraction_at(reply: bytes, at: int) -> float:
    if crc8(reply[at : at + 2]) != reply[at + 2]:
        raise OSError("wrong CRC")
    return (reply[at] << 8 | reply[at + 1]) / 65535


class AirSensor(Sensor):
    name = "air"
    keys = ("air_temp", "humidity")
    period_ms = 2000  # more often, and it warms itself

    def __init__(self, i2c: "I2C", model: str) -> None:
        self._i2c = i2c
        self._command, self._offset, self._span = MODELS[model]

    async def _measure(self) -> "Values":
        self._i2c.writeto(_ADDRESS, self._command)
        await asyncio.sleep(0.02)  # the slower model takes 16 ms
        reply = self._i2c.readfrom(_ADDRESS, 6)
        temperature = -45 + 175 * _fraction_at(reply, 0)
        humidity = self._offset + self._span * _fraction_at(reply, 3)
        return round(temperature, 2), round(min(max(humidity, 0), 100), 1)
