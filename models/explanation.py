"""Why a post got its label: its terms, and each feature's part in each classifier."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from models.arrays import Bools, Doubles, Singles
from models.blend import MAXENT, NB
from models.labels import SENTIMENTS
from models.model import Model
from models.text.scanner import tokenise
from models.text.terms import CONCEDED, NEGATED, UNKNOWN, Terms
from models.text.tokens import Tokens

DECIMALS = 6


@dataclass(frozen=True)
class Term:
    term: str
    written: str  # the token that it came from, with case folded
    negated: bool
    conceded: bool  # before a "but"
    known: bool


@dataclass(frozen=True)
class Part:
    feature: str
    kind: str  # bias (the class prior), word, bigram, ngram or lexicon
    value: float  # the feature's, which its weights are multiplied by
    score: float  # for positive against negative; in Naive Bayes, value × λ
    by_class: dict[str, float]


@dataclass(frozen=True)
class Account:
    """One classifier's verdict. The parts add up to `score`, and to each of `by_class`."""

    label: str
    score: float  # log P(positive) / P(negative); a two-class model sets its last class against its first
    by_class: dict[str, float]
    weight: float  # in the blend
    parts: list[Part]


@dataclass(frozen=True)
class Explanation:
    tokens: list[Term]
    nb: Account
    maxent: Account


def explain(model: Model, texts: list[str], muted: Bools | None = None) -> list[Explanation]:
    """`muted` is as in `Model.score`."""
    tokens, explanations = tokenise(texts), []
    for stretch in model.stretches(tokens, muted):
        first_entry, ids, values = stretch.features
        ngram_parts = _ngram_parts(model, stretch.terms)
        for post, (first, last) in enumerate(pairwise(first_entry)):
            occurrences = Counter(ids[first:last].tolist())
            # Reversed, so that a feature's first entry wins over its repeats.
            once = dict(zip(ids[first:last][::-1].tolist(), values[first:last][::-1].tolist(), strict=True))
            bounded = {feature: once[feature] for feature in occurrences}
            nb_values = bounded if model.naive_bayes.binary else dict(occurrences)
            share, sums = model.blend.nb_share, stretch.sums[post]
            explanations.append(
                Explanation(
                    _terms(model, tokens, stretch.terms, post),
                    _account(model, sums[NB:MAXENT], share, _parts(model, nb_values, NB) + ngram_parts[post]),
                    _account(model, sums[MAXENT:], 1 - share, _parts(model, bounded, MAXENT)),
                )
            )
    return explanations


def _terms(model: Model, tokens: Tokens, terms: Terms, post: int) -> list[Term]:
    own = slice(terms.first_term[post], terms.first_term[post + 1])
    words = model.space.vocabulary.words
    return [
        Term(
            words[word],
            tokens.spelling(source),
            bool(marks & NEGATED),
            bool(marks & CONCEDED),
            word != UNKNOWN,
        )
        for word, marks, source in zip(
            terms.ids[own].tolist(), terms.marks[own], terms.sources[own], strict=True
        )
    ]


def _parts(model: Model, values: dict[int, float] | dict[int, int], column: int) -> list[Part]:
    weights = model.weights[list(values), column : column + 3].astype(np.float64)
    scores = _spelt_out(model, np.array(list(values.values()))[:, None] * weights)
    parts = []
    for (feature, value), score in compress(zip(values.items(), scores, strict=True), weights.any(axis=1)):
        kind, name = model.space.describe(feature)
        parts.append(Part(name, kind, round(value, DECIMALS), *score))
    return parts


def _ngram_parts(model: Model, terms: Terms) -> list[list[Part]]:
    """For each post. Above order 1, Naive Bayes' factors depend on the words before, and are not features."""
    models = model.word_models
    parts: list[list[Part]] = [[] for _ in terms.first_term[1:]]
    if models.ngrams.order > 1:
        keys, posts, logs = models.predict(terms)
        for key, post, score in zip(keys.tolist(), posts, _spelt_out(model, logs), strict=True):
            parts[post].append(Part(models.describe(key, model.space), "ngram", 1, *score))
    return parts


def _account(model: Model, scores: Doubles, weight: float, parts: list[Part]) -> Account:
    [(score, by_class)] = _spelt_out(model, scores[None])
    label = max(by_class, key=lambda name: (by_class[name], name == "neutral"))
    return Account(label, score, by_class, round(weight, DECIMALS), parts)


def _spelt_out(model: Model, scores: Doubles | Singles) -> list[tuple[float, dict[str, float]]]:
    """For each row of three classes: the last of the model's against its first, and each by name."""
    own = scores[:, [SENTIMENTS.index(name) for name in model.classes]].astype(np.float64)
    ratios = (own[:, -1] - own[:, 0]).round(DECIMALS).tolist()
    by_class = [dict(zip(model.classes, row, strict=True)) for row in own.round(DECIMALS).tolist()]
    return list(zip(ratios, by_class, strict=True))
