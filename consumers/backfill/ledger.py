"""What a backfill writes: its progress, and counts for its own topics alone."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from consumers.backfill.source import JobSource
from consumers.insights.overlaps import sum_overlaps
from consumers.insights.recorder import Recorder
from consumers.pipeline.agreement import Agreement
from consumers.pipeline.counted import Counted
from consumers.pipeline.ledger import write_matches
from consumers.pipeline.sums import by_step, sum_minutes
from consumers.sources.source import Poll
from consumers.store.backfill import Job, note_progress, read_progress
from consumers.store.clock import read_clock
from consumers.store.connection import Store
from consumers.store.counts import add_counts, topics_named
from consumers.store.transaction import Transaction
from consumers.topics.topic import Topic
from models.arrays import Bools


class JobEnded(Exception):
    """It read to the end, or is no longer the job that Redis holds, or one of its topics has changed."""

    def __init__(self, complete: bool) -> None:
        self.complete = complete


def is_current(job: Job, topics: Mapping[str, Topic]) -> bool:
    return all(name in topics and topics[name].changed_at == changed for name, changed in job.topics.items())


class JobLedger:
    def __init__(
        self,
        store: Store,
        job: Job,
        source: JobSource,
        recorder: Recorder,
        on_progress: Callable[[int, int | None], None],
    ) -> None:
        self._store = store
        self._job = job
        self._source = source
        self._recorder = recorder
        self._on_progress = on_progress
        self._reached_end: set[str] = set()

    def write(
        self, transaction: Transaction, poll: Poll, counted: Counted | None, agreement: Agreement, now: float
    ) -> None:
        if not is_current(self._job, agreement.topics.topics):
            raise JobEnded(complete=False)
        note_progress(transaction, self._job, len(self._source.counted_live), _records_left(poll), now)
        if counted is None:
            return
        admitted, names = counted.admitted, agreement.topics.index.names
        wanted = self._source.counted_live[admitted.posts.records] & (
            admitted.seconds >= self._job.keep_before
        )
        counted = _only(counted, wanted[counted.matches.posts])
        is_own = np.array([name in self._job.topics for name in names])
        write_matches(transaction, _only(counted, is_own[counted.matches.topics]), names, self._recorder, now)
        pairs, overlaps = sum_overlaps(counted, list(agreement.topics.topics.values()))
        own = [pair for pair, name in pairs.items() if topics_named(name) & self._job.topics.keys()]
        add_counts(
            transaction,
            pairs,
            {step: sums.where(np.isin(sums.topics, own)) for step, sums in overlaps.items()},
        )

    def committed(self, poll: Poll, now: float) -> None:
        self._on_progress(len(self._source.counted_live), _records_left(poll))
        self._recorder.tidy(self._store, read_clock(self._store).newest or 0, now)
        # A live log keeps growing, so it is enough that each partition's end was reached once.
        self._reached_end |= {partition for partition, lag in poll.lags.items() if lag == 0}
        if poll.partitions and self._reached_end.issuperset(poll.partitions):
            raise JobEnded(complete=True)

    def reload(self) -> None:
        self._recorder.forget_batches()
        self._reached_end.clear()
        progress = read_progress(self._store)
        if progress is None or progress.job != self._job:
            raise JobEnded(complete=False)

    def close(self) -> None:
        pass


def _records_left(poll: Poll) -> int | None:
    known = [lag for lag in poll.lags.values() if lag is not None]
    return sum(known) if len(known) == len(poll.partitions) else None


def _only(counted: Counted, rows: Bools) -> Counted:
    """The batch with only these of its matches."""
    matches, labels = counted.matches.where(rows), counted.labels[rows]
    minutes = sum_minutes(matches, labels, counted.admitted.seconds, counted.admitted.posts.flags)
    return replace(
        counted, matches=matches, labels=labels, minutes=minutes, steps=by_step(minutes, counted.clock)
    )
