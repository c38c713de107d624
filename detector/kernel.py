"""The LSSVM's kernel, shared by training and the live gateway (NumPy only)."""

import numpy as np

from detector.arrays import Floats


def rbf_kernel(rows: Floats, others: Floats, sigma: float) -> Floats:
    """`exp(-|x - x'|² / (2σ²))` for each of `rows` against each of `others`.

    >>> rbf_kernel(np.array([[0.0]]), np.array([[0.0], [2.0]]), sigma=2).round(4)
    array([[1.    , 0.6065]])
    """
    centre = others.mean(axis=0)  # far from the origin, the expansion below would cancel badly
    rows, others = rows - centre, others - centre
    squares = np.square(rows).sum(axis=1)[:, None] + np.square(others).sum(axis=1)
    squares -= 2 * rows @ others.T  # in place from here: a new matrix costs more than its arithmetic
    np.maximum(squares, 0.0, out=squares)
    squares /= -2 * sigma**2
    kernel: Floats = np.exp(squares, out=squares)
    return kernel
