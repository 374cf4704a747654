"""A backfill's side of the pipeline: its own positions, and counts for its own topics alone."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from consumers.backfill.replay import Replay
from consumers.insights.overlaps import sum_overlaps
from consumers.insights.recorder import Recorder
from consumers.pipeline.agreement import Agreement
from consumers.pipeline.counted import Counted
from consumers.pipeline.ledger import write_matches
from consumers.pipeline.sums import by_step, sum_minutes
from consumers.sources.source import Poll
from consumers.store.backfill import Job, note_progress, read_progress, read_until
from consumers.store.clock import read_clock
from consumers.store.connection import Store
from consumers.store.counts import add_counts, topics_named
from consumers.store.positions import read_positions
from consumers.store.transaction import Transaction
from consumers.topics.matching import Matches
from consumers.topics.topic import Topic
from models.arrays import Bools


class JobEnded(Exception):
    """It read to the end, or is no longer the job that Redis holds, or one of its topics has changed."""

    def __init__(self, complete: bool) -> None:
        self.complete = complete


def is_current(job: Job, topics: Mapping[str, Topic]) -> bool:
    return all(name in topics and topics[name].changed_at == changed for name, changed in job.topics.items())


class JobSource:
    """The replayed source, with its partitions and windows under the job's names."""

    def __init__(self, store: Store, job: Job, replay: Replay) -> None:
        self._store = store
        self._prefix = job.prefix
        self._replay = replay
        self._until = read_until(store)
        self._source = replay.open(self._own_positions, self._until)
        self.counted_live = np.empty(0, np.bool_)  # [records] of the last poll

    def poll(self, limit: int) -> Poll:
        poll = self._source.poll(limit)
        masks = [np.arange(len(c.values)) < self._replay.counted_live(c, self._until) for c in poll.chunks]
        self.counted_live = np.concatenate([self.counted_live[:0], *masks])
        own = [
            replace(c, partition=self._prefix + c.partition, window=self._prefix + c.window)
            for c in poll.chunks
        ]
        return poll._replace(chunks=own, behind=False)  # `counted_live` must last until the commit

    def committed(self) -> None:
        self._source.committed()

    def rewind(self) -> None:
        self._source.rewind()

    def close(self) -> None:
        self._source.close()

    def _own_positions(self) -> dict[str, str]:
        stored = read_positions(self._store).items()
        return {name.removeprefix(self._prefix): at for name, at in stored if name.startswith(self._prefix)}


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
    matches, labels = Matches(*(column[rows] for column in counted.matches)), counted.labels[rows]
    minutes = sum_minutes(matches, labels, counted.admitted.seconds, counted.admitted.posts.flags)
    return replace(
        counted, matches=matches, labels=labels, minutes=minutes, steps=by_step(minutes, counted.clock)
    )
