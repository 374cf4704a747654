"""Tokens to terms, the same way for training, scoring and explaining."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from models.arrays import Bools
from models.text.lookup import look_up
from models.text.negation import mark_scopes
from models.text.rewriting import rewrite
from models.text.scanner import tokenise
from models.text.terms import NEGATED, Terms
from models.text.tokens import Tokens
from models.text.vocabulary import Vocabulary
from models.text.wildcards import match_wildcards

NONE_MUTED = np.zeros(0, np.bool_)


class Word(NamedTuple):
    term: str
    negated: bool


def normalise(tokens: Tokens, vocabulary: Vocabulary, muted: Bools | None = None) -> Terms:
    muted = NONE_MUTED if muted is None else muted
    terms, unknown = look_up(tokens, vocabulary.slots, vocabulary.pieces, muted)
    if vocabulary.speller and len(unknown):
        terms.ids[unknown] = vocabulary.corrections[
            vocabulary.speller.correct(tokens, terms.sources[unknown])
        ]
    if vocabulary.has_wildcards:
        match_wildcards(terms, tokens, vocabulary.slots)
    terms = rewrite(terms, vocabulary)
    mark_scopes(terms, vocabulary.roles, tokens.kinds)
    return terms


def normalised_words(texts: list[str], vocabulary: Vocabulary) -> list[list[Word]]:
    """For people and offline tools: an object per word is too slow for scoring."""
    terms = normalise(tokenise(texts), vocabulary)
    words = [
        Word(vocabulary.words[word], bool(mark & NEGATED))
        for word, mark in zip(terms.ids.tolist(), terms.marks.tolist(), strict=True)
    ]
    return [words[first:last] for first, last in pairwise(terms.first_term)]
