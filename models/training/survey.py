"""Passes over the training texts, a batch at a time, to find their words, bigrams and features."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from models.arrays import Hashes
from models.features.extraction import NO_BIGRAM, bigram_keys, extract
from models.features.space import FeatureSpace
from models.naive_bayes import marked_words
from models.ngrams.keys import Sentences, join
from models.text.elongation import shortened
from models.text.normaliser import normalise
from models.text.scanner import tokenise
from models.text.tokens import EMOJI, EMOTICON, PUNCTUATION, WORD, Tokens
from models.text.vocabulary import Vocabulary

BATCH = 20_000
LONGEST_WORD = 40
LONGEST_NUMBER = 2  # "0 stars" and "10/10" say something; a year or an order number does not


class Spellings(NamedTuple):
    words: Counter[str]
    signs: Counter[str]  # emoji, emoticons and punctuation


class Matrices(NamedTuple):
    """Sparse [posts, features]."""

    values: Any
    repeats: Any  # occurrences of a word or bigram after its first in the post
    words: Sentences  # the marked words in order, for n-grams


def count_spellings(texts: Sequence[str]) -> Spellings:
    found = Spellings(Counter(), Counter())
    for tokens in _batches(texts):
        for counts, kinds in ((found.words, [WORD]), (found.signs, [EMOJI, EMOTICON, PUNCTUATION])):
            chosen = np.flatnonzero(np.isin(tokens.kinds, kinds))
            _, firsts, occurrences = np.unique(tokens.hashes[chosen], return_index=True, return_counts=True)
            for token, count in zip(chosen[firsts].tolist(), occurrences.tolist(), strict=True):
                spelling = tokens.spelling(token)
                if _is_worth_keeping(spelling):
                    counts[shortened(spelling)] += count
    return found


def frequent_bigrams(texts: Sequence[str], vocabulary: Vocabulary, min_count: int) -> Hashes:
    """Commonest first, which keeps the weights in use close together in memory."""
    keys = np.concatenate([bigram_keys(normalise(tokens, vocabulary)) for tokens in _batches(texts)])
    distinct, counts = np.unique(keys[keys != NO_BIGRAM], return_counts=True)
    return distinct[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]]


def featurise(texts: Sequence[str], space: FeatureSpace) -> Matrices:
    values: list[Any] = []
    repeats: list[Any] = []
    sentences = []
    for tokens in _batches(texts):
        terms = normalise(tokens, space.vocabulary)
        sentences.append(marked_words(terms))
        first_entry, ids, entries = extract(terms, space)
        for parts, data in ((values, entries), (repeats, (entries == 0).astype(np.float32))):
            part = sparse.csr_array((data, ids, first_entry), (len(first_entry) - 1, len(space)), copy=True)
            part.eliminate_zeros()
            parts.append(part)
    return Matrices(
        sparse.vstack(values, format="csr"), sparse.vstack(repeats, format="csr"), join(sentences)
    )


def _is_worth_keeping(spelling: str) -> bool:
    is_long_number = spelling[0] in "0123456789" and sum(map(str.isdigit, spelling)) > LONGEST_NUMBER
    return not is_long_number and len(shortened(spelling)) <= LONGEST_WORD


def _batches(texts: Sequence[str]) -> Iterator[Tokens]:
    return (tokenise(list(batch)) for batch in batched(texts, BATCH, strict=False))
