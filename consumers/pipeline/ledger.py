"""What a batch writes to Redis besides its positions and ids."""

import logging
import os
import secrets
import socket
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from consumers.insights.overlaps import sum_overlaps
from consumers.insights.recorder import Recorder
from consumers.pipeline.agreement import Agreement
from consumers.pipeline.counted import Counted
from consumers.pipeline.problems import DeadLetterWatch
from consumers.sources.source import Poll
from consumers.store import heartbeats
from consumers.store.clock import read_clock, trim, write_clock
from consumers.store.connection import Store
from consumers.store.counts import add_counts
from consumers.store.dead_letters import add_dead_letters
from consumers.store.positions import add_gap
from consumers.store.totals import add_outcomes
from consumers.store.transaction import Transaction
from consumers.store.updates import publish_update
from models.errors import MoodwireError

log = logging.getLogger(__name__)

TIDY_SECONDS = 5


class Ledger(Protocol):
    def write(
        self, transaction: Transaction, poll: Poll, counted: Counted | None, agreement: Agreement, now: float
    ) -> None:
        """`counted` is None for a batch with no records."""

    def committed(self, poll: Poll, now: float) -> None: ...

    def reload(self) -> None:
        """Redis may not hold all that was written."""

    def close(self) -> None: ...


class LiveLedger:
    """The stream's own account: every record's outcome, every topic's counts, and a heartbeat."""

    def __init__(self, store: Store, recorder: Recorder) -> None:
        self._store = store
        self._recorder = recorder
        self._name = f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(3)}"
        self._watch = DeadLetterWatch()
        self._problem: str | None = None
        self._tidied_at = 0.0

    def write(
        self, transaction: Transaction, poll: Poll, counted: Counted | None, agreement: Agreement, now: float
    ) -> None:
        for chunk in poll.chunks:
            if chunk.gap:
                add_gap(transaction, chunk.partition, chunk.gap, now)
        if counted:
            self._watch.observe(counted.admitted)
            add_outcomes(transaction, counted.admitted.outcomes, now)
            add_dead_letters(transaction, counted.admitted.dead_letters)
            write_matches(transaction, counted, agreement.topics.index.names, self._recorder, now)
            names, overlaps = sum_overlaps(counted, list(agreement.topics.topics.values()))
            add_counts(transaction, names, overlaps)
        problem = poll.problem or self._watch.problem
        if problem and problem != self._problem:
            log.error("%s", problem)
        self._problem = problem
        heartbeat = heartbeats.Heartbeat(
            now, agreement.active.model.version, poll.lags, poll.partitions, problem
        )
        heartbeats.write_heartbeat(transaction, self._name, heartbeat)

    def committed(self, poll: Poll, now: float) -> None:
        for chunk in poll.chunks:
            if gap := chunk.gap:
                size = "unknown" if gap.records is None else f"{gap.records:,} records"
                log.error("Counts are not exact for %s: %s (gap: %s).", chunk.partition, gap.reason, size)
        if now > self._tidied_at + TIDY_SECONDS:
            clock = read_clock(self._store)
            trim(self._store, clock)
            self._recorder.tidy(self._store, clock.newest or 0, now)
            heartbeats.forget_silent_consumers(self._store, now - heartbeats.FORGOTTEN_SECONDS)
            self._tidied_at = now

    def reload(self) -> None:
        self._recorder.forget_batches()

    def close(self) -> None:
        with suppress(MoodwireError):
            heartbeats.forget_consumer(self._store, self._name)


def write_matches(
    transaction: Transaction, counted: Counted, names: Sequence[str], recorder: Recorder, now: float
) -> None:
    recorder.write_posts(transaction, counted, names, now)
    if len(counted.labels):
        write_clock(transaction, counted.clock)
        add_counts(transaction, names, counted.steps)
        publish_update(transaction, names, counted.minutes)
