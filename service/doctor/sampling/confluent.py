"""Sampling, on confluent-kafka."""

import time
from contextlib import closing
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from consumers.kafka.client import REQUEST_SECONDS
from consumers.kafka.confluent import is_lasting, kafka_errors
from consumers.kafka.confluent_cursor import NO_SUCH_TOPIC
from consumers.kafka.settings import KafkaSettings, connection_options
from service.doctor.sampling.sample import READ_SECONDS, Record, Sample, newest_offsets, sample_of


def take_sample(settings: KafkaSettings, topic: str) -> Sample | None:
    heard: list[KafkaError] = []
    quiet: dict[str, Any] = {"client.id": "moodwire-doctor", "log_level": 0, "error_cb": heard.append}
    fixed = {
        "group.id": settings.group_id,
        "enable.auto.commit": False,
        "auto.offset.reset": "earliest",
        "isolation.level": "read_committed",
        "allow.auto.create.topics": False,
        "enable.partition.eof": True,
    }
    with kafka_errors(settings), closing(Consumer(quiet | connection_options(settings) | fixed)) as consumer:
        try:
            return _sample(consumer, topic)
        except KafkaException as exception:
            # A refusal comes apart from the time-out that it causes.
            event = consumer.poll(0)
            errors = [*heard, event and event.error()]
            lasting = (error for error in errors if error and is_lasting(error, settings))
            raise KafkaException(next(lasting, exception.args[0])) from exception


def _sample(consumer: Any, topic: str) -> Sample | None:
    described = consumer.list_topics(topic, REQUEST_SECONDS).topics[topic]
    if described.error:
        if described.error.code() in NO_SUCH_TOPIC:
            return None
        raise KafkaException(described.error)
    consumer.committed([TopicPartition(topic, 0)], REQUEST_SECONDS)
    bounds = {
        number: consumer.get_watermark_offsets(TopicPartition(topic, number), REQUEST_SECONDS)
        for number in described.partitions
    }
    return sample_of(bounds, _read(consumer, topic, newest_offsets(bounds)))


def _read(consumer: Any, topic: str, wanted: dict[int, range]) -> list[Record]:
    consumer.assign([TopicPartition(topic, number, offsets.start) for number, offsets in wanted.items()])
    records, unread = [], set(wanted)
    deadline = time.monotonic() + READ_SECONDS
    while unread and time.monotonic() < deadline:
        if (message := consumer.poll(0.2)) is None:
            continue
        error, number = message.error(), message.partition()
        if error and error.code() != KafkaError._PARTITION_EOF:
            raise KafkaException(error)
        if error or message.offset() not in wanted[number]:
            unread.discard(number)
        else:
            records.append(Record(number, message.offset(), message.key(), message.value()))
    return records
