"""Prunes smoothed probabilities, and completes them into distributions that sum to one."""

import numpy as np

from models.arrays import Doubles
from models.ngrams.counts import Level, ratio
from models.ngrams.model import NgramModel
from models.ngrams.options import NgramOptions

NOTHING = 1e-12  # probability mass that is only rounding error


def build_model(levels: list[Level], smoothed: list[Doubles], options: NgramOptions) -> NgramModel:
    """`smoothed` is 0 for the n-grams that back off."""
    size, class_count = levels[0].counts.shape
    below = np.full((1, class_count), 1 / size)
    probabilities, backoffs, needed = [], [], []
    for level, own in zip(levels, smoothed, strict=True):
        shorter = below[level.shorter]
        if level is not levels[0] or options.order == 1:  # A longer model needs its unigrams.
            own = _pruned(level, own, shorter, options)
        left, unused = _left_over(level, own, len(below)), _left_over(level, shorter * (own > 0), len(below))
        # After a context that has seen every word there is nothing to back off to.
        complete = unused <= NOTHING
        own = own / np.where(complete, 1 - left, 1)[level.contexts]
        backoff = np.where(complete, 1, left / unused)
        below = np.where(own > 0, own, backoff[level.contexts] * shorter)
        probabilities.append(below)
        backoffs.append(backoff)
        needed.append(np.any(own > 0, axis=1))

    needed[0][:] = True
    for index in range(len(levels) - 1, 0, -1):
        needed[index - 1][levels[index].contexts[needed[index]]] = True
    rows = np.concatenate(needed)
    as_contexts = np.concatenate([*backoffs[1:], np.ones((0, class_count))])
    return NgramModel(
        order=options.order,
        binary=options.binary,
        keys=np.concatenate([level.keys for level in levels])[rows],
        log_probabilities=np.log(np.concatenate(probabilities)[rows]).astype(np.float32),
        log_backoffs=np.log(as_contexts[rows[: len(as_contexts)]]).astype(np.float32),
    )


def _pruned(level: Level, own: Doubles, shorter: Doubles, options: NgramOptions) -> Doubles:
    if options.prune_count:
        own = own * (level.counts > options.prune_count)
    if options.prune_entropy:
        own = own * (_entropy_added(level, own, shorter) >= options.prune_entropy)
    return own


def _entropy_added(level: Level, own: Doubles, shorter: Doubles) -> Doubles:
    """Stolcke (1998): the relative entropy between the model with and without each n-gram."""
    left = _left_over(level, own)[level.contexts]
    unused = _left_over(level, shorter * (own > 0))[level.contexts]
    backoff, backoff_without = left / unused, (left + own) / (unused + shorter)
    divergence = own * np.log(np.maximum(own, NOTHING) / (backoff_without * shorter))
    divergence += left * np.log(backoff / backoff_without)
    return np.asarray(ratio(level.totals(level.counts), level.counts.sum(axis=0)) * divergence)


def _left_over(level: Level, probabilities: Doubles, context_count: int = 0) -> Doubles:
    return np.maximum(1 - level.context_sums(probabilities, context_count), NOTHING)
