"""The Kafka client, on confluent-kafka."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicCollection, TopicPartition
from confluent_kafka.admin import AdminClient

from consumers.kafka.client import (
    FETCH_BYTES,
    FETCH_WAIT_MS,
    METADATA_SECONDS,
    NO_EPOCH,
    PARTITION_FETCH_BYTES,
    REQUEST_SECONDS,
    Partition,
    Records,
    TopicFacts,
)
from consumers.kafka.confluent_cursor import NO_SUCH_TOPIC, Cursor, raise_if_fault
from consumers.kafka.diagnosis import credentials_refused, denied, unreachable
from consumers.kafka.settings import KafkaSettings, connection_options
from models.errors import MoodwireError

log = logging.getLogger("librdkafka")

LASTING_ERRORS = {
    KafkaError._AUTHENTICATION,
    KafkaError._INVALID_ARG,
    KafkaError.SASL_AUTHENTICATION_FAILED,
    KafkaError.GROUP_AUTHORIZATION_FAILED,
    KafkaError.TOPIC_AUTHORIZATION_FAILED,
}
DENIALS = {KafkaError.GROUP_AUTHORIZATION_FAILED, KafkaError.TOPIC_AUTHORIZATION_FAILED}
# A connection that is lost while signing in also comes as an authentication error.
CUT_SHORT = re.compile(r"Local: (Broker transport|Timed out|Broker handle)|[Dd]isconnected")


def is_lasting(error: KafkaError, settings: KafkaSettings) -> bool:
    if error.code() == KafkaError._AUTHENTICATION and settings.sasl_mechanism == "OAUTHBEARER":
        return False  # a new token may do, which `unreachable` finds out
    return error.code() in LASTING_ERRORS and not CUT_SHORT.search(error.str())


@contextmanager
def kafka_errors(settings: KafkaSettings) -> Iterator[None]:
    """confluent-kafka's errors leave the block as an Outage, or as a MoodwireError if waiting won't help."""
    try:
        yield
    except KafkaException as exception:
        error, servers = exception.args[0], settings.bootstrap_servers
        if error.code() in DENIALS:
            raise denied(settings, error.code() == KafkaError.GROUP_AUTHORIZATION_FAILED) from exception
        if is_lasting(error, settings) and "SASL authentication error" in error.str():
            raise MoodwireError(f"Kafka at {servers} {credentials_refused(settings)}") from exception
        if is_lasting(error, settings) or error.fatal():
            raise MoodwireError(
                f"Kafka at {servers} can't be used with these settings: {error.str()}"
            ) from exception
        raise unreachable(settings, error.str()) from exception


class ConfluentClient:
    def __init__(self, settings: KafkaSettings) -> None:
        self.rebalances = 0
        self._settings = settings
        self._assigned: list[Partition] = []
        self._cursors: dict[Partition, Cursor] = {}  # of those that were sought
        self._refusal: KafkaError | None = None
        session_ms = int(settings.session_timeout_seconds * 1000)
        shared: dict[str, Any] = {
            "client.id": "moodwire",
            "logger": log,
            "error_cb": self._on_error,
        } | connection_options(settings)
        tunable = {
            "session.timeout.ms": session_ms,
            "heartbeat.interval.ms": min(session_ms // 3, 1500),
            "fetch.wait.max.ms": FETCH_WAIT_MS,
            "fetch.max.bytes": FETCH_BYTES,
            "max.partition.fetch.bytes": PARTITION_FETCH_BYTES,
            # By default a full queue stops fetching for a second, in which we would empty it and idle.
            "fetch.queue.backoff.ms": 10,
            "queued.min.messages": 25_000,
            "queued.max.messages.kbytes": 16_000,
            "topic.metadata.refresh.interval.ms": METADATA_SECONDS * 1000,
            "reconnect.backoff.max.ms": 2000,
        }
        fixed = {
            "group.id": settings.group_id,
            "enable.auto.commit": False,
            "enable.auto.offset.store": False,
            "auto.offset.reset": "error",
            "isolation.level": "read_committed",
            "allow.auto.create.topics": False,
            # The end-of-partition event is how we learn that the position has passed a transaction's marker.
            "enable.partition.eof": True,
        }
        with kafka_errors(settings):
            self._admin: Any = AdminClient(shared | {"log_level": 0})
            self._consumer: Any = Consumer(tunable | shared | fixed)
            self._consumer.subscribe(
                list(settings.topics), on_assign=self._on_assign, on_revoke=self._on_revoke
            )

    def poll(self, seconds: float, limit: int) -> dict[Partition, Records]:
        with kafka_errors(self._settings):
            if not all(cursor.is_fetching for cursor in self._cursors.values()):
                # Assigning afresh drops what was prefetched, and unlike `seek` works at any time.
                self._consumer.assign([cursor.start() for cursor in self._cursors.values()])
            # `consume` would wait for the whole limit.
            first = self._consumer.poll(seconds)
            messages = [] if first is None else [first, *self._consumer.consume(limit, 0)]
            if self._refusal:
                raise KafkaException(self._refusal)
            return self._by_partition(messages)

    def _by_partition(self, messages: list[Any]) -> dict[Partition, Records]:
        polled: dict[Partition, Records] = {}
        runs: dict[tuple[Any, Any], list[Any]] = {}
        for number, neighbours in groupby(messages, Message.partition):
            for topic, same in groupby(neighbours, Message.topic):
                runs.setdefault((topic, number), []).extend(same)
        for key, run in runs.items():
            if cursor := self._cursors.get(Partition(*key)):
                if records := cursor.take(run, self._consumer.seek):
                    polled[cursor.partition] = records
            else:
                for message in run:
                    raise_if_fault(message.error())
        return polled

    def assigned(self) -> list[Partition]:
        return self._assigned

    def seek(self, partition: Partition, offset: int, leader_epoch: int = NO_EPOCH) -> None:
        self._cursors[partition] = Cursor(partition, offset, leader_epoch)

    def position(self, partition: Partition) -> int | None:
        return self._cursors[partition].offset if partition in self._cursors else None

    def leader_epoch(self, partition: Partition) -> int:
        return self._cursors[partition].epoch if partition in self._cursors else NO_EPOCH

    def high_water(self, partition: Partition) -> int | None:
        with kafka_errors(self._settings):
            _, end = self._consumer.get_watermark_offsets(TopicPartition(*partition), cached=True)
        return int(end) if end >= 0 else None

    def bounds(self, partitions: list[Partition]) -> dict[Partition, tuple[int, int]]:
        with kafka_errors(self._settings):
            return {
                p: self._consumer.get_watermark_offsets(TopicPartition(*p), REQUEST_SECONDS)
                for p in partitions
            }

    def offsets_at(self, partitions: list[Partition], time_ms: int) -> dict[Partition, int | None]:
        with kafka_errors(self._settings):
            found = self._consumer.offsets_for_times(
                [TopicPartition(*p, time_ms) for p in partitions], REQUEST_SECONDS
            )
        return {Partition(p.topic, p.partition): p.offset if p.offset >= 0 else None for p in found}

    def facts(self, topic: str) -> TopicFacts | None:
        with kafka_errors(self._settings):
            try:
                asked = self._admin.describe_topics(TopicCollection([topic]), request_timeout=REQUEST_SECONDS)
                described = asked[topic].result()
            except KafkaException as exception:
                self._admin.poll(0)
                if exception.args[0].code() in NO_SUCH_TOPIC:
                    return None
                raise KafkaException(self._refusal or exception.args[0]) from exception
        halves = (
            described.topic_id.get_most_significant_bits(),
            described.topic_id.get_least_significant_bits(),
        )
        topic_id = "".join(f"{half % 2**64:016x}" for half in halves) if any(halves) else ""
        return TopicFacts(topic_id, len(described.partitions))

    def commit(self, offsets: Mapping[Partition, int]) -> None:
        with suppress(KafkaException):
            self._consumer.commit(
                offsets=[TopicPartition(*p, at) for p, at in offsets.items()], asynchronous=True
            )

    def close(self) -> None:
        with suppress(KafkaException):
            self._consumer.close()

    def _on_assign(self, consumer: Any, assigned: list[TopicPartition]) -> None:
        self.rebalances += 1
        self._assigned, self._cursors = sorted(Partition(p.topic, p.partition) for p in assigned), {}
        consumer.assign([])

    def _on_revoke(self, consumer: Any, revoked: list[TopicPartition]) -> None:
        self.rebalances += 1
        self._assigned, self._cursors = [], {}

    def _on_error(self, error: KafkaError) -> None:
        if is_lasting(error, self._settings):
            self._refusal = error
