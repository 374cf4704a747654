"""Reads a word that the vocabulary lacks as the longest lexicon wildcard, such as `happ*`, that fits it."""

from models.arrays import Hashes
from models.kernels import kernel
from models.text.hash_table import ABSENT, find
from models.text.terms import UNKNOWN, UNRECOGNISED, Terms
from models.text.tokens import HASH_START, Tokens, hash_step

STAR = ord("*")


@kernel
def match_wildcards(terms: Terms, tokens: Tokens, slots: Hashes) -> None:
    _, ids, marks, sources = terms
    for term in range(len(ids)):
        if ids[term] == UNKNOWN and marks[term] & UNRECOGNISED:
            prefix = HASH_START
            for position in range(tokens.starts[sources[term]], tokens.ends[sources[term]]):
                prefix = hash_step(prefix, tokens.text[position])
                word = find(slots, hash_step(prefix, STAR))
                if word != ABSENT:
                    ids[term] = word
