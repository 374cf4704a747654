"""Adds a batch's matches up into buckets."""

import numpy as np

from consumers.buckets import BUCKET_WIDTH, DAY, MINUTE, POSTS, QUARTER, REPOSTS, Clock, Sums
from consumers.formats.posts import REPOST
from consumers.topics.matching import Matches
from models.arrays import Bytes, Integers

TIME_BITS = 40


def sum_minutes(matches: Matches, labels: Bytes, seconds: Integers, flags: Bytes) -> Sums:
    """`labels` has a row for each match; `seconds` and `flags` have one for each post."""
    minutes = seconds - seconds % MINUTE
    keys, buckets = np.unique(
        matches.topics.astype(np.int64) << TIME_BITS | minutes[matches.posts], return_inverse=True
    )
    columns = labels + (flags[matches.posts] & REPOST != 0) * REPOSTS.start
    counts = np.bincount(buckets * BUCKET_WIDTH + columns, minlength=len(keys) * BUCKET_WIDTH).reshape(
        -1, BUCKET_WIDTH
    )
    counts[:, POSTS] += counts[:, REPOSTS]
    return Sums(keys >> TIME_BITS, keys & ((1 << TIME_BITS) - 1), counts)


def by_step(minutes: Sums, clock: Clock) -> dict[int, Sums]:
    """The sums at each stored step, without the buckets before that step's horizon."""
    quarters = coarser(minutes, QUARTER)
    steps = {MINUTE: minutes, QUARTER: quarters, DAY: coarser(quarters, DAY)}
    return {step: sums.where(sums.times >= clock.horizon(step)) for step, sums in steps.items()}


def coarser(sums: Sums, step: int) -> Sums:
    times = sums.times - sums.times % step
    firsts = np.flatnonzero(np.diff(sums.topics, prepend=-1) | np.diff(times, prepend=-1))
    return Sums(sums.topics[firsts], times[firsts], np.add.reduceat(sums.counts, firsts))
