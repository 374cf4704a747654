"""The last so many post ids of a partition, for telling a repeat from a new post."""

import numpy as np

from consumers.hashing import NO_ID
from models.arrays import Bools, Hashes
from models.kernels import inlined, kernel

SMALLEST_RING = 1024


class IdWindow:
    """A ring of hashes in their order of arrival, and a hash table over it. Both grow only as they fill."""

    def __init__(self, size: int, length: int, latest: Hashes) -> None:
        """`length` ids have been taken so far, of which `latest` are the last."""
        self.length = length
        self._size = size
        self._taken = 0
        self._rebuild(latest, room=len(latest))

    def admit(self, hashes: Hashes) -> Bools:
        """Which posts are new, remembering their ids. A post with no id is always new."""
        if len(self._ring) < min(self._taken + len(hashes), self._size):
            self._rebuild(self._ring[: self._taken], room=self._taken + len(hashes))
        new = np.empty(len(hashes), np.bool_)
        taken = _admit(self._ring, self._table, self._taken, hashes, new)
        self.length += taken - self._taken
        self._taken = taken
        return new

    def _rebuild(self, held: Hashes, room: int) -> None:
        self._ring = np.zeros(min(max(2 * room, SMALLEST_RING), self._size), np.uint64)
        self._table = np.zeros(2 << (len(self._ring) - 1).bit_length(), np.uint64)
        self._taken = _admit(self._ring, self._table, 0, held, np.empty(len(held), np.bool_))


@kernel
def _admit(ring: Hashes, table: Hashes, taken: int, hashes: Hashes, new: Bools) -> int:
    place = taken % len(ring)
    for post in range(len(hashes)):
        value = hashes[post]
        new[post] = value == NO_ID or table[_find(table, value)] != value
        if new[post] and value != NO_ID:
            if ring[place] != NO_ID:
                _remove(table, ring[place])
            ring[place] = table[_find(table, value)] = value
            place = place + 1 if place + 1 < len(ring) else 0
            taken += 1
    return taken


@inlined
def _home(value: np.uint64, mask: int) -> int:
    return int(np.int64(value >> np.uint64(1))) & mask


@inlined
def _find(table: Hashes, value: np.uint64) -> int:
    """The value's slot, or the empty one where it would go."""
    mask = len(table) - 1
    slot = _home(value, mask)
    while table[slot] != NO_ID and table[slot] != value:
        slot = (slot + 1) & mask
    return slot


@inlined
def _remove(table: Hashes, value: np.uint64) -> None:
    """Moves later values back into the hole, so that no search stops short (Knuth's algorithm R)."""
    mask = len(table) - 1
    hole = _find(table, value)
    slot = (hole + 1) & mask
    while table[slot] != NO_ID:
        if (slot - _home(table[slot], mask)) & mask >= (slot - hole) & mask:
            table[hole] = table[slot]
            hole = slot
        slot = (slot + 1) & mask
    table[hole] = NO_ID
