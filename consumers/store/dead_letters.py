"""The newest records that could not be read."""

import msgspec

from consumers.store.connection import Store
from consumers.store.transaction import Transaction

DEAD_LETTERS = "dead_letters"
MAX_DEAD_LETTERS = 1000
KEPT_BYTES = 1000


class DeadLetter(msgspec.Struct):
    position: str
    reason: str
    record: str  # its first KEPT_BYTES
    at: float


def add_dead_letters(transaction: Transaction, letters: list[DeadLetter]) -> None:
    if letters:
        transaction.write_many("LPUSH", DEAD_LETTERS, [msgspec.json.encode(letter) for letter in letters])
        transaction.write("LTRIM", DEAD_LETTERS, 0, MAX_DEAD_LETTERS - 1)


def read_dead_letters(store: Store, limit: int = MAX_DEAD_LETTERS) -> list[DeadLetter]:
    """Newest first."""
    with store.redis() as client:
        stored = client.lrange(store.key(DEAD_LETTERS), 0, limit - 1)
    return [msgspec.json.decode(letter, type=DeadLetter) for letter in stored]
