"""The normaliser's first stage: each token becomes a word of the vocabulary, or a placeholder."""

import numpy as np

from models.arrays import Bools, Bytes, Doubles, Hashes, Indices
from models.kernels import kernel
from models.text.characters import DIGIT, FOLLOWER
from models.text.elongation import find_shortened
from models.text.hash_table import ABSENT, find, look_ahead
from models.text.hashtags import split_hashtag, split_scratch
from models.text.terms import (
    IN_HASHTAG,
    MUTED,
    NEW_CLAUSE,
    SOME_LINK,
    SOME_NUMBER,
    SOME_TICKER,
    SOME_USER,
    UNKNOWN,
    UNRECOGNISED,
    Terms,
    empty_terms,
)
from models.text.tokens import EMOJI, EMOTICON, HASHTAG, NEW_LINE, WORD, Tokens, hash_span, read_ahead

# By kind of token: what stands for it, where its spelling says nothing of sentiment.
PLACEHOLDER = np.array([ABSENT, ABSENT, SOME_USER, SOME_TICKER, ABSENT, ABSENT, SOME_LINK, ABSENT])


def look_up(tokens: Tokens, slots: Hashes, pieces: Bytes, muted: Bools) -> tuple[Terms, Indices]:
    """The terms, and which are UNRECOGNISED. `muted` is empty, or has a flag for every token."""
    first, last = tokens.first_token[0], tokens.first_token[-1]
    room = tokens.ends[last - 1] - tokens.starts[first] if last > first else 0  # a term takes a byte or more
    terms = empty_terms(len(tokens.first_token) - 1, room)
    unrecognised = np.empty(last - first, np.int32)
    count = _look_up(tokens, slots, pieces, muted, terms, unrecognised, split_scratch())
    return terms.filled(), unrecognised[:count]


@kernel
def _look_up(
    tokens: Tokens,
    slots: Hashes,
    pieces: Bytes,
    muted: Bools,
    terms: Terms,
    unrecognised: Indices,
    scratch: Doubles,
) -> int:
    text, first_token, starts, ends, hashes, kinds, gaps, traits = tokens
    first_term, ids, marks, sources = terms
    unknowns = 0
    count = len(ids[:0])  # not a literal 0, for which numba would compile each callee once more
    for post in range(len(first_token) - 1):
        after_hashtag = False
        for token in range(first_token[post], first_token[post + 1]):
            look_ahead(slots, hashes, token)
            read_ahead(tokens, token)
            kind = int(kinds[token])
            opens = after_hashtag | (gaps[token] == NEW_LINE) | (kind == EMOJI) | (kind == EMOTICON)
            mark = NEW_CLAUSE if opens else 0
            word = MUTED if len(muted) and muted[token] else PLACEHOLDER[kind]
            after_hashtag = word == ABSENT and kind == HASHTAG
            if after_hashtag:
                first = count
                count = split_hashtag(
                    slots, pieces, text, traits, starts[token], ends[token], ids, count, scratch
                )
                for term in range(first, count):
                    marks[term] = IN_HASHTAG | (NEW_CLAUSE if term == first else 0)
                    sources[term] = token
                continue
            if word == ABSENT:
                word = find(slots, hashes[token])
            if word == ABSENT:
                word = _read_unknown(slots, text, traits, starts[token], ends[token], kind)
                if word == UNKNOWN and kind == WORD:
                    mark |= UNRECOGNISED
                    unrecognised[unknowns] = count
                    unknowns += 1
            ids[count], marks[count], sources[count] = word, mark, token
            count += 1
        first_term[post + 1] = count
    return unknowns


@kernel
def _read_unknown(slots: Hashes, text: Bytes, traits: Bytes, start: int, end: int, kind: int) -> int:
    if traits[start] == DIGIT:
        return SOME_NUMBER
    if kind == EMOJI:  # a joined emoji means much the same as its first part
        first_end = start + 1
        while traits[first_end] & FOLLOWER:
            first_end += 1
        return max(find(slots, hash_span(text, start, first_end)), UNKNOWN)
    return max(find_shortened(slots, text, start, end, kind == WORD), UNKNOWN)
