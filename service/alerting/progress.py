"""Which minutes are complete, and whether the consumers are getting anywhere."""

from typing import NamedTuple

from consumers.buckets import MINUTE, floor_to
from consumers.status import Status
from service.alerting.settings import AlertSettings

IDLE_SECONDS = 10
UNREAD_SECONDS = 2 * MINUTE  # longer than a restart or a rebalance
LOSING_SECONDS = 5 * MINUTE
REAL_GAIN = 0.9  # of the highest lag


class Stall(NamedTuple):
    since: float
    lag: int  # 0 if some partition has no consumer at all


class Progress:
    """Follows the status from turn to turn, as a busy feed's partitions are seldom all caught up at once."""

    def __init__(self, settings: AlertSettings, now: float) -> None:
        self._settings = settings
        self.began_at = now
        self._goal: int | None = None  # what is complete once the waiting partitions have caught up
        self._waiting: set[str] = set()
        self._all_read_at = now
        self._gained_at, self._lag_to_beat, self._lag = now, 0, 0

    def complete_until(self, status: Status, now: float) -> int | None:
        """The end of the last minute whose posts have all been counted, if that is known just now."""
        behind = {partition for partition, lag in status.lags.items() if lag != 0}
        self._waiting &= behind
        reached = None
        if status.lags and not self._waiting:
            goal = self._last_minute(status, now)
            reached = self._goal if behind else goal
            self._goal, self._waiting = goal, behind
            self._gained_at, self._lag_to_beat = now, _total_lag(status)
        self._note_lag(status, now)
        return reached

    def stall(self, now: float) -> Stall | None:
        if now - self._all_read_at >= UNREAD_SECONDS:
            return Stall(self._all_read_at, 0)
        return Stall(self._gained_at, self._lag) if now - self._gained_at >= LOSING_SECONDS else None

    def is_moving(self, now: float) -> bool:
        """Whether this very turn showed every partition read, and the backlog gone or shrinking."""
        return now == self._all_read_at == self._gained_at > self.began_at

    def _last_minute(self, status: Status, now: float) -> int | None:
        """Never past the newest post's minute: what follows may be an outage whose posts are yet to come."""
        newest, lateness = status.clock.newest, self._settings.lateness_seconds
        if newest is None:
            return None
        if now - (status.last_post_at or 0) >= max(lateness, IDLE_SECONDS):
            return floor_to(int(min(newest + MINUTE, now - lateness)), MINUTE)
        # An archive that is still arriving may come in any order.
        return (
            floor_to(int(min(newest, now) - lateness), MINUTE)
            if self._settings.is_fresh(newest, now)
            else None
        )

    def _note_lag(self, status: Status, now: float) -> None:
        unknown = sum(lag is None for lag in status.lags.values())
        # A file being read has no known lag, but shows its progress by the posts counted.
        is_counting = now - (status.last_post_at or 0) < IDLE_SECONDS
        if status.lags and (not unknown or (is_counting and unknown == len(status.lags))):
            self._all_read_at = now
        self._lag = _total_lag(status)
        if not self._lag or self._lag < self._lag_to_beat:
            self._gained_at, self._lag_to_beat = now, self._lag
        else:
            # Gains count from the backlog's height, so one that is being worked off is no stall.
            self._lag_to_beat = max(self._lag_to_beat, int(self._lag * REAL_GAIN))


def _total_lag(status: Status) -> int:
    return sum(lag or 0 for lag in status.lags.values())
