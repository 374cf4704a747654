"""Brings a batch of texts into one buffer, in Unicode's compatibility form and with case folded."""

import re
from unicodedata import normalize

import numpy as np

from models.arrays import Bools, Bytes, Indices, Integers
from models.errors import MoodwireError
from models.kernels import inlined, kernel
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

SEPARATOR = 0xFF  # never part of UTF-8
FIRST_LEAD_BYTE = 0xC0
FIRST_JAMO, LAST_JAMO = 0x1160, 0x11FF  # Korean vowels and finals, which compose as accents do
LENGTH_MASK = (1 << LENGTH_BITS) - 1
LARGEST_BATCH = 2**31 - 1
# Composing takes quadratic time on a run of accents, so a long text is composed in pieces.
PIECE_LENGTH = 500
PIECE = re.compile(rf".{{1,{PIECE_LENGTH - 50}}}\S{{0,50}}", re.DOTALL)


def fold(texts: list[str]) -> tuple[Bytes, Bytes]:
    """The folded bytes and their traits: a space, then each text followed by a byte of the sort END."""
    try:
        encoded = list(map(str.encode, texts))
    except UnicodeEncodeError:  # half of a surrogate pair
        encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
    raw, size, accented = _joined(encoded)
    if accented:
        for post in accented:
            encoded[post] = _composed(texts[post])
        raw, size, _ = _joined(encoded)
    if size > LARGEST_BATCH:
        raise MoodwireError(f"{size:,} bytes of text are too many for one batch; the limit is 2 GB")
    text, traits = np.empty(size, np.uint8), np.empty(size, np.uint8)
    size = _fold(raw, CHARACTERS.table, text, traits)
    return text[:size], traits[:size]


def _joined(encoded: list[bytes]) -> tuple[Bytes, int, list[int]]:
    """The texts in one buffer, room enough for them folded, and which of them have loose accents."""
    raw = np.frombuffer(bytes([SEPARATOR]).join([*encoded, b""]), np.uint8)
    (leads,) = (raw >= FIRST_LEAD_BYTE).nonzero()
    unknown, accented = np.empty(len(leads), np.int32), np.zeros(len(encoded), np.bool_)
    size, unknowns = _measure(raw, leads, CHARACTERS.table, unknown, accented)
    if unknowns:
        CHARACTERS.learn(np.unique(unknown[:unknowns]).tolist())
        size, _ = _measure(raw, leads, CHARACTERS.table, unknown, accented)
    return raw, size, accented.nonzero()[0].tolist()


def _composed(text: str) -> bytes:
    """Joins letters with their accents: the one step of folding that looks beyond a single character."""
    if len(text) > PIECE_LENGTH:
        return b"".join(map(_composed, PIECE.findall(text)))
    # Half-width voicing marks become accents only in the compatibility form, which is slow to make.
    half_width = "\uff9e" in text or "\uff9f" in text
    return normalize("NFKC" if half_width else "NFC", text).encode("utf-8", "surrogatepass")


@inlined
def _decode(raw: Bytes, position: int) -> tuple[int, int]:
    """The code point of a character of several bytes, and their number."""
    lead = int(raw[position])
    width = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    code_point = lead & (0x7F >> width)
    for offset in range(1, width):
        code_point = code_point << 6 | int(raw[position + offset]) & 0x3F
    return code_point, width


@kernel
def _measure(
    raw: Bytes, leads: Integers, table: CharacterTable, unknown: Indices, accented: Bools
) -> tuple[int, int]:
    """The folded size at most, and how many code points it has put in `unknown`.

    `leads` are the places of the separators, and of the first bytes of characters beyond ASCII.
    """
    size, unknowns, post = len(raw) + 1, 0, 0
    for position in leads:
        if raw[position] == SEPARATOR:
            post += 1
            continue
        code_point, width = _decode(raw, position)
        entry = table.entries[code_point]
        size += (entry & LENGTH_MASK) - width
        if entry == 0:
            unknown[unknowns] = code_point
            unknowns += 1
        elif entry & LENGTH_MASK and table.traits[entry >> LENGTH_BITS] & SORT == MARK:
            accented[post] = True
        accented[post] |= FIRST_JAMO <= code_point <= LAST_JAMO
    return size, unknowns


@kernel
def _fold(raw: Bytes, table: CharacterTable, text: Bytes, traits: Bytes) -> int:
    entries, pool, pool_traits = table
    text[0], traits[0] = ord(" "), SPACE
    position, size = 0, 1
    while position < len(raw):
        byte = raw[position]
        if byte < 0x80:
            while byte < 0x80:  # a separator ends the buffer
                text[size], traits[size] = pool[byte], pool_traits[byte]
                position, size = position + 1, size + 1
                byte = raw[position]
        elif byte == SEPARATOR:
            text[size], traits[size] = ord("\n"), END
            position, size = position + 1, size + 1
        else:
            code_point, width = _decode(raw, position)
            position += width
            start, length = entries[code_point] >> LENGTH_BITS, entries[code_point] & LENGTH_MASK
            sort, before = pool_traits[start] & SORT, traits[size - 1] & SORT
            # These are invisible, and mean something only within an emoji.
            if sort in (JOINER, FLAG_TAG) and before not in (PICTURE, FLAG_TAG):
                continue
            for kept in range(start, start + length):
                text[size], traits[size] = pool[kept], pool_traits[kept]
                size += 1
    return size
