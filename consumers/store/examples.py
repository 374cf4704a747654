"""Example posts. A text is stored once, under its id, so one command deletes it everywhere.

Each topic and label has an index of ids by event time. A ledger lists every stored post with its index
entries, so that it can be taken out again.
"""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from consumers.store.connection import Store
from consumers.store.transaction import Argument, Transaction
from models.labels import LABELS

TEXTS = "example_texts"
LEDGER = "example_ledger"


class Example(msgspec.Struct, array_like=True, gc=False):
    id: str  # made up, and beginning with "~", if the post had none
    time: int
    text: str
    author: str
    lang: str
    flags: int


class Entry(msgspec.Struct, array_like=True, gc=False):
    id: str
    time: int
    rank: int  # roughly how many posts of its topic, label and quarter-hour were preferred to it
    places: list[tuple[str, int]]  # topic and label


ENCODER = msgspec.json.Encoder()
EXAMPLE = msgspec.json.Decoder(Example)
ENTRY = msgspec.json.Decoder(Entry)


def add_examples(
    transaction: Transaction, kept: Sequence[tuple[Example, Entry]], now: float, seconds: int
) -> None:
    texts: list[Argument] = []
    ledger: list[Argument] = []
    indexes: defaultdict[tuple[str, int], list[Argument]] = defaultdict(list)
    stored_at = str(int(now))
    for example, entry in kept:
        texts += example.id, ENCODER.encode(example).decode()
        ledger += stored_at, ENCODER.encode(entry).decode()
        for place in entry.places:
            indexes[place] += str(entry.time), entry.id
    transaction.write_many("HSET", TEXTS, texts)
    transaction.write_many("ZADD", LEDGER, ledger)
    for place, items in indexes.items():
        transaction.write_many("ZADD", _index(*place), items)
    if kept:
        # So that texts expire even if no consumer is left to take them out.
        transaction.write("EXPIRE", TEXTS, seconds)


def delete_texts(transaction: Transaction, ids: Sequence[str]) -> None:
    transaction.write_many("HDEL", TEXTS, ids)


def delete_all_texts(store: Store) -> None:
    with store.redis() as client:
        client.unlink(store.key(TEXTS))


def drop_topic_examples(transaction: Transaction, topic: str, since: int = 0) -> None:
    for label in range(len(LABELS)):
        transaction.write("ZREMRANGEBYSCORE", _index(topic, label), since, "+inf")


def read_examples(store: Store, ids: Sequence[str]) -> list[Example | None]:
    """None for a post that was deleted, has expired or was never kept."""
    with store.redis() as client:
        stored = client.hmget(store.key(TEXTS), ids) if ids else []
    return [example and EXAMPLE.decode(example) for example in stored]


def newest_ids(store: Store, topic: str, label: int, start: int, end: int, limit: int) -> list[str]:
    with store.redis() as client:
        ids = client.zrevrangebyscore(store.key(_index(topic, label)), f"({end}", start, 0, limit)
    return [post_id.decode() for post_id in ids]


def places_at(store: Store, topic: str, label: int, times: Sequence[int]) -> list[int]:
    """For each time, how many of the index's posts are earlier."""
    with store.redis() as client:
        pipeline = client.pipeline(transaction=False)
        for time in times:
            pipeline.zcount(store.key(_index(topic, label)), "-inf", f"({time}")
        return list(pipeline.execute())


def ids_at(store: Store, topic: str, label: int, runs: Sequence[range]) -> list[str]:
    """The ids at these runs of places in the index."""
    with store.redis() as client:
        pipeline = client.pipeline(transaction=False)
        for run in filter(None, runs):
            pipeline.zrange(store.key(_index(topic, label)), run[0], run[-1])
        return [post_id.decode() for ids in pipeline.execute() for post_id in ids]


def count_entries(store: Store) -> int:
    with store.redis() as client:
        return int(client.zcard(store.key(LEDGER)))


def entries_before(store: Store, stored_at: float, limit: int) -> list[Entry]:
    with store.redis() as client:
        return list(map(ENTRY.decode, client.zrangebyscore(store.key(LEDGER), 0, stored_at, 0, limit)))


def random_entries(store: Store, count: int) -> list[Entry]:
    with store.redis() as client:
        return list(map(ENTRY.decode, client.zrandmember(store.key(LEDGER), count)))


def remove_entries(store: Store, entries: Sequence[Entry]) -> None:
    indexes = defaultdict(list)
    for entry in entries:
        for place in entry.places:
            indexes[place].append(entry.id)
    transaction = Transaction(store)
    delete_texts(transaction, [entry.id for entry in entries])
    transaction.write_many("ZREM", LEDGER, [ENCODER.encode(entry).decode() for entry in entries])
    for place, ids in indexes.items():
        transaction.write_many("ZREM", _index(*place), ids)
    transaction.commit()


def _index(topic: str, label: int) -> str:
    return f"examples:{LABELS[label]}:{topic}"
