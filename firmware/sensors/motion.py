"""The LIS3DH accelerometer."""

from firmware.sensors.sensor import Sensor
from firmware.signals.falls import FallDetector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from firmware.sensors.ports import I2C
    from firmware.sensors.sensor import Values

_ADDRESS = 0x18
_WHO_AM_I, _FIFO_STATUS, _LOW_G_LATCH = 0x0F, 0x2F, 0x31
_SAMPLES = 0xA8  # register 0x28, with the bit that makes a read move on
_OVERRUN = _LATCHED = 0x40
_SETUP = (
    (0x20, b"\x57"),  # 100 samples/s, three axes
    (0x23, b"\xa8"),  # ±8 g, high resolution
    (0x24, b"\x48"),  # FIFO on, and interrupt 1 latched
    (0x22, b"\x40"),  # that interrupt is for
    (0x30, b"\x95"),  # all three axes
    (0x32, b"\x08"),  # under 0.5 g
    (0x33, b"\x06"),  # for 60 ms
    (0x2E, b"\x00"),  # emptied
    (0x2E, b"\x80"),  # when full, drop the oldest
)


def milli_g_at(data: bytes, at: int) -> int:
    raw = data[at] | data[at + 1] << 8
    return (((raw ^ 0x8000) - 0x8000) >> 4) * 4


class Motion(Sensor):
    """A tag laid on a shelf looks like a slump, so a slump counts only if `may_be_worn()`."""

    name = "motion"
    keys = ("motion",)
    period_ms = 100  # the FIFO holds 320 ms

    def __init__(
        self,
        i2c: "I2C",
        on_fall: "Callable[[], object]",
        may_be_worn: "Callable[[], bool]" = lambda: True,
        on_sample: "Callable[[int, int, int], object]" = lambda x, y, z: None,
    ) -> None:
        self._i2c, self._on_sample = i2c, on_sample
        # It outlives a restart: the blow of a fall may be what broke the contact.
        self._falls = FallDetector(on_fall, may_be_worn)

    async def start(self) -> None:
        self._falls.meter.motion = None
        if self._i2c.readfrom_mem(_ADDRESS, _WHO_AM_I, 1) != b"\x33":
            raise OSError("not a LIS3DH")
        for register, data in _SETUP:
            self._i2c.writeto_mem(_ADDRESS, register, data)

    async def _measure(self) -> "Values":
        status = self._i2c.readfrom_mem(_ADDRESS, _FIFO_STATUS, 1)[0]
        has_dropped = self._i2c.readfrom_mem(_ADDRESS, _LOW_G_LATCH, 1)[0] & _LATCHED  # this clears it
        if status & _OVERRUN and has_dropped:  # the impact may be among the lost samples
            self._falls.note_impact()
        count = 32 if status & _OVERRUN else status & 31
        self._expect_samples(count)
        if count:
            data = self._i2c.readfrom_mem(_ADDRESS, _SAMPLES, 6 * count)
            for at in range(0, len(data), 6):
                x, y, z = milli_g_at(data, at), milli_g_at(data, at + 2), milli_g_at(data, at + 4)
                self._falls.add(x, y, z)
                self._on_sample(x, y, z)
        return (self._falls.meter.motion,)
