"""Counts read once, and again only where the update stream says that they have changed."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock

import numpy as np

from consumers.buckets import BUCKET_WIDTH, ceil_to, floor_to
from consumers.store.config import read_config
from consumers.store.connection import Store
from consumers.store.counts import STRETCH_BUCKETS, ReadCounts, read_counts
from consumers.store.updates import Update, latest_update_id, updates_after
from models.arrays import Integers

MAX_STRETCHES = 10_000  # of 6 kB
MAX_SECONDS = 600
MAX_UPDATES = 100  # with more to catch up on, it is quicker to start again


@dataclass(slots=True)
class Stretch:
    counts: Integers  # [STRETCH_BUCKETS, BUCKET_WIDTH]
    stale: tuple[int, int] | None  # the times whose buckets must be read again


class RememberedCounts:
    """For reading many topics again and again. What it gives is as new as the moment that `reading` began."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = Lock()
        self._stretches: dict[str, dict[tuple[int, int], Stretch]] = defaultdict(dict)  # by step and start
        self._made_under: object = None
        self._last_update = "0-0"
        self._forget_at = 0.0

    @contextmanager
    def reading(self) -> Iterator[ReadCounts]:
        with self._lock:
            # Counts are dropped with no update, but only when the topics change or Redis is emptied.
            config = read_config(self._store)
            updates = updates_after(self._store, self._last_update, MAX_UPDATES)
            if updates is None or config != self._made_under or time.monotonic() > self._forget_at:
                self._stretches.clear()
                self._last_update = latest_update_id(self._store)
                self._made_under, self._forget_at = config, time.monotonic() + MAX_SECONDS
            elif updates:
                self._mark_stale(updates)
                self._last_update = updates[-1].id
            try:
                yield self._read
            finally:
                if sum(map(len, self._stretches.values())) > MAX_STRETCHES:
                    self._stretches.clear()

    def _mark_stale(self, updates: list[Update]) -> None:
        spans: dict[str, tuple[int, int]] = {}
        for update in updates:
            for name, change in update.changes.items():
                spans[name] = _joined(spans.get(name), change.start, change.end)
        for name, (first, last) in spans.items():
            for (step, start), stretch in self._stretches.get(name, {}).items():
                end = start + step * STRETCH_BUCKETS
                if first < end and last > start:
                    stretch.stale = _joined(stretch.stale, max(first, start), min(last, end))

    def _read(self, names: Sequence[str], step: int, start: int, end: int) -> Integers:
        span = step * STRETCH_BUCKETS
        starts = range(floor_to(start, span), end, span)
        if start >= end or not 0 < len(names) * len(starts) <= MAX_STRETCHES:
            return read_counts(self._store, names, step, start, end)
        whole = np.concatenate([self._stretch_of(names, step, first) for first in starts], axis=1)
        return whole[:, (start - starts[0]) // step : (end - starts[0]) // step]

    def _stretch_of(self, names: Sequence[str], step: int, start: int) -> Integers:
        key, whole = (step, start), (start, start + step * STRETCH_BUCKETS)
        for name in names:
            if key not in self._stretches[name]:
                self._stretches[name][key] = Stretch(
                    np.empty((STRETCH_BUCKETS, BUCKET_WIDTH), np.int64), whole
                )
        stretches = {name: self._stretches[name][key] for name in names}
        if stale := {name: stretch.stale for name, stretch in stretches.items() if stretch.stale}:
            first = floor_to(min(first for first, _ in stale.values()), step)
            last = ceil_to(max(last for _, last in stale.values()), step)
            for name, counts in zip(
                stale, read_counts(self._store, [*stale], step, first, last), strict=True
            ):
                stretches[name].counts[(first - start) // step : (last - start) // step] = counts
                stretches[name].stale = None
        return np.stack([stretches[name].counts for name in names])


def _joined(span: tuple[int, int] | None, start: int, end: int) -> tuple[int, int]:
    return (min(span[0], start), max(span[1], end)) if span else (start, end)
