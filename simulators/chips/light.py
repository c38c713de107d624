"""Sources for the MAX30102: red and infrared counts at a time in seconds."""

from math import exp, pi, sin

from simulators.chips.noise import Noise

_RED, _INFRARED = 100_000, 130_000
_RED_SHARE = 0.55  # of the infrared's pulsation, in blood that is rich in oxygen


class Skin:
    """Every attribute can be changed as it runs. A `rate` of 0 is no pulse.

    `perfusion`, `breathing` and `shaking` are shares of the light, `noise` is in counts, `notch` is the
    height of the second wave against the first, and `variation` is the spread of a beat's length at 60/min.
    `sloshing` is the share that steps at `step_hz` dim by moving blood, which has the pulse's colour.
    """

    def __init__(
        self,
        rate: float = 75,
        seed: int = 1,
        perfusion: float = 0.01,
        noise: float = 30,
        notch: float = 0.35,
        breathing: float = 0.005,
        variation: float = 0.03,
    ) -> None:
        self.rate, self.perfusion, self.noise = rate, perfusion, noise
        self.notch, self.breathing, self.variation = notch, breathing, variation
        self.worn = True
        self.shaking, self.shaking_hz = 0.0, 12.0
        self.sloshing, self.step_hz = 0.0, 2.8
        self.red_share = _RED_SHARE
        self._random = Noise(seed)
        self._breath_hz = self._random.uniform(0.18, 0.35) + rate / 1000
        self._beat_at, self._length, self._height = 0.0, self._random.uniform(0.3, 1), 1.0

    def __call__(self, time: float) -> tuple[float, float]:
        random = self._random
        if not self.worn:
            return 900 + self.noise * random.normal(), 1200 + self.noise * random.normal()
        breath = sin(2 * pi * self._breath_hz * time)
        blood = self.perfusion * self._blood(time, breath) * (1 + 0.15 * breath) if self.rate else 0
        stride = pi * self.step_hz * time
        blood += self.sloshing * (sin(2 * stride) + 0.5 * sin(stride))
        both = 1 + self.breathing * breath + self.shaking * sin(2 * pi * self.shaking_hz * time)
        return (
            _RED * (both - self.red_share * blood) + self.noise * random.normal(),
            _INFRARED * (both - blood) + self.noise * random.normal(),
        )

    def _blood(self, time: float, breath: float) -> float:
        if time >= self._beat_at + self._length:
            self._beat_at = max(self._beat_at + self._length, time - 0.1)
            spread = self.variation * min(60 / self.rate, 1)  # a fast heart is steadier
            self._length = 60 / self.rate * (1 + 0.7 * spread * (self._random.normal() + 1.4 * breath))
            self._height = 1 + 0.08 * self._random.normal()
        # The waves narrow with the root of the beat's length, and have died away at its end.
        since = time - self._beat_at
        phase = since / self._length**0.5
        waves = _bump(phase, 0.16, 0.075) + self.notch * _bump(phase, 0.42, 0.1)
        run_off = 0.3 * min(phase / 0.16, 1) * (1 - since / self._length)
        return float(self._height * (waves + run_off) / 1.25)


def _bump(at: float, centre: float, width: float) -> float:
    return exp(-(((at - centre) / width) ** 2) / 2)
