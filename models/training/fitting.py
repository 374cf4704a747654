"""Fits both classifiers, going on from a start model's counts and weights."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models.arrays import Bools, Bytes, Doubles, Singles
from models.features.space import FIRST_LEXICON_FEATURE
from models.labels import SENTIMENTS
from models.maxent import gis
from models.model import Model
from models.training.options import Options
from models.training.prior import prior_for
from models.training.survey import Matrices

OnIteration = Callable[[gis.Iteration], None]


class Examples(NamedTuple):
    matrices: Matrices
    labels: Bytes  # [posts]
    weights: Doubles  # [posts] 0 leaves a post out

    def only(self, chosen: Bools) -> Examples:
        return self._replace(weights=self.weights * chosen)


def fit_model(
    start: Model, examples: Examples, options: Options, on_iteration: OnIteration | None = None
) -> Model:
    """Naive Bayes adds to the start's counts. MaxEnt's prior is centred on the start's weights."""
    counted = replace(start.naive_bayes, counts=start.naive_bayes.counts + _counts(start, examples))
    return replace(
        start,
        naive_bayes=counted.fit(start.space, examples.matrices.words, examples.labels, examples.weights),
        maxent=_maxent_weights(start, examples, options, on_iteration),
    )


def balanced(labels: Bytes, weights: Doubles) -> Doubles:
    """The same total weight, shared equally among the classes present."""
    totals = np.bincount(labels, weights, minlength=3)
    factors: Doubles = totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)
    return weights * factors[labels]


def _counts(start: Model, examples: Examples) -> Singles:
    targets = (np.eye(3)[examples.labels] * examples.weights[:, None]).astype(np.float32)
    counts: Singles = examples.matrices.values.T @ targets
    if not start.naive_bayes.binary:
        counts += examples.matrices.repeats.T @ targets
    counts[FIRST_LEXICON_FEATURE : start.space.first_word] = 0
    return counts


def _maxent_weights(
    start: Model, examples: Examples, options: Options, on_iteration: OnIteration | None
) -> Singles:
    values, space = examples.matrices.values, start.space
    columns = np.array([SENTIMENTS.index(name) for name in start.classes])
    posts_with = np.bincount(values.indices, minlength=len(space))
    passes, temperature = prior_for(start, options.variance, posts_with)
    # Features that don't occur stay where they are, and a base has far more of those than of the others.
    used = np.flatnonzero(posts_with)
    fitted = start.maxent[np.ix_(used, columns)].astype(np.float64) / temperature
    for variance in (each[used] for each in passes if each[used].any()):
        fitted = gis.fit(
            values[:, used],
            np.searchsorted(columns, examples.labels),
            len(columns),
            options.schedule,
            event_weights=balanced(examples.labels, examples.weights)
            if options.balanced
            else examples.weights,
            variance=variance,
            mean=fitted,
            observed_only=options.variance == np.inf,
            on_iteration=on_iteration,
        ).weights
    weights = start.maxent.copy()
    weights[np.ix_(used, columns)] = fitted * temperature
    return weights
