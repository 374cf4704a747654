"""Writes that happen together, and only if nothing they rest on has changed."""

from collections.abc import Sequence

import msgspec

from consumers.store.connection import Store

Argument = str | int | float | bytes

# Lua's `unpack` fails past about 8,000 items. A multiple of 2 and 3, so pairs and triples stay whole.
MAX_ITEMS = 3000


class Transaction:
    """Collects writes for one call of `transaction.lua`. Keys are named without the store's prefix."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._keys: dict[str, int] = {}
        self._blobs: list[bytes] = []
        self._expectations: list[tuple[object, ...]] = []
        self._writes: list[list[object]] = []
        self._sums: list[tuple[int, Sequence[str | int], Sequence[Sequence[int]]]] = []

    def expect(self, key: str, field: str, value: str | None) -> None:
        """Nothing is written unless the hash's field holds this value; None means that it is absent."""
        self._expectations.append((value, "HGET", self._place(key), field))

    def expect_size(self, key: str, size: int) -> None:
        """Nothing is written unless the sorted set has this many members."""
        self._expectations.append((size, "ZCARD", self._place(key)))

    def copy(self, source: str, target: str) -> None:
        self._place(target)
        self.write("COPY", source, self._store.key(target))

    def write(self, command: str, key: str, *arguments: Argument) -> None:
        """A command on one key, with at most MAX_ITEMS arguments."""
        packed = [self._blob(item) if isinstance(item, bytes) else item for item in arguments]
        self._writes.append([command, self._place(key), *packed])

    def write_many(self, command: str, key: str, items: Sequence[Argument]) -> None:
        """A command such as HSET or ZADD, over any number of items, or none."""
        for first in range(0, len(items), MAX_ITEMS):
            self.write(command, key, *items[first : first + MAX_ITEMS])

    def add(self, key: str, fields: Sequence[str | int], vectors: Sequence[Sequence[int]]) -> None:
        """Adds each vector to the JSON array in a hash's field. Name a field only once in a transaction."""
        for first in range(0, len(fields), MAX_ITEMS):
            rows = slice(first, first + MAX_ITEMS)
            self._sums.append((self._place(key), fields[rows], vectors[rows]))

    def commit(self) -> bool:
        """False if an expectation failed. After an Outage it is unknown whether the writes were applied."""
        plan = {"expectations": self._expectations, "writes": self._writes, "sums": self._sums}
        keys = [self._store.key(name) for name in self._keys]
        return bool(self._store.run_script("transaction", keys, [msgspec.json.encode(plan), *self._blobs]))

    def _place(self, key: str) -> int:
        return self._keys.setdefault(key, len(self._keys) + 1)

    def _blob(self, blob: bytes) -> list[int]:
        """JSON can't carry bytes, so they follow the plan in ARGV and the plan holds their place."""
        self._blobs.append(blob)
        return [len(self._blobs) + 1]
