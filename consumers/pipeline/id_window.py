"""The last so many post ids of a partition, for telling a repeat from a new post."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from consumers.hashing import NO_ID
from models.arrays import Bools, Hashes
from models.kernels import inlined, kernel
from models.prefetch import AHEAD, prefetch

SMALLEST_RING = 1024
FULLEST_TABLE = 0.75


class Memory(NamedTuple):
    """A slot is 0, or one more than a place in the ring beneath some bits of the hash that was put there.

    Nothing is taken out of the table. A slot whose place has been overwritten just matches no longer.
    """

    ring: Hashes  # in order of arrival
    table: NDArray[np.uint32]
    place_mask: int


class IdWindow:
    """Its memory grows only as it fills."""

    def __init__(self, size: int, length: int, latest: Hashes) -> None:
        """`length` ids have been taken so far, of which `latest` are the last."""
        self.length = length
        self._size = size
        self._taken = 0
        self._rebuild(latest, room=len(latest))

    def admit(self, hashes: Hashes) -> Bools:
        """Which posts are new, remembering their ids. A post with no id is always new."""
        if len(self._memory.ring) < min(self._taken + len(hashes), self._size):
            self._rebuild(self._memory.ring[: self._taken], room=self._taken + len(hashes))
        new = np.empty(len(hashes), np.bool_)
        taken = _admit(self._memory, self._taken, hashes, new)
        self.length += taken - self._taken
        self._taken = taken
        return new

    def _rebuild(self, held: Hashes, room: int) -> None:
        # The last doublings are skipped, as the process would keep the memory of the discarded tables.
        wanted = max(2 * room, SMALLEST_RING)
        places = wanted if 4 * wanted < self._size else self._size
        table = np.zeros(2 << places.bit_length(), np.uint32)
        self._memory = Memory(np.zeros(places, np.uint64), table, (1 << places.bit_length()) - 1)
        self._taken = _admit(self._memory, 0, held, np.empty(len(held), np.bool_))


@kernel
def _admit(memory: Memory, taken: int, hashes: Hashes, new: Bools) -> int:
    ring, table, _ = memory
    lap = int(FULLEST_TABLE * len(table)) - len(ring)  # ids that fit beside those in the ring
    place, until_refill = taken % len(ring), lap - taken % lap
    for post in range(len(hashes)):
        _look_ahead(memory, hashes, post)
        value = hashes[post]
        slot = _find(memory, value)
        new[post] = value == NO_ID or not table[slot]
        if new[post] and value != NO_ID:
            ring[place], table[slot] = value, _mark(memory, value) | place + 1
            place = place + 1 if place + 1 < len(ring) else 0
            taken, until_refill = taken + 1, until_refill - 1
            if not until_refill:
                until_refill = lap
                if taken > len(ring):
                    _refill(memory)
    return taken


@kernel
def _refill(memory: Memory) -> None:
    """Frees the slots of forgotten ids."""
    ring, table, _ = memory
    for slot in range(len(table)):
        table[slot] = 0
    for place in range(len(ring)):
        _look_ahead(memory, ring, place)
        table[_find(memory, ring[place])] = _mark(memory, ring[place]) | place + 1


@inlined
def _find(memory: Memory, value: np.uint64) -> int:
    """The value's slot, or the empty one where it would go."""
    ring, table, place_mask = memory
    slot, mark = _home(memory, value), _mark(memory, value)
    while table[slot] and (
        table[slot] & ~place_mask != mark or ring[(table[slot] & place_mask) - 1] != value
    ):
        slot = (slot + 1) & (len(table) - 1)
    return slot


@inlined
def _look_ahead(memory: Memory, hashes: Hashes, index: int) -> None:
    prefetch(memory.table, _home(memory, hashes[min(index + AHEAD, len(hashes) - 1)]))


@inlined
def _home(memory: Memory, value: np.uint64) -> int:
    return int(np.int64(value >> np.uint64(1))) & (len(memory.table) - 1)


@inlined
def _mark(memory: Memory, value: np.uint64) -> int:
    return int(np.int64(value >> np.uint64(32))) & ~memory.place_mask
