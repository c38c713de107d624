"""The MAX30102 optical pulse sensor."""

import asyncio

from firmware.sensors.sensor import Sensor
from firmware.signals.pulse import PulseFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.sensors.ports import I2C
    from firmware.sensors.sensor import Values

_ADDRESS = 0x57
_POINTERS, _FIFO, _MODE, _PART_ID = 0x04, 0x07, 0x09, 0xFF
_SETUP = (
    (_POINTERS, b"\0\0\0"),
    (0x08, b"\x50"),  # average 4 samples; when full, drop the oldest
    (0x0A, b"\x2b"),  # 4096 nA, 200 samples/s, 18 bits
    (0x0C, b"\x24\x24"),  # 7.2 mA for each LED
    (_MODE, b"\x03"),  # red and infrared
)


def light_at(data: bytes, at: int) -> int:
    return (data[at] & 3) << 16 | data[at + 1] << 8 | data[at + 2]


class Pulse(Sensor):
    name = "pulse"
    keys = ("heart_rate", "pulse_quality")
    period_ms = 200  # the FIFO holds 640 ms

    def __init__(self, i2c: "I2C") -> None:
        self._i2c = i2c
        self._finder = PulseFinder()
        self.move = self._finder.move

    async def start(self) -> None:
        i2c = self._i2c
        self._finder.forget()
        if i2c.readfrom_mem(_ADDRESS, _PART_ID, 1) != b"\x15":
            raise OSError("not a MAX30102")
        i2c.writeto_mem(_ADDRESS, _MODE, b"\x40")
        for _ in range(10):
            await asyncio.sleep(0.01)
            if not i2c.readfrom_mem(_ADDRESS, _MODE, 1)[0] & 0x40:
                break
        else:
            raise OSError("its reset does not end")
        for register, data in _SETUP:
            i2c.writeto_mem(_ADDRESS, register, data)

    def may_be_worn(self) -> bool:
        """False only while a working sensor sees no skin."""
        return not (self._values and self._finder.is_off_skin)

    async def _measure(self) -> "Values":
        finder = self._finder
        written, lost, read = self._i2c.readfrom_mem(_ADDRESS, _POINTERS, 3)
        count = (written - read) & 31
        if lost:
            count = count or 32
            finder.note_gap()
        self._expect_samples(count)
        if count:
            data = self._i2c.readfrom_mem(_ADDRESS, _FIFO, 6 * count)
            for at in range(0, len(data), 6):
                finder.add(light_at(data, at), light_at(data, at + 3))
                if at % 18 == 12:  # after every third sample, so that the buttons need not wait
                    await asyncio.sleep(0)
        return finder.rate, finder.quality
