"""Takes watches through the counts that Redis holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import batched

import numpy as np

from consumers.buckets import DAY, MINUTE, POSTS, QUARTER, REPOSTS, Clock, ceil_to, floor_to
from consumers.store.connection import Store
from consumers.store.counts import read_counts
from consumers.topics.topic import Topic
from service.alerting.detectors.state import DAYS_KEPT, series_of
from service.alerting.incidents import Incident
from service.alerting.settings import AlertSettings
from service.alerting.watch import BLANK, Watch

LEARNED_SECONDS = DAYS_KEPT * DAY
SETTLING_SECONDS = 10  # until every consumer has taken up a new rule or model
BUCKETS_AT_ONCE = 200_000


def new_watch(topic: Topic, earliest: int) -> Watch:
    """From `earliest`, or from the topic's last edit: counts under another rule are no baseline."""
    edited_at = topic.changed_at + SETTLING_SECONDS if topic.changed_at > topic.created_at else 0
    return Watch(
        topic.name,
        max(floor_to(earliest, MINUTE), ceil_to(int(edited_at), MINUTE)),
        topic.changed_at,
        topic.filled_at,
        follows_edit=edited_at > earliest,
    )


def catch_up(
    store: Store,
    watches: Iterable[Watch],
    end: int,
    clock: Clock,
    swaps: Sequence[float],
    settings: AlertSettings,
) -> list[Incident]:
    """Reads up to `end`, by quarter-hours where minutes are no longer kept. Returns what was resolved."""
    by_start = defaultdict(list)
    for watch in watches:
        if watch.through < end:
            by_start[watch.through].append(watch)
    resolved = []
    for start, group in by_start.items():
        middle = start if clock.keeps(MINUTE, start) else clock.horizon(MINUTE)
        oldest = ceil_to(max(start, clock.horizon(QUARTER)), QUARTER)
        for step, first, last in (
            (QUARTER, oldest, floor_to(min(middle, end), QUARTER)),
            (MINUTE, middle, end),
        ):
            if first < last:
                at_once = max(1, BUCKETS_AT_ONCE * step // (last - first))
                for some in batched(group, at_once, strict=False):
                    resolved += _read(store, some, range(first, last, step), swaps, settings)
    return resolved


def _read(
    store: Store, watches: Sequence[Watch], times: range, swaps: Sequence[float], settings: AlertSettings
) -> list[Incident]:
    names = [watch.topic for watch in watches]
    counts = read_counts(store, names, times.step, times.start, times.stop).astype(np.float64)
    starts = np.array(times)
    swapped = np.zeros(len(times), bool)
    for swap in swaps:
        if swap + SETTLING_SECONDS > times.start:
            swapped |= (starts <= swap + SETTLING_SECONDS) & (starts + times.step > swap)
    resolved = []
    for watch, buckets in zip(watches, counts, strict=True):
        series = series_of(times.start, times.step, buckets[:, POSTS], buckets[:, REPOSTS])
        # A backlog meets the new model too, so whatever a running watch had yet to read is in doubt.
        in_doubt = starts < (0 if watch.detectors == BLANK else max(swaps, default=0))
        resolved += watch.read(series._replace(new_model=swapped | in_doubt), settings)
    return resolved
