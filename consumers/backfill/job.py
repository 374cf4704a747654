"""Runs a backfill: begins or resumes the job, reads the source again, and marks the topics as filled."""

import secrets
import time
from bisect import bisect_left
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, partial
from threading import Event

from msgspec.structs import replace

from consumers.backfill.ledger import JobEnded, JobLedger, is_current
from consumers.backfill.replay import Replay
from consumers.backfill.source import JobSource
from consumers.buckets import DAY
from consumers.insights.recorder import Recorder
from consumers.pipeline.agreement import Proposal
from consumers.pipeline.consumer import Consumer
from consumers.pipeline.policy import Policy
from consumers.store.backfill import Job, begin_job, end_job, read_progress
from consumers.store.connection import Store
from consumers.store.topics import Topics, change_topics
from consumers.timeline import stored_days
from consumers.topics.topic import Topic


@dataclass(frozen=True)
class Backfill:
    store: Store
    replay: Replay
    proposal: Proposal
    policy: Policy
    on_progress: Callable[[int, int | None], None]  # records just read, and records left

    def run(self, names: Collection[str], stop: Event) -> Job | None:
        """Fills these topics, and those of a job that was cut short. None if stopped; a later run resumes."""
        while not stop.is_set():
            job = self._job_for(names)
            source = JobSource(self.store, job, self.replay)
            ledger = JobLedger(self.store, job, source, Recorder(self.policy.examples), self.on_progress)
            try:
                Consumer(source, ledger, self.store, self.proposal, self.policy).run(stop)
            except JobEnded as ended:
                if ended.complete:
                    change_topics(self.store, partial(_marked_filled, job))
                    end_job(self.store, job)
                    return job
        return None

    def _job_for(self, names: Collection[str]) -> Job:
        _, topics = change_topics(self.store, partial(_marked_filling, names))
        filling = {name: topic for name, topic in topics.items() if topic.filling}
        progress = read_progress(self.store)
        if progress and progress.job.topics.keys() == filling.keys() and is_current(progress.job, topics):
            return progress.job
        retains = cache(partial(self.replay.retains, self.store))
        keep_before = max(
            (keep_before_day(t, stored_days(self.store, t.name), retains) for t in filling.values()),
            default=0,
        )
        job = Job(
            secrets.token_hex(4), {name: topic.changed_at for name, topic in filling.items()}, keep_before
        )
        begin_job(self.store, job)
        return job


def keep_before_day(topic: Topic, days: list[int], retains: Callable[[float], bool]) -> int:
    """Counts that the source can't give again are never dropped. `days` are those that have any."""
    if not days or retains(days[0]):
        return 0
    only_counted_live = not topic.filled_at and days[0] >= topic.created_at - 2 * DAY
    if only_counted_live and retains(topic.created_at):
        return 0
    return [*days, days[-1] + DAY][bisect_left(days, True, key=retains)]


def _marked_filling(names: Collection[str], topics: Topics) -> Topics:
    return topics | {name: replace(topics[name], filling=True) for name in names if name in topics}


def _marked_filled(job: Job, topics: Topics) -> Topics:
    unchanged = (topic for name, topic in topics.items() if job.topics.get(name) == topic.changed_at)
    return topics | {topic.name: replace(topic, filling=False, filled_at=time.time()) for topic in unchanged}
