"""Splits a hashtag into words: where its writer showed the breaks, and else into the commonest words."""

import numpy as np

from models.arrays import Bytes, Doubles, Hashes, Indices
from models.kernels import inlined, kernel
from models.text.characters import CAPITAL, DIGIT, FOLLOWER, LETTER, MARK, SORT, UNSPACED
from models.text.elongation import find_shortened
from models.text.hash_table import ABSENT, GOLDEN_RATIO, find
from models.text.terms import SOME_NUMBER, UNKNOWN
from models.text.tokens import HASH_START, hash_span, hash_step

LONGEST_PART = 48  # bytes; nothing longer is split further
# Almost any short string is some word, so a piece of 0, 1, 2, 3 or more letters must rank above these.
RAREST_PIECE = (0, 60, 600, 4_000, 25_000)
PIECE_COST = 30  # a split costs the product of its words' ranks, each times this
COST, WORD, LENGTH = range(3)
IS_PIECE, BEGINS_PIECE = 1, 2
FILTER_BITS = 18


def piece_filter(spellings: str) -> Bytes:
    """By hash, whether a string may be, or begin, a word to split into. It spares most look-ups."""
    pieces = np.zeros(1 << FILTER_BITS, np.uint8)
    _fill_filter(np.frombuffer(spellings.encode(), np.uint8), pieces)
    return pieces


def split_scratch() -> Doubles:
    return np.empty((3, LONGEST_PART + 1))


@kernel
def split_hashtag(
    slots: Hashes,
    pieces: Bytes,
    text: Bytes,
    traits: Bytes,
    start: int,
    end: int,
    ids: Indices,
    count: int,
    best: Doubles,
) -> int:
    """Writes the words' ids from `ids[count]` on, at most one a byte, and returns the new count."""
    while start < end:
        if text[start] == ord("_"):
            start += 1
            continue
        part_end = _part_end(traits, start, end)
        word = find(slots, hash_span(text, start, part_end))
        if word == ABSENT:
            word = find_shortened(slots, text, start, part_end, True)
        if word == ABSENT and _find_cheapest_split(slots, pieces, text, start, part_end, best):
            count = _write_split(best, part_end - start, ids, count)
        else:
            ids[count] = word if word != ABSENT else SOME_NUMBER if traits[start] == DIGIT else UNKNOWN
            count += 1
        start = part_end
    return count


@inlined
def _part_end(traits: Bytes, start: int, end: int) -> int:
    """`GOPDebate2016_live` has the parts GOP, Debate, 2016 and live."""
    sort = traits[start] & SORT
    for position in range(start + 1, end):
        trait = traits[position]
        if trait & FOLLOWER or trait & SORT == MARK:
            continue
        if trait & SORT != sort or sort == UNSPACED:
            return position
        lower_follows = position + 2 < end and traits[position + 1] == LETTER
        if trait & CAPITAL and (lower_follows or not traits[position - 1] & CAPITAL):
            return position
    return end


@inlined
def _find_cheapest_split(
    slots: Hashes, pieces: Bytes, text: Bytes, start: int, end: int, best: Doubles
) -> bool:
    """Leaves in `best[:, n]` the cheapest split of the span's first n bytes, and that split's last word."""
    size = end - start
    if size > LONGEST_PART:
        return False
    for offset in range(size + 1):
        best[COST, offset] = np.inf
    best[COST, 0] = 1.0
    for offset in range(size):
        if best[COST, offset] == np.inf:
            continue
        key = HASH_START
        for stop in range(offset + 1, size + 1):
            key = hash_step(key, text[start + stop - 1])
            hint = pieces[_cell(key)]
            if hint & IS_PIECE:
                word = find(slots, key)
                cost = best[COST, offset] * word * PIECE_COST
                if 0 <= word < _rarest_piece(stop - offset) and cost < best[COST, stop]:
                    best[COST, stop], best[WORD, stop], best[LENGTH, stop] = cost, word, stop - offset
            if not hint & BEGINS_PIECE:
                break
    return bool(best[COST, size] < np.inf)


@inlined
def _write_split(best: Doubles, size: int, ids: Indices, count: int) -> int:
    stop = size
    while stop:
        count, stop = count + 1, stop - int(best[LENGTH, stop])
    term, stop = count, size
    while stop:
        ids[term - 1] = int(best[WORD, stop])
        term, stop = term - 1, stop - int(best[LENGTH, stop])
    return count


@inlined
def _rarest_piece(length: int) -> int:
    return RAREST_PIECE[min(length, len(RAREST_PIECE) - 1)]


@inlined
def _cell(key: np.uint64) -> np.uint64:
    return key * GOLDEN_RATIO >> np.uint64(64 - FILTER_BITS)


@kernel
def _fill_filter(lines: Bytes, pieces: Bytes) -> None:
    start = end = word = 0
    while end < len(lines) and word < RAREST_PIECE[-1]:
        if lines[end] == ord("\n"):
            if word < _rarest_piece(end - start):
                for stop in range(start + 1, end + 1):
                    pieces[_cell(hash_span(lines, start, stop))] |= IS_PIECE if stop == end else BEGINS_PIECE
            start, word = end + 1, word + 1
        end += 1
