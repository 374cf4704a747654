"""The little that ingest needs of a client library."""

from collections.abc import Sequence
from typing import Protocol

from consumers.kafka.client import needing_fast
from consumers.kafka.settings import KafkaSettings
from models.errors import MoodwireError


class Producer(Protocol):
    """Writes to one topic, which it creates if need be.

    A record's partition is the CRC-32 of its key, modulo the number of partitions. A partition's records keep
    their order. After a fault some may arrive twice, which their ids make harmless.
    """

    def add(self, keys: Sequence[str], values: Sequence[bytes]) -> None: ...

    def flush(self) -> None:
        """Returns once Kafka has acknowledged all that was added. After an Outage, call it again."""

    def close(self) -> None: ...


def connect(settings: KafkaSettings, topic: str, partitions: int) -> Producer:
    """Raises Outage if Kafka can't be reached."""
    if settings.client == "kafka-python":
        from service.ingest.kafka.kafka_python import KafkaPythonProducer

        return KafkaPythonProducer(settings, topic, partitions)
    with needing_fast():
        from service.ingest.kafka.confluent import ConfluentProducer
    return ConfluentProducer(settings, topic, partitions)


def not_created(topic: str, reason: object) -> MoodwireError:
    return MoodwireError(
        f"Kafka has no topic {topic}, and refused to create it: {reason}. Create it, or check kafka.topics."
    )


def refused(topic: str, reason: object) -> MoodwireError:
    if "authoriz" in str(reason).lower():
        return MoodwireError(f"Kafka refused records for the topic {topic}. Grant this user Write on it.")
    return MoodwireError(f"Kafka refused records for the topic {topic}: {reason}")
