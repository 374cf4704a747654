"""Many topics at a glance, read together."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import NamedTuple

import numpy as np

from consumers.buckets import DAY, MINUTE, STORED_STEPS, Clock, ceil_to, floor_to
from consumers.store.counts import ReadCounts
from consumers.timeline import summary_of
from models.arrays import Integers
from service.analysis.change import Change, changes
from service.analysis.ranges import RangeName, bounds_of

SPARK_POINTS = 30
# Sparklines are made from the finest step that takes no more buckets than this, for one topic and for all.
TOPIC_BUCKETS, ALL_BUCKETS = 800, 20_000


class Glance(NamedTuple):
    """Topics over one range."""

    start: int
    end: int
    counts: Integers  # [topics, BUCKET_WIDTH]
    changes: list[Change]
    spark_start: int
    spark_step: int
    sparks: Integers  # [topics, points, BUCKET_WIDTH]


def glance(
    read: ReadCounts, names: Sequence[str], range_name: RangeName, clock: Clock, zone: tzinfo
) -> Glance:
    assert clock.oldest is not None and clock.newest is not None
    start, end = bounds_of(range_name, clock, zone)
    first, reached = max(start, clock.oldest), ceil_to(clock.newest + 1, MINUTE)
    step = _spark_step(first, reached, len(names), clock)
    buckets = read(names, step, floor_to(first, step), ceil_to(reached, step))
    if start % step == 0 or start <= clock.oldest:
        counts = buckets.sum(axis=1)
    else:
        start, _, _, counts = summary_of(read, clock, names, start, None)
    together = -(-buckets.shape[1] // SPARK_POINTS)
    sparks = np.add.reduceat(buckets, np.arange(0, buckets.shape[1], together), axis=1)
    compared = changes(read, names, counts, start, end, clock)
    return Glance(start, end, counts, compared, floor_to(first, step), step * together, sparks)


def _spark_step(start: int, end: int, topics: int, clock: Clock) -> int:
    most = max(min(TOPIC_BUCKETS, ALL_BUCKETS // topics), 100)
    fitting = (step for step in STORED_STEPS if clock.keeps(step, start) and end - start <= most * step)
    return next(fitting, DAY)
