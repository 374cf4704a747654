"""Counts over a long range, each part of it from the finest step that Redis still holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from consumers.buckets import BUCKET_WIDTH, DAY, MINUTE, POSTS, QUARTER, Clock, ceil_to, floor_to
from consumers.store.clock import read_clock
from consumers.store.connection import Store
from consumers.store.counts import read_counts
from consumers.timeline import check_order, stored_days
from consumers.topics.topic import ALL
from models.arrays import Integers
from service.times import Span


@dataclass(frozen=True)
class Record:
    edges: Integers  # of the buckets
    running: dict[str, Integers]  # by name, [edges, BUCKET_WIDTH]: the counts before each edge

    def nearest(self, time: float) -> int:
        """The bucket edge that is nearest; past either end, the time itself."""
        if not self.edges[0] < time < self.edges[-1]:
            return int(time)
        before, after = self.floor(time), self.ceil(time)
        return before if time - before <= after - time else after

    def floor(self, time: float) -> int:
        return int(self.edges[max(int(np.searchsorted(self.edges, time, "right")) - 1, 0)])

    def ceil(self, time: float) -> int:
        return int(self.edges[self._places([time])[0]])

    def between(self, name: str, edges: Sequence[int]) -> Integers:
        """[len(edges) - 1, BUCKET_WIDTH]"""
        return np.diff(self.running[name][self._places(edges)], axis=0)

    def posts(self, name: str, span: Span) -> int:
        return int(self.between(name, span)[0, POSTS].sum())

    def with_posts(self, name: str) -> Integers:
        """[buckets, 2]: the start and end of each bucket that has a post."""
        places = np.flatnonzero(np.diff(self.running[name][:, POSTS].sum(axis=1)))
        return np.stack([self.edges[places], self.edges[places + 1]], axis=1)

    def _places(self, times: Sequence[float]) -> Integers:
        return np.minimum(np.searchsorted(self.edges, times), len(self.edges) - 1)


def read_record(store: Store, names: Sequence[str], span: Span, by_minute: bool) -> Record:
    """As much of the span as lies within the stored days. Reads again if a horizon moved meanwhile."""
    while True:
        clock = read_clock(store)
        first = floor_to(max(span.start, clock.oldest or 0), DAY)
        last = max(ceil_to(min(span.end, (clock.newest or 0) + 1), DAY), first)
        parts = _parts(clock, first, last, by_minute)
        counts = [read_counts(store, names, *part) for part in parts]
        if parts == _parts(read_clock(store), first, last, by_minute):
            break
    edges = np.concatenate([*(np.arange(start, end, step) for step, start, end in parts), [last]])
    running = np.concatenate([np.zeros((len(names), 1, BUCKET_WIDTH), np.int64), *counts], axis=1).cumsum(
        axis=1
    )
    return Record(edges, dict(zip(names, running, strict=True)))


def _parts(clock: Clock, first: int, last: int, by_minute: bool) -> list[tuple[int, int, int]]:
    quarters, minutes = (
        first if clock.keeps(step, first) else min(clock.horizon(step), last) for step in (QUARTER, MINUTE)
    )
    minutes = max(minutes, quarters) if by_minute else last
    return [(DAY, first, quarters), (QUARTER, quarters, minutes), (MINUTE, minutes, last)]


def stored_span(store: Store, start: int | None = None, end: int | None = None) -> Span:
    """A missing bound is that of the UTC days with posts. The first day of 1970 holds those with no time."""
    check_order(start, end)
    days = [day for day in stored_days(store, ALL.name) if day] or [0]
    last = max(days[-1] + DAY, start or 0) if end is None else end
    return Span(min(days[0], last) if start is None else start, last)
