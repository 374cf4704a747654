"""Labels from a Kafka topic. Positions are in Redis, and move in the commit that stores the labels."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from threading import Event

import msgspec

from consumers.formats.repair import repair_json
from consumers.kafka.settings import KafkaSettings
from consumers.outage import Backoff, Outage
from consumers.sources.kafka import KafkaSource
from consumers.sources.source import Chunk, Poll
from consumers.store.connection import Store
from consumers.store.dead_letters import KEPT_BYTES, DeadLetter, add_dead_letters
from consumers.store.labels import LABEL_POSITIONS
from consumers.store.positions import move_position, read_positions
from consumers.store.transaction import Transaction
from models.errors import MoodwireError
from service.retraining.labels import LABELS_PER_TRANSACTION, Label, parse_labels, write_delayed_labels
from service.retraining.metrics import UNREADABLE_LABELS

log = logging.getLogger(__name__)

# Longer than Kafka keeps a dead member's partitions.
JOIN_SECONDS = 60


class LabelTopic:
    def __init__(self, store: Store, kafka: KafkaSettings, topic: str, group_suffix: str = "labels") -> None:
        own = {"topics": (topic,), "group_id": f"{kafka.group_id}-{group_suffix}", "start": "earliest"}
        self._store = store
        self._source = KafkaSource(
            kafka.model_copy(update=own), partial(read_positions, store, LABEL_POSITIONS)
        )
        self._missing = f"Kafka has no topic {topic}. Create it, or check retrain.kafka_topic."
        self._in_step = False
        self.turned_at = time.monotonic()

    def run(self, stop: Event) -> None:
        backoff, was_missing = Backoff(stop), False
        with closing(self):
            while not stop.is_set():
                try:
                    missing = bool(self.step().problem)
                    backoff.succeeded()
                except Outage as outage:
                    backoff.wait(outage)
                    continue
                if missing and not was_missing:
                    log.error("%s", self._missing)
                was_missing = missing

    def drain(self) -> None:
        """Stores all that the topic holds now."""
        deadline = time.monotonic() + JOIN_SECONDS
        with closing(self):
            while time.monotonic() < deadline:
                poll = self.step()
                if poll.problem:
                    raise MoodwireError(self._missing)
                if self._in_step and all(poll.lags.get(name) == 0 for name in poll.partitions):
                    return
                if any(chunk.values for chunk in poll.chunks):
                    deadline = time.monotonic() + JOIN_SECONDS
        raise Outage(f"Kafka didn't give all of the labels' partitions in {JOIN_SECONDS} s.")

    def step(self) -> Poll:
        """After a refusal or an error, the next step starts from the stored positions."""
        self.turned_at = time.monotonic()
        if not self._in_step:
            self._source.rewind()
        self._in_step = False
        poll = self._source.poll(LABELS_PER_TRANSACTION)
        found = [each for chunk in poll.chunks for each in _read(chunk, time.time())]
        letters = [each for each in found if isinstance(each, DeadLetter)]
        transaction = Transaction(self._store)
        for chunk in poll.chunks:
            move_position(transaction, chunk, LABEL_POSITIONS)
        write_delayed_labels(self._store, transaction, [each for each in found if isinstance(each, Label)])
        add_dead_letters(transaction, letters)
        if transaction.commit():
            self._in_step = True
            self._source.committed()
            _report(poll, letters)
        return poll

    def close(self) -> None:
        self._source.close()


def _read(chunk: Chunk, now: float) -> Iterator[Label | DeadLetter]:
    for record, offset, time_ms in zip(chunk.values, chunk.offsets, chunk.times, strict=True):
        if not record:
            continue
        try:
            sent_at = time_ms / 1000 if 0 < time_ms / 1000 < now else now
            yield from parse_labels(msgspec.json.decode(repair_json(record)), sent_at)
        except (MoodwireError, ValueError, RecursionError) as error:
            start = record[:KEPT_BYTES].decode(errors="replace")
            yield DeadLetter(f"{chunk.origin} {offset}", f"not a label: {error}", start, now)


def _report(poll: Poll, letters: list[DeadLetter]) -> None:
    UNREADABLE_LABELS.inc(len(letters))
    for first in letters[:1]:
        log.warning("%s is %s See `moodwire dead-letters`.", first.position, first.reason)
    for chunk in poll.chunks:
        if chunk.gap:
            log.error("Labels may be missing from %s: %s.", chunk.partition, chunk.gap.reason)
