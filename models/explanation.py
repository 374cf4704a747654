"""Why a post got its label: its terms, and each feature's part in each classifier.

A post has about a hundred parts, so a whole stretch is worked out at once, and posts share equal parts.
"""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise, repeat
from operator import add

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from models.arrays import Bools, Doubles, Indices, Singles
from models.blend import MAXENT, NB
from models.features.extraction import Features
from models.labels import SENTIMENTS
from models.model import Model
from models.text.scanner import tokenise
from models.text.terms import CONCEDED, NEGATED, UNKNOWN, Terms
from models.text.tokens import Tokens

DECIMALS = 6


class Term(Struct, frozen=True, gc=False):
    term: str
    written: str  # the token that it came from, with case folded
    negated: bool
    conceded: bool  # before a "but"
    known: bool


class Part(Struct, frozen=True, gc=False):
    feature: str
    kind: str  # bias (the class prior), word, bigram, ngram or lexicon
    value: float  # the feature's, which its weights are multiplied by
    score: float  # for positive against negative; in Naive Bayes, value × λ
    by_class: dict[str, float]


class Account(Struct, frozen=True, gc=False):
    """One classifier's verdict. The parts add up to `score`, and to each of `by_class`."""

    label: str
    score: float  # log P(positive) / P(negative); a two-class model sets its last class against its first
    by_class: dict[str, float]
    weight: float  # in the blend
    parts: list[Part]


class Explanation(Struct, frozen=True, gc=False):
    tokens: list[Term]
    nb: Account
    maxent: Account


def explain(model: Model, texts: list[str], muted: Bools | None = None) -> list[Explanation]:
    """`muted` is as in `Model.score`."""
    tokens, share = tokenise(texts), model.blend.nb_share
    explanations: list[Explanation] = []
    for _, terms, features, sums in model.stretches(tokens, muted):
        nb_parts = _parts(model, features, NB, count_repeats=not model.naive_bayes.binary)
        if model.word_models.ngrams.order > 1:
            nb_parts = list(map(add, nb_parts, _ngram_parts(model, terms), strict=True))
        explanations += map(
            Explanation,
            _terms(model, tokens, terms),
            _accounts(model, sums[:, NB:MAXENT], share, nb_parts),
            _accounts(model, sums[:, MAXENT:], 1 - share, _parts(model, features, MAXENT)),
            strict=True,
        )
    return explanations


def _terms(model: Model, tokens: Tokens, terms: Terms) -> list[list[Term]]:
    """For each post."""
    words = model.space.vocabulary.words
    found = [
        Term(words[word], tokens.spelling(source), marks & NEGATED > 0, marks & CONCEDED > 0, word != UNKNOWN)
        for word, marks, source in zip(
            terms.ids.tolist(), terms.marks.tolist(), terms.sources.tolist(), strict=True
        )
    ]
    return _split(found, terms.first_term)


def _parts(model: Model, features: Features, column: int, *, count_repeats: bool = False) -> list[list[Part]]:
    """For each post, one for each feature that has a weight, in order of first appearance."""
    first_entry, ids, values = features
    weights = model.weights[:, column : column + 3]
    posts = np.repeat(np.arange(len(first_entry) - 1), np.diff(first_entry))
    _, firsts, counts = np.unique(posts * len(weights) + ids, return_index=True, return_counts=True)
    occurrences = np.zeros(len(ids), np.int32)
    occurrences[firsts] = counts
    shown = np.flatnonzero((occurrences > 0) & weights[ids].any(axis=1))
    ids, amounts = ids[shown], (occurrences if count_repeats else values)[shown]
    # A feature and the 32 bits of its value decide the part.
    pairs = ids.astype(np.int64) << 32 | amounts.view(np.uint32)
    _, distinct, places = np.unique(pairs, return_index=True, return_inverse=True)
    parts = _described(model, ids[distinct], amounts[distinct], weights)
    return _split([parts[place] for place in places.tolist()], np.searchsorted(shown, first_entry))


def _described(model: Model, ids: Indices, values: Indices | Singles, weights: Singles) -> list[Part]:
    exact = values.astype(np.promote_types(values.dtype, np.int64))  # counts stay whole numbers
    scores, by_class = _spelt_out(model, exact[:, None] * weights[ids])
    descriptions = map(cache(model.space.describe), ids.tolist())
    rows = zip(descriptions, exact.round(DECIMALS).tolist(), scores, by_class, strict=True)
    return [Part(name, kind, value, score, each) for (kind, name), value, score, each in rows]


def _ngram_parts(model: Model, terms: Terms) -> list[list[Part]]:
    """For each post. Above order 1, Naive Bayes' factors depend on the words before, and are not features."""
    models = model.word_models
    parts: list[list[Part]] = [[] for _ in terms.first_term[1:]]
    keys, posts, logs = models.predict(terms)
    for key, post, score, by_class in zip(keys.tolist(), posts, *_spelt_out(model, logs), strict=True):
        parts[post].append(Part(models.describe(key, model.space), "ngram", 1, score, by_class))
    return parts


def _accounts(model: Model, sums: Doubles, weight: float, parts: list[list[Part]]) -> Iterator[Account]:
    for score, by_class, own in zip(*_spelt_out(model, sums), parts, strict=True):
        label = max(by_class, key=lambda name: (by_class[name], name == "neutral"))
        yield Account(label, score, by_class, round(weight, DECIMALS), own)


def _spelt_out(model: Model, scores: Doubles | Singles) -> tuple[list[float], list[dict[str, float]]]:
    """For each row of three classes: the last of the model's against its first, and each by name."""
    own = scores[:, [SENTIMENTS.index(name) for name in model.classes]].astype(np.float64)
    ratios = (own[:, -1] - own[:, 0]).round(DECIMALS).tolist()
    rows = zip(*own.T.round(DECIMALS).tolist(), strict=True)
    return ratios, list(map(dict, map(zip, repeat(model.classes), rows)))


def _split[T](items: list[T], bounds: NDArray[np.integer]) -> list[list[T]]:
    return [items[first:last] for first, last in pairwise(bounds.tolist())]
