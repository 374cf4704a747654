"""The span of event time in the store, and dropping the keys that have fallen behind a horizon."""

from collections.abc import Mapping

from consumers.buckets import DAY, STORED_STEPS, Clock
from consumers.store.connection import Store
from consumers.store.transaction import Argument, Transaction

CLOCK = "clock"
TRIMMED_AT_ONCE = 2000


def read_clock(store: Store) -> Clock:
    with store.redis() as client:
        marks = client.zrange(store.key(CLOCK), 0, -1, withscores=True)
    return Clock(**{name.decode(): int(time) for name, time in marks})


def write_clock(transaction: Transaction, clock: Clock) -> None:
    """Consumers write in any order, so each mark only ever moves one way."""
    for name, time in clock._asdict().items():
        if time is not None:
            transaction.write("ZADD", CLOCK, "LT" if name == "oldest" else "GT", time, name)


def keep_until(transaction: Transaction, step: int, ends: Mapping[str, int]) -> None:
    """Lists keys with the event time at which each ends, to be dropped when the horizon passes that."""
    items: list[Argument] = [item for key, end in ends.items() for item in (end, key)]
    transaction.write_many("ZADD", _index(step), items)


def trim(store: Store, clock: Clock) -> None:
    for step in STORED_STEPS.keys() - {DAY}:
        with store.redis() as client:
            expired = client.zrangebyscore(
                store.key(_index(step)), 0, clock.horizon(step), 0, TRIMMED_AT_ONCE
            )
        if expired:
            transaction = Transaction(store)
            drop_keys(transaction, step, [key.decode() for key in expired])
            transaction.commit()


def kept_keys(store: Store, transaction: Transaction, step: int) -> list[str]:
    """Every key listed for the step. The transaction is refused if another is listed meanwhile."""
    with store.redis() as client:
        keys = {key.decode() for key, _ in client.zscan_iter(store.key(_index(step)), count=5000)}
    transaction.expect_size(_index(step), len(keys))
    return sorted(keys)


def drop_keys(transaction: Transaction, step: int, keys: list[str]) -> None:
    for key in keys:
        transaction.write("UNLINK", key)
    transaction.write_many("ZREM", _index(step), keys)


def _index(step: int) -> str:
    return f"index:{STORED_STEPS[step]}"
