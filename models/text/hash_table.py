"""Maps 64-bit keys to their positions in a list, at about one memory access a look-up.

A slot holds 40 bits of the key's hash above the position; collisions move on to the next slot.
"""

import numpy as np

from models.arrays import Hashes, Indices
from models.errors import MoodwireError
from models.kernels import inlined, kernel
from models.prefetch import AHEAD, prefetch

ABSENT = -1
SLOTS_PER_KEY = 4  # at least; a collision costs more than the memory does
MOST_KEYS = (1 << 24) - 2
POSITION_BITS = np.uint64(24)
POSITION_MASK = np.uint64((1 << 24) - 1)
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
HALF, ONE = np.uint64(32), np.uint64(1)


def build_table(keys: Hashes) -> Hashes:
    if len(keys) > MOST_KEYS:
        raise MoodwireError(f"a model holds at most {MOST_KEYS:,} words or bigrams; raise the minimum count")
    slots = np.zeros(1 << (SLOTS_PER_KEY * len(keys) + 1).bit_length(), np.uint64)
    _insert_all(slots, keys)
    return slots


def find_all(slots: Hashes, keys: Hashes) -> Indices:
    positions = np.empty(len(keys), np.int32)
    _find_all(slots, keys, positions)
    return positions


@inlined
def _probe(slots: Hashes, key: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The key's slot, or the empty one where it belongs, and its fingerprint."""
    mixed = key * GOLDEN_RATIO
    fingerprint = (mixed ^ mixed >> HALF | ONE) << POSITION_BITS
    mask = np.uint64(len(slots) - 1)
    slot = mixed >> HALF & mask
    # One test for "neither empty nor this key": which of the two ends a search cannot be predicted.
    while min(slots[slot], slots[slot] ^ fingerprint) > POSITION_MASK:
        slot = (slot + ONE) & mask
    return slot, fingerprint


@inlined
def find(slots: Hashes, key: np.uint64) -> int:
    """The key's position, or ABSENT."""
    slot, _ = _probe(slots, key)
    return np.int64(slots[slot] & POSITION_MASK) - 1  # type: ignore[return-value]


@inlined
def look_ahead(slots: Hashes, keys: Hashes, index: int) -> None:
    """Call it when going through `keys` in order."""
    prefetch(
        slots, keys[min(index + AHEAD, len(keys) - 1)] * GOLDEN_RATIO >> HALF & np.uint64(len(slots) - 1)
    )


@kernel
def _insert_all(slots: Hashes, keys: Hashes) -> None:
    for position in range(len(keys)):
        look_ahead(slots, keys, position)
        slot, fingerprint = _probe(slots, keys[position])
        if not slots[slot]:
            slots[slot] = fingerprint | np.uint64(position + 1)


@kernel
def _find_all(slots: Hashes, keys: Hashes, positions: Indices) -> None:
    for index in range(len(keys)):
        positions[index] = find(slots, keys[index])
