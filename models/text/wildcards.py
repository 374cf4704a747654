"""Reads a word that the vocabulary lacks as the longest lexicon wildcard, such as `happ*`, that fits it."""

import numpy as np

from models.arrays import Hashes
from models.kernels import kernel
from models.text.hash_table import ABSENT, find
from models.text.terms import UNKNOWN, UNRECOGNISED, Terms
from models.text.tokens import HASH_FACTOR, HASH_START, Tokens

STAR = np.uint64(ord("*"))


@kernel
def match_wildcards(terms: Terms, tokens: Tokens, slots: Hashes) -> None:
    _, ids, marks, sources = terms
    for term in range(len(ids)):
        if ids[term] == UNKNOWN and marks[term] & UNRECOGNISED:
            prefix = HASH_START
            for position in range(tokens.starts[sources[term]], tokens.ends[sources[term]]):
                prefix = (prefix ^ np.uint64(tokens.text[position])) * HASH_FACTOR
                word = find(slots, (prefix ^ STAR) * HASH_FACTOR)
                if word != ABSENT:
                    ids[term] = word
