"""A trained model of any table with ordered levels (NumPy only)."""

from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from detector.arrays import Floats
from detector.risk.lssvm_model import LSSVMModel

Level = int | float | str
Scaling = Literal["quantile", "minmax"]


class Column(BaseModel):
    """Maps one column's values to 0..1, by straight lines between knots.

    >>> Column.fitted("load", np.array([1.0, 2.0, 900.0]), "quantile").scale(np.array([2, 451, np.nan]))
    array([0.5 , 0.75, 0.5 ])
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str
    median: float
    """Stands in for a missing value."""
    knots: tuple[float, ...] = Field(min_length=1)
    heights: tuple[float, ...]

    @classmethod
    def fitted(cls, name: str, values: Floats, scaling: Scaling) -> Self:
        known = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
        knots, counts = np.unique(known, return_counts=True)
        heights = (counts.cumsum() - (counts + 1) / 2) / max(len(known) - 1, 1)  # ties share their mean rank
        if scaling == "minmax" and len(knots) > 1:
            knots, heights = knots[[0, -1]], np.array([0.0, 1.0])
        return cls(name=name, median=float(np.median(known)), knots=knots.tolist(), heights=heights.tolist())

    def scale(self, values: Floats) -> Floats:
        scaled: Floats = np.interp(np.where(np.isnan(values), self.median, values), self.knots, self.heights)
        return scaled


def scale(columns: tuple[Column, ...], values: Floats) -> Floats:
    return np.column_stack([column.scale(each) for column, each in zip(columns, values.T, strict=True)])


class TableModel(LSSVMModel):
    """Grades rows of raw values, in the order of `columns` and with NaN for a gap. `cases` are scaled."""

    kind: Literal["levels"] = "levels"
    levels: tuple[Level, ...] = Field(min_length=1)
    """Lowest first. The model counts them from 1."""
    columns: tuple[Column, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if any(len(case) != len(self.columns) for case in self.cases):
            raise ValueError("each case needs one number for each column")
        if any(len(column.knots) != len(column.heights) for column in self.columns):
            raise ValueError("each knot of a column needs one height")
        return self

    def raw(self, values: Floats) -> Floats:
        """The level's number before rounding."""
        return self._regress(scale(self.columns, values))

    def effects(self, values: Floats) -> Floats:
        """For each cell, by how many levels its value lifts the row above what the column's median would."""
        each_usual = (
            np.where(left_out, np.nan, values) for left_out in np.eye(len(self.columns), dtype=bool)
        )
        effects: Floats = self.raw(values)[:, None] - np.column_stack([self.raw(rows) for rows in each_usual])
        return effects
