"""The smoothing methods, as in Chen and Goodman (1998).

Each gives, level by level, the probability of the n-grams that a class has seen, and 0 for the others.
Those share what is left in proportion to the level below, so every method ends in the same back-off table.
Below the unigrams lies the uniform distribution.
"""

from collections.abc import Callable

import numpy as np

from models.arrays import Doubles
from models.ngrams.counts import Level, ratio, sum_rows
from models.ngrams.discounts import absolute_discount, good_turing_counts, katz_counts
from models.ngrams.options import NgramOptions

FEW_WORDS = 1000
UNSEEN_SHARE = 0.5  # of the rarest seen word's probability, at most


def add_k(levels: list[Level], k: float) -> list[Doubles]:
    """(c(h, w) + k) / (c(h) + k V)"""
    top, size = levels[-1], len(levels[0].keys)
    return _top_only(levels, (top.counts > 0) * (top.counts + k) / (top.totals(top.counts) + k * size))


def unigram_prior(levels: list[Level], strength: float) -> list[Doubles]:
    """(c(h, w) + m P(w)) / (c(h) + m). The prior of a class's unigrams is that of all classes together."""
    words, top = levels[0].counts, levels[-1]
    pooled = words.sum(axis=1, keepdims=True) + 1
    unigrams = (words + strength * pooled / pooled.sum()) / (words.sum(axis=0) + strength)
    prior = unigrams
    for level in levels[1:]:
        prior = prior[level.shorter]
    seen = (top.counts > 0) * (top.counts + strength * prior) / (top.totals(top.counts) + strength)
    return [unigrams, *_top_only(levels, seen)[1:]]


def good_turing(levels: list[Level]) -> list[Doubles]:
    """c*(h, w) / c(h), with the rest shared evenly among the unseen words."""
    return _top_only(levels, _discounted(levels[-1], good_turing_counts))


def katz(levels: list[Level]) -> list[Doubles]:
    return [_discounted(level, katz_counts) for level in levels]


def interpolation(levels: list[Level], trust: Doubles) -> list[Doubles]:
    """λ c(h, w) / c(h) + (1 - λ) P(w | shorter h), with a λ for each [level, class]."""
    parts = [
        weight * ratio(level.counts, level.totals(level.counts))
        for level, weight in zip(levels, trust, strict=True)
    ]
    return _interpolated(levels, parts)


def kneser_ney(levels: list[Level], options: NgramOptions) -> list[Doubles]:
    """The interpolated form. Below the top level, an n-gram counts once for each word seen before it."""
    parts = []
    for index, level in enumerate(levels):
        counts = level.counts
        if level is not levels[-1]:
            above = levels[index + 1]
            counts = sum_rows(above.shorter, (above.counts > 0).astype(np.float64), len(level.keys))
        discount = options.discounts[index] if options.discounts else list(map(absolute_discount, counts.T))
        kept = counts - np.minimum(counts, 1) * discount
        parts.append(ratio(kept, level.totals(counts)))
    return _interpolated(levels, parts)


def _interpolated(levels: list[Level], parts: list[Doubles]) -> list[Doubles]:
    """Adds to each level's own part the mass it left over, spread as the level below spreads it."""
    below = np.full((1, 1), 1 / len(levels[0].keys))
    result = []
    for level, own in zip(levels, parts, strict=True):
        below = own + (1 - level.totals(own)) * below[level.shorter]
        result.append(below * (level.counts > 0))
    return result


def _discounted(level: Level, discount: Callable[[Doubles], Doubles]) -> Doubles:
    kept = np.stack([discount(counts) for counts in level.counts.T], axis=1)
    before, after = level.totals(level.counts), level.totals(kept)
    # A context with only large counts gives nothing up. One more count keeps unseen words possible there.
    seen = ratio(kept, np.where(after < before * (1 - 1e-9), before, after + 1))
    is_unigrams = not (level.contexts.any() or level.shorter.any())
    return _with_room_for_unk(seen) if is_unigrams and len(seen) < FEW_WORDS else seen


def _with_room_for_unk(unigrams: Doubles) -> Doubles:
    """The mass held back is mostly for words outside the vocabulary, which all are UNK, the first word.

    Among few words, an even split would make one that the class never had likelier than one that it had
    once, and the training posts themselves would be labelled wrongly. Among many, it measures better.
    """
    for column in unigrams.T:
        if column.any() and np.count_nonzero(column == 0) > 1:
            for_each_unseen = UNSEEN_SHARE * column[column > 0].min()
            rest = 1 - column.sum() - for_each_unseen * np.count_nonzero(column[1:] == 0)
            column[0] += rest if rest > for_each_unseen else 0
    return unigrams


def _top_only(levels: list[Level], top: Doubles) -> list[Doubles]:
    return [*(np.zeros(level.counts.shape) for level in levels[:-1]), top]
