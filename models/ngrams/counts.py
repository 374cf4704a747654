"""Counts the n-grams of each class."""

from typing import NamedTuple

import numpy as np

from models.arrays import Doubles, Indices, Integers
from models.ngrams.keys import WORD_BITS, Positions, context, first_in_post, suffix


class Level(NamedTuple):
    """The n-grams of one length that occur in any class. The level below the first has one row."""

    keys: Integers  # [rows] sorted
    counts: Doubles  # [rows, classes]
    contexts: Integers  # [rows] the row, in the level below, of the n-gram less its last word
    shorter: Integers  # [rows] likewise, less its first word

    def context_sums(self, values: Doubles, context_count: int = 0) -> Doubles:
        """[contexts, classes]"""
        return sum_rows(self.contexts, values, context_count)

    def totals(self, values: Doubles) -> Doubles:
        """For each row, the sum of `values` over all the rows with its context."""
        return self.context_sums(values)[self.contexts]


def count(
    found: Positions,
    classes: Indices,
    weights: Doubles,
    class_count: int,
    order: int,
    size: int,
    binary: bool,
) -> list[Level]:
    """Unigrams first, with a row for each of the `size` words, seen or not."""
    levels = []
    below = np.zeros(1, np.int64)
    for length in range(1, order + 1):
        occurrences, posts = suffix(found.keys, length), found.posts
        if binary:
            first = first_in_post(occurrences, posts)
            occurrences, posts = occurrences[first], posts[first]
        if length == 1:
            keys, rows = np.arange(1, size + 1), occurrences - 1
        else:
            # Two boundaries are the context of every first word, so they need a row though never predicted.
            padding = np.array([size << WORD_BITS | size] * (length < order), np.int64)
            keys, rows = np.unique(np.append(occurrences, padding), return_inverse=True)
        cells = rows[: len(posts)] * class_count + classes[posts]
        counts = np.bincount(cells, weights[posts], len(keys) * class_count).astype(np.float64, copy=False)
        contexts, shorter = below.searchsorted(context(keys)), below.searchsorted(suffix(keys, length - 1))
        levels.append(Level(keys, counts.reshape(-1, class_count), contexts, shorter))
        below = keys
    return levels


def sum_rows(groups: Integers, values: Doubles, group_count: int = 0) -> Doubles:
    return np.stack(
        [np.bincount(groups, column, group_count) for column in values.T], axis=1, dtype=np.float64
    )


def ratio(numerator: Doubles, denominator: Doubles) -> Doubles:
    """0 where the denominator is 0: a context that a class never saw."""
    return np.asarray(np.divide(numerator, denominator, out=np.zeros(numerator.shape), where=denominator > 0))
