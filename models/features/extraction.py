"""The one feature extraction, for training, scoring and explaining."""

from typing import NamedTuple

import numpy as np

from models.arrays import Hashes, Indices, Singles
from models.features.space import (
    BIAS,
    CONTEXTS,
    FIRST_LEXICON_FEATURE,
    STATISTICS,
    FeatureSpace,
    bigram_key,
)
from models.kernels import inlined, kernel
from models.prefetch import AHEAD, prefetch
from models.text.hash_table import ABSENT, find, look_ahead
from models.text.terms import CONCEDED, MUTED, NEGATED, UNKNOWN, Terms

SUM, MEAN, MAX, LAST = range(len(STATISTICS))
CONTEXT_COUNT, STATISTIC_COUNT = len(CONTEXTS), len(STATISTICS)
LARGEST_STATISTIC = 10.0
# The mean is per USUAL_LENGTH terms, and is damped in a very short post.
USUAL_LENGTH, LENGTH_PRIOR = 8, 2
# To have the last word, a value must be this share of the post's largest so far.
LOUD_ENOUGH = np.float32(0.5)
NO_BIGRAM = np.uint64(2**64 - 1)


class Features(NamedTuple):
    """Post `p` has entries `first_entry[p]` up to `first_entry[p + 1]`.

    Every value is bounded: a word or bigram has an entry each time it occurs, with value 1 the first time and
    0 after that.
    """

    first_entry: Indices  # [posts + 1]
    ids: Indices  # [entries] numbers in the FeatureSpace
    values: Singles  # [entries]


def extract(terms: Terms, space: FeatureSpace) -> Features:
    posts, lexicon = len(terms.first_term) - 1, space.lexicon
    room = 2 * len(terms.ids) + posts * space.first_word
    features = Features(np.zeros(posts + 1, np.int32), np.empty(room, np.int32), np.empty(room, np.float32))
    longest = _extract(
        terms,
        bigram_keys(terms),
        space.bigram_slots,
        (lexicon.first_entry, lexicon.columns, lexicon.values),
        (space.first_word, space.first_bigram),
        features,
        np.zeros((len(lexicon.names) * CONTEXT_COUNT, STATISTIC_COUNT), np.float32),
    )
    count = features.first_entry[-1]
    features = Features(features.first_entry, features.ids[:count], features.values[:count])
    _zero_repeats(features, space.first_word, np.zeros(4 << longest.bit_length(), np.int32))
    return features


def bigram_keys(terms: Terms) -> Hashes:
    """For each term, the key of the bigram that it ends, or NO_BIGRAM."""
    keys = np.empty(len(terms.ids), np.uint64)
    _bigram_keys(terms, keys)
    return keys


@inlined
def _marked(word: int, marks: int) -> int:
    return 2 * word + (marks & NEGATED)


@kernel
def _bigram_keys(terms: Terms, keys: Hashes) -> None:
    first_term, ids, marks, _ = terms
    for post in range(len(first_term) - 1):
        left = ABSENT
        for term in range(first_term[post], first_term[post + 1]):
            right = ABSENT if ids[term] in (UNKNOWN, MUTED) else _marked(ids[term], marks[term])
            keys[term] = NO_BIGRAM if ABSENT in (left, right) else bigram_key(left, right)
            left = right


@kernel
def _extract(
    terms: Terms,
    keys: Hashes,
    bigram_slots: Hashes,
    lexicon: tuple[Indices, Indices, Singles],
    offsets: tuple[int, int],
    features: Features,
    cells: Singles,
) -> int:
    """Returns the most entries that a post has."""
    first_term, words, marks, _ = terms
    first_value, columns, lexicon_values = lexicon
    first_word, first_bigram = offsets
    first_entry, ids, values = features
    count = longest = 0
    for post in range(len(first_term) - 1):
        ids[count], values[count] = BIAS, 1
        count += 1
        last, loudness = 0, np.float32(0)
        for term in range(first_term[post], first_term[post + 1]):
            word = words[term]
            look_ahead(bigram_slots, keys, term)
            prefetch(first_value, words[min(term + AHEAD, len(words) - 1)])
            coming = first_value[words[min(term + AHEAD // 2, len(words) - 1)]]
            prefetch(columns, coming)
            prefetch(lexicon_values, coming)
            ids[count], values[count] = first_word + _marked(word, marks[term]), 1
            count += word != MUTED
            bigram = find(bigram_slots, keys[term])
            ids[count], values[count] = first_bigram + bigram, 1
            count += bigram != ABSENT
            context = marks[term] & (NEGATED | CONCEDED)
            for entry in range(first_value[word], first_value[word + 1]):
                cell, value = columns[entry] * CONTEXT_COUNT + context, lexicon_values[entry]
                cells[cell, SUM] += value
                cells[cell, MAX] = max(cells[cell, MAX], value)
                loudness = max(value, loudness)
                last = max(last, term * (value >= LOUD_ENOUGH * loudness))  # a branch would be unpredictable
        if loudness > 0:
            context = marks[last] & (NEGATED | CONCEDED)
            for entry in range(first_value[words[last]], first_value[words[last] + 1]):
                cells[columns[entry] * CONTEXT_COUNT + context, LAST] = lexicon_values[entry]
        share = np.float32(USUAL_LENGTH / (first_term[post + 1] - first_term[post] + LENGTH_PRIOR))
        for cell in range(len(cells)):
            total = cells[cell, SUM]
            if total > 0:
                cells[cell, SUM], cells[cell, MEAN] = np.sqrt(total), total * share
                for statistic in range(STATISTIC_COUNT):
                    ids[count] = FIRST_LEXICON_FEATURE + cell * STATISTIC_COUNT + statistic
                    values[count] = min(cells[cell, statistic], np.float32(LARGEST_STATISTIC))
                    cells[cell, statistic] = 0
                    count += 1
        first_entry[post + 1], longest = count, max(longest, count - first_entry[post])
    return longest


@kernel
def _zero_repeats(features: Features, first_word: int, seen: Indices) -> None:
    """`seen` is a hash set of entries. Those of earlier posts count as empty, so it is never cleared."""
    first_entry, ids, values = features
    mask = len(seen) - 1
    for post in range(len(first_entry) - 1):
        bias = first_entry[post]
        for entry in range(bias + 1, first_entry[post + 1]):
            if ids[entry] < first_word:  # the lexicon's entries come last, and once each
                break
            slot = ids[entry] * 0x9E3779B1 >> 16 & mask
            while seen[slot] > bias and ids[seen[slot]] != ids[entry]:
                slot = (slot + 1) & mask
            if seen[slot] > bias:
                values[entry] = 0
            seen[slot] = entry
