"""The paper's embankment, and the figures that recomputing it gave."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.analyses.settlement import BASELINES, TRAINED_ON, by_name, one_step, rolling
from detector.settlement.hc_lssvm import HCLSSVM, lagged
from detector.settlement.homotopy import follow
from detector.settlement.series import Series


def columns(name):
    return np.loadtxt(Path(__file__).parent / "papers" / f"{name}.csv", delimiter=",", skiprows=1).T


EMBANKMENT = Series(*columns("embankment"))
TRAINING, TEST = EMBANKMENT.values[:TRAINED_ON], EMBANKMENT.values[TRAINED_ON:]


def percent(forecast):
    return 100 * np.abs(forecast / TEST - 1).mean()


def test_the_papers_parameters_give_the_reference_forecast():
    _, _, stepwise, recursive = columns("embankment_reference_forecast")
    model = HCLSSVM(C=209, sig2=24).fit(*lagged(TRAINING))

    np.testing.assert_allclose(model.predict(lagged(EMBANKMENT.values)[0][-10:]), stepwise, atol=1e-4)
    np.testing.assert_allclose(model.continued(TRAINING, 10), recursive, atol=1e-4)
    assert [percent(stepwise), percent(recursive), model.loo_error_] == pytest.approx(
        [1.24, 2.03, 1448.64], abs=0.005
    )


def test_the_printed_forecast_has_the_printed_error():
    _, _, forecast, errors = columns("embankment_printed_forecast")

    assert errors.mean() == pytest.approx(1.87, abs=0.005)
    assert percent(forecast) == pytest.approx(1.87, abs=0.02)  # the printed readings are rounded


@pytest.mark.parametrize("unit", [1, -0.001])
def test_the_homotopy_reaches_the_local_minimum_in_any_unit(unit):
    model = HCLSSVM().fit(*lagged(TRAINING * unit))

    assert model.converged_
    assert [model.C_, model.sig2_] == pytest.approx([159.8, 30.13], rel=1e-3)
    assert model.loo_error_ / unit**2 == pytest.approx(1422.76, abs=0.005)


def test_the_homotopy_reports_a_path_that_finds_no_minimum():
    box = np.full(2, 5.0)

    assert follow(lambda x: -20 * x.sum(), np.zeros(2), -box, box) is None
    assert follow(lambda x: x[0] ** 2 - 0.1 * x[1] ** 2, np.zeros(2), -box, box) is None


def test_the_lowest_leave_one_out_error_in_the_papers_range_forecasts_badly():
    grid = [
        HCLSSVM(C, sig2).fit(*lagged(TRAINING))
        for C in np.logspace(0, 3.25, 14)
        for sig2 in np.logspace(0, 3, 7)
    ]
    best = min(grid, key=lambda model: model.loo_error_)

    assert percent(best.continued(TRAINING, 10)) == pytest.approx(15, abs=0.5)


@pytest.mark.parametrize(
    ("forecaster", "expected"),
    [
        (by_name("last"), 9.40),
        (BASELINES["Asaoka, 30-day steps from day 91"], 8.39),
        (BASELINES["the paper's C and sig2, a step a reading"], 7.47),
        (BASELINES["last value plus the 90-day rate"], 4.58),
    ],
)
def test_the_baselines_over_the_rolling_origins(forecaster, expected):
    assert rolling(EMBANKMENT, forecaster) == pytest.approx(expected, abs=0.005)


def test_an_lssvm_on_rates_beats_one_on_levels():
    """The references, 4.60% and 0.68%, come with no grid or parameters, so only their sense is checked."""
    on_rates = BASELINES["LSSVM on rates, 15-day steps"]

    assert rolling(EMBANKMENT, on_rates) <= 4.60
    assert one_step(EMBANKMENT, on_rates) < 1.24


def test_the_default_beats_the_papers_claim_and_the_best_baseline():
    assert one_step(EMBANKMENT, by_name("blend")) <= 1.87
    assert rolling(EMBANKMENT, by_name("blend")) <= 4.58


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_estimator_passes_the_scikit_learn_checks():
    check_estimator(HCLSSVM(C=100, sig2=10))
