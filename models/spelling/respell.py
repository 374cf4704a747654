"""Corrects text for people to read: everything but the misspelt words stays as it was."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from models.spelling.speller import Speller
from models.text.characters import CAPITAL
from models.text.hash_table import ABSENT
from models.text.scanner import tokenise
from models.text.tokens import NEW_LINE, SPACED

CHUNK = re.compile(r"\s*\S+\s*|\s+")


def respell(speller: Speller, lines: Sequence[str], wide: bool = True) -> list[str]:
    # Tokens point into folded text. Tokenising each spaced chunk alone ties them back to what was written.
    chunked = [CHUNK.findall(line) for line in lines]
    chunks = [chunk for line in chunked for chunk in line]
    first_chunk = np.cumsum([0, *map(len, chunked)])
    by_chunk = tokenise(chunks)
    tokens = by_chunk._replace(first_token=by_chunk.first_token[first_chunk])
    tokens.gaps[tokens.gaps == NEW_LINE] = SPACED
    tokens.gaps[tokens.first_token[:-1][np.diff(tokens.first_token) > 0]] = NEW_LINE

    meant = speller.correct(tokens, np.arange(tokens.first_token[-1], dtype=np.int32), wide)
    for token in np.flatnonzero(meant != ABSENT).tolist():
        chunk = by_chunk.first_token.searchsorted(token, side="right") - 1
        typed, word = tokens.spelling(token), speller.word(meant[token])
        if tokens.traits[tokens.starts[token]] & CAPITAL:
            typed, word = typed.capitalize(), word.capitalize()
        chunks[chunk] = re.sub(rf"(?<![\w@#$]){typed}(?!\w)", word, chunks[chunk], count=1)
    return ["".join(chunks[first:last]) for first, last in pairwise(first_chunk)]
