"""Least-squares support vector regression, with its exact leave-one-out error."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cholesky, solve_triangular
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from detector.arrays import Floats
from detector.kernel import rbf_kernel


class LSSVMSystem:
    """The equations `[[K + I/C, 1], [1ᵀ, 0]] [α; b] = [y; 0]` for one kernel matrix and any C.

    C only shifts the eigenvalues of K, so after one decomposition each C costs O(n²), not O(n³).

    >>> system = LSSVMSystem(np.eye(3), np.array([1.0, 2.0, 6.0]))
    >>> system.leave_one_out_residuals(C=10).round(6)  # unrelated rows: each is guessed as the others' mean
    array([-3. , -1.5,  4.5])
    """

    def __init__(self, kernel: Floats, targets: Floats) -> None:
        values, self._vectors = np.linalg.eigh(kernel)
        self._values = np.maximum(values, 0.0)  # rounding leaves some just below zero
        self._squared_vectors = np.square(self._vectors)
        self._targets = targets @ self._vectors
        self._ones = self._vectors.sum(axis=0)

    def leave_one_out_residuals(self, C: float) -> Floats:
        """Each target minus what a model fitted to all the other rows predicts: `αᵢ / (A⁻¹)ᵢᵢ`."""
        inverse = 1 / (self._values + 1 / C)
        solved_ones = self._vectors @ (inverse * self._ones)
        diagonal = self._squared_vectors @ inverse - np.square(solved_ones) / solved_ones.sum()
        bias = (inverse * self._ones) @ self._targets / ((inverse * self._ones) @ self._ones)
        residuals: Floats = self._vectors @ (inverse * (self._targets - bias * self._ones)) / diagonal
        return residuals


class LSSVM(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """LSSVM regression with the kernel `exp(-|x - x'|² / (2σ²))`. A greater `C` fits the data more closely.

    After `fit`, `loo_residuals_` holds each training row's leave-one-out residual.

    >>> x = np.linspace(0, 3, 20).reshape(-1, 1)
    >>> LSSVM(C=1000).fit(x, np.sin(x).ravel()).predict([[np.pi / 2]]).round(2)
    array([1.])
    """

    def __init__(self, C: float = 10.0, sigma: float = 1.0) -> None:
        self.C = C
        self.sigma = sigma

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if not (self.C > 0 and self.sigma > 0):
            raise ValueError(f"C and sigma must be positive, not {self.C} and {self.sigma}")
        rows, targets = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        # For a single C, Cholesky's factor does the work of `LSSVMSystem` in a fraction of the time.
        identity = np.eye(len(rows))
        factor = cholesky(rbf_kernel(rows, rows, self.sigma) + identity / self.C, lower=True)
        whiten = solve_triangular(factor, identity, lower=True)  # its square is the inverse of K + I/C
        solved_ones = whiten.sum(axis=1) @ whiten
        diagonal = np.square(whiten).sum(axis=0) - np.square(solved_ones) / solved_ones.sum()
        self.support_vectors_ = rows.copy()
        self.intercept_ = float(solved_ones @ targets / solved_ones.sum())
        self.dual_coef_ = whiten @ (targets - self.intercept_) @ whiten
        self.loo_residuals_ = self.dual_coef_ / diagonal
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        kernel = rbf_kernel(rows, self.support_vectors_, self.sigma)
        predictions: Floats = kernel @ self.dual_coef_ + self.intercept_
        return predictions
