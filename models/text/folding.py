"""Brings a batch of texts into one buffer, in Unicode's compatibility form and with case folded."""

import re
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from models.arrays import Bools, Bytes, Indices
from models.errors import MoodwireError
from models.kernels import kernel
from models.text.characters import (
    CHARACTERS,
    END,
    FLAG_TAG,
    JOINER,
    LENGTH_BITS,
    MARK,
    PICTURE,
    SORT,
    SPACE,
    CharacterTable,
)
from models.text.code_points import code_points

TEXTS_AT_ONCE = 512  # so that their code points stay in the processor's cache
FIRST_JAMO, LAST_JAMO = 0x1160, 0x11FF  # Korean vowels and finals, which compose as accents do
LENGTH_MASK = (1 << LENGTH_BITS) - 1
LARGEST_BATCH = 2**31 - 1
# Composing takes quadratic time on a run of accents, so a long text is composed in pieces.
PIECE_LENGTH = 500
PIECE = re.compile(rf".{{1,{PIECE_LENGTH - 50}}}\S{{0,50}}", re.DOTALL)


class Surprises(NamedTuple):
    """What makes folding start again."""

    unknown: Indices  # [characters] code points that the table has yet to learn
    accented: Bools  # [texts] with loose accents


def fold(texts: list[str]) -> tuple[Bytes, Bytes]:
    """The folded bytes and their traits: a space, then each text followed by a byte of the sort END."""
    text, traits = bytearray(b" "), bytearray([SPACE])
    for first in range(0, len(texts), TEXTS_AT_ONCE):
        folded = _fold_some(texts[first : first + TEXTS_AT_ONCE])
        text += folded[0].data
        traits += folded[1].data
    if len(text) > LARGEST_BATCH:
        raise MoodwireError(f"{len(text):,} bytes of text are too many for one batch; the limit is 2 GB")
    return np.frombuffer(text, np.uint8), np.frombuffer(traits, np.uint8)


def _fold_some(texts: list[str], composed: bool = False, room: int = 0) -> Bytes:
    """[2, bytes]: the text, and its traits."""
    points, lengths = code_points(texts)
    folded = np.empty((2, room or 4 * len(points) + len(texts)), np.uint8)
    found = Surprises(np.empty(len(points), np.int32), np.zeros(len(texts), np.bool_))
    size, unknowns = _fold(points, lengths, CHARACTERS.table, folded, found)
    if unknowns:
        CHARACTERS.learn(np.unique(found.unknown[:unknowns]).tolist())
    elif not composed and (accented := found.accented.nonzero()[0].tolist()):
        for post in accented:
            texts[post] = _composed(texts[post])
        composed = True
    elif size <= folded.shape[1]:
        return folded[:, :size]
    else:
        return _fold_some(texts, composed, room=size)
    return _fold_some(texts, composed)


def _composed(text: str) -> str:
    """Joins letters with their accents: the one step of folding that looks beyond a single character."""
    if len(text) > PIECE_LENGTH:
        return "".join(map(_composed, PIECE.findall(text)))
    # Half-width voicing marks become accents only in the compatibility form, which is slow to make.
    half_width = "\uff9e" in text or "\uff9f" in text
    return normalize("NFKC" if half_width else "NFC", text)


@kernel
def _fold(
    points: NDArray[np.uint32], lengths: Indices, table: CharacterTable, folded: Bytes, found: Surprises
) -> tuple[int, int]:
    """The folded size, or the room needed if there was too little; and the number of unknown code points."""
    entries, pool, pool_traits = table
    text, traits = folded[0], folded[1]
    needed = len(points) + len(lengths)  # if all that is left takes a byte a character
    first = size = unknowns = 0
    for post in range(len(lengths)):
        for position in range(first, first + lengths[post]):
            point = points[position]
            if point < 0x80:
                text[size], traits[size] = pool[point], pool_traits[point]
                size += 1
                continue
            if entries[point] == 0:
                found.unknown[unknowns] = point
                unknowns += 1
            start, length = entries[point] >> LENGTH_BITS, entries[point] & LENGTH_MASK
            sort, before = pool_traits[start] & SORT, traits[size - 1] & SORT if size else END
            found.accented[post] |= (length > 0 and sort == MARK) or FIRST_JAMO <= point <= LAST_JAMO
            needed += max(length - 1, 0)
            # These are invisible, and mean something only within an emoji.
            is_stray = sort in (JOINER, FLAG_TAG) and before not in (PICTURE, FLAG_TAG)
            if needed <= len(text) and not is_stray:
                for kept in range(start, start + length):
                    text[size], traits[size] = pool[kept], pool_traits[kept]
                    size += 1
        text[size], traits[size] = ord("\n"), END
        first, size = first + lengths[post], size + 1
    return size if needed <= len(text) else needed, unknowns
