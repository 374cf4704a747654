"""Backfills: on request from Kafka, and unasked under `up`."""

import logging
from collections.abc import Callable
from dataclasses import replace
from threading import Event

from rich.console import Console
from rich.progress import Progress

from consumers.backfill.job import Backfill
from consumers.backfill.replay import KafkaReplay, Replay
from consumers.outage import Outage
from consumers.sources.kafka import POSITION_PREFIX
from consumers.store.backfill import Job
from consumers.store.connection import Store
from consumers.store.positions import read_positions
from consumers.store.topics import read_topic, read_topics
from consumers.store.totals import first_post_at
from consumers.topics.editing import NoSuchTopic
from models.errors import MoodwireError
from service.consuming import policy_of, proposal_of
from service.settings import Settings
from service.times import moment

log = logging.getLogger(__name__)

CHECK_SECONDS = 1
RETRY_SECONDS = 10


def fill_from_kafka(settings: Settings, name: str, stop: Event) -> None:
    store = Store(settings.redis)
    topic = read_topic(store, name)
    if topic is None:
        raise NoSuchTopic(name)
    if not topic.rule:
        raise MoodwireError(f"Topic {name!r} has no rule, so it has every post that it could have.")
    read_from = {
        p.removeprefix(POSITION_PREFIX).rpartition("/")[0]
        for p in read_positions(store)
        if p.startswith(POSITION_PREFIX)
    }
    if not read_from:
        raise MoodwireError(
            "Nothing has been read from Kafka. `moodwire up` fills topics from its files by itself."
        )
    if read_from != set(settings.kafka.topics):
        raise MoodwireError(
            f"The counts came from {', '.join(sorted(read_from))}. Set kafka.topics to just that."
        )
    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task("Reading Kafka again", total=None)

        def show(read: int, left: int | None) -> None:
            bar.advance(task, read)
            bar.update(task, total=None if left is None else bar.tasks[0].completed + left)

        job = _backfill(settings, KafkaReplay(settings.kafka), False, show).run([name], stop)
    if job is None:
        raise MoodwireError(f"Stopped. The counts of {name!r} are partial until the same command finishes.")
    _report(job)


def keep_filling(settings: Settings, replay: Replay, generated: bool, stop: Event) -> None:
    """The role that fills each new or edited topic."""
    backfill = _backfill(settings, replay, generated, lambda read, left: None)
    problem = None
    while not stop.wait(RETRY_SECONDS if problem else CHECK_SECONDS):
        try:
            first = first_post_at(backfill.store)
            names = [
                topic.name for topic in read_topics(backfill.store).values() if topic.needs_backfill(first)
            ]
            if names and (job := backfill.run(names, stop)):
                _report(job)
                if not job.keep_before and not replay.retains(backfill.store, 0):
                    log.warning("Not all posts of earlier runs can be read again, so those are left out.")
            problem = None
        except Outage:
            pass  # the consumer reports it
        except MoodwireError as error:
            # A file that was moved after it was counted is no reason to stop serving.
            if str(error) != problem:
                log.error("Topics can't be filled from the past until this is mended: %s", error)
            problem = str(error)


def _backfill(
    settings: Settings, replay: Replay, generated: bool, show: Callable[[int, int | None], None]
) -> Backfill:
    # It takes the topics as Redis has them.
    proposal = replace(proposal_of(settings, generated), topics={})
    return Backfill(Store(settings.redis), replay, proposal, policy_of(settings), show)


def _report(job: Job) -> None:
    log.info("Filled %s from the past.", ", ".join(job.topics))
    if job.keep_before:
        day = moment(job.keep_before).date()
        log.warning(
            "Counts before %s are as they were, because not all of those posts can be read again.", day
        )
