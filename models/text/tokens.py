"""A batch of posts split into tokens, as written: what scoring, topic matching and drivers all read."""

from typing import NamedTuple

import numpy as np

from models.arrays import Bytes, Hashes, Indices
from models.kernels import inlined
from models.prefetch import prefetch

# Kinds up to EMOJI are the ones that topic rules see.
WORD, HASHTAG, HANDLE, CASHTAG, EMOJI, EMOTICON, LINK, PUNCTUATION = range(8)
# What comes before a token. A post's first token is on a new line.
GLUED, SPACED, NEW_LINE = range(3)

TEXT_AHEAD = 256  # bytes
HASH_START = np.uint64(0xCBF29CE484222325)
HASH_FACTOR = np.uint64(0x100000001B3)


class Tokens(NamedTuple):
    """Post `p` has tokens `first_token[p]` up to `first_token[p + 1]`.

    A word is a run of letters, digits and marks, so `Acme's` is a word, punctuation and a word. In scripts
    written without spaces each character is a word. An entity's span leaves out its `#`, `@` or `$`, and an
    emoji's leaves out skin tone and variation selector. A run of one punctuation mark is one token, and
    every kind of apostrophe is `'`.
    """

    text: Bytes  # UTF-8, in Unicode's compatibility form and with case folded
    first_token: Indices  # [posts + 1]
    starts: Indices  # [tokens] each token's span in `text`
    ends: Indices  # [tokens]
    hashes: Hashes  # [tokens] `hash_span` of that span
    kinds: Bytes  # [tokens]
    gaps: Bytes  # [tokens] GLUED, SPACED or NEW_LINE
    traits: Bytes  # for each byte of `text`: see `characters`

    def spelling(self, token: int) -> str:
        return self.text[self.starts[token] : self.ends[token]].tobytes().decode()


@inlined
def read_ahead(tokens: Tokens, token: int) -> None:
    """Call it when going through tokens in order but reading the letters of few, too few for the processor to
    see that the text is read in order."""
    prefetch(tokens.text, tokens.starts[token] + TEXT_AHEAD)
    prefetch(tokens.traits, tokens.ends[token] + TEXT_AHEAD)


@inlined
def hash_step(value: np.uint64, byte: int) -> np.uint64:
    """FNV-1a: the hash of a text, from that of all but its last byte."""
    return (value ^ np.uint64(byte)) * HASH_FACTOR


@inlined
def hash_span(text: Bytes, start: int, end: int) -> np.uint64:
    value = HASH_START
    for position in range(start, end):
        value = hash_step(value, text[position])
    return value
