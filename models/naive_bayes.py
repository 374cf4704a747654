"""A class prior times that class's language model of marked words. At order 1, multinomial Naive Bayes."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from models.arrays import Bytes, Doubles, Indices, Integers, Singles
from models.features.space import BIAS, FeatureSpace
from models.ngrams.counts import sum_rows
from models.ngrams.estimate import estimate, estimate_unigrams
from models.ngrams.keys import Sentences, first_in_post, positions, unpack
from models.ngrams.model import NgramModel
from models.ngrams.options import NgramOptions
from models.text.terms import MUTED, NEGATED, UNKNOWN, Terms

UNK = 0


class Predictions(NamedTuple):
    """The factors of P(post | class): one for each word and, above order 1, for the post's end."""

    keys: Integers  # the n-grams
    posts: Integers
    log_probabilities: Singles  # [predictions, 3]

    def sums(self, post_count: int) -> Doubles:
        return sum_rows(self.posts, self.log_probabilities.astype(np.float64), post_count)


@dataclass(frozen=True, eq=False)
class WordModels:
    numbers: Indices  # by marked word, its number in `ngrams`. All that training never saw are UNK.
    ngrams: NgramModel

    def number(self, marked: Indices) -> Indices:
        """The last entry is UNK, and stands for the words that adapting has added since."""
        return self.numbers.take(marked, mode="clip")

    def predict(self, terms: Terms) -> Predictions:
        marked, first_word = marked_words(terms)
        keys, posts = positions(
            Sentences(self.number(marked), first_word), self.ngrams.order, self.ngrams.word_count
        )
        if self.ngrams.binary:
            first = first_in_post(keys if self.ngrams.order > 1 else marked.astype(np.int64), posts)
            keys, posts = keys[first], posts[first]
        return Predictions(keys, posts, self.ngrams.look_up(keys))

    def describe(self, key: int, space: FeatureSpace) -> str:
        """As `word | the words before it`."""
        *before, word = (self._name(number, space) for number in unpack(key))
        return f"{word or '</s>'} | {' '.join(name or '<s>' for name in before)}"

    def _name(self, number: int, space: FeatureSpace) -> str:
        if number == self.ngrams.word_count:
            return ""
        marked = 2 * UNKNOWN if number == UNK else int(np.argmax(self.numbers == number))
        return space.describe(space.first_word + marked)[1]


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    """Most unigram models follow from `counts`. Any other needs the posts, and is kept in `fitted`."""

    counts: Singles  # [features, 3] posts for the bias, occurrences for words and bigrams
    options: NgramOptions = field(default_factory=NgramOptions)
    balanced: bool = True  # equal priors
    fitted: WordModels | None = None

    @property
    def binary(self) -> bool:
        return self.options.binary

    def fit(self, space: FeatureSpace, marked: Sentences, labels: Bytes, weights: Doubles) -> NaiveBayes:
        """Follows the counting of the same posts. A base's fitted models stay, as its posts are gone."""
        if self.fitted or (self.options.order == 1 and self.options.smoothing != "interpolation"):
            return self
        numbers = _number_words(self.counts[space.words])
        sentences = marked._replace(words=numbers[marked.words])
        ngrams = estimate(
            sentences, labels.astype(np.int32), 3, int(numbers.max()) + 1, self.options, weights
        )
        return replace(self, fitted=WordModels(numbers, ngrams))

    def word_models(self, space: FeatureSpace) -> WordModels:
        if self.fitted:
            return self.fitted
        counts = self.counts[space.words]
        numbers = _number_words(counts)
        by_number = sum_rows(numbers[:-1].astype(np.int64), counts.astype(np.float64))
        return WordModels(numbers, estimate_unigrams(by_number, self.options))

    def log_probabilities(self, space: FeatureSpace, models: WordModels) -> Doubles:
        """[features, 3]: log P(class) for the bias, at order 1 log P(word | class) for words, and else 0."""
        weights = np.zeros(self.counts.shape)
        posts = self.counts[BIAS] > 0 if self.balanced else self.counts[BIAS]
        weights[BIAS] = np.log(posts / posts.sum(), where=posts > 0, out=weights[BIAS])
        if models.ngrams.order == 1:
            marked = np.arange(2 * len(space.vocabulary), dtype=np.int32)
            weights[space.words] = models.ngrams.log_probabilities[models.number(marked)]
        return weights

    def is_sound(self) -> bool:
        """Whether the kernels, which check no bounds, can rely on it."""
        if not self.fitted:
            return self.options.order == 1
        numbers, ngrams = self.fitted.numbers, self.fitted.ngrams
        return bool(
            ngrams.is_sound(3)
            and numbers.ndim == 1
            and 0 <= numbers.min() <= numbers.max() < ngrams.word_count
        )


def marked_words(terms: Terms) -> Sentences:
    """Without the muted ones."""
    heard = terms.ids != MUTED
    first_word = np.append(0, heard.cumsum())[terms.first_term].astype(np.int32)
    return Sentences((2 * terms.ids + (terms.marks & NEGATED))[heard], first_word)


def _number_words(counts: Singles) -> Indices:
    seen = np.append(counts.any(axis=1), False)
    seen[2 * UNKNOWN : 2 * UNKNOWN + 2] = False
    return np.where(seen, seen.cumsum(), UNK).astype(np.int32)
