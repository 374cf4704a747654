"""Which features a model has, and their numbers: the bias, lexicon features, words, then bigrams.

A marked word is `2 * id + negated`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Hashes, Indices, Singles
from models.kernels import inlined
from models.text.hash_table import build_table
from models.text.vocabulary import Vocabulary

BIAS, FIRST_LEXICON_FEATURE = 0, 1
# Each lexicon column gives these statistics of a post's values, apart for each context.
STATISTICS = ("sum", "mean", "max", "last")
CONTEXTS = ("", "negated", "conceded", "negated, conceded")  # by a term's marks NEGATED and CONCEDED
MARKED_WORD_BITS = 25


@dataclass(frozen=True, eq=False)
class LexiconTable:
    """Word `w` has entries `first_entry[w]` up to `first_entry[w + 1]`."""

    names: tuple[str, ...]  # of the columns, as `lexicon:category`
    first_entry: Indices  # [words + 1]
    columns: Indices  # [entries]
    values: Singles  # [entries] above 0, and 1 on average in each column


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    vocabulary: Vocabulary
    lexicon: LexiconTable
    bigrams: Hashes  # `bigram_key` of two marked words

    @cached_property
    def first_word(self) -> int:
        return FIRST_LEXICON_FEATURE + len(self.lexicon.names) * len(CONTEXTS) * len(STATISTICS)

    @cached_property
    def first_bigram(self) -> int:
        return self.first_word + 2 * len(self.vocabulary)

    def __len__(self) -> int:
        return self.first_bigram + len(self.bigrams)

    @property
    def words(self) -> slice:
        return slice(self.first_word, self.first_bigram)

    @cached_property
    def bigram_slots(self) -> Hashes:
        return build_table(self.bigrams)

    def describe(self, feature: int) -> tuple[str, str]:
        """The feature's kind and name."""
        if feature == BIAS:
            return "bias", "bias"
        if feature < self.first_word:
            cell, statistic = divmod(feature - FIRST_LEXICON_FEATURE, len(STATISTICS))
            column, context = divmod(cell, len(CONTEXTS))
            name = f"{self.lexicon.names[column]} {STATISTICS[statistic]}"
            return "lexicon", f"{name} ({CONTEXTS[context]})" if context else name
        if feature < self.first_bigram:
            return "word", self._marked_name(feature - self.first_word)
        pair = divmod(int(self.bigrams[feature - self.first_bigram]), 1 << MARKED_WORD_BITS)
        return "bigram", " ".join(map(self._marked_name, pair))

    def _marked_name(self, marked: int) -> str:
        word, negated = divmod(marked, 2)
        return "NOT_" * negated + self.vocabulary.words[word]


@inlined
def bigram_key(left: int, right: int) -> np.uint64:
    return np.uint64(left << MARKED_WORD_BITS | right)
