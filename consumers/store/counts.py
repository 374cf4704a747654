"""Counts by topic and time: one hash for each topic, step and stretch of 96 buckets."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise

import numpy as np

from consumers.buckets import BUCKET_WIDTH, DAY, STORED_STEPS, Sums, floor_to
from consumers.store.clock import drop_keys, keep_until, kept_keys
from consumers.store.connection import Store
from consumers.store.examples import drop_topic_examples
from consumers.store.transaction import Transaction
from models.arrays import Integers

# Few enough for Redis's compact hash encoding, and a day of quarter-hours.
STRETCH_BUCKETS = 96
# Up to this many buckets are asked for by name; for more it is quicker to take the whole stretch.
FEW_BUCKETS = 16


Names = Sequence[str] | Mapping[int, str]
ReadCounts = Callable[[Sequence[str], int, int, int], Integers]  # `read_counts` with its store given


def overlap_name(one: str, other: str) -> str:
    """Stands in for a topic's name, for the posts that match both. Kept by quarter-hour and day only."""
    return "/".join(sorted([one, other]))


def topics_named(name: str) -> set[str]:
    return set(name.split("/"))


def add_counts(transaction: Transaction, names: Names, steps: Mapping[int, Sums]) -> None:
    for step, sums in steps.items():
        _add_step(transaction, names, step, sums)


def _add_step(transaction: Transaction, names: Names, step: int, sums: Sums) -> None:
    span = step * STRETCH_BUCKETS
    stretches = sums.times - sums.times % span
    firsts = np.flatnonzero(np.diff(sums.topics, prepend=-1) | np.diff(stretches, prepend=-1))
    times, vectors = sums.times.tolist(), sums.counts.tolist()
    ends = {}
    rows = pairwise([*firsts.tolist(), len(times)])
    for topic, stretch, (first, last) in zip(
        sums.topics[firsts].tolist(), stretches[firsts].tolist(), rows, strict=True
    ):
        key = _key(step, stretch, names[topic])
        transaction.add(key, times[first:last], vectors[first:last])
        ends[key] = stretch + span
    keep_until(transaction, step, ends)


def read_counts(store: Store, names: Sequence[str], step: int, start: int, end: int) -> Integers:
    """[topics, buckets, BUCKET_WIDTH] from `start` up to `end`, both on the step's edges, zero-filled.

    The caller keeps to the step's horizon; `consumers.timeline` does.
    """
    counts = np.zeros((len(names), max(end - start, 0) // step, BUCKET_WIDTH), np.int64)
    if not counts.size:
        return counts
    span = step * STRETCH_BUCKETS
    requests = []
    with store.redis() as client:
        pipeline = client.pipeline(transaction=False)
        for stretch in range(floor_to(start, span), end, span):
            wanted = range(max(start, stretch), min(end, stretch + span), step)
            for topic, name in enumerate(names):
                key = store.key(_key(step, stretch, name))
                requests.append((topic, wanted))
                if len(wanted) <= FEW_BUCKETS:
                    pipeline.hmget(key, wanted)
                else:
                    pipeline.hgetall(key)
        replies = pipeline.execute()

    topics: list[int] = []
    times: list[int] = []
    vectors: list[bytes] = []
    for (topic, wanted), reply in zip(requests, replies, strict=True):
        found = reply if isinstance(reply, dict) else {t: v for t, v in zip(wanted, reply, strict=True) if v}
        topics += [topic] * len(found)
        times += map(int, found)
        vectors += found.values()
    if vectors:
        rows = np.fromstring(b",".join(vectors).translate(None, b"[]"), np.int64, sep=",")
        places = (np.array(times) - start) // step
        inside = (places >= 0) & (places < counts.shape[1])
        counts[np.array(topics)[inside], places[inside]] = rows.reshape(-1, BUCKET_WIDTH)[inside]
    return counts


def drop_topic_data(store: Store, transaction: Transaction, topics: Collection[str], since: int = 0) -> None:
    """Drops the topics' counts, overlaps, authors and examples from the start of a day on."""
    for step in STORED_STEPS:
        whole = []
        for key in kept_keys(store, transaction, step):
            _, _, first, name = key.split(":", 3)
            if topics_named(name).isdisjoint(topics):
                continue
            if int(first) >= since:
                whole.append(key)
            elif step == DAY:  # the only keys that span more than a day
                transaction.write_many("HDEL", key, range(since, int(first) + DAY * STRETCH_BUCKETS, DAY))
        drop_keys(transaction, step, whole)
    for topic in topics:
        drop_topic_examples(transaction, topic, since)


def _key(step: int, stretch: int, name: str) -> str:
    return f"{'overlaps' if '/' in name else 'counts'}:{STORED_STEPS[step]}:{stretch}:{name}"
