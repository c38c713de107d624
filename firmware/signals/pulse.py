"""The pulse, from red and infrared light reflected by skin, and from how the tag moves.

While movement leaves the light alone, the pulse is the light's `Rhythm`. Otherwise it is a `Track`
through the light's spectrum. The spectra are worked out a piece with each sample, so no call is long.
"""

from firmware.signals.pulse_rhythm import Rhythm
from firmware.signals.pulse_track import MG, Spectra, Track
from firmware.signals.spectrum import BINS, Trace, add_powers, bin_of, power_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_LIGHT_RATE, _MOVEMENT_RATE = 50, 100  # samples/s
_SKIN = 20_000  # with less infrared, no skin is there to reflect it
_SATURATED = 262_000
_STILL = 40 // MG  # the furthest from its mean that a still tag's acceleration goes
_STALE, _FORGOTTEN = 3, 300  # s without a sample of movement


class PulseFinder:
    """`rate` is in beats/min, or None. `quality` is from 0 to 1.

    The two kinds of sample may come in batches, and need agree in time only within a second or two.
    """

    def __init__(self) -> None:
        self.is_off_skin = False
        self._rhythm, self._track = Rhythm(), Track()
        self._red, self._infrared = Trace(_LIGHT_RATE), Trace(_LIGHT_RATE)
        self._axes = [Trace(_MOVEMENT_RATE, 10 * MG) for _ in range(3)]
        self._movement_age = _FORGOTTEN  # s
        self.forget()

    @property
    def rate(self) -> float | None:
        return self._source.rate if self._source else None

    @property
    def quality(self) -> float:
        quality = self._source.quality if self._source else 0.0
        return quality if self.rate else min(quality, 0.2)

    def forget(self) -> None:
        self._rhythm.forget()
        self._track.restart()
        self._red.clear()
        self._infrared.clear()
        self._has_light = False
        self.note_gap()

    def note_gap(self) -> None:
        """Samples of light were lost."""
        self._rhythm.note_gap()
        self._source: Rhythm | Track | None = None
        self._work: Iterator[None] = iter(())
        self._samples = 0

    def move(self, x: int, y: int, z: int) -> None:
        """Take a sample of acceleration, in mg, 100 times a second."""
        along, across, up = self._axes
        along.add(x)
        across.add(y)
        up.add(z)
        self._movement_age = 0

    def add(self, red: int, infrared: int) -> None:
        """Take a sample of light, 50 times a second."""
        self.is_off_skin = infrared < _SKIN
        if self.is_off_skin or infrared > _SATURATED:
            if self._has_light:
                self.forget()
            return
        self._has_light = True
        self._rhythm.add(int(red), int(infrared))
        self._red.add(self._rhythm.red_wave)
        self._infrared.add(self._rhythm.wave)
        self._samples = (self._samples + 1) % _LIGHT_RATE
        if not self._samples:
            self._work = self._choose_source()
        for _ in self._work:
            break

    def _choose_source(self) -> "Iterator[None]":
        rhythm = self._rhythm
        # If the accelerometer stops, the wearer probably moves on as before, so its last 8 s stay a while.
        age, self._movement_age = self._movement_age, min(self._movement_age + 1, _FORGOTTEN)
        x, y, z = [axis.tapered() if age < _FORGOTTEN else [0] for axis in self._axes]
        if max(max(x + y + z), -min(x + y + z)) <= _STILL:
            self._follow_rhythm()
            return
        red, infrared = self._red.tapered(), self._infrared.tapered()
        light, movement = [1e-6] * BINS, [0.0] * BINS  # never 0, since the light's powers are divisors
        yield from add_powers(infrared, light, x, movement)
        yield from add_powers(y, movement, z, movement)
        yield
        spectra = Spectra(light, movement)
        yield
        if rhythm.rate and not (spectra.could_make(rhythm.rate) or spectra.is_two_beats(rhythm.rate)):
            self._follow_rhythm()
        elif age >= _STALE:
            self._source = None
            self._track.restart()
        else:
            self._track.update(spectra)
            self._source = None if self._doubts_track(spectra, red) else self._track

    def _follow_rhythm(self) -> None:
        self._source = self._rhythm
        self._track.restart(self._rhythm.rate)

    def _doubts_track(self, spectra: Spectra, red: list[int]) -> bool:
        rate, slow = self._track.rate, self._rhythm.rate
        if not rate:
            return False
        if spectra.is_gentle and not (slow and abs(rate - slow) < 10):
            return True  # a lone track is often wrong about someone who only fidgets
        # A much slower rhythm may be the pulse, unless it is only the stride, at about half the rate.
        if slow and slow < (0.6 if spectra.is_clear(bin_of(slow)) else 0.4) * rate:
            return True
        at = bin_of(rate)
        return self._rhythm.is_colourless(power_at(red, at) ** 0.5, spectra.light[at] ** 0.5)
