"""Labels, and the retrain worker's state and decisions, all as opaque values. Labels never expire."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from consumers.store.connection import Store
from consumers.store.transaction import Transaction

LABELS, BY_TIME, TALLIES = "labels", "labels:by_time", "labels:tallies"
LABEL_POSITIONS = "labels:positions"
STATE, DECISIONS, WORKER = "retrain:state", "retrain:decisions", "retrain:worker"
# Beside the number of labels of each sentiment, the tallies count every change there has ever been.
CHANGES = "changes"
MAX_DECISIONS = 100
WORKER_SECONDS = 10


class Change(NamedTuple):
    key: str
    before: str | None
    after: str | None
    at: float


def change_labels(transaction: Transaction, changes: Sequence[Change], tallies: Mapping[str, int]) -> None:
    """Takes effect only while each key still holds its `before`. `tallies` are added to the stored ones."""
    for change in changes:
        transaction.expect(LABELS, change.key, change.before)
    written = [(key, after, at) for key, _, after, at in changes if after]
    transaction.write_many("HSET", LABELS, [item for key, after, _ in written for item in (key, after)])
    transaction.write_many("ZADD", BY_TIME, [item for key, _, at in written for item in (repr(at), key)])
    removed = [change.key for change in changes if not change.after]
    transaction.write_many("HDEL", LABELS, removed)
    transaction.write_many("ZREM", BY_TIME, removed)
    for name, amount in tallies.items():
        transaction.write("HINCRBY", TALLIES, name, amount)


def read_labels(store: Store, keys: Sequence[str]) -> list[str | None]:
    with store.redis() as client:
        stored = client.hmget(store.key(LABELS), keys) if keys else []
    return [label and label.decode() for label in stored]


def read_all_labels(store: Store) -> list[str]:
    """A page at a time, so that Redis goes on serving."""
    with store.redis() as client:
        return [label.decode() for label in dict(client.hscan_iter(store.key(LABELS), count=2000)).values()]


def newest_label_keys(store: Store, limit: int) -> list[str]:
    with store.redis() as client:
        return [key.decode() for key in client.zrevrange(store.key(BY_TIME), 0, limit)[:limit]]


def read_tallies(store: Store) -> Counter[str]:
    with store.redis() as client:
        stored = client.hgetall(store.key(TALLIES))
    return Counter({name.decode(): int(count) for name, count in stored.items()})


def read_retrain_state(store: Store) -> str | None:
    with store.redis() as client:
        state = client.hget(store.key(STATE), "state")
    return state.decode() if state else None


def replace_retrain_state(transaction: Transaction, before: str | None, after: str) -> None:
    """Of several who read the same state, only the first can commit."""
    transaction.expect(STATE, "state", before)
    transaction.write("HSET", STATE, "state", after)


def add_decision(transaction: Transaction, decision: bytes) -> None:
    transaction.write("LPUSH", DECISIONS, decision)
    transaction.write("LTRIM", DECISIONS, 0, MAX_DECISIONS - 1)


def read_decisions(store: Store) -> list[bytes]:
    """Newest first."""
    with store.redis() as client:
        return list(client.lrange(store.key(DECISIONS), 0, -1))


def mark_worker_alive(store: Store) -> None:
    with store.redis() as client:
        client.set(store.key(WORKER), 1, ex=WORKER_SECONDS)


def is_worker_alive(store: Store) -> bool:
    with store.redis() as client:
        return bool(client.get(store.key(WORKER)))
