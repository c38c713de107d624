"""Power spectra of the last 8 s of a signal, over the rates that a heart can have.

The transform is in integers under 2^30, for which MicroPython allocates nothing.
"""

from math import cos, pi, sin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_RATE = 10  # values/s
_KEPT, _POINTS = 80, 128  # values, and those with the padding
_LARGEST = 4000  # of a value; more could overflow
_FIRST_BIN = 6
BINS = 48  # 28 to 248 a minute
_BIN_WIDTH = 60 * _RATE / _POINTS  # a minute

_COS = [round(1024 * cos(2 * pi * i / _POINTS)) for i in range(_POINTS)]
_SIN = [round(1024 * sin(2 * pi * i / _POINTS)) for i in range(_POINTS)]
_REVERSED = bytes(sum((i >> bit & 1) << 6 - bit for bit in range(7)) for i in range(_KEPT))
# Tukey's window: the middle half is flat, which keeps a pulse apart from a cadence near it.
_TAPER = bytes(round(128 * sin(pi / 2 * min(i + 1, _KEPT - i, 20) / 20) ** 2) for i in range(_KEPT))
_GAIN = (sum(_TAPER) / 256) ** 2  # so that a sine's power is the square of its amplitude


def rate_of(place: float) -> float:
    return (place + _FIRST_BIN) * _BIN_WIDTH


def bin_of(rate: float) -> int:
    return round(rate / _BIN_WIDTH) - _FIRST_BIN


def bin_of_double(at: int) -> int:
    return 2 * at + _FIRST_BIN


class Trace:
    """The last 8 s of a signal. Each value is a tenth of a second's sum, over `divisor`."""

    def __init__(self, samples_a_second: int, divisor: int = 1) -> None:
        self._summed, self._divisor = samples_a_second // _RATE, divisor
        self.clear()

    def clear(self) -> None:
        self._values: list[int] = []
        self._sum = self._count = 0

    def add(self, sample: int) -> None:
        self._sum += sample
        self._count += 1
        if self._count == self._summed:
            self._values.append(min(max(int(self._sum) // self._divisor, -_LARGEST), _LARGEST))
            self._sum = self._count = 0
            if len(self._values) > _KEPT:
                self._values.pop(0)

    def tapered(self) -> list[int]:
        """A copy about its mean, with zeros for the time before it began."""
        values = self._values
        missing, mean = _KEPT - len(values), sum(values) // max(len(values), 1)
        return [0] * missing + [(value - mean) * _TAPER[i] >> 7 for i, value in enumerate(values, missing)]


def power_at(values: list[int], place: int) -> float:
    real = imaginary = 0
    for i, value in enumerate(values):
        turn = i * (place + _FIRST_BIN) % _POINTS
        real += value * _COS[turn]
        imaginary += value * _SIN[turn]
    return _power(real >> 10, imaginary >> 10)


def add_powers(
    first: list[int], to_first: list[float], second: list[int], to_second: list[float]
) -> "Iterator[None]":
    """Add two signals' spectra to two lists, by one fast Fourier transform. It yields between its stages."""
    real, imaginary = [0] * _POINTS, [0] * _POINTS
    for i, at in enumerate(_REVERSED):
        real[at], imaginary[at] = first[i], second[i]
    for stage in range(7):
        yield
        _butterflies(real, imaginary, 1 << stage)
    yield
    for place in range(BINS):
        at = place + _FIRST_BIN
        to_first[place] += _power(real[at] + real[-at] >> 1, imaginary[at] - imaginary[-at] >> 1)
        to_second[place] += _power(real[at] - real[-at] >> 1, imaginary[at] + imaginary[-at] >> 1)


def _butterflies(real: list[int], imaginary: list[int], span: int) -> None:
    for offset in range(span):
        turn = offset * _POINTS // (2 * span)
        cosine, sine = _COS[turn], _SIN[turn]
        low = offset
        while low < _POINTS:
            high = low + span
            a, b = real[high], imaginary[high]
            a, b = a * cosine + b * sine >> 10, b * cosine - a * sine >> 10
            real[high], imaginary[high] = real[low] - a, imaginary[low] - b
            real[low] += a
            imaginary[low] += b
            low = high + span


def _power(real: int, imaginary: int) -> float:
    return (float(real) * real + float(imaginary) * imaginary) / _GAIN
