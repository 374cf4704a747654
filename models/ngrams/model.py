"""A language model for each class, in one back-off table."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Doubles, Indices, Integers, Singles
from models.kernels import inlined, kernel
from models.ngrams.keys import WORD_BITS, Sentences, positions


@dataclass(frozen=True)
class NgramModel:
    """P(w | h) is the n-gram's own if it has a row, else backoff(h) × P(w | h less its first word).

    Row `w` is the unigram of word `w`. Above order 1, the last unigram is the boundary between posts.
    """

    order: int
    binary: bool
    keys: Integers  # [rows] sorted: see `keys`
    log_probabilities: Singles  # [rows, classes]
    log_backoffs: Singles  # [rows shorter than the order, classes]

    @property
    def word_count(self) -> int:
        """Also the number that stands for the boundary."""
        return int(self.keys.searchsorted(1 << WORD_BITS)) - (self.order > 1)

    def look_up(self, keys: Integers) -> Singles:
        """log P(last word | the words before it), as [n-grams, classes]."""
        result = np.zeros((len(keys), self.log_probabilities.shape[1]), np.float32)
        _look_up(self.keys, self.log_probabilities, self.log_backoffs, self.order, keys, result)
        return result

    def perplexity(self, sentences: Sentences, classes: Indices) -> float:
        """Per prediction, each post under the model of its class. NaN if there is nothing to predict."""
        found = positions(sentences, self.order, self.word_count)
        logs: Doubles = self.look_up(found.keys)[np.arange(len(found.keys)), classes[found.posts]].astype(
            float
        )
        return float(np.exp(-logs.mean())) if len(logs) else float("nan")


@kernel
def _look_up(
    keys: Integers,
    log_probabilities: Singles,
    log_backoffs: Singles,
    order: int,
    wanted: Integers,
    result: Singles,
) -> None:
    for index in range(len(wanted)):
        for length in range(order, 0, -1):
            key = wanted[index] & ((1 << (length * WORD_BITS)) - 1)
            row = _find(keys, key)
            if row >= 0:
                for label in range(result.shape[1]):
                    result[index, label] += log_probabilities[row, label]
                break
            row = _find(keys, key >> WORD_BITS)
            if row >= 0:
                for label in range(result.shape[1]):
                    result[index, label] += log_backoffs[row, label]


@inlined
def _find(keys: Integers, key: int) -> int:
    if key < 1 << WORD_BITS:
        return key - 1
    row = int(np.searchsorted(keys, key))
    return row if row < len(keys) and keys[row] == key else -1
