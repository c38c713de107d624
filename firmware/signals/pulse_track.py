"""The pulse in light that movement disturbs, from the spectra of both, once a second.

Rates at which the tag moves are masked. A forward filter then keeps a probability for each rate,
given that a pulse mostly drifts and sometimes jumps.
"""

from firmware.signals.spectrum import BINS, bin_of, bin_of_double, rate_of

MG = 4  # the unit of the movement's spectrum
_HARMLESS = (20 / MG) ** 2  # the power of a swing too small to disturb the light
_GENTLE = (200 / MG) ** 2
_LEAKAGE = 0.01  # movement with this share of the strongest one's power halves the light's
_STRIDE = 0.1  # of a step's power, assumed at half its rate
_CLEAR, _COVERED = 0.35, 0.1  # the share of the light's power that the mask lets through
_UNDISTURBED = 0.75  # the same, over all rates
_IRREGULAR = 0.03  # the movement's median power, over its strongest

_DRIFT, _JUMP = 0.25, 0.001  # the chances each second of moving to a given neighbour, and to anywhere
_FAINTEST = 0.3  # of the light's strongest peak; a fainter one counts for less
_MASKED = 0.4  # the evidence of the light's strongest peak if it is masked, against 1 if it is clear
_UNSEEN = 0.05  # the evidence of no peak at all
_SURE = 0.8  # probability
_LEAST_SHARE, _PLAIN_SHARE = 0.3, 0.5  # of the unmasked power, in the peak

_SLOWEST, _LARGEST_STEP = 33, 10  # beats/min
_STEADY = 3  # s without a jump or a sign of an overtone
_PROVEN = 4  # s of a plain and clear peak
_LONGEST_MASKED, _LONGEST_HELD = 60, 2  # s


class Spectra:
    """The light's power at each rate, and what is left of it once the movement is masked."""

    def __init__(self, light: list[float], movement: list[float]) -> None:
        self.light, self._movement = light, movement
        self.is_gentle = max(movement) < _GENTLE
        scale = _LEAKAGE * max(movement) + _HARMLESS
        self._passed = []
        for at, power in enumerate(movement):
            # Left and right steps dim the light unequally, even where they accelerate the tag alike.
            step = bin_of_double(at)
            stride = _STRIDE * max(movement[step - 2 : step + 3]) if step < BINS else 0
            self._passed.append(scale / (scale + power + stride))
        self.unmasked = [light[at] * self._passed[at] for at in range(BINS)]

    def is_clear(self, at: int) -> bool:
        return at < BINS and self._passed[at] > _CLEAR

    def is_stride(self, at: int) -> bool:
        step = bin_of_double(at)
        return not self.is_clear(at) and step < BINS and self._passed[step] < _COVERED

    def could_make(self, rhythm: float) -> bool:
        """Whether the movement could have made the light repeat at this rate."""
        if sum(self.unmasked) > _UNDISTURBED * sum(self.light):
            return False
        strongest = max(self._movement)
        is_regular = sorted(self._movement)[BINS // 2] < _IRREGULAR * strongest
        if is_regular and not self.is_gentle:
            return True
        return max(_overtones(self._movement, rhythm)) > strongest / (20 if is_regular else 3)

    def is_two_beats(self, rhythm: float) -> bool:
        """Whether the light has hardly anything at this rate, or at its third overtone, beside its second."""
        first, second, third = _overtones(self.light, rhythm)
        return second > 4 * (first + third)

    def may_be_overtone(self, rate: float) -> bool:
        """A slow pulse's overtones can be stronger than itself. Its other overtones give it away."""
        for order in (2, 3, 4):
            slow, others = rate / order, 0.0
            if slow < _SLOWEST:
                break
            for n in range(1, order + 4):
                at = bin_of(slow * n)
                if n % order and self.is_clear(at):
                    others += self.light[at] * (1 + (45 / (slow * n)) ** 8)  # the band-pass weakened it
            # The second overtone of a pulse under 60 is the likeliest to mislead.
            if others > (0.15 if order == 2 and slow < 60 else 0.6) * self.light[bin_of(rate)]:
                return True
        return False


class Track:
    """`rate` is in beats/min, or None. `quality` is the peak's share of the unmasked power."""

    def __init__(self) -> None:
        self.restart()

    def restart(self, known: float | None = None) -> None:
        """Begin from a pulse that is known by other means, or from nothing."""
        self._chances = [0.0] * BINS
        if known:
            self._chances[bin_of(known)] = 1.0
        self._last = known or 0.0
        self._steady, self._proof = (_STEADY, _PROVEN) if known else (0, 0)
        self._masked = self._held = 0
        self.rate: float | None = None
        self.quality = 0.0

    def update(self, spectra: Spectra) -> None:
        light, unmasked = spectra.light, spectra.unmasked
        self._weigh(light, unmasked)
        centre = min(max(max(range(BINS), key=lambda at: self._chances[at]), 2), BINS - 3)
        at, rate, is_peak = _peak_near(centre, unmasked if spectra.is_clear(centre) else light)
        if abs(rate - self._last) > _LARGEST_STEP:
            self._steady = self._proof = 0
        self._last = rate
        self._steady = 0 if spectra.may_be_overtone(rate) else min(self._steady + 1, _STEADY)

        peak = sum(light[at - 1 : at + 2])
        share = peak / (peak + sum(unmasked[: at - 1]) + sum(unmasked[at + 2 :]))
        is_found = is_peak and share > _LEAST_SHARE and sum(self._chances[centre - 2 : centre + 3]) > _SURE
        if is_found and spectra.is_clear(at):
            self._masked = 0
            self._proof = min(self._proof + (share > _PLAIN_SHARE), _PROVEN)
        else:
            # A pulse often meets the cadence. It is believed there only if it was followed there.
            self._masked = min(self._masked + 1, _LONGEST_MASKED)
            if self._masked == _LONGEST_MASKED or spectra.is_stride(at):
                self._proof = 0
            is_found = is_found and light[at] > max(light) / 2

        if is_found and self._steady == _STEADY and self._proof == _PROVEN:
            self.rate, self.quality, self._held = round(rate, 1), round(share, 2), 0
        elif self._proof and self._held < _LONGEST_HELD:
            self._held += 1
        else:
            self.rate, self.quality = None, 0.0

    def _weigh(self, light: list[float], unmasked: list[float]) -> None:
        strongest = max(light)
        per_clear = 1 / max(max(unmasked), _FAINTEST * strongest)
        per_masked = _MASKED / strongest if self._proof == _PROVEN else 0
        old, stay, jump = self._chances + [0.0], 1 - 2 * _DRIFT, _JUMP / BINS  # noqa: RUF005
        new = [
            (_DRIFT * (old[at - 1] + old[at + 1]) + stay * old[at] + jump)
            * (max(unmasked[at] * per_clear, light[at] * per_masked) + _UNSEEN)
            for at in range(BINS)
        ]
        total = sum(new)
        self._chances = [chance / total for chance in new]


def _overtones(power: list[float], rate: float) -> list[float]:
    """The most power near once, twice and three times the rate."""
    return [max(power[at - 1 : at + 2] or [0]) for at in [bin_of(n * rate) for n in (1, 2, 3)]]


def _peak_near(centre: int, power: list[float]) -> tuple[int, float, bool]:
    """The strongest of three bins, its rate to a fraction of a bin, and whether it is a peak."""
    at = max(range(centre - 1, centre + 2), key=lambda at: power[at])
    before, height, after = power[at - 1 : at + 2]
    if not before < height >= after:
        return at, rate_of(at), False
    return at, rate_of(at + (after - before) / (2 * ((height - before) + (height - after)))), True
