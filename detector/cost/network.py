"""The QPSO-BP network: a swarm chooses the starting weights, and back-propagation finishes them."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from detector import qpso
from detector.arrays import Floats
from detector.cost.layers import Layers

_BETA = 0.4  # the paper's
_DECAYS = (0.03, 0.1, 0.3, 1.0)
_FOLDS = 4
_ITERATIONS = 300
_SQUARED_WITHIN = 0.1  # standard deviations; a larger error counts linearly, so one odd project cannot rule


class QPSOBPRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """One sigmoid hidden layer of `units` and a linear output. It standardises the inputs and the target.

    A swarm of `particles` searches for `rounds`; with `particles=0` the start is random, which is plain BP.
    `decay` is the penalty on squared weights. None has it chosen by cross-validation, as `decay_`.
    After `fit`, `layers_` holds the weights in the data's own units.

    >>> x = np.linspace(-2, 2, 80).reshape(-1, 1)
    >>> QPSOBPRegressor().fit(x, x.ravel() ** 2).predict([[-1.5], [1.0]]).round()
    array([2., 1.])
    """

    def __init__(
        self,
        units: int = 8,
        particles: int = 100,
        rounds: int = 50,
        decay: float | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.units = units
        self.particles = particles
        self.rounds = rounds
        self.decay = decay
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, targets = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        scaler = StandardScaler().fit(rows)
        mean, scale = float(targets.mean()), float(targets.std()) or 1.0
        rows, targets = (rows - scaler.mean_) / scaler.scale_, (targets - mean) / scale

        start = self._start(rows, targets)
        self.decay_ = self._best_decay(start, rows, targets) if self.decay is None else self.decay
        found = self._descend(start, rows, targets, self.decay_)
        weights = found.hidden_weights / scaler.scale_[:, None]
        self.layers_ = Layers(
            weights,
            found.hidden_biases - scaler.mean_ @ weights,
            found.output_weights * scale,
            found.output_bias * scale + mean,
        )
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.layers_.outputs(validate_data(self, X, dtype=np.float64, reset=False))

    def _start(self, rows: Floats, targets: Floats) -> Floats:
        count = (rows.shape[1] + 2) * self.units + 1
        if not self.particles:
            random: Floats = np.random.default_rng(self.random_state).uniform(-1, 1, count)
            return random

        def error(weights: Floats) -> float:
            errors = Layers.of(weights, self.units).outputs(rows) - targets
            return float(errors @ errors)

        return qpso.minimise(
            error,
            [(-1, 1)] * count,
            particles=self.particles,
            max_rounds=self.rounds,
            beta=(_BETA, _BETA),
            seed=self.random_state,
        ).position

    def _best_decay(self, start: Floats, rows: Floats, targets: Floats) -> float:
        folds = list(KFold(min(_FOLDS, len(rows)), shuffle=True, random_state=self.random_state).split(rows))

        def error(decay: float, seen: NDArray[np.int_], unseen: NDArray[np.int_]) -> float:
            layers = self._descend(start, rows[seen], targets[seen], decay)
            return float(np.abs(layers.outputs(rows[unseen]) - targets[unseen]).sum())

        return min(_DECAYS, key=lambda decay: sum(error(decay, *fold) for fold in folds))

    def _descend(self, start: Floats, rows: Floats, targets: Floats, decay: float) -> Layers:
        found = minimize(
            loss_and_gradient,
            start,
            (self.units, rows, targets, decay),
            "L-BFGS-B",
            jac=True,
            options={"maxiter": _ITERATIONS},
        )
        return Layers.of(found.x, self.units)


def loss_and_gradient(
    weights: Floats, units: int, rows: Floats, targets: Floats, decay: float
) -> tuple[float, Floats]:
    """Back-propagation of a smoothed absolute error, with weight decay."""
    layers = Layers.of(weights, units)
    inner, outer = layers.hidden_weights, layers.output_weights
    hidden = layers.activations(rows)
    errors = hidden @ outer + layers.output_bias - targets
    losses = np.hypot(errors, _SQUARED_WITHIN)
    at_output = errors / losses
    at_hidden = np.outer(at_output, outer) * hidden * (1 - hidden)
    loss = losses.sum() + decay / 2 * (np.square(inner).sum() + outer @ outer)
    gradient = np.concatenate(
        [
            (rows.T @ at_hidden + decay * inner).ravel(),
            at_hidden.sum(axis=0),
            at_output @ hidden + decay * outer,
            [at_output.sum()],
        ]
    )
    return float(loss) / len(rows), gradient / len(rows)
