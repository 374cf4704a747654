"""The registry: model files by version, which one is active, and when that changed."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from consumers.store.config import CONFIG, expect_models, read_config
from consumers.store.connection import Store
from consumers.store.transaction import Transaction

ENTRIES, SWAPS = "models", "model_swaps"
MAX_MODELS = 10
MAX_SWAPS = 1000

# "base" came from the settings; "restored" was written back to an emptied Redis.
Origin = Literal["base", "adapted", "scratch", "pushed", "restored"]


class Entry(msgspec.Struct, frozen=True):
    version: str
    origin: Origin
    size: int
    created_at: float
    base: str | None = None  # what it was adapted from


class Swap(msgspec.Struct):
    at: float
    version: str
    previous: str
    reason: str
    undoes: bool = False  # a rollback or a refusal: `previous` is not a model to go back to


def add_model(transaction: Transaction, entry: Entry, file: bytes) -> None:
    """A version that is already there keeps its entry."""
    transaction.write("SET", file_key(entry.version), file)
    transaction.write("HSETNX", ENTRIES, entry.version, msgspec.json.encode(entry))


def read_model_file(store: Store, version: str) -> bytes | None:
    with store.redis() as client:
        file: bytes | None = client.get(store.key(file_key(version)))
    return file


def read_entries(store: Store) -> dict[str, Entry]:
    """Newest first."""
    with store.redis() as client:
        entries = [msgspec.json.decode(entry, type=Entry) for entry in client.hvals(store.key(ENTRIES))]
    return {entry.version: entry for entry in sorted(entries, key=lambda entry: -entry.created_at)}


def write_note(transaction: Transaction, version: str, name: str, note: bytes) -> None:
    """Notes are the service's, and go when the version does."""
    transaction.write("HSET", notes_key(version), name, note)


def read_note(store: Store, version: str, name: str) -> bytes | None:
    with store.redis() as client:
        note: bytes | None = client.hget(store.key(notes_key(version)), name)
    return note


def activate_model(
    transaction: Transaction,
    version: str,
    previous: str | None,
    reason: str,
    now: float,
    undoes: bool = False,
) -> None:
    """Takes effect only while `previous` is still the active version."""
    transaction.expect(CONFIG, "model", previous)
    transaction.write("HSET", CONFIG, "model", version)
    if previous not in (None, version):
        swap = Swap(now, version, str(previous), reason, undoes)
        transaction.write("LPUSH", SWAPS, msgspec.json.encode(swap))
        transaction.write("LTRIM", SWAPS, 0, MAX_SWAPS - 1)


def write_base_model(transaction: Transaction, version: str) -> None:
    transaction.write("HSET", CONFIG, "base_model", version)


def read_swaps(store: Store) -> list[Swap]:
    """Newest first."""
    with store.redis() as client:
        return [msgspec.json.decode(swap, type=Swap) for swap in client.lrange(store.key(SWAPS), 0, -1)]


def way_back(swaps: Sequence[Swap]) -> list[str]:
    """The versions that one rollback after another would reach, given the swaps newest first."""
    earlier: list[str] = []
    for swap in reversed(swaps):
        if not swap.undoes:
            earlier.insert(0, swap.previous)
        elif swap.version in earlier:
            del earlier[: earlier.index(swap.version) + 1]
    return [version for version in earlier if version != swaps[0].version]


def trim_models(store: Store) -> None:
    """Drops the oldest versions past the limit, but none that is in use or one step away from it."""
    config, entries, swaps = read_config(store), read_entries(store), read_swaps(store)
    kept = {config.model, config.base_model, *way_back(swaps)[:1], *(swap.previous for swap in swaps[:1])}
    kept |= {entry.base for entry in entries.values() if entry.version in kept}
    spare = [version for version in entries if version not in kept]
    if dropped := spare[MAX_MODELS - (len(entries) - len(spare)) :]:
        transaction = Transaction(store)
        expect_models(transaction, config.model, config.base_model)
        for version in dropped:
            transaction.write("HDEL", ENTRIES, version)
            transaction.write("UNLINK", file_key(version))
            transaction.write("UNLINK", notes_key(version))
        transaction.commit()


def file_key(version: str) -> str:
    return f"model:{version}"


def notes_key(version: str) -> str:
    return f"model_notes:{version}"
