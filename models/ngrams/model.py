"""A language model for each class, in one back-off table."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from models.arrays import Doubles, Hashes, Indices, Integers, Singles
from models.kernels import inlined, kernel
from models.ngrams.keys import WORD_BITS, Sentences, positions
from models.ngrams.options import MAX_ORDER
from models.text.hash_table import ABSENT, build_table, find


class BackoffTable(NamedTuple):
    """An `NgramModel`, for kernels."""

    order: int
    slots: Hashes
    log_probabilities: Singles
    log_backoffs: Singles


@dataclass(frozen=True, eq=False)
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

    def is_sound(self, class_count: int) -> bool:
        """Whether the kernels, which check no bounds, can rely on it."""
        if not (1 <= self.order <= MAX_ORDER and self.keys.ndim == 1 and (np.diff(self.keys) > 0).all()):
            return False
        unigrams = self.word_count + (self.order > 1)
        contexts = self.keys.searchsorted(1 << (self.order - 1) * WORD_BITS)
        return bool(
            np.array_equal(self.keys[:unigrams], np.arange(1, unigrams + 1))
            and self.log_probabilities.shape == (len(self.keys), class_count)
            and self.log_backoffs.shape == (contexts, class_count)
            and np.isfinite(self.log_probabilities).all()
            and np.isfinite(self.log_backoffs).all()
        )

    @cached_property
    def table(self) -> BackoffTable:
        slots = build_table(self.keys.view(np.uint64))
        return BackoffTable(self.order, slots, self.log_probabilities, self.log_backoffs)

    def look_up(self, keys: Integers) -> Singles:
        """log P(last word | the words before it), as [n-grams, classes]."""
        result = np.zeros((len(keys), self.log_probabilities.shape[1]), np.float32)
        _look_up(self.table, keys, result)
        return result

    def perplexity(self, sentences: Sentences, classes: Indices) -> float:
        """Per prediction, each post under the model of its class. NaN if there is nothing to predict."""
        found = positions(sentences, self.order, self.word_count)
        logs: Doubles = self.look_up(found.keys)[np.arange(len(found.keys)), classes[found.posts]].astype(
            float
        )
        return float(np.exp(-logs.mean())) if len(logs) else float("nan")


@kernel
def _look_up(table: BackoffTable, keys: Integers, result: Singles) -> None:
    for index in range(len(keys)):
        add_log_probability(table, keys[index], result, index)


@inlined
def add_log_probability(table: BackoffTable, ngram: int, result: Singles, index: int) -> None:
    """Adds each class's log P(last word | the words before it) to `result[index]`."""
    row = _row(table.slots, ngram)
    shift = (table.order - 1) * WORD_BITS
    while row == ABSENT:
        context = _row(table.slots, ngram >> WORD_BITS)
        if context != ABSENT:
            for label in range(result.shape[1]):
                result[index, label] += table.log_backoffs[context, label]
        ngram &= (1 << shift) - 1
        row, shift = _row(table.slots, ngram), shift - WORD_BITS
    for label in range(result.shape[1]):
        result[index, label] += table.log_probabilities[row, label]


@inlined
def _row(slots: Hashes, key: int) -> int:
    return key - 1 if key < 1 << WORD_BITS else find(slots, np.uint64(key))
