"""Fits p(outcome | features) ∝ exp(features @ weights) by generalised iterative scaling.

The objective is the weighted log-likelihood less Σ (weight - mean)² / (2 variance).
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from models.arrays import Doubles, Indices, Integers
from models.errors import MoodwireError
from models.maxent.scaling import FIXED, Problem, expect, scale

Algorithm = Literal["scgis", "gis"]

DENSE_SHARE = 0.25  # of the events
ORDER_JITTER = 3  # in doublings of a feature's frequency
PATIENCE = 3  # One slow iteration may only be momentum starting again.


@dataclass(frozen=True)
class Schedule:
    algorithm: Algorithm = "scgis"  # sequential conditional GIS with momentum, or textbook GIS
    iterations: int = 100  # at most
    tolerance: float = 1e-5  # stop when iterations improve the objective by less than this share of it
    target_error: float = 0.0  # stop when the total squared error is down to this


class Iteration(NamedTuple):
    number: int
    log_likelihood: float
    squared_error: float  # Σ over events and outcomes of weight × (probability - truth)²
    objective: float


class Fit(NamedTuple):
    weights: Doubles  # [features, outcomes]
    last: Iteration
    stopped_by: Literal["tolerance", "target error", "iterations"]


def fit(
    features: Any,
    outcomes: ArrayLike,
    outcome_count: int,
    schedule: Schedule = Schedule(),
    *,
    event_weights: ArrayLike = 1.0,
    variance: ArrayLike = math.inf,
    mean: ArrayLike = 0.0,
    observed_only: bool = False,
    owners: Indices | None = None,
    on_iteration: Callable[[Iteration], None] | None = None,
) -> Fit:
    """`features` is a sparse [events, features] matrix of values ≥ 0. For a bias, add a column of ones.

    `variance` is one number or one per feature: infinity means no prior, and 0 holds a feature's weights
    at `mean`. Weights start from `mean`, [features, outcomes], and those of a feature that never occurs
    stay there. `observed_only` also leaves there the weights of feature-outcome pairs that never occur.
    `owners[feature, outcome]` ties a pair to the weight of an earlier outcome, or leaves it out (FIXED).
    """
    truth = np.asarray(outcomes, np.int64)
    problem = _pose(features, truth, outcome_count, event_weights, variance, mean, owners)
    if observed_only:
        problem.owners[problem.observed == 0] = FIXED
    weights = problem.mean.copy()
    shares = np.empty((len(truth), outcome_count))
    iterate = _textbook if schedule.algorithm == "gis" else _sequential
    expect(problem, weights, shares)
    last, slow = _measure(0, problem, truth, weights, shares), 0
    for iteration in iterate(problem, truth, weights, shares, schedule.iterations):
        gain, last = iteration.objective - last.objective, iteration
        if on_iteration:
            on_iteration(last)
        if last.squared_error <= schedule.target_error:
            return Fit(weights, last, "target error")
        slow = slow + 1 if abs(gain) < schedule.tolerance * abs(last.objective) else 0
        if slow == PATIENCE:
            return Fit(weights, last, "tolerance")
    return Fit(weights, last, "iterations")


def probabilities(features: Any, weights: Doubles) -> Doubles:
    scores: Doubles = features @ weights
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _textbook(
    problem: Problem, truth: Any, weights: Doubles, shares: Doubles, iterations: int
) -> Iterator[Iteration]:
    largest_sum = float(np.bincount(problem.events, problem.values, minlength=1).max()) or 1.0
    scratch = np.empty((5, shares.shape[1]))
    for number in range(1, iterations + 1):
        scale(problem, np.arange(len(weights)), weights, shares, largest_sum, scratch)
        expect(problem, weights, shares)
        yield _measure(number, problem, truth, weights, shares)


def _sequential(
    problem: Problem, truth: Any, weights: Doubles, shares: Doubles, iterations: int
) -> Iterator[Iteration]:
    """With Nesterov's momentum. An iteration that it spoils is done again without."""
    scratch = np.empty((5, shares.shape[1]))
    before, best, streak = weights.copy(), -math.inf, 0
    for number, order in zip(range(1, iterations + 1), _orders(problem), strict=False):
        velocity, before = weights - before, weights.copy()
        for momentum in (streak / (streak + 3), 0.0):
            np.add(before, momentum * velocity, out=weights)
            expect(problem, weights, shares)
            scale(problem, order, weights, shares, 0.0, scratch)
            iteration = _measure(number, problem, truth, weights, shares)
            if iteration.objective >= best or not momentum:
                break
            streak = 0
        best, streak = iteration.objective, streak + 1
        yield iteration


def _orders(problem: Problem) -> Iterator[Integers]:
    """The order of the features, iteration by iteration.

    Common ones go first, or rare ones would take their credit and be slow to give it back. The order varies,
    since momentum overshoots on a fixed one. Features that most of the others lean on get a second turn.
    """
    sizes = np.diff(problem.first_entry)
    dense = np.flatnonzero(sizes > DENSE_SHARE * len(problem.event_weights))
    magnitudes, random = np.log2(sizes + 1), np.random.default_rng(0)
    while True:
        tiers = (magnitudes + ORDER_JITTER * random.random(len(sizes))).astype(np.int8)
        yield np.append(np.argsort(-tiers, kind="stable"), dense)


def _measure(number: int, problem: Problem, truth: Any, weights: Doubles, shares: Doubles) -> Iteration:
    event_weights = problem.event_weights
    divisor = np.where(event_weights > 0, event_weights, 1.0)
    right = shares[np.arange(len(truth)), truth]
    log_likelihood = float(event_weights @ np.log(np.maximum(right / divisor, np.finfo(float).tiny)))
    error = float(np.sum(np.einsum("ij,ij->i", shares, shares) / divisor - 2 * right + event_weights))
    offsets = weights - problem.mean
    offsets *= problem.owners == np.arange(weights.shape[1])  # A shared weight is penalised once.
    penalty = float(problem.precision @ np.einsum("ij,ij->i", offsets, offsets)) / 2
    return Iteration(number, log_likelihood, max(error, 0.0), log_likelihood - penalty)


def _pose(
    features: Any,
    truth: Any,
    outcome_count: int,
    event_weights: ArrayLike,
    variance: ArrayLike,
    mean: ArrayLike,
    owners: Indices | None,
) -> Problem:
    columns = sparse.csc_array(features, dtype=np.float32, copy=features.format == "csc")
    columns.sum_duplicates()
    columns.eliminate_zeros()
    event_count, feature_count = columns.shape
    if not event_count:
        raise MoodwireError("there is nothing to train on")
    if not (np.isfinite(columns.data).all() and (columns.data > 0).all()):
        raise MoodwireError("iterative scaling needs feature values that are finite and not negative")
    shape = (feature_count, outcome_count)
    weight_by_event = _filled(event_weights, (event_count,))
    targets = sparse.csr_array(
        (weight_by_event, (np.arange(event_count), truth)), shape=(event_count, outcome_count)
    )
    variances = _filled(variance, (feature_count,))
    owners = np.array(
        np.broadcast_to(np.arange(outcome_count) if owners is None else owners, shape), np.int32, order="C"
    )
    owners[variances == 0] = FIXED
    return Problem(
        first_entry=columns.indptr.astype(np.int64),
        events=columns.indices.astype(np.int32, copy=False),
        values=columns.data,
        largest=columns.max(axis=0).toarray().ravel().astype(np.float64),
        event_weights=weight_by_event,
        observed=np.ascontiguousarray(columns.T @ targets.toarray()),
        owners=owners,
        precision=np.divide(1.0, variances, out=np.zeros(feature_count), where=variances > 0),
        mean=_filled(mean, shape),
    )


def _filled(value: ArrayLike, shape: tuple[int, ...]) -> Doubles:
    return np.array(np.broadcast_to(np.asarray(value), shape), np.float64, order="C")
