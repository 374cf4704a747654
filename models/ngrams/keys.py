"""Packs an n-gram into one integer: a field per word, the last word lowest.

A field holds the word's number plus one, so keys sort by length first, and then by context.
"""

from typing import NamedTuple

import numpy as np

from models.arrays import Bools, Indices, Integers

WORD_BITS = 21
MAX_WORDS = (1 << WORD_BITS) - 2


class Sentences(NamedTuple):
    """Post `p` has `words[first_word[p] : first_word[p + 1]]`. UNK is a word like any other."""

    words: Indices
    first_word: Indices  # [posts + 1]


class Positions(NamedTuple):
    """What a model predicts: each word and, above order 1, each post's end."""

    keys: Integers  # the word, after as much context as the order allows
    posts: Integers


def join(parts: list[Sentences]) -> Sentences:
    lengths = np.concatenate([[0], *(np.diff(part.first_word) for part in parts)])
    return Sentences(np.concatenate([part.words for part in parts]), lengths.cumsum().astype(np.int32))


def positions(sentences: Sentences, order: int, boundary: int) -> Positions:
    """The word `boundary` pads the start of a post, and is predicted at its end."""
    first_word, count = sentences.first_word, len(sentences.first_word) - 1
    fields = sentences.words[: first_word[-1]].astype(np.int64) + 1
    lengths = np.diff(first_word)
    if order == 1:
        return Positions(fields, np.repeat(np.arange(count), lengths))
    fields = np.insert(fields, first_word[1:], boundary + 1)
    keys = fields.copy()
    previous = fields
    for distance in range(1, order):
        earlier = np.roll(previous, 1)
        previous = earlier if distance == 1 else np.where(previous == boundary + 1, boundary + 1, earlier)
        keys |= previous << (distance * WORD_BITS)
    return Positions(keys, np.repeat(np.arange(count), lengths + 1))


def unpack(key: int) -> list[int]:
    return [*unpack(key >> WORD_BITS), (key & (1 << WORD_BITS) - 1) - 1] if key else []


def context(keys: Integers) -> Integers:
    return keys >> WORD_BITS


def suffix(keys: Integers, length: int) -> Integers:
    return keys & ((1 << (length * WORD_BITS)) - 1)


def first_in_post(keys: Integers, posts: Integers) -> Bools:
    """False where a key has already occurred in the same post."""
    ranking = np.argsort(keys, kind="stable")
    first = np.ones(len(keys), np.bool_)
    first[ranking[1:]] = (np.diff(keys[ranking]) != 0) | (np.diff(posts[ranking]) != 0)
    return first
