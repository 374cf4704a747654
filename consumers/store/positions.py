"""How far each partition has been counted, and the places where records were lost."""

import msgspec

from consumers.sources.source import Chunk, Gap
from consumers.store.connection import Store
from consumers.store.transaction import Transaction

POSITIONS = "positions"
GAPS = "gaps"
MAX_GAPS = 100


class StoredGap(msgspec.Struct):
    partition: str
    reason: str
    records: int | None
    noticed_at: float


def read_positions(store: Store, key: str = POSITIONS) -> dict[str, str]:
    with store.redis() as client:
        stored = client.hgetall(store.key(key))
    return {partition.decode(): position.decode() for partition, position in stored.items()}


def move_position(transaction: Transaction, chunk: Chunk, key: str = POSITIONS) -> None:
    transaction.expect(key, chunk.partition, chunk.start)
    if chunk.end != chunk.start:
        transaction.write("HSET", key, chunk.partition, chunk.end)


def add_gap(transaction: Transaction, partition: str, gap: Gap, now: float) -> None:
    transaction.write("LPUSH", GAPS, msgspec.json.encode(StoredGap(partition, *gap, now)))
    transaction.write("LTRIM", GAPS, 0, MAX_GAPS - 1)


def read_gaps(store: Store) -> list[StoredGap]:
    """Newest first."""
    with store.redis() as client:
        return [msgspec.json.decode(gap, type=StoredGap) for gap in client.lrange(store.key(GAPS), 0, -1)]
