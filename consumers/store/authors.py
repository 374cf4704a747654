"""Sketches of distinct authors: for each topic and bucket, a string of 16-bit entries that only grows until
it is compacted. An entry is a HyperLogLog register's number and a value for it; the highest value counts."""

from collections.abc import Collection, Iterable, Sequence

from consumers.buckets import DAY, MINUTE, QUARTER, STORED_STEPS
from consumers.store.clock import keep_until
from consumers.store.connection import Store
from consumers.store.transaction import MAX_ITEMS, Transaction

VALUE_BITS = 5
COMPACTED_AT_BYTES = 12_000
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


def compact_sketches(store: Store, keys: Collection[str]) -> None:
    full_keys = [store.key(key) for key in keys]
    for first in range(0, len(full_keys), MAX_ITEMS):
        store.run_script(
            "compact_sketches", full_keys[first : first + MAX_ITEMS], [COMPACTED_AT_BYTES, 2**VALUE_BITS]
        )


def read_sketches(store: Store, topic: str, buckets: Sequence[tuple[int, int]]) -> bytes:
    """The entries of these buckets, each given as its step and start, together."""
    with store.redis() as client:
        stored = client.mget([store.key(_key(*bucket, topic)) for bucket in buckets]) if buckets else []
    return b"".join(filter(None, stored))


def _key(step: int, start: int, topic: str) -> str:
    return f"authors:{STORED_STEPS[step]}:{start}:{topic}"
