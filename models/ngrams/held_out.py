"""Fits the weights of linear interpolation to held-out posts (Jelinek and Mercer, 1980)."""

import numpy as np

from models.arrays import Doubles, Indices, Integers
from models.ngrams.counts import Level, ratio
from models.ngrams.keys import context, suffix

ROUNDS = 40


def fit_trust(levels: list[Level], keys: Integers, classes: Indices) -> Doubles:
    """Each [level, class]'s λ, by expectation-maximisation on n-grams that `levels` has not counted."""
    class_count = levels[0].counts.shape[1]
    frequencies, known = [], []
    below = np.zeros(1, np.int64)
    for length, level in enumerate(levels, 1):
        ngrams = suffix(keys, length)
        totals = _look_up(below, level.context_sums(level.counts, len(below)), context(ngrams), classes)
        frequencies.append(ratio(_look_up(level.keys, level.counts, ngrams, classes), totals))
        known.append(totals > 0)
        below = level.keys

    trust = np.full((len(levels), class_count), 0.5)
    for _ in range(ROUNDS):
        weights = trust[:, classes] * known
        mixtures = [np.full(len(keys), 1 / len(levels[0].keys))]
        for weight, frequency in zip(weights, frequencies, strict=True):
            mixtures.append(weight * frequency + (1 - weight) * mixtures[-1])
        reached = np.ones(len(keys))  # the chance that no longer context produced the word
        for index in reversed(range(len(levels))):
            produced = reached * weights[index] * frequencies[index] / mixtures[index + 1]
            successes = np.bincount(classes, produced, class_count)
            trials = np.bincount(classes, reached * known[index], class_count)
            trust[index] = (successes + 1) / (trials + 2)  # never 0 or 1, however little is held out
            reached -= produced
    return trust


def _look_up(keys: Integers, values: Doubles, wanted: Integers, classes: Indices) -> Doubles:
    rows = keys.searchsorted(wanted)
    found = np.append(keys, -1)[rows] == wanted
    result = np.zeros(len(wanted))
    result[found] = values[rows[found], classes[found]]
    return result
