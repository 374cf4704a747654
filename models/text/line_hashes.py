"""Hashes a list of words, each followed by a newline, as the tokeniser would."""

import numpy as np

from models.arrays import Bytes, Hashes
from models.kernels import kernel
from models.text.tokens import hash_span


def hash_lines(lines: str) -> Hashes:
    hashes = np.empty(lines.count("\n"), np.uint64)
    _hash_each_line(np.frombuffer(lines.encode(), np.uint8), hashes)
    return hashes


@kernel
def _hash_each_line(text: Bytes, hashes: Hashes) -> None:
    start, line = 0, 0
    for position in range(len(text)):
        if text[position] == ord("\n"):
            hashes[line] = hash_span(text, start, position)
            start, line = position + 1, line + 1
