"""What each consumer last said of itself."""

import msgspec

from consumers.store.connection import Store
from consumers.store.transaction import Transaction

HEARTBEATS = "consumers"
LIVE_SECONDS = 15
FORGOTTEN_SECONDS = 3600


class Heartbeat(msgspec.Struct):
    at: float
    model: str
    lags: dict[str, int | None]
    partitions: list[str]
    problem: str | None = None


def write_heartbeat(transaction: Transaction, consumer: str, heartbeat: Heartbeat) -> None:
    transaction.write("HSET", HEARTBEATS, consumer, msgspec.json.encode(heartbeat))


def read_heartbeats(store: Store) -> dict[str, Heartbeat]:
    """Those of killed consumers too, for a while."""
    with store.redis() as client:
        stored = client.hgetall(store.key(HEARTBEATS))
    return {name.decode(): msgspec.json.decode(beat, type=Heartbeat) for name, beat in stored.items()}


def forget_consumer(store: Store, consumer: str) -> None:
    with store.redis() as client:
        client.hdel(store.key(HEARTBEATS), consumer)


def forget_silent_consumers(store: Store, since: float) -> None:
    for consumer, heartbeat in read_heartbeats(store).items():
        if heartbeat.at < since:
            forget_consumer(store, consumer)
