"""How far each of MaxEnt's weights may move from where training starts."""

import numpy as np

from models.arrays import Doubles
from models.features.space import BIAS
from models.model import Model
from models.text.terms import UNKNOWN

# Adapting: a word new to the base is this much freer than in training from scratch,
NEW_WORD_FREEDOM = 3.0
# and one that the base saw this often has half of that freedom.
HALVING_COUNT = 300.0


def prior_variances(start: Model, variance: float) -> Doubles:
    """[features]. 0 holds a weight still."""
    space, counts = start.space, start.naive_bayes.counts.sum(axis=1, dtype=np.float64)
    variances = np.full(len(space), variance)
    variances[BIAS] = max(variance, 1.0)
    if counts.any() and np.isfinite(variance):
        # As in the Laplace approximation of the base's posterior, precision grows with a feature's count.
        variances *= NEW_WORD_FREEDOM / (1 + counts / HALVING_COUNT)
        # The bias and the lexicons touch every post, and corrections are no fair sample of posts.
        variances[: space.first_word][start.maxent[: space.first_word].any(axis=1)] = 0
    variances[space.first_word + 2 * UNKNOWN :][:2] = 0  # a word unseen in training has no effect
    return variances
