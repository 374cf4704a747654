"""Splits a hashtag into words: where its writer showed the breaks, and else into the commonest words."""

import numpy as np

from models.arrays import Bytes, Doubles, Hashes, Indices
from models.kernels import inlined, kernel
from models.text.characters import CAPITAL, FOLLOWER, LETTER, MARK, SORT, UNSPACED
from models.text.elongation import find_shortened
from models.text.hash_table import ABSENT, find
from models.text.terms import UNKNOWN
from models.text.tokens import HASH_FACTOR, HASH_START, hash_span

LONGEST_PART = 48  # bytes; nothing longer is split further
LONGEST_WORD = 14
# Almost any short string is some word, so a piece of 0, 1, 2, 3 or more letters must rank above these.
RAREST_PIECE = (0, 60, 600, 4_000, 25_000)
PIECE_COST = 30  # a split costs the product of its words' ranks, each times this
COST, WORD, LENGTH = range(3)


def split_scratch() -> Doubles:
    return np.empty((3, LONGEST_PART + 1))


@kernel
def split_hashtag(
    slots: Hashes, text: Bytes, traits: Bytes, start: int, end: int, ids: Indices, count: int, best: Doubles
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
        if word == ABSENT and _find_cheapest_split(slots, text, start, part_end, best):
            offset = 0
            while start + offset < part_end:
                ids[count] = int(best[WORD, offset])
                count, offset = count + 1, offset + int(best[LENGTH, offset])
        else:
            ids[count] = max(word, UNKNOWN)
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
def _find_cheapest_split(slots: Hashes, text: Bytes, start: int, end: int, best: Doubles) -> bool:
    """Leaves in `best[:, offset]` the cheapest split of the span from that offset on, and its first word."""
    size = end - start
    if size > LONGEST_PART:
        return False
    best[COST, size] = 1.0
    for offset in range(size - 1, -1, -1):
        best[COST, offset] = np.inf
        key = HASH_START
        for length in range(1, min(LONGEST_WORD, size - offset) + 1):
            key = (key ^ np.uint64(text[start + offset + length - 1])) * HASH_FACTOR
            rest = best[COST, offset + length]
            if rest < np.inf:
                word = find(slots, key)
                cost = rest * word * PIECE_COST
                if 0 <= word < RAREST_PIECE[min(length, 4)] and cost < best[COST, offset]:
                    best[COST, offset], best[WORD, offset], best[LENGTH, offset] = cost, word, length
    return bool(best[COST, 0] < np.inf)
