"""Notice of the next model, so that consumers can load it before the swap. Only a hint: it expires."""

from uuid import uuid4

from consumers.store.connection import Store
from consumers.store.transaction import Transaction

ANNOUNCEMENT = "model_next"
KEPT_SECONDS = 30


def announce(store: Store, file: bytes) -> None:
    transaction = Transaction(store)
    transaction.write("HSET", ANNOUNCEMENT, "id", uuid4().hex, "file", file, "ready", 0)
    transaction.write("EXPIRE", ANNOUNCEMENT, KEPT_SECONDS)
    transaction.commit()


def read_announcement_id(store: Store) -> str | None:
    found = _read(store, "id")
    return found.decode() if found else None


def read_announced_file(store: Store) -> bytes:
    return _read(store, "file") or b""


def report_ready(store: Store, announcement_id: str) -> None:
    transaction = Transaction(store)
    transaction.expect(ANNOUNCEMENT, "id", announcement_id)
    transaction.write("HINCRBY", ANNOUNCEMENT, "ready", 1)
    transaction.commit()


def count_ready(store: Store) -> int:
    return int(_read(store, "ready") or 0)


def _read(store: Store, field: str) -> bytes | None:
    with store.redis() as client:
        value: bytes | None = client.hget(store.key(ANNOUNCEMENT), field)
    return value
