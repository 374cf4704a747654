"""How far each of MaxEnt's weights may move from where training starts."""

from typing import NamedTuple

import numpy as np

from models.arrays import Doubles, Integers
from models.features.space import BIAS
from models.model import Model
from models.text.terms import UNKNOWN

# For adapting, chosen on the dev sets. Factors are of the variance that was asked for.
HALVING_COUNT = 100.0  # a feature that the base saw this often has half of it
BIGRAM_FACTOR = 0.2
NOVELTY_FACTOR = 3.0
FREQUENT_POSTS = 10


class Prior(NamedTuple):
    passes: list[Doubles]  # each is a variance for every feature; 0 holds a weight still
    temperature: float  # weights are divided by it while they are fitted


def prior_for(start: Model, variance: float, posts_with: Integers) -> Prior:
    """`posts_with` says in how many training posts each feature occurs."""
    space = start.space
    variances = np.full(len(space), variance)
    variances[BIAS] = max(variance, 1.0)
    variances[space.first_word + 2 * UNKNOWN :][:2] = 0  # a word unseen in training has no effect
    if not start.naive_bayes.counts.any() or np.isinf(variance):
        return Prior([variances], 1.0)
    variances *= _freedom(start, posts_with)
    # Frequent features are fitted first, or rare ones would memorise the posts and leave nothing to learn.
    frequent = posts_with >= FREQUENT_POSTS
    # Uncalibrated, the base's overconfidence would be mended with whatever words the labels have.
    return Prior([variances * frequent, variances * ~frequent], start.blend.maxent_temperature)


def _freedom(base: Model, posts_with: Integers) -> Doubles:
    space, counts = base.space, base.naive_bayes.counts.sum(axis=1, dtype=np.float64)
    is_bigram = np.arange(len(space)) >= space.first_bigram
    # As in the Laplace approximation of the base's posterior, precision grows with a feature's count.
    freedom: Doubles = np.where(is_bigram, BIGRAM_FACTOR, 1) / (1 + counts / HALVING_COUNT)
    # A new word in many posts is a lesson. A new bigram in one post corrects it, and hardly any other.
    novel = np.where(is_bigram, posts_with == 1, posts_with >= FREQUENT_POSTS)
    freedom[novel & (counts == 0)] = NOVELTY_FACTOR
    # The bias and the base's lexicons touch every post, and corrections are no fair sample of posts.
    freedom[: space.first_word] = ~base.maxent[: space.first_word].any(axis=1)
    return freedom
