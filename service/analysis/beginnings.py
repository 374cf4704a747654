"""Where each topic's data begins."""

from collections import defaultdict
from collections.abc import Sequence

from consumers.buckets import DAY, MINUTE, QUARTER, Clock, ceil_to, floor_to
from consumers.store.counts import ReadCounts


def first_bucket(read: ReadCounts, name: str, clock: Clock) -> int | None:
    """The start of the finest stored bucket that holds the topic's first post."""
    return first_buckets(read, [name], clock, clock.oldest or 0).get(name)


def first_buckets(read: ReadCounts, names: Sequence[str], clock: Clock, since: int) -> dict[str, int]:
    """Likewise for many, leaving out those with no post. Any that begin before `since` are given as 0."""
    if clock.oldest is None or clock.newest is None:
        return {}
    first_day, since_day = floor_to(clock.oldest, DAY), floor_to(max(since, clock.oldest), DAY)
    # Most topics had posts the day before, which spares reading all their days.
    older = _firsts(read, names, DAY, max(since_day - DAY, first_day), since_day)
    rest = [name for name in names if name not in older]
    firsts = _firsts(read, rest, DAY, first_day, ceil_to(clock.newest + 1, DAY))
    for outer, step in (DAY, QUARTER), (QUARTER, MINUTE):
        by_start = defaultdict(list)
        for name, start in firsts.items():
            if start + outer > since and clock.keeps(step, start):
                by_start[start].append(name)
        for start, group in by_start.items():
            firsts |= _firsts(read, group, step, start, start + outer)
    return dict.fromkeys(older, 0) | firsts


def _firsts(read: ReadCounts, names: Sequence[str], step: int, start: int, end: int) -> dict[str, int]:
    filled = read(names, step, start, end).sum(axis=2) > 0
    return {
        name: start + int(row.argmax()) * step for name, row in zip(names, filled, strict=True) if row.any()
    }
