"""How far rows lie from an RBF model's support vectors: fast, and the same in any batch (NumPy only)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from detector.arrays import Floats

_BLOCK_CELLS = 32_768  # rows × support vectors at a time: stays in cache, and on one BLAS thread
_LEAST_LOG_DENSITY = math.log(1e-30)  # below this, float32 terms begin to underflow
_REACH = 10.0  # kernel widths past the outermost support vector, where the density is under the least
_FARTHEST = 1e100  # grid steps; keeps the squares finite


class SupportDistance:
    """`d(x) = sqrt(-log(Σ aᵢ·exp(-γ·|x - svᵢ|²)) / γ)`, with the weights `a` scaled to sum to 1.

    One matrix product gives every exponent. BLAS orders its additions by the shape of the batch, which
    would change the last bits, so coordinates are first rounded to a binary grid (about float32's
    precision) on which every float64 product and sum is exact. Exact sums have no order.

    >>> SupportDistance([[0.0, 0.0]], weights=[1.0], gamma=0.25)(np.array([[3.0, 4.0]])).round(4)
    array([5.])
    """

    def __init__(self, support_vectors: ArrayLike, weights: ArrayLike, gamma: float) -> None:
        support = np.asarray(support_vectors, dtype=np.float64)
        log_weights = np.log(np.divide(weights, np.sum(weights)))

        radius = np.linalg.norm(support, axis=1).max() * math.sqrt(gamma) + _REACH
        largest_sum = (2 * radius) ** 2 - log_weights.min()
        step = 2.0 ** math.ceil((math.log2(largest_sum) - 53) / 2)  # of the grid, in kernel widths
        self._gamma = gamma
        self._steps_a_unit = math.sqrt(gamma) / step
        self._square_step = step**2
        self._support = np.rint(support * self._steps_a_unit)
        self._log_weights = np.rint(log_weights / step**2)

        # [x, |x|², 1] times this matrix is log a - |x - sv|².
        offsets = self._log_weights - np.square(self._support).sum(axis=1)
        self._exponents = np.vstack([2 * self._support.T, np.full(len(support), -1.0), offsets]) * step**2
        self._block_rows = max(1, _BLOCK_CELLS // len(support))

    @np.errstate(all="ignore")  # far rows overflow or underflow at first, and are then done again
    def __call__(self, rows: Floats) -> Floats:
        points = np.rint(rows * self._steps_a_unit)
        log_density = np.log(self._density(points))
        is_near = log_density >= _LEAST_LOG_DENSITY
        if np.count_nonzero(is_near) < len(points):
            far = np.flatnonzero(~is_near)
            for start in range(0, len(far), self._block_rows):
                block = far[start : start + self._block_rows]
                log_density[block] = self._log_density_from_afar(points[block])
        distance: Floats = np.sqrt(np.maximum(log_density / -self._gamma, 0.0))
        return distance

    def _density(self, points: Floats) -> Floats:
        if len(points) > self._block_rows:
            starts = range(0, len(points), self._block_rows)
            return np.concatenate([self._density(points[at : at + self._block_rows]) for at in starts])
        lifted = np.empty((len(points), points.shape[1] + 2))
        lifted[:, :-2], lifted[:, -2], lifted[:, -1] = points, np.vecdot(points, points), 1.0
        terms = (lifted @ self._exponents).astype(np.float32)
        density: Floats = np.einsum("ij->i", np.exp(terms, out=terms)).astype(float)  # thrice `sum`'s speed
        return density

    def _log_density_from_afar(self, points: Floats) -> Floats:
        """The slow, stable form for the rare rows whose density underflows."""
        exponents = np.tile(self._log_weights, (len(points), 1))
        for column, support_column in zip(points.clip(-_FARTHEST, _FARTHEST).T, self._support.T, strict=True):
            exponents -= np.square(column[:, None] - support_column)
        exponents *= self._square_step
        largest = exponents.max(axis=1)
        log_density: Floats = largest + np.log(np.exp(exponents - largest[:, None]).sum(axis=1))
        return log_density
