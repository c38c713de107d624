"""Training of the risk models: the gateway's on the 21 indexes, or one of any table."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from detector.arrays import Floats
from detector.risk.cases import Cases
from detector.risk.model import RiskModel, features, nearest_level, rows_of_positions
from detector.risk.table_model import Column, Level, Scaling, TableModel, scale
from detector.risk.tuning import tune


def fit(cases: Cases, seed: int = 0) -> RiskModel | TableModel:
    if cases.are_indexes:
        return fit_indexes(
            rows_of_positions(cases.values), cases.ranks, data=f"{len(cases):,} cases", seed=seed
        )
    return fit_table(cases.values, cases.ranks, cases.columns, cases.levels, seed=seed)


def fit_indexes(
    positions: Floats, levels: Floats, *, data: str, seed: int = 0, starter: bool = False
) -> RiskModel:
    """Learn levels (1..5, whole or not) from rows of `band_positions`. `data` says where they came from.

    The scores are leave-one-out at the chosen C and σ, so they flatter a little: those two saw every row.
    """
    lssvm = tune(features(positions), levels, seed=seed)
    agrees = nearest_level(levels - lssvm.loo_residuals_) == nearest_level(levels)
    return RiskModel(
        starter=starter,
        data=data,
        scores={
            "leave_one_out_accuracy": round(float(agrees.mean()), 4),
            "leave_one_out_rmse": round(float(np.sqrt(np.square(lssvm.loo_residuals_).mean())), 4),
        },
        seed=seed,
        C=lssvm.C,
        sigma=lssvm.sigma,
        bias=lssvm.intercept_,
        weights=lssvm.dual_coef_.tolist(),
        cases=positions.tolist(),
    )


def fit_table(
    values: Floats,
    ranks: Floats,
    names: Sequence[str],
    levels: Sequence[Level],
    scaling: Scaling = "quantile",
    seed: int | None = 0,
) -> TableModel:
    """`ranks` counts each row's level from 1, in the order of `levels`."""
    if scaling not in get_args(Scaling):
        raise ValueError(f"scaling must be 'quantile' or 'minmax', not {scaling!r}")
    columns = tuple(Column.fitted(name, each, scaling) for name, each in zip(names, values.T, strict=True))
    lssvm = tune(scale(columns, values), ranks, seed=seed)
    return TableModel(
        data=f"{len(values):,} cases",
        seed=seed,
        levels=tuple(levels),
        columns=columns,
        C=lssvm.C,
        sigma=lssvm.sigma,
        bias=lssvm.intercept_,
        weights=lssvm.dual_coef_.tolist(),
        cases=lssvm.support_vectors_.tolist(),
    )
