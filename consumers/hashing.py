"""64-bit hashes of ids. They are stored in Redis, so the function is part of the format and can't change."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.arrays import Hashes, Indices
from models.kernels import kernel
from models.text.code_points import code_points

NO_ID = np.uint64(0)
IDS_AT_ONCE = 1000  # so that they stay in the processor's cache
FACTOR = np.uint64(0x9E3779B97F4A7C15)


def hash_ids(ids: Sequence[str]) -> Hashes:
    """NO_ID for the empty string, and never for another."""
    hashes = np.empty(len(ids), np.uint64)
    for first in range(0, len(ids), IDS_AT_ONCE):
        _hash_runs(*code_points(ids[first : first + IDS_AT_ONCE]), hashes[first:])
    return hashes


@kernel
def _hash_runs(characters: NDArray[np.uint32], lengths: Indices, hashes: Hashes) -> None:
    position = 0
    for run in range(len(lengths)):
        value = np.uint64(lengths[run]) * FACTOR
        for _ in range(lengths[run]):
            value = (value ^ np.uint64(characters[position])) * FACTOR
            value ^= value >> np.uint64(32)
            position += 1
        hashes[run] = value | np.uint64(lengths[run] > 0)
