"""Falls and slumps, from 100 samples a second of an accelerometer worn on the trunk, any way up."""

from math import sqrt

from firmware.signals.motion import MotionMeter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Vector = tuple[float, ...]

# A jolt in g. Whoever topples may hardly lose weight, and a deep drop may end softly, so the dip and the
# peak count together. In UMAFall (Casilari, Santoyo-Ramón and Cano-García 2017), 95% of the falls pass
# 1.6, and lying down on a bed rarely passes 1.3.
_IMPACT = 1.4
_LOW_G = 600 * 600  # the square of mg, which spares a root for each sample
# Samples of low g.
_DROP, _PLUNGE = 20, 55  # a plunge is 1.5 m
# Motion, in g.
_STILL, _LIMP, _ACTIVE, _WALKING = 0.005, 0.01, 0.05, 0.1
# Cosines of the angle between two postures.
_TOPPLED, _SAME = 0.6, 0.9  # 53° and 26°
# Seconds.
_WATCHED, _DOWN_FOR, _STILL_FOR, _LIMP_FOR, _RECOVERED_AFTER = 10, 3, 5, 10, 5


def _cosine(a: "Vector", b: "Vector") -> float:
    sizes = sqrt(sum(part * part for part in a) * sum(part * part for part in b))
    return (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) / sizes if sizes else 1


class FallDetector:
    def __init__(self, on_fall: "Callable[[], object]", may_be_worn: "Callable[[], bool]") -> None:
        self.meter = MotionMeter()
        self._on_fall = on_fall
        self._may_be_worn = may_be_worn
        self._low_run = 0  # samples of low g in a row
        self._low = self._low_before = 0  # the longest such run in this second, and in the last
        self._postures: list[Vector] = []  # of the last three seconds
        self._upright: Vector = ()
        self._upright_weight = 0
        self._at_first: Vector = ()  # the posture before a run of impacts
        self._before: Vector = ()  # the last steady one in that run
        self._drop = 0  # samples of low g that led to an impact
        self._watch_left = self._down_for = self._still_for = self._limp_for = self._active_for = 0
        self._is_reported = False

    def add(self, x: int, y: int, z: int) -> None:
        """Take a sample in mg."""
        if x * x + y * y + z * z < _LOW_G:
            self._low_run += 1
            self._low = max(self._low, self._low_run)
        else:
            self._low_run = 0
        if self.meter.add(x, y, z):
            if self.meter.jolt >= _IMPACT:
                self.note_impact()
            self._low_before, self._low = self._low, 0
            self._judge_second(self.meter.motion or 0, self.meter.posture)

    def note_impact(self) -> None:
        if not self._postures:
            return
        if not self._watch_left:  # a tumble has many impacts, and one beginning
            self._at_first = self._before = self._postures[0]
            self._drop = self._down_for = 0
        elif not self._down_for and _cosine(self._postures[0], self._postures[-1]) >= _SAME:
            self._before = self._postures[0]  # work with many impacts goes on in a new posture
        self._drop = max(self._drop, self._low, self._low_before)
        self._watch_left = _WATCHED

    def _judge_second(self, motion: float, posture: "Vector") -> None:
        self._still_for = self._still_for + 1 if motion < _STILL else 0
        self._limp_for = self._limp_for + 1 if motion < _LIMP else 0
        self._learn_upright(motion, posture)
        self._postures = self._postures[-2:] + [posture]  # noqa: RUF005 (MicroPython has no * here)
        is_lying = _cosine(posture, self._upright) < _TOPPLED
        if self._active_for >= _RECOVERED_AFTER or not (is_lying or self._limp_for):
            self._is_reported = False
        has_slumped = is_lying and self._limp_for >= _LIMP_FOR and not self._is_reported
        if (self._watch_left and self._has_fallen(posture)) or (has_slumped and self._may_be_worn()):
            self._report()

    def _has_fallen(self, posture: "Vector") -> bool:
        self._watch_left -= 1
        is_down = min(_cosine(posture, self._at_first), _cosine(posture, self._before)) < _TOPPLED
        # Whoever rises on an elbow and sinks back is still down.
        self._down_for = self._down_for + 1 if is_down else max(self._down_for - 1, 0)
        # Whoever bends over some seconds after a jump has not fallen.
        up_for = _WATCHED - self._watch_left - self._down_for
        if self._down_for >= _DOWN_FOR and up_for <= 2:
            return True
        if self._drop >= _PLUNGE:
            return self._limp_for >= _DOWN_FOR
        return self._drop >= _DROP and self._still_for >= _STILL_FOR

    def _learn_upright(self, motion: float, posture: "Vector") -> None:
        """Upright is the mean posture of about the last five minutes of walking."""
        if not self._may_be_worn():
            self._upright_weight = 0  # it may be put on another way up
        if not self._postures:
            self._upright = posture
        elif motion < _ACTIVE or _cosine(posture, self._postures[-1]) < _SAME:
            self._active_for = 0
        else:
            self._active_for += 1
            if self._active_for >= 3 and motion >= _WALKING:
                weight = self._upright_weight = min(self._upright_weight + 1, 300)
                self._upright = tuple(up + (posture[i] - up) / weight for i, up in enumerate(self._upright))

    def _report(self) -> None:
        self._watch_left = self._active_for = 0
        self._is_reported = True
        self._on_fall()
