"""The producer, on confluent-kafka."""

import logging
from collections.abc import Sequence
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from consumers.formats.limits import MAX_RECORD_BYTES
from consumers.kafka.client import REQUEST_SECONDS
from consumers.kafka.confluent import LASTING_ERRORS, is_lasting, kafka_errors
from consumers.kafka.confluent_cursor import NO_SUCH_TOPIC
from consumers.kafka.diagnosis import unreachable
from consumers.kafka.settings import KafkaSettings, connection_options
from service.ingest.kafka.producer import not_created, refused

log = logging.getLogger(__name__)

NOT_CREATED = {KafkaError.POLICY_VIOLATION, KafkaError.TOPIC_EXCEPTION, *LASTING_ERRORS}


class ConfluentProducer:
    def __init__(self, settings: KafkaSettings, topic: str, partitions: int) -> None:
        self._settings = settings
        self._topic = topic
        self._refusal: KafkaError | None = None
        shared: dict[str, Any] = {
            "client.id": "moodwire",
            "log_level": 0,
            "error_cb": self._on_error,
        } | connection_options(settings)
        tunable = {"compression.type": "lz4", "batch.size": 500_000, "reconnect.backoff.max.ms": 2000}
        fixed = {
            # One request at a time keeps the order. Idempotence would turn a denied write into a fatal
            # error, which the library can't raise cleanly while it has deliveries to report.
            "enable.idempotence": False,
            "max.in.flight": 1,
            "acks": "all",
            "partitioner": "consistent",
            "message.max.bytes": 2 * MAX_RECORD_BYTES,
            "allow.auto.create.topics": False,
            # The caller bounds what is added before a flush, and decides how long to wait.
            "queue.buffering.max.messages": 0,
            "delivery.timeout.ms": 0,
            "delivery.report.only.error": True,
            "on_delivery": self._on_failure,
        }
        with kafka_errors(settings):
            self._ensure_topic(AdminClient(shared), partitions)
            self._producer: Any = Producer(tunable | shared | fixed)
            self._producer.list_topics(topic, REQUEST_SECONDS)

    def add(self, keys: Sequence[str], values: Sequence[bytes]) -> None:
        produce, topic = self._producer.produce, self._topic
        try:
            for key, value in zip(keys, values, strict=True):
                produce(topic, value, key)
        except KafkaException as error:
            raise refused(topic, error.args[0].str()) from error

    def flush(self) -> None:
        with kafka_errors(self._settings):
            waiting = self._producer.flush(REQUEST_SECONDS)
        if self._refusal:
            raise refused(self._topic, self._refusal.str())
        if waiting:
            raise unreachable(self._settings, f"it has not acknowledged {waiting:,} records")

    def close(self) -> None:
        self._producer.purge()
        self._producer.flush(0)

    def _ensure_topic(self, admin: Any, partitions: int) -> None:
        try:
            error = admin.list_topics(self._topic, REQUEST_SECONDS).topics[self._topic].error
        except KafkaException as exception:
            admin.poll(0)
            raise KafkaException(self._refusal or exception.args[0]) from exception
        if error and error.code() not in NO_SUCH_TOPIC:
            raise refused(self._topic, error.str()) if error.code() in NOT_CREATED else KafkaException(error)
        if error:
            self._create_topic(admin, partitions)

    def _create_topic(self, admin: Any, partitions: int) -> None:
        try:
            admin.create_topics([NewTopic(self._topic, partitions)])[self._topic].result()
            log.info("Created the topic %s with %d partitions.", self._topic, partitions)
        except KafkaException as exception:
            if exception.args[0].code() in NOT_CREATED:
                raise not_created(self._topic, exception.args[0].str()) from exception
            if exception.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                raise

    def _on_failure(self, error: KafkaError | None, _: object) -> None:
        self._refusal = self._refusal or error

    def _on_error(self, error: KafkaError) -> None:
        if is_lasting(error, self._settings):
            self._refusal = error
