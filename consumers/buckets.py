"""Steps of event time, and what a bucket holds. Times here are whole seconds since 1970, in UTC."""

from typing import NamedTuple

from pydantic import Field

from consumers.section import Section
from models.arrays import Bools, Integers
from models.labels import LABELS

MINUTE, QUARTER, HOUR, DAY = 60, 900, 3600, 86_400
STORED_STEPS = {MINUTE: "minute", QUARTER: "quarter", DAY: "day"}

# A bucket is the number of posts with each label, then the number of reposts among those.
BUCKET_WIDTH = 2 * len(LABELS)
POSTS, REPOSTS = slice(0, len(LABELS)), slice(len(LABELS), BUCKET_WIDTH)


class Retention(Section):
    minute_days: float = Field(default=3, gt=0)
    quarter_days: float = Field(default=90, gt=0)


class Sums(NamedTuple):
    """A batch's buckets at one step, sorted by topic and then time."""

    topics: Integers  # [buckets] places in the list of topic names
    times: Integers  # [buckets] when each begins
    counts: Integers  # [buckets, BUCKET_WIDTH]

    def where(self, rows: Bools) -> Sums:
        return Sums(*(column[rows] for column in self))


class Clock(NamedTuple):
    """The span of event time that Redis holds. Before a step's horizon its buckets are not complete."""

    oldest: int | None = None
    newest: int | None = None
    minute_horizon: int = 0
    quarter_horizon: int = 0

    def horizon(self, step: int) -> int:
        return {MINUTE: self.minute_horizon, QUARTER: self.quarter_horizon, DAY: 0}[step]

    def keeps(self, step: int, start: int) -> bool:
        """Whether the step has every post from `start` on, as it does until its horizon passes the oldest."""
        return self.horizon(step) <= max(start, self.oldest or 0)

    def finest_step(self, start: int) -> int:
        return next(step for step in STORED_STEPS if self.keeps(step, start))

    def advanced(self, seconds: Integers, is_own: Bools, retention: Retention) -> Clock:
        """After posts of these times. A horizon never moves back, and falls on an edge of the next step."""
        if not len(seconds):
            return self
        oldest, newest = int(seconds.min()), int(seconds.max())
        # A few undated rows in an old archive count as now, but mustn't cost it its minutes.
        reached = int(seconds[is_own].max()) if is_own.mean() > 0.5 else newest
        quarter_days = max(retention.quarter_days, retention.minute_days)
        return Clock(
            oldest if self.oldest is None else min(oldest, self.oldest),
            max(newest, self.newest or 0),
            max(self.minute_horizon, floor_to(reached - int(retention.minute_days * DAY), QUARTER)),
            max(self.quarter_horizon, floor_to(reached - int(quarter_days * DAY), DAY)),
        )


def floor_to(time: int, step: int) -> int:
    return time - time % step


def ceil_to(time: int, step: int) -> int:
    return time + -time % step
