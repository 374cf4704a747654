"""The little that the Kafka source needs of a client library. Methods raise Outage while Kafka is away."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from consumers.kafka.settings import KafkaSettings
from models.errors import MoodwireError

FETCH_WAIT_MS = 500
PARTITION_FETCH_BYTES = 2_000_000
FETCH_BYTES = 4_000_000  # a client holds several times this
METADATA_SECONDS = 5
REQUEST_SECONDS = 5
NO_EPOCH = -1


class Partition(NamedTuple):
    topic: str
    number: int

    def __str__(self) -> str:
        return f"{self.topic}/{self.number}"


class Records(NamedTuple):
    values: list[bytes | None]
    offsets: list[int]
    times: list[int]


class TopicFacts(NamedTuple):
    id: str  # changes when the topic is deleted and made again; empty if the cluster has no ids
    partitions: int


class OutOfRange(Exception):
    """The log no longer has a position. `cuts` gives, where Kafka says so, the offset it was cut at."""

    def __init__(self, cuts: Mapping[Partition, int | None]) -> None:
        self.cuts = cuts


class Client(Protocol):
    """A member of the consumer group. A partition that it is given stays paused until `seek`."""

    rebalances: int  # rises before and after each change of assignment, perhaps on another thread

    def poll(self, seconds: float, limit: int) -> dict[Partition, Records]:
        """Committed records only. Returns as soon as there are any; may raise OutOfRange."""

    def assigned(self) -> list[Partition]: ...

    def seek(self, partition: Partition, offset: int, leader_epoch: int = NO_EPOCH) -> None:
        """With the epoch, `poll` notices a cut before the offset even if the log has grown again."""

    def position(self, partition: Partition) -> int | None:
        """Past the last record polled and any transaction markers after it. Never blocks."""

    def leader_epoch(self, partition: Partition) -> int:
        """Under which leader the record just before `position` was written, or NO_EPOCH."""

    def high_water(self, partition: Partition) -> int | None:
        """The log's end as last heard. Never blocks."""

    def bounds(self, partitions: list[Partition]) -> dict[Partition, tuple[int, int]]: ...

    def offsets_at(self, partitions: list[Partition], time_ms: int) -> dict[Partition, int | None]: ...

    def facts(self, topic: str) -> TopicFacts | None:
        """Asks the cluster now; None if there is no such topic."""

    def commit(self, offsets: Mapping[Partition, int]) -> None:
        """For lag tools only: doesn't wait, and never fails."""

    def close(self) -> None: ...


@contextmanager
def needing_fast() -> Iterator[None]:
    """Around the import of a module that uses confluent-kafka."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MoodwireError(
            'kafka.client = "confluent-kafka" needs Moodwire installed with its extra "fast".'
        ) from error


def connect(settings: KafkaSettings) -> Client:
    if settings.client == "kafka-python":
        from consumers.kafka.kafka_python import KafkaPythonClient

        return KafkaPythonClient(settings)
    with needing_fast():
        from consumers.kafka.confluent import ConfluentClient
    return ConfluentClient(settings)
