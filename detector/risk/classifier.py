"""QPSO-LSSVM for any table with ordered levels, as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from detector.risk.model import nearest_level
from detector.risk.table_model import Scaling
from detector.risk.training import fit_table


class RiskClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Regresses on the level's rank and rounds. `fit` tunes C and σ on its own rows, and on no others.

    The levels are in sorted order, so give words as numbers. A NaN counts as its column's median.
    The paper's `scaling` is "minmax", under which one extreme value squeezes the rest of its column.

    >>> X = np.random.default_rng(0).random((60, 2))
    >>> RiskClassifier().fit(X, np.ceil(3 * X[:, 0]).astype(int)).predict([[0.15, 0.5], [0.85, np.nan]])
    array([1, 3])
    """

    def __init__(self, *, scaling: Scaling = "quantile", random_state: int | None = 0) -> None:
        self.scaling = scaling
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(
            self, X, y, dtype=np.float64, ensure_all_finite="allow-nan", ensure_min_samples=2
        )
        check_classification_targets(labels)
        self.classes_, ranks = np.unique(labels, return_inverse=True)
        names = getattr(self, "feature_names_in_", [f"x{at + 1}" for at in range(rows.shape[1])])
        levels = [str(level) for level in self.classes_]
        self.model_ = fit_table(
            rows, ranks.astype(np.float64) + 1, names, levels, self.scaling, self.random_state
        )
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        ranks = nearest_level(self.model_.raw(rows), len(self.classes_)).astype(int) - 1
        labels: NDArray[Any] = self.classes_[ranks]
        return labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
