"""Model files by version, which one is active, and when that changed."""

import msgspec

from consumers.store.config import CONFIG
from consumers.store.connection import Store
from consumers.store.transaction import Transaction

SWAPS = "model_swaps"
MAX_SWAPS = 1000


class Swap(msgspec.Struct):
    at: float
    version: str
    previous: str
    reason: str


def read_model_file(store: Store, version: str) -> bytes | None:
    with store.redis() as client:
        file: bytes | None = client.get(store.key(_key(version)))
    return file


def write_model_file(transaction: Transaction, version: str, file: bytes) -> None:
    transaction.write("SET", _key(version), file)


def activate_model(
    transaction: Transaction, version: str, previous: str | None, reason: str, now: float
) -> None:
    """Takes effect only while `previous` is still the active version."""
    transaction.expect(CONFIG, "model", previous)
    transaction.write("HSET", CONFIG, "model", version)
    if previous not in (None, version):
        transaction.write("LPUSH", SWAPS, msgspec.json.encode(Swap(now, version, str(previous), reason)))
        transaction.write("LTRIM", SWAPS, 0, MAX_SWAPS - 1)


def write_base_model(transaction: Transaction, version: str) -> None:
    transaction.write("HSET", CONFIG, "base_model", version)


def read_swaps(store: Store) -> list[Swap]:
    """Newest first."""
    with store.redis() as client:
        return [msgspec.json.decode(swap, type=Swap) for swap in client.lrange(store.key(SWAPS), 0, -1)]


def _key(version: str) -> str:
    return f"model:{version}"
