"""Campaigns by name, as values that only the service reads."""

from consumers.store.connection import Store
from consumers.store.transaction import Transaction

CAMPAIGNS = "campaigns"


def read_campaigns(store: Store) -> list[str]:
    with store.redis() as client:
        return [value.decode() for value in client.hvals(store.key(CAMPAIGNS))]


def read_campaign(store: Store, name: str) -> str | None:
    with store.redis() as client:
        value = client.hget(store.key(CAMPAIGNS), name)
    return value.decode() if value else None


def swap_campaigns(store: Store, before: dict[str, str | None], after: dict[str, str]) -> bool:
    """Replaces the campaigns in `before` with those in `after`, if they hold those values; None is absent."""
    transaction = Transaction(store)
    for name, value in before.items():
        transaction.expect(CAMPAIGNS, name, value)
    transaction.write_many("HDEL", CAMPAIGNS, list(before))
    transaction.write_many("HSET", CAMPAIGNS, [item for pair in after.items() for item in pair])
    return transaction.commit()
