import math
from itertools import pairwise

import numpy as np
import pytest
from scipy import optimize, sparse, special

from models.errors import MoodwireError
from models.maxent.gis import Schedule, fit, probabilities
from models.maxent.scaling import FIXED

ALGORITHMS = ["gis", "scgis"]


def random_problem(seed, outcome_count=3):
    random = np.random.default_rng(seed)
    values = random.exponential(size=(80, 6)) * (random.random((80, 6)) < 0.4)
    values[:, :2] = values[:, :2] > 0
    return sparse.csr_array(values.astype(np.float32)), random.integers(outcome_count, size=80), random


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_one_constraint_on_six_outcomes_spreads_the_rest_evenly(algorithm):
    # Only p(a) + p(b) = 3/5 is known: one weight, shared by a and b. The sample itself is lopsided.
    always = sparse.csr_array(np.ones((5, 1)))
    owners = np.array([[0, 0, FIXED, FIXED, FIXED, FIXED]])
    weights = fit(always, [0, 0, 0, 2, 2], 6, Schedule(algorithm, tolerance=0), owners=owners).weights
    assert probabilities(always, weights)[0] == pytest.approx([0.3, 0.3, 0.1, 0.1, 0.1, 0.1])


def test_first_textbook_step_is_the_log_ratio_over_the_largest_feature_sum():
    features = sparse.csr_array([[1, 1], [1, 0], [1, 0]])
    weights = fit(features, [0, 0, 1], 2, Schedule("gis", iterations=1), observed_only=True).weights
    expected = [[math.log(2 / 1.5) / 2, math.log(1 / 1.5) / 2], [math.log(1 / 0.5) / 2, 0]]
    assert weights == pytest.approx(np.array(expected))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(("seed", "outcome_count"), [(0, 2), (1, 3), (2, 5)])
def test_the_optimum_is_the_one_a_general_optimiser_finds(algorithm, seed, outcome_count):
    features, outcomes, random = random_problem(seed, outcome_count)
    event_weights, variance = random.uniform(0, 3, 80), random.uniform(0.1, 2, 6)
    mean = random.normal(size=(6, outcome_count))

    def loss(flat):
        weights = flat.reshape(mean.shape)
        logs = special.log_softmax(features @ weights, axis=1)[np.arange(80), outcomes]
        return ((weights - mean) ** 2 / variance[:, None]).sum() / 2 - event_weights @ logs

    best = optimize.minimize(loss, mean.ravel())
    seen = []
    result = fit(
        features,
        outcomes,
        outcome_count,
        Schedule(algorithm, iterations=20_000, tolerance=1e-12),
        event_weights=event_weights,
        variance=variance,
        mean=mean,
        on_iteration=seen.append,
    )
    assert result.stopped_by == "tolerance"
    assert result.last.objective == pytest.approx(-best.fun)
    assert result.weights.ravel() == pytest.approx(best.x, abs=2e-3)
    assert all(later.objective >= earlier.objective - 1e-9 for earlier, later in pairwise(seen))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_reported_figures_are_those_of_the_returned_weights(algorithm):
    features, outcomes, _ = random_problem(3)
    result = fit(features, outcomes, 3, Schedule(algorithm, iterations=3, tolerance=0))
    predicted = probabilities(features, result.weights)
    assert (result.stopped_by, result.last.number) == ("iterations", 3)
    assert result.last.log_likelihood == pytest.approx(np.log(predicted[np.arange(80), outcomes]).sum())
    assert result.last.squared_error == pytest.approx(((predicted - np.eye(3)[outcomes]) ** 2).sum())


def test_training_stops_at_the_first_iteration_within_the_target_error():
    seen = []
    schedule = Schedule("gis", target_error=0.01)
    result = fit(sparse.eye_array(2), [0, 1], 2, schedule, observed_only=True, on_iteration=seen.append)
    assert result.stopped_by == "target error"
    assert seen[-1].squared_error <= 0.01 < seen[-2].squared_error


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_separable_data_without_a_prior_keeps_finite_weights(algorithm):
    features = sparse.csr_array([[1000, 0, 1], [0, 0.001, 1]])
    weights = fit(features, [0, 1], 3, Schedule(algorithm, iterations=300, tolerance=0)).weights
    assert np.isfinite(weights).all()
    assert probabilities(features, weights).argmax(axis=1).tolist() == [0, 1]


def test_absent_and_held_features_stay_at_the_mean():
    features, mean = sparse.csr_array([[1, 0, 1], [1, 0, 1]]), np.array([[0, 0], [1, 2], [3, 4]])
    weights = fit(features, [0, 0], 2, variance=[1, 1, 0], mean=mean).weights
    assert weights[1:].tolist() == [[1, 2], [3, 4]]
    assert weights[0, 0] > 0


@pytest.mark.parametrize("value", [-1, math.inf, math.nan])
def test_unbounded_or_negative_values_are_refused(value):
    with pytest.raises(MoodwireError, match="finite and not negative"):
        fit(sparse.csr_array([[value], [1.0]]), [0, 1], 2)
