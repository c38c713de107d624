"""The pulse in light that movement does not disturb, from 50 samples a second.

The rate is the delay at which the infrared best repeats itself. The work for each sample is in
integers under 2^30, for which MicroPython allocates nothing.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    Peak = tuple[int, int, int]  # its lag, its height, and its rise from the trough before it

_RATE = 50  # samples/s
_SHORTEST, _LAGS = 13, 90  # samples a beat: 230 and 34 beats/min
_SETTLING = 25  # samples, for the filters
_UNIT = 64  # the mean size of the wave once it is levelled
_FIRST_VERDICT = 4  # s of correlation
_LEAST_QUALITY = 0.5
_LEAST_SKEW = 0.55
_AGREEING = 3  # successive estimates


class _BandPass:
    """Keeps 0.9 to 4 Hz: a fast pulse, or a slow one's overtones. Breathing, just below, can dwarf both."""

    def __init__(self) -> None:
        self.restart(0)

    def restart(self, light: int) -> None:
        self.level = light << 6
        self._slope = self._level2 = self._slope2 = self._smooth = self._smoother = 0

    def filter(self, light: int) -> int:
        self.level += self._slope * 7 >> 6
        high = (light << 6) - self.level - (self._slope * 3 >> 1)
        self._slope += high * 7 >> 6
        self._level2 += self._slope2 * 7 >> 6
        high -= self._level2 + self._slope2
        self._slope2 += high * 7 >> 6
        self._smooth += (high - self._smooth) * 3 >> 3
        self._smoother += (self._smooth - self._smoother) * 3 >> 3
        return self._smoother


class Rhythm:
    """`rate` is in beats/min, or None. `quality` is how well the wave repeats, from 0 to 1.

    `red_wave` and `wave` are the latest red and infrared, filtered and levelled by the same gain.
    """

    def __init__(self) -> None:
        self.red_wave = self.wave = 0
        self._red, self._infrared = _BandPass(), _BandPass()
        self._past = [0] * _LAGS  # the levelled wave, newest first
        self._correlation = [0] * _LAGS
        self.forget()

    def forget(self) -> None:
        for lag in range(_LAGS):
            self._correlation[lag] = 0
        self._size = self._summed = self._lag = self._blood_lag = self._agreeing = 0
        self._red_echo = self._infrared_echo = self._skew = self._slant = 0
        self.note_gap()

    def note_gap(self) -> None:
        """Samples were lost, so none before now may be compared with one after."""
        self._unbroken = 0
        self.rate: float | None = None
        self.quality = 0.0

    def add(self, red: int, infrared: int) -> None:
        if not self._unbroken:
            self._red.restart(red)
            self._infrared.restart(infrared)
        red, infrared = self._red.filter(red), self._infrared.filter(infrared)

        # Levelled and clipped, a jolt weighs little more than a beat.
        self._size += (abs(infrared) - self._size) >> (6 if self._unbroken > _SETTLING else 3)
        size = max(self._size, 64) // 8
        wave, past = _levelled(infrared, size), self._past
        self.red_wave, self.wave = _levelled(red, size), wave
        past.pop()
        past.insert(0, wave)
        if self._unbroken < _SETTLING + _LAGS:
            self._unbroken += 1
            return
        correlation = self._correlation
        for lag in range(_LAGS):
            correlation[lag] += wave * past[lag]
        self._red_echo += self.red_wave * past[self._lag]
        self._infrared_echo += wave * past[self._lag]
        earlier = past[self._lag // 3]
        self._skew += wave * wave * wave // _UNIT
        self._slant += wave * earlier * (wave - earlier) // _UNIT
        self._summed += 1
        if self._summed % _RATE == 0:
            self._estimate()
            self._fade()

    def _fade(self) -> None:
        for lag in range(_LAGS):
            self._correlation[lag] -= self._correlation[lag] // 5
        self._red_echo -= self._red_echo // 5
        self._infrared_echo -= self._infrared_echo // 5
        self._skew -= self._skew // 5
        self._slant -= self._slant // 5
        self._summed = min(self._summed, _FIRST_VERDICT * _RATE)

    def _estimate(self) -> None:
        correlation, peaks = self._correlation, _peaks(self._correlation)
        lag, height, rise = _beat_peak(peaks)
        quality = min(max(min(height, 0.8 * rise) / correlation[0], 0), 1) if lag >= _SHORTEST else 0
        agrees = quality >= _LEAST_QUALITY and _is_near(lag, self._lag)
        self._agreeing = min(self._agreeing + 1, _AGREEING) if agrees else 0
        self._lag = lag
        is_pulse = self._agreeing == _AGREEING and self._summed >= _FIRST_VERDICT * _RATE
        is_doubtful = self.is_colourless(self._red_echo, self._infrared_echo)
        if is_doubtful:
            # Movement, or blood short of oxygen. Only the second carries on from the pulse before.
            quality /= 2
            is_pulse = is_pulse and self._is_lopsided() and _is_near(lag, self._blood_lag or lag)
        if is_pulse and (self._blood_lag or not is_doubtful):
            self._blood_lag = lag
        self.rate = round(60 * _RATE / _period(correlation, peaks, lag, rise), 1) if is_pulse else None
        self.quality = round(quality if is_pulse else min(quality, 0.2), 2)

    def _is_lopsided(self) -> bool:
        """A machine's swing looks the same upside down and backwards. A pulse does not."""
        energy = self._correlation[0]
        return (self._skew / energy) ** 2 + (0.6 * self._slant / energy) ** 2 > _LEAST_SKEW**2

    def is_colourless(self, red_swing: float, infrared_swing: float) -> bool:
        """Blood dims red about half as much as infrared. Movement dims both alike."""
        red = red_swing / max(self._red.level, 1)
        infrared = infrared_swing / max(self._infrared.level, 1)
        return 0.75 * infrared < red < 1.35 * infrared


def _levelled(value: int, eighth_of_size: int) -> int:
    return min(max(value * (_UNIT // 8) // eighth_of_size, -4 * _UNIT), 4 * _UNIT)


def _is_near(lag: int, other: int) -> bool:
    return 6 * abs(lag - other) <= lag


def _peaks(correlation: list[int]) -> "list[Peak]":
    peaks, trough = [], correlation[0]
    for lag in range(1, _LAGS - 1):
        height = correlation[lag]
        trough = min(trough, height)
        if correlation[lag - 1] < height >= correlation[lag + 1]:
            peaks.append((lag, height, height - trough))
            trough = height
    return peaks


def _beat_peak(peaks: "list[Peak]") -> "Peak":
    """The first peak that is nearly the best, since two beats repeat as well as one.

    Its rise counts too, because what is left of breathing lifts some peaks and lowers others.
    """
    _, best_height, best_rise = max(peaks or [(0, 0, 0)], key=lambda peak: peak[1])
    for lag, height, rise in peaks:
        if height > 0.8 * best_height > 0 or (rise > 0.85 * best_rise and best_height > 0):
            return lag, height, rise
    return 0, 0, 0


def _period(correlation: list[int], peaks: "list[Peak]", lag: int, rise: int) -> float:
    """In samples, to a fraction, timed over as many beats as the lags hold."""
    period, beats = float(lag), 1
    for at, height, its_rise in peaks:
        if abs(at - beats * period) <= 2 and 3 * its_rise > rise:
            before, after = correlation[at - 1], correlation[at + 1]
            period = (at + (after - before) / (4 * height - 2 * (before + after))) / beats
            beats += 1
    return period
