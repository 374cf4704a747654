"""The alerter's state, incidents, silences and undelivered messages, all as opaque values."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from uuid import uuid4

from redis.exceptions import LockError

from consumers.store.connection import Store
from consumers.store.transaction import Transaction

STATE, WATCHES = "alerts:state", "alerts:watches"
OPEN, RESOLVED, BY_END = "alerts:open", "alerts:resolved", "alerts:by_end"
SILENCES = "alerts:silences"
MAX_RESOLVED = 10_000


def read_revision(store: Store) -> str | None:
    with store.redis() as client:
        revision = client.hget(store.key(STATE), "revision")
    return revision.decode() if revision else None


def begin_revision(store: Store, previous: str | None, shared: bytes) -> tuple[Transaction, str]:
    """A transaction that only the first of several alerters can commit, and the revision that it makes."""
    transaction, revision = Transaction(store), uuid4().hex
    transaction.expect(STATE, "revision", previous)
    transaction.write("HSET", STATE, "revision", revision, "shared", shared)
    return transaction, revision


def read_state(store: Store) -> tuple[bytes | None, dict[str, bytes]]:
    """What is kept for the whole feed, and for each topic. Read the revision first."""
    with store.redis() as client:
        return client.hget(store.key(STATE), "shared"), _read_hash(store, WATCHES)


def write_watches(transaction: Transaction, changes: Mapping[str, bytes | None]) -> None:
    _change_hash(transaction, WATCHES, changes)


def read_open(store: Store) -> dict[str, bytes]:
    return _read_hash(store, OPEN)


def write_open(transaction: Transaction, changes: Mapping[str, bytes | None]) -> None:
    _change_hash(transaction, OPEN, changes)


def write_resolved(transaction: Transaction, identity: str, incident: bytes, end: float) -> None:
    transaction.write("HSET", RESOLVED, identity, incident)
    transaction.write("ZADD", BY_END, end, identity)


def read_resolved(store: Store, ended_since: float) -> list[bytes]:
    with store.redis() as client:
        identities = client.zrangebyscore(store.key(BY_END), ended_since, "+inf")
        return (
            [found for found in client.hmget(store.key(RESOLVED), identities) if found] if identities else []
        )


def read_incident(store: Store, identity: str) -> bytes | None:
    with store.redis() as client:
        found: bytes | None = client.hget(store.key(OPEN), identity) or client.hget(
            store.key(RESOLVED), identity
        )
    return found


def trim_resolved(store: Store) -> None:
    with store.redis() as client:
        oldest = client.zrange(store.key(BY_END), 0, -MAX_RESOLVED - 1)
    if oldest:
        transaction = Transaction(store)
        transaction.write_many("HDEL", RESOLVED, oldest)
        transaction.write_many("ZREM", BY_END, oldest)
        transaction.commit()


def read_silences(store: Store) -> list[bytes]:
    return list(_read_hash(store, SILENCES).values())


def change_silences(store: Store, changes: Mapping[str, bytes | None]) -> None:
    transaction = Transaction(store)
    _change_hash(transaction, SILENCES, changes)
    transaction.commit()


def enqueue(transaction: Transaction, channel: str, message: bytes) -> None:
    transaction.write("RPUSH", _outbox(channel), message)


def first_waiting(store: Store, channel: str) -> bytes | None:
    with store.redis() as client:
        message: bytes | None = client.lindex(store.key(_outbox(channel)), 0)
    return message


def acknowledge(store: Store, channel: str, message: bytes) -> None:
    """Safe to repeat: it removes this message, not whichever is first."""
    with store.redis() as client:
        client.lrem(store.key(_outbox(channel)), 1, message)


def count_waiting(store: Store, channels: Sequence[str]) -> dict[str, int]:
    with store.redis() as client:
        return {channel: client.llen(store.key(_outbox(channel))) for channel in channels}


@contextmanager
def delivery_lease(store: Store, channel: str, seconds: float) -> Iterator[bool]:
    """Whether this process alone may send to the channel. A killed holder's lease runs out."""
    with store.redis() as client:
        lock = client.lock(store.key(f"alerts:lease:{channel}"), timeout=seconds)
        held = lock.acquire(blocking=False)
    try:
        yield held
    finally:
        with store.redis(), suppress(LockError):
            if held:
                lock.release()


def _outbox(channel: str) -> str:
    return f"alerts:outbox:{channel}"


def _read_hash(store: Store, key: str) -> dict[str, bytes]:
    with store.redis() as client:
        return {name.decode(): value for name, value in client.hgetall(store.key(key)).items()}


def _change_hash(transaction: Transaction, key: str, changes: Mapping[str, bytes | None]) -> None:
    """None removes a field."""
    transaction.write_many("HDEL", key, [name for name, value in changes.items() if value is None])
    transaction.write_many(
        "HSET", key, [item for name, value in changes.items() if value for item in (name, value)]
    )
