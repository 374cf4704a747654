"""The sample stream as a source: two days of history at full speed, then posts as the clock reaches them."""

import time
from bisect import bisect_left
from collections.abc import Mapping

from consumers.buckets import DAY, MINUTE
from consumers.sources.source import Chunk, Poll, StoredPositions
from consumers.store.connection import Store
from service.sample.posts import minute_of_posts

PARTITION = "sample"
HISTORY_SECONDS = 2 * DAY
MINUTE_MS = MINUTE * 1000
LIVE_POLL_SECONDS = 0.25


class SampleStream:
    """One run's stream, which is the same however often it is read."""

    def __init__(self) -> None:
        self._live_minute = int(time.time()) // MINUTE

    def source(self, stored_positions: StoredPositions) -> SampleSource:
        return SampleSource(stored_positions, self._live_minute)

    def retains(self, store: Store, since: float) -> bool:
        return True

    def open(self, stored_positions: StoredPositions, until: Mapping[str, str]) -> SampleSource:
        return self.source(stored_positions)

    def counted_live(self, chunk: Chunk, until: Mapping[str, str]) -> int:
        return bisect_left(chunk.offsets, int(until.get(PARTITION, 0)))


class SampleSource:
    """Its position is the time, in milliseconds, before which all posts have been given."""

    def __init__(self, stored_positions: StoredPositions, live_minute: int) -> None:
        self._stored_positions = stored_positions
        self._live_minute = live_minute
        self._position: str | None = None
        self._placed = False

    def poll(self, limit: int) -> Poll:
        resumed, self._placed = not self._placed, True
        if resumed:
            self._position = self._stored_positions().get(PARTITION)
        start = self._position
        reached = int(start or (self._live_minute * MINUTE - HISTORY_SECONDS) * 1000)
        time.sleep(max(reached / 1000 + LIVE_POLL_SECONDS - time.time(), 0))
        now = int(time.time() * 1000)
        posts: list[tuple[int, bytes]] = []
        while reached < now and len(posts) < limit:
            minute = reached // MINUTE_MS
            until = min((minute + 1) * MINUTE_MS, now)
            posts += [
                post for post in minute_of_posts(minute, self._live_minute) if reached <= post[0] < until
            ]
            reached = until
        self._position = str(reached)
        times, values = [at for at, _ in posts], [value for _, value in posts]
        chunk = Chunk(
            PARTITION, start, self._position, PARTITION, "the sample at", values, times, [now] * len(posts)
        )
        return Poll([chunk], {PARTITION: 0 if reached >= now else None}, [PARTITION], resumed)

    def committed(self) -> None:
        pass

    def rewind(self) -> None:
        self._placed = False

    def close(self) -> None:
        pass
