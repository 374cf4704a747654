"""64-bit hashes of ids. They are stored in Redis, so the function is part of the format and can't change."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.arrays import Hashes, Integers
from models.kernels import kernel

NO_ID = np.uint64(0)
FACTOR = np.uint64(0x9E3779B97F4A7C15)


def hash_ids(ids: Sequence[str]) -> Hashes:
    """NO_ID for the empty string, and never for another."""
    characters = np.frombuffer("".join(ids).encode("utf-32-le"), "<u4")
    hashes = np.empty(len(ids), np.uint64)
    _hash_runs(characters, np.fromiter(map(len, ids), np.int64, len(ids)), hashes)
    return hashes


@kernel
def _hash_runs(characters: NDArray[np.uint32], lengths: Integers, hashes: Hashes) -> None:
    position = 0
    for run in range(len(lengths)):
        value = np.uint64(lengths[run]) * FACTOR
        for _ in range(lengths[run]):
            value = (value ^ np.uint64(characters[position])) * FACTOR
            value ^= value >> np.uint64(32)
            position += 1
        hashes[run] = value | np.uint64(lengths[run] > 0)
