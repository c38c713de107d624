"""A trained risk model as the live gateway runs it (NumPy only)."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isnan
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from detector.arrays import Floats
from detector.risk.indexes import BAND_REACH, INDEXES
from detector.risk.lssvm_model import LSSVMModel

BEST_POSITION, WORST_POSITION = 1 - BAND_REACH, 5 + BAND_REACH
_PRIOR_POSITION, _PRIOR_WEIGHT = 2.0, 3  # an ordinary site, which counts as much as three known indexes
_LEAST_NAMED_BAND, _ALWAYS_NAMED_BAND = 2, 4
_USUAL_DRIVERS = 3


@dataclass(frozen=True)
class Grade:
    level: int
    """1 (very safe) to 5 (very dangerous)."""
    raw: float
    """The level before rounding."""
    drivers: tuple[str, ...]
    """The known indexes behind the level, worst first. All those in bands IV and V are here."""
    missing: tuple[str, ...]


def band_positions(values: Mapping[str, float]) -> Floats:
    """The position of all 21 indexes. Missing ones take the mean of the rest, shrunk towards band II.

    >>> band_positions({"R42": 200})[12:15]
    array([2.5, 4. , 2.5])
    """
    if unknown := sorted(values.keys() - INDEXES.keys()):
        raise ValueError(f"{unknown[0]!r} is not a risk index; they are {', '.join(INDEXES)}")
    known = {key: index.position(values[key]) for key, index in INDEXES.items() if key in values}
    fill = (sum(known.values()) + _PRIOR_WEIGHT * _PRIOR_POSITION) / (len(known) + _PRIOR_WEIGHT)
    return np.array([known.get(key, fill) for key in INDEXES])


def rows_of_positions(values: Floats) -> Floats:
    """`band_positions` of rows that hold the 21 values in the order of `INDEXES`, with NaN for missing."""
    return np.array([band_positions(known_indexes(row)) for row in values])


def known_indexes(row: Floats) -> dict[str, float]:
    return {key: value for key, value in zip(INDEXES, row.tolist(), strict=True) if not isnan(value)}


def features(positions: Floats) -> Floats:
    """Rows of positions scaled to 0..1, then the same again in sorted order.

    The first half lets a model learn which indexes matter. The second shows it how bad the worst few are,
    which a kernel would otherwise lose among the other twenty.
    """
    scaled = (positions - BEST_POSITION) / (WORST_POSITION - BEST_POSITION)
    return np.hstack([scaled, np.sort(scaled, axis=1)])


def nearest_level(raw: Floats, highest: int = 5) -> Floats:
    """Round to 1..`highest`, with halves going to the more dangerous level."""
    return np.floor(raw + 0.5).clip(1, highest)


class RiskModel(LSSVMModel):
    """Grades an area from any of the 21 indexes. Its `cases` are band positions.

    >>> from detector.model_file import starter_path
    >>> grade = RiskModel.load(starter_path("risk")).grade({"R14": 8, "R41": 95, "R42": 300})
    >>> grade.level, grade.drivers, len(grade.missing)
    (4, ('R42', 'R41'), 18)
    """

    kind: Literal["risk"] = "risk"

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if any(len(case) != len(INDEXES) for case in self.cases):
            raise ValueError(f"each case needs {len(INDEXES)} band positions")
        return self

    def grade(self, values: Mapping[str, float]) -> Grade:
        """Raises `ValueError` for a key that is no index, or a value that its index does not accept."""
        positions = band_positions(values)
        bands = {key: round(at) for key, at in zip(INDEXES, positions.tolist(), strict=True) if key in values}
        suspects = _suspects(bands)
        put_right = np.array([[key == suspect for key in INDEXES] for suspect in (None, *suspects)])
        raw, *without = self._predict(np.where(put_right, BEST_POSITION, positions)).tolist()
        level = int(nearest_level(np.array(raw)))

        effects = {key: raw - each for key, each in zip(suspects, without, strict=True)}
        missing = tuple(key for key in INDEXES if key not in values)
        return Grade(level, raw, _drivers(bands, effects, level), missing)

    def raw(self, values: Floats) -> Floats:
        """The level before rounding, for rows as `rows_of_positions` takes them."""
        return self._predict(rows_of_positions(values))

    def _predict(self, positions: Floats) -> Floats:
        # Far from its cases an RBF model answers with its bias, but no area is safer than its best index.
        raws: Floats = np.maximum(self._regress(positions), positions.min(axis=1))
        return raws

    def _features(self, cases: Floats) -> Floats:
        return features(cases)


def _suspects(bands: Mapping[str, int]) -> list[str]:
    """The indexes that could be drivers. Only their effects are worth working out."""
    least_band = min([*sorted(bands.values())[-_USUAL_DRIVERS:], _ALWAYS_NAMED_BAND])
    return [key for key, band in bands.items() if band >= max(least_band, _LEAST_NAMED_BAND)]


def _drivers(bands: Mapping[str, int], effects: Mapping[str, float], level: int) -> tuple[str, ...]:
    """Every index in bands IV and V, made up to a few with others that are as bad as the level."""
    ranked = sorted(effects, key=lambda key: (bands[key], effects[key]), reverse=True)
    least_band = min(level, max(bands.values(), default=1))
    return tuple(
        key
        for rank, key in enumerate(ranked)
        if bands[key] >= _ALWAYS_NAMED_BAND or (rank < _USUAL_DRIVERS and bands[key] >= least_band)
    )
