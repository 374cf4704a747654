"""What the pipeline needs of a source of records."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

# Reads the positions stored in Redis, by partition.
StoredPositions = Callable[[], dict[str, str]]

MAX_BATCH_BYTES = 8_000_000
LIVE_BATCH_SECONDS = 0.1
IDLE_POLL_SECONDS = 0.5


class Gap(NamedTuple):
    """Records that a source no longer has, so that counts can't be exact."""

    reason: str
    records: int | None  # None when the size can't be known


@dataclass(frozen=True)
class Chunk:
    """Consecutive records of one partition, perhaps none. Positions mean something only to their source."""

    partition: str
    start: str | None  # the position that Redis must still hold; None if it holds none
    end: str
    window: str  # partitions with the same window share their memory of ids
    origin: str  # with a record's offset, tells a person where to find it
    values: Sequence[bytes | None] = ()
    offsets: Sequence[int] = ()
    times: Sequence[int] = ()  # each record's own time, in milliseconds since 1970
    gap: Gap | None = None


class Poll(NamedTuple):
    """One batch of records, and how the source will stand once they are committed."""

    chunks: list[Chunk]  # one for every partition held, so that a Redis that lost data is noticed when idle
    lags: dict[str, int | None]  # records left in each partition held; None if unknown
    partitions: list[str]  # the keys of `lags` over all consumers together
    # Positions were read anew from Redis, so remembered ids must be too. Such a poll is never `behind`.
    resumed: bool = False
    problem: str | None = None  # something that a person must put right
    behind: bool = False  # many records wait, and the next poll may come before this one is committed

    def without_records(self) -> Poll:
        return self._replace(chunks=[replace(c, values=(), offsets=(), times=()) for c in self.chunks])


class Source(Protocol):
    def poll(self, limit: int) -> Poll:
        """About `limit` records at most, from where the last poll ended. Waits briefly; may raise Outage."""

    def committed(self) -> None:
        """The oldest poll that was not yet in Redis is now."""

    def rewind(self) -> None:
        """Polls may not be in Redis: the next one must start from the stored positions."""

    def close(self) -> None: ...
