"""Reads counts over a range of time, from the finest step that Redis still holds in full."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from consumers.buckets import BUCKET_WIDTH, DAY, HOUR, MINUTE, QUARTER, STORED_STEPS, Clock, ceil_to, floor_to
from consumers.store.clock import read_clock
from consumers.store.connection import Store
from consumers.store.counts import ReadCounts, read_counts
from models.arrays import Integers
from models.errors import MoodwireError

StepName = Literal["minute", "quarter", "hour", "day"]
STEPS: dict[StepName, int] = {"minute": MINUTE, "quarter": QUARTER, "hour": HOUR, "day": DAY}
MAX_POINTS = 25_000
USUAL_POINTS = 500


class RangeError(MoodwireError):
    pass


class Summary(NamedTuple):
    start: int  # the bounds that were used: those asked for, widened to stored buckets
    end: int
    step: int  # the coarser of the steps at the two ends
    counts: Integers  # [topics, BUCKET_WIDTH]


class Series(NamedTuple):
    step: StepName
    zone: tzinfo  # UTC if the zone's days can no longer be made from quarter-hours
    edges: list[int]  # [points + 1]
    counts: Integers  # [topics, points, BUCKET_WIDTH]


def summarise(
    store: Store, names: Sequence[str], start: int | None = None, end: int | None = None
) -> Summary:
    """From `start` up to `end`; a missing bound means as far as there is data."""
    read = partial(read_counts, store)
    return _untrimmed(
        store, lambda clock: summary_of(read, clock, names, start, end), lambda found: found.start
    )


def summary_of(
    read: ReadCounts, clock: Clock, names: Sequence[str], start: int | None, end: int | None
) -> Summary:
    stored_start, stored_end = day_span(clock)
    first, last = _bounds(start, end, stored_start, stored_end)
    first_step = clock.finest_step(first) if start is not None else MINUTE
    last_step = clock.finest_step(last) if end is not None else MINUTE
    first, last = floor_to(first, first_step), ceil_to(last, last_step)
    counts = np.zeros((len(names), BUCKET_WIDTH), np.int64)
    for step, part_start, part_end in cover(max(first, stored_start), min(last, stored_end)):
        counts += read(names, step, part_start, part_end).sum(axis=1)
    return Summary(first, last, max(first_step, last_step), counts)


def read_series(
    store: Store,
    names: Sequence[str],
    start: int | None = None,
    end: int | None = None,
    step: StepName | None = None,
    zone: tzinfo = UTC,
) -> Series:
    """Zero-filled. With no start it reaches as far back as the step is kept; with no step it chooses one."""

    def read(clock: Clock) -> Series:
        bounds = _series_bounds(clock, start, end, step)
        if bounds is None:
            return Series(step or "minute", zone, [], np.zeros((len(names), 0, BUCKET_WIDTH), np.int64))
        first, last = bounds
        used_step, used_zone, edges = _kept_edges(
            clock, first, last, step or _fitting_step(last - first), zone
        )
        stored = _stored_step(*edges)
        stored_start, stored_end = day_span(clock)
        inside = np.clip(edges, stored_start, stored_end)
        buckets = read_counts(store, names, stored, int(inside[0]), int(inside[-1]))
        running = np.pad(buckets.cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
        return Series(
            used_step, used_zone, edges, np.diff(running[:, (inside - inside[0]) // stored], axis=1)
        )

    return _untrimmed(store, read, lambda series: series.edges[0] if series.edges else 0)


def stored_days(store: Store, name: str) -> list[int]:
    """The UTC days on which the topic has a post."""
    start, end = day_span(read_clock(store))
    return [
        start + DAY * int(day)
        for day in np.flatnonzero(read_counts(store, [name], DAY, start, end).any(axis=2))
    ]


def cover(
    start: int, end: int, steps: tuple[int, ...] = (DAY, QUARTER, MINUTE)
) -> list[tuple[int, int, int]]:
    """The fewest stored buckets that make up a range of whole minutes, as (step, start, end)."""
    if start >= end:
        return []
    step, finer = steps[0], steps[1:]
    first, last = ceil_to(start, step), floor_to(end, step)
    if first >= last:
        return cover(start, end, finer)
    return [*cover(start, first, finer), (step, first, last), *cover(last, end, finer)]


def edges_of(start: int, end: int, step: StepName, zone: tzinfo) -> list[int]:
    """The edges of the steps that cover a range. Hours and days are those of the zone's clocks."""
    seconds = STEPS[step]
    if (end - start) // seconds > MAX_POINTS:
        raise RangeError(
            f"That is more than {MAX_POINTS:,} points. Ask for a shorter range or a longer step."
        )
    local = datetime.fromtimestamp(start, zone)
    if step != "day":
        first = start - (local.minute * MINUTE + local.second) % seconds
        first = floor_to(first, min(seconds, QUARTER))
        return list(range(first, max(end, first) + seconds, seconds))
    midnight = local.replace(hour=0, minute=0, second=0, fold=0)
    edges = [floor_to(int(midnight.timestamp()), QUARTER)]
    while edges[-1] < end:
        midnight += timedelta(days=1)
        edges.append(floor_to(int(midnight.timestamp()), QUARTER))
    return edges


def check_order(start: int | None, end: int | None) -> None:
    if start is not None and end is not None and start > end:
        raise RangeError("The range ends before it begins: `from` must not be after `to`.")


def _series_bounds(
    clock: Clock, start: int | None, end: int | None, step: StepName | None
) -> tuple[int, int] | None:
    """None if a bound is missing, and there is no post to take it from."""
    if clock.oldest is None or clock.newest is None:
        return None if start is None or end is None else _bounds(start, end, start, end)
    kept_from = clock.horizon(_stored_step(STEPS[step])) if step else 0
    kept_from = kept_from if end is None or end > kept_from else 0
    within_limit = (end or clock.newest) - (MAX_POINTS - 1) * STEPS[step or "day"]
    within_limit = min(within_limit, clock.newest)  # an error says more than a series of the future
    return _bounds(start, end, max(clock.oldest, kept_from, within_limit), clock.newest + 1)


def _kept_edges(
    clock: Clock, start: int, end: int, step: StepName, zone: tzinfo
) -> tuple[StepName, tzinfo, list[int]]:
    for name, seconds in STEPS.items():
        if seconds >= STEPS[step] and clock.keeps(_stored_step(seconds), start):
            edges = edges_of(start, end, name, zone)
            if clock.keeps(_stored_step(*edges), edges[0]):
                return name, zone, edges
    return "day", UTC, edges_of(start, end, "day", UTC)


def _stored_step(*times: int) -> int:
    return max(step for step in STORED_STEPS if not any(time % step for time in times))


def _fitting_step(seconds: int) -> StepName:
    return next((name for name, step in STEPS.items() if seconds <= step * USUAL_POINTS), "day")


def day_span(clock: Clock) -> tuple[int, int]:
    """From the start of the oldest post's UTC day to the end of the newest's."""
    if clock.oldest is None or clock.newest is None:
        return 0, 0
    return floor_to(clock.oldest, DAY), floor_to(clock.newest, DAY) + DAY


def _bounds(start: int | None, end: int | None, usual_start: int, usual_end: int) -> tuple[int, int]:
    check_order(start, end)
    first = start if start is not None else usual_start if end is None else min(usual_start, end)
    return first, max(usual_end, first) if end is None else end


def _untrimmed[Answer: (Summary, Series)](
    store: Store, read: Callable[[Clock], Answer], start_of: Callable[[Answer], int]
) -> Answer:
    """Reads again if a horizon passed the answer's start meanwhile, as its buckets may have gone."""
    clock = read_clock(store)
    while True:
        answer = read(clock)
        before, clock = clock, read_clock(store)
        if clock.finest_step(start_of(answer)) == before.finest_step(start_of(answer)):
            return answer
