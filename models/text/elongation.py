"""Reads `sooooo goooood` as `so good`, and `!!!!!` as `!!`."""

import re

import numpy as np

from models.arrays import Bytes, Hashes
from models.kernels import inlined, kernel
from models.text.hash_table import ABSENT, find
from models.text.tokens import HASH_START, hash_step

LONG_RUN = re.compile(r"([!-/:-~])\1{2,}")  # digits keep their meaning when repeated
RUNS_TRIED_BOTH_WAYS = 3


def shortened(spelling: str) -> str:
    return LONG_RUN.sub(r"\1\1", spelling)


@kernel
def find_shortened(slots: Hashes, text: Bytes, start: int, end: int, is_word: bool) -> int:
    """The id of the span with each long run cut to one or two, or ABSENT.

    A word takes its commonest reading. Punctuation and faces keep two, which says more than one.
    """
    best, choice, choices = ABSENT, 0, 1
    while choice < choices:
        key, runs = _shortened_hash(text, start, end, choice)
        if runs == 0:
            break
        word = find(slots, key)
        if word != ABSENT and (best == ABSENT or (is_word and word < best)):
            best = word
        choice, choices = choice + 1, 1 << min(runs, RUNS_TRIED_BOTH_WAYS)
    return best


@inlined
def _shortened_hash(text: Bytes, start: int, end: int, choice: int) -> tuple[np.uint64, int]:
    """The hash and the number of long runs. Bit n of `choice` cuts the nth run to one instead of two."""
    key, runs, position = HASH_START, 0, start
    while position < end:
        byte, length = text[position], 1
        while position + length < end and text[position + length] == byte:
            length += 1
        position += length
        if length > 2 and byte < 0x80 and not ord("0") <= byte <= ord("9"):
            length = 2 - (choice >> min(runs, RUNS_TRIED_BOTH_WAYS) & 1)
            runs += 1
        for _ in range(length):
            key = hash_step(key, byte)
    return key, runs
