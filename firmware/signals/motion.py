"""How a body moves, is jolted and lies, second by second, from 100 samples a second."""

from math import sqrt

_AVERAGED = 4  # samples, which halves the chip's noise and leaves a body's movements
_MEANS_A_SECOND = 25
_FORGOTTEN = 10  # mg of a dip with each mean, so that it counts for a second or two


class MotionMeter:
    def __init__(self) -> None:
        self.motion: float | None = None  # g: the standard deviation of the acceleration's size
        self.posture = (0.0, 0.0, 0.0)  # g: the mean acceleration, which points up
        self.jolt = 0.0  # g: the greatest rise of the size from a dip before it
        self._dip, self._rise = 1000.0, 0.0  # mg
        self._x = self._y = self._z = self._count = 0
        self._begin_second()

    def add(self, x: int, y: int, z: int) -> bool:
        """Take a sample in mg, and say whether it ends a second."""
        self._x += x
        self._y += y
        self._z += z
        self._count += 1
        if self._count < _AVERAGED:
            return False
        x, y, z = self._x // _AVERAGED, self._y // _AVERAGED, self._z // _AVERAGED
        self._x = self._y = self._z = self._count = 0
        self._sum_x += x
        self._sum_y += y
        self._sum_z += z
        size = sqrt(x * x + y * y + z * z)
        self._dip = min(self._dip + _FORGOTTEN, size)
        self._rise = max(self._rise, size - self._dip)
        # Welford's update, as 32-bit floats lose a few mg in the difference of two large sums.
        self._means += 1
        step = size - self._mean_size
        self._mean_size += step / self._means
        self._squares += step * (size - self._mean_size)
        if self._means < _MEANS_A_SECOND:
            return False
        self.motion = round(sqrt(max(self._squares, 0) / _MEANS_A_SECOND) / 1000, 4)
        self.jolt = self._rise / 1000
        scale = 1000 * _MEANS_A_SECOND
        self.posture = (self._sum_x / scale, self._sum_y / scale, self._sum_z / scale)
        self._begin_second()
        return True

    def _begin_second(self) -> None:
        self._sum_x = self._sum_y = self._sum_z = self._means = 0
        self._mean_size = self._squares = self._rise = 0.0
