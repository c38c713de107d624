"""Signals through a fake chip and its real driver, in simulated time."""

from firmware.sensors.motion import Motion
from firmware.sensors.pulse import Pulse
from simulators.chips.buses import FakeI2C
from simulators.chips.i2c import Lis3dh, Max30102
from simulators.chips.movement import Trunk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from firmware.sensors.sensor import Sensor
    from simulators.chips.i2c import Source
    from simulators.chips.movement import Act


class Timer:
    """A clock for the chips that moves only when told to."""

    def __init__(self) -> None:
        self.ms = 0

    def __call__(self) -> int:
        return self.ms

    async def run(self, sensor: "Sensor", seconds: float) -> list[float | None]:
        """Poll the sensor, and give its first key's value at each whole second."""
        values = []
        for _ in range(round(1000 * seconds / sensor.period_ms)):
            self.ms += sensor.period_ms
            await sensor.poll()
            if self.ms % 1000 < sensor.period_ms:
                values.append(sensor.values()[sensor.keys[0]])
        return values


async def pulse_rates(source: "Source", seconds: int) -> list[float | None]:
    timer = Timer()
    sensor = Pulse(FakeI2C(Max30102(timer, source)))
    await sensor.start()
    return await timer.run(sensor, seconds)


class PulseInMotion:
    """Both chips and their drivers, joined as on a tag."""

    def __init__(self, light: "Source", movement: "Source") -> None:
        self._timer = Timer()
        bus = FakeI2C(Max30102(self._timer, light), Lis3dh(self._timer, movement))
        self.pulse = Pulse(bus)
        self.sensors: list[Sensor] = [self.pulse, Motion(bus, lambda: None, on_sample=self.pulse.move)]

    async def rates(self, seconds: int) -> list[float | None]:
        """The pulse at each whole second."""
        if not self._timer.ms:
            for sensor in self.sensors:
                await sensor.start()
        rates = []
        for _ in range(seconds):
            for _ in range(10):
                self._timer.ms += 100
                for sensor in self.sensors:
                    if self._timer.ms % sensor.period_ms == 0:
                        await sensor.poll()
            rates.append(self.pulse.values()["heart_rate"])
        return rates


async def fall_times(
    acts: "list[tuple[Act, float]]",
    seed: int = 1,
    askew: float = 0,
    may_be_worn: "Callable[[], bool]" = lambda: True,
) -> list[float]:
    """The seconds at which falls are raised, as each act is done for its number of seconds."""
    timer, trunk = Timer(), Trunk(None, seed, askew)
    times: list[float] = []
    sensor = Motion(FakeI2C(Lis3dh(timer, trunk)), lambda: times.append(timer.ms / 1000), may_be_worn)
    await sensor.start()
    for act, seconds in acts:
        trunk.do(act)
        await timer.run(sensor, seconds)
    return times
