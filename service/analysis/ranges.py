"""Named ranges that end at the newest post, and which of them suits a topic's volume."""

from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo
from typing import Literal, NamedTuple

import numpy as np

from consumers.buckets import DAY, HOUR, MINUTE, POSTS, QUARTER, Clock, ceil_to, floor_to
from consumers.store.counts import ReadCounts
from consumers.timeline import STEPS, StepName, edges_of
from models.arrays import Integers
from service.analysis.intervals import THIN_POSTS

RangeName = Literal["1h", "6h", "24h", "7d", "30d", "90d", "all"]
RangeChoice = Literal["auto", RangeName]

FEWEST_POINTS, MOST_POINTS = 6, 400


class Named(NamedTuple):
    seconds: int
    unit: StepName  # it is made of whole ones of these
    enough_posts: int  # to be the default


RANGES: dict[RangeName, Named] = {
    "1h": Named(HOUR, "minute", 1200),
    "6h": Named(6 * HOUR, "quarter", 480),
    "24h": Named(DAY, "hour", 200),
    "7d": Named(7 * DAY, "day", 140),
    "30d": Named(30 * DAY, "day", 140),
    "90d": Named(90 * DAY, "day", 140),
}


def bounds_of(name: RangeName, clock: Clock, zone: tzinfo) -> tuple[int, int]:
    """Its last unit is the one that holds the newest post, and may be unfinished."""
    assert clock.oldest is not None and clock.newest is not None
    if name == "all":
        return floor_to(clock.oldest, MINUTE), ceil_to(clock.newest + 1, MINUTE)
    seconds, unit, _ = RANGES[name]
    end = edges_of(clock.newest, clock.newest + 1, unit, zone)[-1]
    if unit == "day":
        start = datetime.fromtimestamp(end, zone) - timedelta(seconds=seconds)
        return floor_to(int(start.timestamp()), QUARTER), end
    return end - seconds, end


def fitting_ranges(read: ReadCounts, names: Sequence[str], clock: Clock, now: float) -> list[RangeName]:
    """For each topic the shortest range that holds enough of its posts, or all that there are."""
    assert clock.oldest is not None and clock.newest is not None
    chosen: dict[str, RangeName] = {}
    is_archive = clock.newest < now - DAY
    for name, (seconds, _, enough) in RANGES.items():
        if clock.newest - seconds < clock.oldest:
            break
        if not (is_archive and seconds < DAY):
            waiting = [topic for topic in names if topic not in chosen]
            posts = _about_how_many(read, waiting, seconds, clock)
            chosen |= {topic: name for topic, count in zip(waiting, posts, strict=True) if count >= enough}
    return [chosen.get(topic, "all") for topic in names]


def fitting_step(seconds: int, posts: int) -> StepName:
    """The finest whose usual bucket isn't thin, unless that leaves too few points to show a shape."""
    steps = [name for name, step in STEPS.items() if FEWEST_POINTS <= seconds / step <= MOST_POINTS]
    if not steps:
        return "minute" if seconds < HOUR else "day"
    return next((name for name in steps if posts * STEPS[name] >= THIN_POSTS * seconds), steps[-1])


def _about_how_many(read: ReadCounts, names: Sequence[str], seconds: int, clock: Clock) -> Integers:
    """Posts in the last `seconds`, judged from a few coarse buckets."""
    end = (clock.newest or 0) + 1
    step = QUARTER if seconds < DAY and clock.keeps(QUARTER, end - seconds - QUARTER) else DAY
    start = floor_to(end - (seconds if step == DAY else min(seconds, 3 * HOUR)), step)
    posts = read(names, step, start, ceil_to(end, step))[..., POSTS].sum(axis=(1, 2))
    return np.asarray(posts * seconds // (end - start))
