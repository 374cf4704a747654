"""What a sample is, and which offsets it takes."""

from typing import NamedTuple

from consumers.kafka.client import needing_fast
from consumers.kafka.settings import KafkaSettings

SAMPLE_RECORDS = 500
SAMPLE_PARTITIONS = 20
READ_SECONDS = 5


class Record(NamedTuple):
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None


class Sample(NamedTuple):
    partitions: int
    held: int  # offsets between the log's start and its end
    records: list[Record]


def newest_offsets(bounds: dict[int, tuple[int, int]]) -> dict[int, range]:
    """By partition, given where each begins and ends."""
    holding = [(number, first, end) for number, (first, end) in bounds.items() if end > first]
    chosen = holding[:SAMPLE_PARTITIONS]
    return {
        number: range(max(first, end - SAMPLE_RECORDS // len(chosen)), end) for number, first, end in chosen
    }


def sample_of(bounds: dict[int, tuple[int, int]], records: list[Record]) -> Sample:
    return Sample(len(bounds), sum(end - first for first, end in bounds.values()), records)


def take_sample(settings: KafkaSettings, topic: str) -> Sample | None:
    """None if there is no such topic. It asks for the group's offsets, only to see that it may."""
    if settings.client == "kafka-python":
        from service.doctor.sampling import kafka_python

        return kafka_python.take_sample(settings, topic)
    with needing_fast():
        from service.doctor.sampling import confluent
    return confluent.take_sample(settings, topic)
