"""Keeps a live service connected, on a thread of its own, and holds a bounded amount of what it sends."""

import logging
import time
from collections import Counter, deque
from contextlib import closing
from threading import Condition, Event, Thread
from typing import NamedTuple

from consumers.sources.source import IDLE_POLL_SECONDS, LIVE_BATCH_SECONDS, MAX_BATCH_BYTES, Gap
from models.errors import MoodwireError
from service.ingest.live.backoff import ESTABLISHED_SECONDS, wait_seconds
from service.ingest.live.feed import MICROSECONDS, Disconnected, Fault, Feed, Frame
from service.ingest.live.metrics import LiveMetrics

log = logging.getLogger(__name__)

BUFFER_BYTES = 64_000_000
FRAME_OVERHEAD_BYTES = 200


class Batch(NamedTuple):
    records: list[bytes]
    cursor: int  # may be saved once these records, and all before them, are delivered
    gap: Gap | None


class Reader:
    """With the buffer full it stops reading. If the service then hangs up, it goes on from the cursor."""

    def __init__(self, feed: Feed, cursor: int, metrics: LiveMetrics, capacity: int = BUFFER_BYTES) -> None:
        self.problem: str | None = None  # why there is no connection just now
        self.began_at = cursor  # the first cursor known
        self._feed = feed
        self._metrics = metrics
        self._capacity = capacity
        self._read_to = self._taken_to = cursor
        self._frames: deque[Frame] = deque()
        self._bytes = 0
        self._changed = Condition()
        self._closed = Event()
        self._failure: Exception | None = None
        self._has_connected = False
        self._record_at = time.monotonic()
        metrics.buffered_bytes.set_function(lambda: self._bytes)
        metrics.freshness.set_function(lambda: time.monotonic() - self._record_at)
        # A daemon, because a blocked read can't be interrupted.
        Thread(target=self._run, name=feed.name, daemon=True).start()

    def __len__(self) -> int:
        return len(self._frames)

    def take(self, limit: int) -> Batch:
        """Waits briefly for records. Raises MoodwireError if the service refuses the settings."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._frames or self._failure or self._closed.is_set(), IDLE_POLL_SECONDS
            )
        if 0 < len(self) < limit:
            self._closed.wait(LIVE_BATCH_SECONDS)
        records: list[bytes] = []
        size, gap = 0, None
        with self._changed:
            if self._failure and not self._frames:
                raise self._failure
            while self._frames and len(records) < limit and size < MAX_BATCH_BYTES and gap is None:
                record, cursor, gap = self._frames.popleft()
                size += len(record) + FRAME_OVERHEAD_BYTES
                self._taken_to = max(self._taken_to, cursor)
                if record:
                    records.append(record)
            self._bytes -= size
            self._changed.notify_all()
        return Batch(records, self._taken_to, gap)

    def delivered(self, batch: Batch) -> None:
        self._metrics.delivered.inc(len(batch.records))
        self._metrics.cursor.set(batch.cursor / MICROSECONDS)

    def close(self) -> None:
        """Stops reading. What is in the buffer can still be taken."""
        self._closed.set()
        with self._changed:
            self._changed.notify_all()

    def _run(self) -> None:
        try:
            self._stay_connected()
        except Exception as error:
            with self._changed:
                self._failure = error
                self._changed.notify_all()

    def _stay_connected(self) -> None:
        failures = Counter[Fault]()
        while not self._closed.is_set():
            began = time.monotonic()
            try:
                self._read_connection()
            except Disconnected as drop:
                if self._closed.is_set():
                    return
                if drop.our_fault and not self._has_connected:
                    name = self._feed.name
                    raise MoodwireError(f"{name} refused the request: {drop}. Check [{name}].") from None
                if self.problem is None and time.monotonic() - began > ESTABLISHED_SECONDS:
                    failures.clear()
                else:
                    failures[drop.fault] += 1
                self._wait_after(drop, wait_seconds(drop, failures[drop.fault]))

    def _read_connection(self) -> None:
        with closing(self._feed.frames(self._read_to)) as frames:
            self._put(next(frames))
            log.info("Connected to %s.", self._feed.name)
            self.problem, self._has_connected = None, True
            self._metrics.connected.set(1)
            for frame in frames:
                if self._closed.is_set():
                    return
                self._put(frame)

    def _put(self, frame: Frame) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._bytes < self._capacity or self._closed.is_set())
            self._frames.append(frame)
            self._bytes += len(frame.record) + FRAME_OVERHEAD_BYTES
            self._changed.notify_all()
        self._read_to = max(self._read_to, frame.cursor)
        self.began_at = self.began_at or frame.cursor
        if frame.record:
            self._metrics.received.inc()
            self._record_at = time.monotonic()
        if frame.gap:
            self._metrics.gaps.inc()

    def _wait_after(self, drop: Disconnected, seconds: float) -> None:
        self.problem = f"No connection to {self._feed.name}: {drop}."
        self._metrics.connected.set(0)
        self._metrics.disconnects[drop.fault].inc()
        log.warning("%s Trying again in %g s.", self.problem, round(seconds, 2))
        self._closed.wait(seconds)
