"""When each record of a replayed file is due."""

import numpy as np

from consumers.formats.posts import NO_TIME, Posts
from models.arrays import Integers


class Pace:
    """A file may run oldest or newest first. A record out of order, or with no time, follows at once."""

    def __init__(self, speed: float) -> None:
        self.first_time: int | None = None
        self._speed = speed
        self._direction = 0
        self._reached = 0

    def due(self, posts: Posts, record_count: int) -> Integers:
        """Milliseconds from the replay's start for each record of the next batch; never decreasing."""
        timed = posts.times != NO_TIME
        times = posts.times[timed]
        elapsed = np.full(record_count, self._reached, np.int64)
        if len(times):
            if self.first_time is None:
                self.first_time = int(times[0])
            steps = np.sign(np.diff(times, prepend=self.first_time))
            self._direction = self._direction or (int(steps.any()) * (-1 if steps.sum() < 0 else 1))
            elapsed[posts.records[timed]] = np.maximum(
                (times - self.first_time) * self._direction, self._reached
            )
            elapsed = np.maximum.accumulate(elapsed)
            self._reached = int(elapsed[-1])
        return (elapsed / self._speed).astype(np.int64)
