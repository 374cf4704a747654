"""Sketches of distinct authors: for each topic and bucket, a string of 16-bit entries that only grows until
it is compacted. An entry is a HyperLogLog register's number and a value for it; the highest value counts."""

from collections.abc import Collection, Iterable, Sequence
from itertools import batched

import numpy as np
from numpy.typing import NDArray

from consumers.buckets import DAY, MINUTE, QUARTER, STORED_STEPS
from consumers.store.clock import keep_until
from consumers.store.connection import Store
from consumers.store.transaction import Transaction

ENTRY = np.dtype("<u2")
ENTRY_BITS, VALUE_BITS = 16, 5
REGISTERS = 1 << (ENTRY_BITS - VALUE_BITS)
COMPACTED_AT_BYTES = 12_000
COMPACTED_AT_ONCE = 500
# A sketch is far larger than a count, so each step is kept only as long as the next finer step's counts.
KEPT_WITH = {QUARTER: MINUTE, DAY: QUARTER}


def add_to_sketches(
    transaction: Transaction, step: int, additions: Iterable[tuple[str, int, bytes]]
) -> list[str]:
    """Each addition is a topic, a bucket's start and entries. Returns the keys, for `compact_sketches`."""
    ends = {}
    for topic, start, entries in additions:
        key = _key(step, start, topic)
        transaction.write("APPEND", key, entries)
        ends[key] = start + step
    keep_until(transaction, KEPT_WITH[step], ends)
    return list(ends)


def highest_entries(sketch: bytes) -> NDArray[np.uint16]:
    """One for each register that has any."""
    entries, highest = np.frombuffer(sketch, ENTRY), np.zeros(REGISTERS, ENTRY)
    np.maximum.at(highest, entries >> VALUE_BITS, entries)
    return highest[highest > 0]


def compact_sketches(store: Store, keys: Collection[str]) -> None:
    """The work is done here, as in Lua it would hold up every client of Redis for tenths of a second."""
    for some in batched(map(store.key, keys), COMPACTED_AT_ONCE, strict=False):
        sketches = store.run_script("long_strings", list(some), [COMPACTED_AT_BYTES])
        if long := {key: sketch for key, sketch in zip(some, sketches, strict=True) if sketch}:
            starts = [start for old in long.values() for start in (old, highest_entries(old).tobytes())]
            store.run_script("replace_starts", list(long), starts)


def read_sketches(store: Store, topic: str, buckets: Sequence[tuple[int, int]]) -> bytes:
    """The entries of these buckets, each given as its step and start, together."""
    with store.redis() as client:
        stored = client.mget([store.key(_key(*bucket, topic)) for bucket in buckets]) if buckets else []
    return b"".join(filter(None, stored))


def _key(step: int, start: int, topic: str) -> str:
    return f"authors:{STORED_STEPS[step]}:{start}:{topic}"
