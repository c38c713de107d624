"""A source for the LIS3DH: the acceleration of a worker's trunk, in g, at a time in seconds.

An act takes the time since it began, and gives the force along the vertical, the force forwards,
and the trunk's lean in degrees.
"""

from math import cos, exp, pi, radians, sin

from simulators.chips.noise import Noise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Pose = tuple[float, float, float]
    Act = Callable[[float], Pose]


class Trunk:
    """Does one act until it is told to `do` another. The tag is strapped on at an angle `askew`."""

    def __init__(self, act: "Act | None" = None, seed: int = 1, askew: float = 0) -> None:
        self._random = Noise(seed)
        self._askew = radians(askew)
        self.do(act or standing())

    def do(self, act: "Act") -> None:
        self._act = act
        self._began: float | None = None

    def __call__(self, time: float) -> tuple[float, ...]:
        if self._began is None:
            self._began = time
        up, forwards, lean = self._act(time - self._began)
        lean = radians(lean)
        x, z = forwards * cos(lean) - up * sin(lean), up * cos(lean) + forwards * sin(lean)
        axes = (x, z * sin(self._askew), z * cos(self._askew))
        return tuple(g + 0.003 * self._random.normal() for g in axes)


def _wave(hz: float, time: float) -> float:
    return sin(2 * pi * hz * time)


def _knock(since: float, peak: float, width: float = 0.06) -> float:
    return peak * sin(pi * since / width) if 0 <= since < width else 0


def lying(lean: float = 90) -> "Act":
    """Breathing, and no more."""
    return lambda t: (1 + 0.003 * _wave(0.25, t), 0, lean)


def standing(lean: float = 0) -> "Act":
    return lambda t: (1 + 0.011 * _wave(1.3, t) + 0.004 * _wave(0.3, t), 0.01 * _wave(0.4, t), lean)


def writhing(lean: float = 90) -> "Act":
    return lambda t: (1 + 0.12 * _wave(1.1, t), 0.15 * _wave(0.7, t), lean + 12 * _wave(0.4, t))


def walking(hz: float = 1.8, bounce: float = 0.3) -> "Act":
    return lambda t: (1 + bounce * _wave(hz, t) + _knock(t % (1 / hz), bounce), 0.15 * _wave(hz / 2, t), 4)


def running(hz: float = 2.8) -> "Act":
    """Each stride has a flight and an impact."""
    return lambda t: (_knock(t % (1 / hz), 2.6, 0.6 / hz), 0.3 * _wave(hz, t), 10)


def climbing(hz: float = 0.8) -> "Act":
    """A ladder."""
    return lambda t: (1 + 0.45 * _wave(hz, t) + _knock(t % (1 / hz), 1.1), 0.25 * _wave(hz / 2, t), 15)


def hammering(hz: float = 1, peak: float = 5) -> "Act":
    """A sledgehammer: the trunk drops and bends with each swing."""

    def act(t: float) -> "Pose":
        since = t % (1 / hz)
        swing = _knock(since - 0.1, 0.7, 0.2)
        return 1 - swing + _knock(since - 0.3, peak, 0.03), swing / 3, 25 - 20 * cos(2 * pi * hz * t)

    return act


def breaking(lean: float = 25, hz: float = 23) -> "Act":
    """Leaning on a jackhammer."""
    return lambda t: (1 + 2.5 * _wave(hz, t) + 0.1 * _wave(0.6, t), 0.8 * _wave(hz, t), lean)


def crawling(hz: float = 1.2) -> "Act":
    return lambda t: (1 + 0.15 * _wave(hz, t) + _knock(t % (1 / hz), 0.6), 0.2 * _wave(hz / 2, t), 80)


def riding(pothole: float = 2.5) -> "Act":
    """A vehicle on a rough invert, which drops into a hole every 7 s."""

    def act(t: float) -> "Pose":
        hole = _knock(t % 7 - 3.2, pothole, 0.08) - _knock(t % 7 - 3, 0.9, 0.2)
        return 1 + 0.06 * _wave(23, t) + 0.15 * _wave(1.7, t) + hole, 0.2 * _wave(0.1, t), -10

    return act


def dropping(seconds: float, weight: float, impact: float, then: "Act") -> "Act":
    """Feeling `weight` g for `seconds`, while turning to the lean of the act that follows the impact."""
    lean = then(0)[2]

    def act(t: float) -> "Pose":
        if t < seconds:
            return weight, 0, lean * (t / seconds) ** 2
        since = t - seconds
        up, forwards, now = then(since)
        return up + _knock(since, impact - 1) + 0.4 * exp(-5 * since) * _wave(4, since), forwards, now

    return act


def jumping(height: float = 0.4, then: "Act | None" = None) -> "Act":
    return dropping((height / 4.9) ** 0.5, 0.05, 3 + 2 * height, then or standing())


def falling(then: "Act | None" = None) -> "Act":
    return dropping(0.45, 0.35, 3.5, then or lying())


def toppling(then: "Act | None" = None) -> "Act":
    """Over backwards or sideways with the feet on the ground, so with little loss of weight."""
    return dropping(0.7, 0.7, 3.2, then or lying(-90))


def slumping(seconds: float = 2.5, then: "Act | None" = None) -> "Act":
    """Sinking to the ground, with neither low g nor an impact."""
    after = then or lying(80)
    lean = after(0)[2]
    return lambda t: (1 - 0.2 * _wave(1 / seconds, t), 0, lean * t / seconds) if t < seconds else after(t)
