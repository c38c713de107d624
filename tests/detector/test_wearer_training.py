import numpy as np
import pytest

from detector.one_class import THRESHOLD
from detector.wearer import FEATURES
from detector.wearer.training import feature_rows, fit


def recording(seed, wander=6.0):
    """An hour at rest, a reading every 10 s."""
    random = np.random.default_rng(seed)
    time = np.arange(0.0, 3600.0, 10.0)
    pulse = random.uniform(65, 85) + random.normal(0, wander, len(time))
    skin = random.uniform(31, 34) + random.normal(0, 0.3, len(time))
    return np.column_stack([time, pulse, skin, np.full(len(time), 0.004)])


def people(count):
    return {f"person {seed}": feature_rows(recording(seed)) for seed in range(count)}


def test_the_model_accepts_a_new_healthy_person_and_flags_each_kind_of_departure():
    model = fit(people(8), data="synthetic")
    assert model.features == FEATURES
    assert len(model.weights) <= 100
    assert (model.score(feature_rows(recording(99))) > THRESHOLD).mean() < 0.05
    assert model.score([[0, 0]]) < 0.1
    assert (model.score([[45, 0], [-45, 0], [0, 3]]) > THRESHOLD).all()


def test_one_noisy_wrist_does_not_blunt_the_model():
    model = fit({**people(8), "noisy": feature_rows(recording(8, wander=30))}, data="synthetic")
    assert model.score([[35, 0]]) > THRESHOLD


def test_training_is_repeatable():
    assert fit(people(4), data="synthetic") == fit(people(4), data="synthetic")


def test_missing_values_give_finite_rows():
    readings = recording(0)
    readings[::3, 1] = readings[:, 3] = np.nan
    rows = feature_rows(readings)
    assert len(rows) > 300
    assert np.isfinite(rows).all()


def test_too_few_people_are_refused():
    with pytest.raises(ValueError, match="4 people, not 3"):
        fit({**people(3), "brief": feature_rows(recording(3)[:5])}, data="synthetic")
