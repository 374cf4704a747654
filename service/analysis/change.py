"""A period against the one before it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from consumers.buckets import MINUTE, POSTS, Clock, ceil_to
from consumers.store.counts import ReadCounts
from consumers.timeline import summary_of
from models.arrays import Integers
from service.analysis.beginnings import first_buckets
from service.analysis.intervals import net_interval

# A quiet topic's first post may come this share of the period after its counting began.
LATE_START = 0.1


class Change(NamedTuple):
    volume: float | None  # as a share of the earlier volume; None unless that period was counted in full
    net: float | None
    clear: bool  # the two nets' intervals don't overlap


def changes(
    read: ReadCounts, names: Sequence[str], counts: Integers, start: int, end: int, clock: Clock
) -> list[Change]:
    """`counts` are the topics' for the period. If it is unfinished, the earlier one is cut as short."""
    length, reached = end - start, min(end, ceil_to((clock.newest or 0) + 1, MINUTE))
    if clock.oldest is None or reached - length <= clock.oldest or reached <= start:
        return [Change(None, None, False)] * len(names)
    earlier = summary_of(read, clock, names, max(start - length, 0), reached - length)
    latest_start = earlier.start + int(LATE_START * length)
    begins = first_buckets(read, names, clock, latest_start) if clock.oldest <= latest_start else {}
    # Past a horizon the earlier period is widened to whole buckets, so rates are compared.
    usual = earlier.counts[:, POSTS].sum(axis=1) * (reached - start) / (earlier.end - earlier.start)
    now, before = net_interval(counts), net_interval(earlier.counts)
    clear = (now.low > before.high) | (now.high < before.low)
    rows = names, counts[:, POSTS].sum(axis=1).tolist(), usual.tolist(), (now.net - before.net).tolist()
    return [
        Change(
            total / expected - 1 if expected and begins.get(name, end) <= latest_start else None,
            None if np.isnan(net) else net,
            is_clear,
        )
        for name, total, expected, net, is_clear in zip(*rows, clear.tolist(), strict=True)
    ]
