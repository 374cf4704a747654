"""A trained model, and the scoring of a batch with it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from models.arrays import Bools, Bytes, Doubles, Singles
from models.blend import COLUMNS, MAXENT, NB, Blend, Classifier, add_up, decide
from models.encoding import checksum, encode
from models.features.extraction import Features, extract
from models.features.space import BIAS, FeatureSpace
from models.labels import SENTIMENTS
from models.language.detection import Language
from models.naive_bayes import NaiveBayes, WordModels
from models.text.normaliser import normalise
from models.text.scanner import tokenise
from models.text.terms import Terms
from models.text.tokens import Tokens

# Enough to repay bringing each stage's tables into the processor's cache; more would only take memory.
TOKENS_AT_ONCE = 200_000
VERSION_BYTES = 6


class Scores(NamedTuple):
    labels: Bytes  # [posts] see `labels`
    probabilities: Singles  # [posts, 3] zeros for an unrated post, and for a class that the model lacks
    disagreements: Bools  # [posts] Naive Bayes and MaxEnt alone would give different labels
    words: int  # in the rated posts
    unknown_words: int


class Stretch(NamedTuple):
    """Some of a batch's posts, at each stage of scoring."""

    posts: slice
    terms: Terms
    features: Features
    sums: Doubles  # [posts, COLUMNS] each classifier's score for each class


@dataclass(frozen=True, eq=False)
class Model:
    """The fields, and theirs in turn, are the model file's format: add one with a default, rename none."""

    classes: tuple[str, ...]
    space: FeatureSpace
    language: Language
    naive_bayes: NaiveBayes
    maxent: Singles  # [features, 3]
    blend: Blend
    metadata: dict[str, Any] = field(default_factory=dict)  # data, settings and scores, as plain values

    @cached_property
    def version(self) -> str:
        return checksum(encode(self))[:VERSION_BYTES].hex()

    @cached_property
    def word_models(self) -> WordModels:
        return self.naive_bayes.word_models(self.space)

    @cached_property
    def weights(self) -> Singles:
        """[features, COLUMNS]: both classifiers side by side, so a feature costs one memory access."""
        weights = np.empty((len(self.space), COLUMNS), np.float32)
        weights[:, NB:MAXENT] = self.naive_bayes.log_probabilities(self.space, self.word_models)
        weights[:, MAXENT:] = self.maxent
        return weights

    def score(
        self,
        tokens: Tokens,
        langs: list[str] | None = None,
        *,
        classifier: Classifier | None = None,
        muted: Bools | None = None,
    ) -> Scores:
        """`langs` has each post's tag, or "". A token flagged in `muted` is read as a neutral placeholder."""
        posts = len(tokens.first_token) - 1
        if (langs is not None and len(langs) != posts) or (
            muted is not None and len(muted) != len(tokens.kinds)
        ):
            raise ValueError("langs needs an item for each post, and muted one for each token")
        verdicts = self.language.verdicts(langs, posts)
        readable, sums = np.empty(posts, np.bool_), np.empty((posts, COLUMNS))
        words = unknown_words = 0
        for part, terms, _, part_sums in self.stretches(tokens, muted):
            sums[part] = part_sums
            read, unknown = self.language.read(tokens, terms, verdicts[part], readable[part])
            words, unknown_words = words + read, unknown_words + unknown
        outputs = np.empty(posts, np.uint8), np.zeros((posts, 3), np.float32), np.zeros(posts, np.bool_)
        decide(sums, self._coefficients[classifier], readable, *outputs)
        return Scores(*outputs, words, unknown_words)

    def warm_up(self) -> None:
        """Does now whatever scoring builds or compiles on first use, for which it needs a misspelling."""
        self.score(tokenise(["warming up befroe the first post"]))

    def perplexity(self, tokens: Tokens) -> float:
        """How surprising the posts are, per word, to Naive Bayes' mixture of classes. NaN without words."""
        predictions = self.word_models.predict(normalise(tokens, self.space.vocabulary))
        joint = predictions.sums(len(tokens.first_token) - 1) + self.weights[BIAS, NB:MAXENT]
        total = np.logaddexp.reduce(joint[:, [name in self.classes for name in SENTIMENTS]], axis=1).sum()
        return float(np.exp(-total / len(predictions.keys))) if len(predictions.keys) else float("nan")

    def stretches(self, tokens: Tokens, muted: Bools | None = None) -> Iterator[Stretch]:
        posts = len(tokens.first_token) - 1
        size = TOKENS_AT_ONCE * posts // (len(tokens.kinds) + posts + 1) + 1
        for first in range(0, posts, size):
            part = tokens._replace(first_token=tokens.first_token[first : first + size + 1])
            terms = normalise(part, self.space.vocabulary, muted)
            features = extract(terms, self.space)
            sums = np.empty((len(part.first_token) - 1, COLUMNS))
            add_up(features, self.weights, not self.naive_bayes.binary, sums)
            if self.word_models.ngrams.order > 1:
                sums[:, NB:MAXENT] += self.word_models.predict(terms).sums(len(sums))
            yield Stretch(slice(first, first + len(sums)), terms, features, sums)

    @cached_property
    def _coefficients(self) -> dict[Classifier | None, tuple[float, float, Doubles]]:
        lacking = np.array([0.0 if name in self.classes else -np.inf for name in SENTIMENTS])
        choices: tuple[Classifier | None, ...] = (None, "nb", "maxent")
        found = {choice: self.blend.coefficients(choice) for choice in choices}
        return {choice: (nb, maxent, biases + lacking) for choice, (nb, maxent, biases) in found.items()}
