"""How far `ingest` has delivered each live service to Kafka."""

from consumers.store.connection import Store

CURSORS = "ingest-cursors"


def read_cursor(store: Store, stream: str) -> int:
    """0 for a stream that was never read."""
    with store.redis() as client:
        return int(client.hget(store.key(CURSORS), stream) or 0)


def write_cursor(store: Store, stream: str, cursor: int) -> None:
    with store.redis() as client:
        client.hset(store.key(CURSORS), stream, cursor)
