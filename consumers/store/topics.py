"""The topics, changed as a whole under one version."""

import hashlib
from collections.abc import Callable

import msgspec

from consumers.store.config import CONFIG, read_config
from consumers.store.connection import Store
from consumers.store.transaction import Transaction
from consumers.topics.topic import ALL, MAX_TOPICS, Topic, with_first_compared
from models.errors import MoodwireError

TOPICS = "topics"

Topics = dict[str, Topic]


def read_topics(store: Store) -> Topics:
    """By name: `all` first, then the rest in order."""
    with store.redis() as client:
        stored = [msgspec.json.decode(topic, type=Topic) for topic in client.hvals(store.key(TOPICS))]
    return _in_order({topic.name: topic for topic in stored})


def read_topic(store: Store, name: str) -> Topic | None:
    with store.redis() as client:
        stored = client.hget(store.key(TOPICS), name)
    return msgspec.json.decode(stored, type=Topic) if stored else {ALL.name: ALL}.get(name)


def change_topics(store: Store, change: Callable[[Topics], Topics]) -> tuple[str, Topics]:
    """Applies `change`, again if someone else got in between, and returns the new version and topics."""
    while True:
        version = read_config(store).topics
        before = read_topics(store)
        after = _in_order(change(dict(before)))
        after = with_first_compared(after, after.keys() - before.keys())
        if len(after) > MAX_TOPICS:
            raise MoodwireError(f"That makes {len(after):,} topics, and the limit is {MAX_TOPICS:,}.")
        new_version = hashlib.sha256(msgspec.json.encode(after)).hexdigest()[:16]
        transaction = Transaction(store)
        transaction.expect(CONFIG, "topics", version)
        if new_version != version:
            transaction.write("HSET", CONFIG, "topics", new_version)
            transaction.write("UNLINK", TOPICS)
            items = [
                item for name, topic in after.items() for item in (name, msgspec.json.encode(topic).decode())
            ]
            transaction.write_many("HSET", TOPICS, items)
        if transaction.commit():
            return new_version, after


def _in_order(topics: Topics) -> Topics:
    return {ALL.name: ALL} | {name: topics[name] for name in sorted(topics.keys() - {ALL.name})}
