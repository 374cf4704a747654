"""Multinomial Naive Bayes over marked words, with add-k smoothing and UNK."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Doubles, Singles
from models.features.space import BIAS, FeatureSpace
from models.text.terms import UNKNOWN


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    counts: Singles  # [features, 3] posts for the bias, occurrences for words and bigrams
    add: float = 1.0  # Laplace
    binary: bool = False  # a word counts once in a post
    balanced: bool = True  # equal priors

    def log_probabilities(self, space: FeatureSpace) -> Doubles:
        """[features, 3]: log P(class) for the bias, log P(word | class) for words, and 0 for the rest."""
        weights = np.zeros(self.counts.shape)
        posts = self.counts[BIAS] > 0 if self.balanced else self.counts[BIAS]
        weights[BIAS] = np.log(posts / posts.sum(), where=posts > 0, out=weights[BIAS])

        counts = self.counts[space.words].astype(np.float64)
        # Every word that training never saw is the one outcome UNK.
        is_unk = ~counts.any(axis=1)
        is_unk[2 * UNKNOWN : 2 * UNKNOWN + 2] = True
        outcomes = np.count_nonzero(~is_unk) + 1
        totals = counts.sum(axis=0)
        counts[is_unk] = counts[2 * UNKNOWN : 2 * UNKNOWN + 2].sum(axis=0)
        weights[space.words] = np.log((counts + self.add) / (totals + self.add * outcomes))
        return weights
