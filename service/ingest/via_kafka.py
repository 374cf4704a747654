"""For `up --kafka`: a source whose records pass through a local Kafka on their way to the consumer."""

from kafka import KafkaConsumer, TopicPartition

from consumers.formats.decoder import Decoder
from consumers.kafka.client import REQUEST_SECONDS, Partition
from consumers.kafka.kafka_python import kafka_errors
from consumers.kafka.placement import Position
from consumers.sources.kafka import POSITION_PREFIX, KafkaSource
from consumers.sources.source import Chunk, Poll, Source, StoredPositions
from consumers.store.connection import Store
from consumers.store.positions import move_position
from consumers.store.transaction import Transaction
from service.consuming import SourceMaker
from service.ingest.kafka.producer import connect
from service.ingest.keying import key_records
from service.ingest.row_ids import RowIds
from service.settings import Settings


class ViaKafka:
    """The origin's positions are stored as they are without Kafka, once its records are acknowledged."""

    def __init__(
        self, make_origin: SourceMaker, settings: Settings, stored_positions: StoredPositions
    ) -> None:
        self._origin: Source = make_origin(stored_positions)
        self._kafka = KafkaSource(settings.kafka, stored_positions)
        self._settings = settings.kafka
        self._topic = settings.kafka.topics[0]
        self._store = Store(settings.redis)
        self._decoder = Decoder(settings.fields)
        self._producer = connect(settings.kafka, self._topic, settings.ingest.partitions)
        self._watcher = KafkaConsumer(
            bootstrap_servers=settings.kafka.bootstrap_servers, enable_auto_commit=False
        )
        self._is_forwarding = False  # stays true after a failure, when the origin must go back
        self._origin_poll = Poll([], {}, [])
        self._backlog = 0

    def poll(self, limit: int) -> Poll:
        if self._backlog < limit:
            self._forward(limit)
        poll = self._kafka.poll(limit)
        lags = self._lags(poll)
        self._backlog = sum(lag or 0 for lag in lags.values())
        origin = self._origin_poll
        return poll._replace(
            lags=lags | origin.lags,
            partitions=poll.partitions + origin.partitions,
            problem=poll.problem or origin.problem,
        )

    def committed(self) -> None:
        self._kafka.committed()

    def rewind(self) -> None:
        self._kafka.rewind()

    def close(self) -> None:
        for part in (self._origin, self._producer, self._watcher, self._kafka):
            part.close()

    def _forward(self, limit: int) -> None:
        self._producer.flush()
        if self._is_forwarding:
            self._origin.rewind()
        self._is_forwarding = True
        poll = self._origin.poll(limit)
        transaction = Transaction(self._store)
        for chunk in poll.chunks:
            self._send(chunk)
            move_position(transaction, chunk)
        if transaction.commit():
            self._origin.committed()
            self._origin_poll, self._is_forwarding = poll, False

    def _send(self, chunk: Chunk) -> None:
        # A chunk that is sent again starts at the same position, so its rows get the same ids.
        row_ids = RowIds(f"{chunk.partition} {chunk.start}".encode())
        records = [value or b"" for value in chunk.values]
        keyed = key_records(records, self._decoder.decode(records), self._decoder, row_ids)
        self._producer.add(keyed.keys, keyed.values)
        self._producer.flush()

    def _lags(self, poll: Poll) -> dict[str, int | None]:
        """Asks for the log's ends: those that the consumer last heard may predate what was just sent."""
        offsets = {
            chunk.partition.removeprefix(POSITION_PREFIX): Position.parse(chunk.end).offset
            for chunk in poll.chunks
        }
        with kafka_errors(self._settings):
            numbers = self._watcher.partitions_for_topic(self._topic)
            ends = self._watcher.end_offsets(
                [TopicPartition(self._topic, n) for n in numbers], REQUEST_SECONDS * 1000
            )
        named = {str(Partition(*partition)): end for partition, end in ends.items()}
        return {name: end - offsets[name] if name in offsets else None for name, end in named.items()}
