"""A trained one-class SVM as the live gateway runs it (NumPy only)."""

from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from detector.arrays import Floats
from detector.model_file import ModelFile
from detector.support_distance import SupportDistance

THRESHOLD = 0.78
"""The score at the edge of normal. Above it, a reading is abnormal."""


def score_distance(distance: Floats, least: float, boundary: float) -> Floats:
    """Map distances to 0..1: 0 up to `least`, exactly `THRESHOLD` at `boundary`, then on towards 1.

    >>> score_distance(np.array([1.0, 3.0, 5.0]), least=2.0, boundary=3.0).round(3)
    array([0.   , 0.78 , 0.914])
    """
    excess = THRESHOLD * np.maximum((distance - least) / (boundary - least), 0.0)
    score: Floats = excess / (excess + (1 - THRESHOLD))
    return score


class OneClassModel(ModelFile):
    """Scores how unusual readings are, from 0 to 1.

    >>> from detector.model_file import starter_path
    >>> model = OneClassModel.load(starter_path("paper"))
    >>> model.features
    ('body_temp', 'heart_rate', 'air_temp', 'humidity', 'zone')
    >>> model.score([[36.5, 80, 14, 60, 5], [40.0, 170, 14, 60, 5]]) > THRESHOLD
    array([False,  True])
    """

    kind: Literal["one_class"] = "one_class"
    features: tuple[str, ...] = Field(min_length=1)
    mean: tuple[float, ...]
    scale: tuple[PositiveFloat, ...]
    gamma: PositiveFloat
    least_distance: NonNegativeFloat
    boundary_distance: PositiveFloat
    weights: tuple[PositiveFloat, ...] = Field(min_length=1)
    support_vectors: tuple[tuple[float, ...], ...]
    """In standardised units."""

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if any(len(row) != len(self.features) for row in (self.mean, self.scale, *self.support_vectors)):
            raise ValueError("mean, scale and each support vector need one number for each feature")
        if len(self.weights) != len(self.support_vectors):
            raise ValueError("each support vector needs one weight")
        if self.boundary_distance <= self.least_distance:
            raise ValueError("boundary_distance must be greater than least_distance")
        return self

    @np.errstate(over="ignore")
    def score(self, X: ArrayLike) -> Floats:
        """Score rows of raw values, with columns in the order of `features`.

        A row's score is the same, bit for bit, in any batch. Only a row that holds a NaN scores NaN.
        """
        rows = np.asarray(X, dtype=np.float64)
        if rows.ndim != 2 or rows.shape[1] != len(self.features):
            raise ValueError(f"expected rows of ({', '.join(self.features)}), not the shape {rows.shape}")
        distance_from_support, mean, scale = self._arrays
        distance = distance_from_support((rows - mean) / scale)
        return score_distance(distance, self.least_distance, self.boundary_distance)

    @cached_property
    def _arrays(self) -> tuple[SupportDistance, Floats, Floats]:
        distance = SupportDistance(self.support_vectors, self.weights, self.gamma)
        return distance, np.array(self.mean), np.array(self.scale)
