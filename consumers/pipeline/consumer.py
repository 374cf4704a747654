"""The consumer's loop: poll, decode, match, score, sum, commit."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import chain
from threading import Event
from typing import NamedTuple

from consumers.buckets import Clock
from consumers.formats.decoder import Decoder
from consumers.metrics import ConsumerMetrics, Tally, tally_of
from consumers.outage import Backoff, Outage
from consumers.pipeline.admission import Admitted, admit
from consumers.pipeline.agreement import Agreement, Proposal, add_column_topics, agree
from consumers.pipeline.counted import Counted
from consumers.pipeline.id_window import IdWindow
from consumers.pipeline.ledger import Ledger
from consumers.pipeline.policy import Policy
from consumers.pipeline.standby import Standby
from consumers.pipeline.sums import by_step, sum_minutes
from consumers.sources.source import Poll, Source
from consumers.store.clock import read_clock
from consumers.store.config import expect_versions, read_config
from consumers.store.connection import Store
from consumers.store.positions import move_position
from consumers.store.seen_ids import append_seen, read_seen
from consumers.store.transaction import Transaction
from models.text.scanner import tokenise

# Redis does nothing else during a commit, and its length follows the number of buckets.
MAX_BUCKETS = 30_000


class Batch(NamedTuple):
    """Ready to commit. It holds no records, so reading the next batch meanwhile takes no more memory."""

    transaction: Transaction
    poll: Poll
    tally: Tally | None  # None if there were no records
    agreement: Agreement


class Consumer:
    def __init__(
        self, source: Source, ledger: Ledger, store: Store, proposal: Proposal, policy: Policy
    ) -> None:
        self.metrics = ConsumerMetrics()
        self.standby = Standby(store)
        self._source = source
        self._ledger = ledger
        self._store = store
        self._proposal = proposal
        self._policy = policy
        self._decoder = Decoder(policy.fields)
        self._limit = policy.batch_records
        # What Redis will hold once all that was read is committed; good for as long as no commit fails.
        self._in_step = False
        self._agreement: Agreement | None = None
        self._clock = Clock()
        self._windows: dict[str, IdWindow] = {}
        self._next_batch: Batch | None = None

    def run(self, stop: Event) -> None:
        """Until `stop` is set, waiting out any outage. A commit that is under way is finished first."""
        backoff = Backoff(stop)
        with closing(self), self.standby.watching():
            while not stop.is_set():
                try:
                    self.step()
                    backoff.succeeded()
                except Outage as outage:
                    self.metrics.outage()
                    backoff.wait(outage)

    def step(self) -> bool:
        """Commits one batch. After a refusal or an error, the next step starts from what Redis holds."""
        agreement = self._agreement if self._in_step and self._agreement else self._reload()
        self._in_step = False
        batch, self._next_batch = self._next_batch or self._prepare(agreement), None
        with ThreadPoolExecutor(1) as beside:
            commit = beside.submit(self._commit, batch.transaction)
            try:
                if batch.poll.behind:  # so that we and Redis don't wait for each other
                    self._next_batch = self._prepare(batch.agreement)
            finally:
                self._report(batch, accepted := commit.result())
        self._in_step = accepted
        return accepted

    def close(self) -> None:
        self._source.close()
        self._ledger.close()

    def _reload(self) -> Agreement:
        self._next_batch = None
        self._source.rewind()
        self._ledger.reload()
        self._windows.clear()
        self._agreement = agree(self._store, self._proposal, self._agreement, self.standby.loaded)
        self._agreement.active.model.warm_up()
        self._clock = read_clock(self._store)
        return self._agreement

    def _prepare(self, agreement: Agreement) -> Batch:
        with self.metrics.stage("poll"):
            poll = self._source.poll(self._limit)
        if poll.resumed:
            self._windows.clear()
        agreement = self._agreement = self._swapped(agreement)
        counted = None
        if any(chunk.values for chunk in poll.chunks):
            admitted = self._decode(poll)
            if add_column_topics(self._store, agreement.topics.topics, admitted.posts.topics):
                agreement = self._agreement = agree(self._store, self._proposal, agreement)
            counted = self._count(admitted, agreement)
            self._clock, self._limit = counted.clock, self._next_limit(counted)
        with self.metrics.stage("pack"):
            transaction = self._transaction(poll, counted, agreement)
            tally = tally_of(counted) if counted else None
            return Batch(transaction, poll.without_records(), tally, agreement)

    def _swapped(self, agreement: Agreement) -> Agreement:
        """Takes up the model on standby as soon as it is active, which spares the batch a refusal."""
        loaded = self.standby.loaded
        if loaded and loaded is not agreement.active and read_config(self._store).model == loaded.version:
            return replace(agreement, active=loaded)
        return agreement

    def _decode(self, poll: Poll) -> Admitted:
        with self.metrics.stage("decode"):
            decoded = self._decoder.decode(chain.from_iterable(chunk.values for chunk in poll.chunks))
            return admit(poll.chunks, decoded, self._window, time.time())

    def _count(self, admitted: Admitted, agreement: Agreement) -> Counted:
        posts, seconds = admitted.posts, admitted.seconds
        topics, model = agreement.topics, agreement.active.model
        with self.metrics.stage("tokenise"):
            tokens = tokenise(posts.texts)
        with self.metrics.stage("match"):
            matches = topics.index.match(tokens, posts)
        with self.metrics.stage("score"):
            scores = model.score(tokens, posts.langs)
            labels = topics.neutral_words.label_matches(matches, scores.labels, posts, model)
        with self.metrics.stage("sum"):
            clock = self._clock.advanced(seconds, posts.times // 1000 == seconds, self._policy.retention)
            minutes = sum_minutes(matches, labels, seconds, posts.flags)
            return Counted(admitted, scores, matches, labels, minutes, by_step(minutes, clock), clock)

    def _next_limit(self, counted: Counted) -> int:
        buckets = sum(len(sums.times) for sums in counted.steps.values())
        records = len(counted.admitted.record_times)
        fitting = records * MAX_BUCKETS // buckets if buckets > MAX_BUCKETS else 2 * self._limit
        return max(1, min(fitting, self._policy.batch_records))

    def _transaction(self, poll: Poll, counted: Counted | None, agreement: Agreement) -> Transaction:
        """The commit rule: positions are where the batch began, and topics and model are those it used."""
        transaction = Transaction(self._store)
        expect_versions(
            transaction, agreement.epoch, agreement.topics.version, agreement.active.model.version
        )
        for chunk in poll.chunks:
            move_position(transaction, chunk)
        for window, length_before, hashes in counted.admitted.new_ids if counted else ():
            append_seen(transaction, window, length_before, hashes, self._policy.id_window)
        self._ledger.write(transaction, poll, counted, agreement, time.time())
        return transaction

    def _commit(self, transaction: Transaction) -> bool:
        with self.metrics.stage("commit"):
            return transaction.commit()

    def _report(self, batch: Batch, accepted: bool) -> None:
        if accepted:
            now = time.time()
            self.metrics.committed(batch.poll, batch.tally, batch.agreement, now)
            self._source.committed()
            self._ledger.committed(batch.poll, now)
        else:
            self.metrics.refusal()

    def _window(self, name: str) -> IdWindow:
        if name not in self._windows:
            size = self._policy.id_window
            self._windows[name] = IdWindow(size, *read_seen(self._store, name, size))
        return self._windows[name]
