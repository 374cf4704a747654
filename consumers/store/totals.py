"""What became of every record."""

from typing import NamedTuple

from consumers.store.connection import Store
from consumers.store.transaction import Transaction

TOTALS = "totals"
FIRST_POST_AT = "first_post_at"
LAST_POST_AT = "last_post_at"


class Outcomes(NamedTuple):
    posts: int = 0
    duplicates: int = 0
    skipped: int = 0
    dead_letters: int = 0

    @property
    def records(self) -> int:
        return sum(self)


def add_outcomes(transaction: Transaction, outcomes: Outcomes, now: float) -> None:
    for name, count in {"records": outcomes.records, **outcomes._asdict()}.items():
        if count:
            transaction.write("HINCRBY", TOTALS, name, count)
    if outcomes.posts:
        transaction.write("HSET", TOTALS, LAST_POST_AT, f"{now:.3f}")
        transaction.write("HSETNX", TOTALS, FIRST_POST_AT, f"{now:.3f}")


def first_post_at(store: Store) -> float | None:
    """When the first post was counted."""
    with store.redis() as client:
        at = client.hget(store.key(TOTALS), FIRST_POST_AT)
    return float(at) if at else None


def read_totals(store: Store) -> tuple[Outcomes, float | None]:
    """The outcomes, and when a post was last counted."""
    with store.redis() as client:
        *counts, last_post_at = client.hmget(store.key(TOTALS), [*Outcomes._fields, LAST_POST_AT])
    return Outcomes(*(int(count or 0) for count in counts)), last_post_at and float(last_post_at)
