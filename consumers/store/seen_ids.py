"""The hashes of the ids that each window has counted, in order, in segments of a fixed length."""

import numpy as np

from consumers.store.connection import Store
from consumers.store.transaction import Transaction
from models.arrays import Hashes

LENGTHS = "seen"
SEGMENT_IDS = 65_536
STORED_HASH = np.dtype("<u8")


def append_seen(transaction: Transaction, window: str, length: int, hashes: Hashes, size: int) -> None:
    """Adds to a window that has taken `length` ids so far, and drops segments older than its last `size`."""
    new_length = length + len(hashes)
    for segment in _segments(length, new_length):
        first = segment * SEGMENT_IDS - length
        part = hashes[max(first, 0) : first + SEGMENT_IDS]
        transaction.write("APPEND", _key(window, segment), part.astype(STORED_HASH).tobytes())
    for segment in range(
        _segments(length - size, length).start, _segments(new_length - size, new_length).start
    ):
        transaction.write("UNLINK", _key(window, segment))
    # Partitions may share a window, so their positions alone don't show that it is unchanged.
    transaction.expect(LENGTHS, window, str(length) if length else None)
    transaction.write("HSET", LENGTHS, window, str(new_length))


def read_seen(store: Store, window: str, size: int) -> tuple[int, Hashes]:
    """How many ids the window has ever taken, and the last `size` of them."""
    with store.redis() as client:
        length = int(client.hget(store.key(LENGTHS), window) or 0)
        parts = [client.get(store.key(_key(window, n))) or b"" for n in _segments(length - size, length)]
    return length, np.frombuffer(b"".join(parts), STORED_HASH)[-size:].astype(np.uint64)


def drop_windows(store: Store, transaction: Transaction, name_start: str) -> None:
    with store.redis() as client:
        lengths = {name.decode(): int(length) for name, length in client.hgetall(store.key(LENGTHS)).items()}
    for window in (name for name in lengths if name.startswith(name_start)):
        transaction.write("HDEL", LENGTHS, window)
        for segment in _segments(0, lengths[window]):
            transaction.write("UNLINK", _key(window, segment))


def _segments(first: int, end: int) -> range:
    return range(max(first, 0) // SEGMENT_IDS, -(-end // SEGMENT_IDS))


def _key(window: str, segment: int) -> str:
    return f"seen:{segment}:{window}"
