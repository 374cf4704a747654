"""The compiled steps of iterative scaling.

Every step maximises a lower bound on the gain in the objective, so none can make the model worse.
"""

import math
from typing import NamedTuple

import numpy as np

from models.arrays import Doubles, Indices, Integers, Singles
from models.kernels import inlined, kernel

FIXED = -1
SENTIMENT_COUNT = 3
# Without a prior, a pair that never occurs has its optimum at minus infinity. It goes there at this pace.
LONGEST_FALL = 8.0
NEWTON_PRECISION = 0.01


class Problem(NamedTuple):
    """Feature `f` has the entries `first_entry[f]` up to `first_entry[f + 1]`."""

    first_entry: Integers  # [features + 1]
    events: Indices  # [entries]
    values: Singles  # [entries]
    largest: Doubles  # [features] each feature's largest value
    event_weights: Doubles  # [events]
    observed: Doubles  # [features, outcomes] the weighted sum of the feature's values, by true outcome
    owners: Indices  # [features, outcomes] the outcome whose weight this pair shares, or FIXED
    precision: Doubles  # [features] 1 / the prior's variance
    mean: Doubles  # [features, outcomes] the prior's


@kernel
def expect(problem: Problem, weights: Doubles, shares: Doubles) -> None:
    """Fills `shares[event, outcome]` with the event's weight times the outcome's probability."""
    first_entry, events, values = problem.first_entry, problem.events, problem.values
    outcomes = shares.shape[1]
    shares.fill(0.0)
    for feature in range(len(weights)):
        for entry in range(first_entry[feature], first_entry[feature + 1]):
            event, value = np.uint32(events[entry]), values[entry]
            for outcome in range(outcomes):
                shares[event, outcome] += value * weights[feature, outcome]
    for row in range(len(shares)):
        best, total = -math.inf, 0.0
        for outcome in range(outcomes):
            best = max(best, shares[row, outcome])
        for outcome in range(outcomes):
            shares[row, outcome] = math.exp(shares[row, outcome] - best)
            total += shares[row, outcome]
        for outcome in range(outcomes):
            shares[row, outcome] *= problem.event_weights[row] / total


@kernel
def scale(
    problem: Problem, order: Integers, weights: Doubles, shares: Doubles, feature_sum: float, scratch: Doubles
) -> None:
    """Updates the weights of the features in `order`. `scratch` is [5, outcomes].

    With `feature_sum`, the constant C, this is Darroch and Ratcliff's GIS. With 0 it is Goodman's sequential
    conditional GIS: `shares` is renewed after each feature, so that only its own values limit its step.
    """
    first_entry, events, values, largest, event_weights, observed, owners, precision, mean = problem
    wanted, expected, squares, steps, factors = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    outcomes = shares.shape[1]
    for feature in order:
        start, end = first_entry[feature], first_entry[feature + 1]
        if start == end:
            continue
        for outcome in range(outcomes):
            wanted[outcome] = expected[outcome] = squares[outcome] = 0.0
        for outcome in range(outcomes):
            owner = owners[feature, outcome]
            if owner != FIXED:
                first, second = _moments(events, values, start, end, shares, outcome)
                wanted[owner] += observed[feature, outcome]
                expected[owner] += first
                squares[owner] += second

        drift, all_free = 0.0, True
        for outcome in range(outcomes):
            owner = owners[feature, outcome]
            offset = weights[feature, outcome] - mean[feature, outcome]
            target = wanted[outcome] - precision[feature] * offset
            if owner != outcome:
                steps[outcome] = 0.0 if owner == FIXED else steps[owner]
                all_free = False
            elif feature_sum:
                steps[outcome] = _solve(target, expected[outcome], feature_sum, precision[feature])
            else:
                steps[outcome] = _sequential_step(
                    target, expected[outcome], squares[outcome], largest[feature], precision[feature]
                )
            drift += (offset + steps[outcome]) / outcomes
        # Moving all of a feature's weights together changes no probability, so the prior has its way there.
        centre = drift if all_free and not feature_sum else 0.0
        for outcome in range(outcomes):
            weights[feature, outcome] += steps[outcome] - centre
        if feature_sum:
            continue
        if outcomes == SENTIMENT_COUNT:  # Told the number, the compiler unrolls the loops.
            _renew(events, values, start, end, event_weights, steps, factors, shares, SENTIMENT_COUNT)
        else:
            _renew(events, values, start, end, event_weights, steps, factors, shares, outcomes)


@inlined
def _moments(
    events: Indices, values: Singles, start: int, end: int, shares: Doubles, outcome: int
) -> tuple[float, float]:
    first = second = 0.0
    for entry in range(np.uint64(start), np.uint64(end)):
        part = values[entry] * shares[np.uint32(events[entry]), outcome]
        first += part
        second += part * values[entry]
    return first, second


@inlined
def _renew(
    events: Indices,
    values: Singles,
    start: int,
    end: int,
    event_weights: Doubles,
    steps: Doubles,
    factors: Doubles,
    shares: Doubles,
    outcomes: int,
) -> None:
    last_value = -1.0
    factors[0] = 1.0
    for entry in range(np.uint64(start), np.uint64(end)):
        event = np.uint32(events[entry])
        if values[entry] != last_value:  # Most features are 1 wherever they occur.
            last_value = values[entry]
            for outcome in range(1, outcomes):
                factors[outcome] = math.exp((steps[outcome] - steps[0]) * last_value)
        total = 0.0
        for outcome in range(outcomes):
            total += shares[event, outcome] * factors[outcome]
        correction = event_weights[event] / total if total > 0 else 0.0
        for outcome in range(outcomes):
            shares[event, outcome] *= factors[outcome] * correction


@inlined
def _sequential_step(
    target: float, expected: float, squares: float, largest: float, precision: float
) -> float:
    """Goodman's step for a binary feature. For real values, a longer one than `largest` alone allows.

    Downwards the bound is Jensen's, at the feature's mean value; upwards it is Bennett's.
    """
    if target < expected:
        rate = squares / expected if squares > 0 else largest
        return max(_solve(target, expected, rate, precision), -LONGEST_FALL / largest)
    return _solve(target - expected + squares / largest, squares / largest, largest, precision)


@kernel
def _solve(target: float, expected: float, rate: float, precision: float) -> float:
    """The step at which `expected * exp(rate * step) + precision * step` equals `target`."""
    if expected <= 0:
        return target / precision if precision else 0.0
    if not precision:
        return math.log(target / expected) / rate if target > 0 else -LONGEST_FALL / rate
    step = change = (target - expected) / (expected * rate + precision)
    if step * rate > 1:  # Newton's method would creep back from so far up the exponential.
        step = min(step, math.log(target / expected) / rate)
    while abs(change * rate) > NEWTON_PRECISION:
        grown = expected * math.exp(rate * step)
        change = (target - grown - precision * step) / (grown * rate + precision)
        step += change
    return step
