"""The capped stream that tells dashboards what each commit changed."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from consumers.buckets import MINUTE, POSTS, Sums
from consumers.store.connection import Store
from consumers.store.transaction import Transaction

UPDATES = "updates"
MAX_UPDATES = 500


class Change(msgspec.Struct, gc=False):
    """Posts added to one topic, all within `start` up to `end`."""

    start: int
    end: int
    negative: int
    neutral: int
    positive: int
    unrated: int


class Update(NamedTuple):
    id: str
    changes: dict[str, Change]


def publish_update(transaction: Transaction, names: Sequence[str], minutes: Sums) -> None:
    topics, firsts = np.unique(minutes.topics, return_index=True)
    ends = np.maximum.reduceat(minutes.times, firsts) + MINUTE
    rows = np.column_stack(
        [topics, minutes.times[firsts], ends, np.add.reduceat(minutes.counts[:, POSTS], firsts)]
    )
    changes = {names[topic]: Change(*row) for topic, *row in rows.tolist()}
    transaction.write("XADD", UPDATES, "MAXLEN", MAX_UPDATES, "*", "topics", msgspec.json.encode(changes))


def latest_update_id(store: Store) -> str:
    with store.redis() as client:
        newest = client.xrevrange(store.key(UPDATES), count=1)
    return newest[0][0].decode() if newest else "0-0"


def read_updates(store: Store, after: str) -> list[Update]:
    """Updates since the one with that id."""
    with store.redis() as client:
        streams = client.xread({store.key(UPDATES): after})
    return [_update(*entry) for _, entries in streams for entry in entries]


def updates_after(store: Store, last: str, limit: int) -> list[Update] | None:
    """None if there are too many, or some may have been lost, as the one with the id `last` has."""
    with store.redis() as client:
        entries = client.xrange(store.key(UPDATES), last, count=limit + 1)
    if (entries[0][0].decode() if entries else "0-0") != last or len(entries) > limit:
        return None
    return [_update(*entry) for entry in entries[1:]]


def _update(entry_id: bytes, fields: dict[bytes, bytes]) -> Update:
    return Update(entry_id.decode(), msgspec.json.decode(fields[b"topics"], type=dict[str, Change]))
