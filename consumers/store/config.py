"""The versions that all consumers must agree on, and the identity of the store."""

from typing import NamedTuple
from uuid import uuid4

from consumers.store.connection import Store
from consumers.store.transaction import Transaction
from models.errors import MoodwireError

CONFIG = "config"


class Config(NamedTuple):
    epoch: str | None  # a new one means that Redis was emptied
    generated: str | None  # set if the store holds the sample stream
    topics: str | None
    model: str | None
    base_model: str | None  # the model that the settings named at the last start


def read_config(store: Store) -> Config:
    with store.redis() as client:
        return Config(
            *(value and value.decode() for value in client.hmget(store.key(CONFIG), Config._fields))
        )


def claim_store(store: Store, generated: bool) -> str:
    """Marks an empty store for generated posts or real ones, refuses to mix them, and gives its epoch."""
    transaction = Transaction(store)
    transaction.expect(CONFIG, "epoch", None)
    transaction.write("HSET", CONFIG, "epoch", uuid4().hex, *(("generated", "1") if generated else ()))
    transaction.commit()
    config = read_config(store)
    if bool(config.generated) != generated:
        held = "the generated sample stream" if config.generated else "real posts"
        raise MoodwireError(f"Redis at {store.address} holds {held}. Use another redis.url or redis.prefix.")
    return config.epoch or ""


def expect_versions(transaction: Transaction, epoch: str, topics: str, model: str) -> None:
    transaction.expect(CONFIG, "epoch", epoch)
    transaction.expect(CONFIG, "topics", topics)
    transaction.expect(CONFIG, "model", model)


def expect_models(transaction: Transaction, active: str | None, base: str | None) -> None:
    transaction.expect(CONFIG, "model", active)
    transaction.expect(CONFIG, "base_model", base)
