"""Distinct authors, by HyperLogLog (Flajolet et al., 2007), with a standard error of 2.3%.

Redis's own would need every author sent to it. With fewer registers, kept here too, nearly all are no news.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from consumers.buckets import DAY, QUARTER, ceil_to, floor_to
from consumers.hashing import NO_ID, hash_ids
from consumers.pipeline.counted import Counted
from consumers.store.authors import (
    ENTRY,
    ENTRY_BITS,
    KEPT_WITH,
    REGISTERS,
    VALUE_BITS,
    highest_entries,
    read_sketches,
)
from consumers.store.clock import read_clock
from consumers.store.connection import Store
from consumers.timeline import cover
from models.arrays import Bools, Hashes, Integers

BUCKET_BITS = 28
SENT_SLOTS = 1_048_573

Addition = tuple[str, int, bytes]


class Authors(NamedTuple):
    start: int  # the range asked for, widened to the sketches that are kept
    end: int
    authors: int | None  # None if the posts name no authors, or the range's sketches are no longer kept


class Sketcher:
    """Remembers what it has sent, so it must be thrown away with any batch that isn't committed."""

    def __init__(self) -> None:
        self._sent = np.zeros(SENT_SLOTS, np.int64)

    def additions(self, counted: Counted, names: Sequence[str]) -> dict[int, list[Addition]]:
        hashes = hash_ids(counted.admitted.posts.authors)
        entries, seconds = entries_of(hashes), counted.admitted.seconds
        posts, topics = counted.matches
        rows = np.flatnonzero(hashes[posts] != NO_ID)
        found = {}
        for step, kept_with in KEPT_WITH.items():
            # A topic, a bucket and an entry in one number, which sorts in that order.
            packed = (topics[rows].astype(np.int64) << BUCKET_BITS + ENTRY_BITS) | (
                seconds // step << ENTRY_BITS | entries
            )[posts[rows]]
            kept = (seconds >= floor_to(counted.clock.horizon(kept_with), step))[posts[rows]]
            news = self._is_news(packed)
            found[step] = list(_by_bucket(np.sort(packed[kept & news]), step, names))
            # What is no news to its quarter-hour is none to its day.
            rows = rows[news | ~kept]
        return found

    def _is_news(self, packed: Integers) -> Bools:
        slots = (packed >> VALUE_BITS) % SENT_SLOTS
        sent = self._sent[slots]
        news: Bools = (packed > sent) | (packed >> VALUE_BITS != sent >> VALUE_BITS)
        self._sent[slots[news]] = packed[news]
        return news


def entries_of(hashes: Hashes) -> Integers:
    """The top bits choose the register. Its value is one more than the zeros that end the low bits."""
    low = (hashes >> np.uint64(1)).astype(np.int64) | 1 << 30
    registers = (hashes >> np.uint64(64 - ENTRY_BITS + VALUE_BITS)).astype(np.int64)
    entries: Integers = registers << VALUE_BITS | np.bitwise_count(low ^ (low - 1))
    return entries


def estimate(sketch: bytes) -> int:
    values = highest_entries(sketch) % (1 << VALUE_BITS)
    empty = REGISTERS - len(values)
    raw = 0.7213 / (1 + 1.079 / REGISTERS) * REGISTERS**2 / (float((0.5**values).sum()) + empty)
    return round(REGISTERS * math.log(REGISTERS / empty) if empty and raw <= 3 * REGISTERS else raw)


def count_authors(store: Store, topic: str, start: int, end: int) -> Authors:
    clock = read_clock(store)
    first, last = (QUARTER if clock.keeps(KEPT_WITH[QUARTER], time) else DAY for time in (start, end))
    start, end = floor_to(start, first), ceil_to(end, last)
    if clock.oldest is None or clock.newest is None or not clock.keeps(KEPT_WITH[DAY], start):
        return Authors(start, end, None)
    stored = max(start, floor_to(clock.oldest, DAY)), min(end, ceil_to(clock.newest + 1, DAY))
    buckets = [(step, time) for step, *span in cover(*stored) for time in range(span[0], span[1], step)]
    return Authors(start, end, estimate(read_sketches(store, topic, buckets)) or None)


def _by_bucket(packed: Integers, step: int, names: Sequence[str]) -> Iterator[Addition]:
    highest = packed[np.diff(packed >> VALUE_BITS, append=-1) != 0]
    buckets, firsts = np.unique(highest >> ENTRY_BITS, return_index=True)
    entries = highest.astype(ENTRY)
    for bucket, (first, last) in zip(
        buckets.tolist(), pairwise([*firsts.tolist(), len(entries)]), strict=True
    ):
        yield names[bucket >> BUCKET_BITS], bucket % (1 << BUCKET_BITS) * step, entries[first:last].tobytes()
