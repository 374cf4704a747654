"""The producer, on kafka-python.

KafkaProducer spends more on a record than a consumer does on the whole of its work, mostly on a future and
locks for each. So this fills the library's record batches itself and sends them over the library's
connections, one batch at a time for each partition.
"""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from zlib import crc32

from kafka import errors
from kafka.protocol.producer import ProduceRequest
from kafka.record.default_records import DefaultRecordBatchBuilder

from consumers.kafka.client import REQUEST_SECONDS
from consumers.kafka.kafka_python import admin_client, kafka_errors
from consumers.kafka.settings import KafkaSettings, connection_options
from service.ingest.kafka.producer import not_created, refused

log = logging.getLogger(__name__)

BATCH_BYTES = 500_000
REQUEST_MS = REQUEST_SECONDS * 1000
ALL_REPLICAS = -1
LAST_VERSION_BY_TOPIC_NAME = 9

Record = tuple[bytes, bytes]


class KafkaPythonProducer:
    def __init__(self, settings: KafkaSettings, topic: str, partitions: int) -> None:
        self._settings = settings
        self._topic = topic
        self._partitions_if_new = partitions
        self._batch_bytes = BATCH_BYTES
        self._pending: list[Record] = []
        self._leaders: list[int] = []
        self._admin: Any = None
        try:
            self.flush()
        except BaseException:
            self.close()
            raise

    def add(self, keys: Sequence[str], values: Sequence[bytes]) -> None:
        self._pending += zip(map(str.encode, keys), values, strict=True)

    def flush(self) -> None:
        with kafka_errors(self._settings):
            try:
                if self._admin is None:
                    self._connect()
                self._send_pending()
            except errors.KafkaError:
                self.close()  # the next try learns the brokers and the leaders anew
                raise

    def close(self) -> None:
        if self._admin:
            self._admin.close()
            self._admin = None

    def _connect(self) -> None:
        options = {"client_id": "moodwire", "bootstrap_timeout_ms": REQUEST_MS, "request_timeout_ms": 15_000}
        options |= connection_options(self._settings)
        self._admin = admin_client(options)
        (topic,) = self._admin.describe_topics([self._topic])
        if topic["error_code"] == errors.UnknownTopicOrPartitionError.errno:
            self._create_topic()
            (topic,) = self._admin.describe_topics([self._topic])
        self._raise_for(topic["error_code"])
        leaders = {partition["partition_index"]: partition["leader_id"] for partition in topic["partitions"]}
        self._leaders = [leaders[number] for number in range(len(leaders))]
        if min(self._leaders) < 0:
            raise errors.LeaderNotAvailableError(self._topic)

    def _create_topic(self) -> None:
        wanted = {self._topic: {"num_partitions": self._partitions_if_new}}
        try:
            with suppress(errors.TopicAlreadyExistsError):
                self._admin.create_topics(wanted, wait_for_metadata=True)
                log.info("Created the topic %s with %d partitions.", self._topic, self._partitions_if_new)
        except (errors.AuthorizationError, errors.PolicyViolationError, errors.InvalidTopicError) as error:
            raise not_created(self._topic, type(error).__name__) from error

    def _send_pending(self) -> None:
        queues: list[list[Record]] = [[] for _ in self._leaders]
        for record in self._pending:
            queues[crc32(record[0]) % len(queues)].append(record)
        try:
            while any(queues):
                self._send_round(queues)
        finally:
            self._pending = [record for queue in queues for record in queue]

    def _send_round(self, queues: list[list[Record]]) -> None:
        """Sends the head of every queue, and removes what was acknowledged."""
        # The admin client's connections can carry any request, but no public method sends one.
        manager = self._admin._manager
        sent = []
        for partition, queue in enumerate(queues):
            if queue:
                count, request = self._request(partition, queue)
                sent.append(
                    (queue, count, manager.call_soon(manager.send, request, self._leaders[partition]))
                )
        failure = 0
        for queue, count, future in sent:
            response = manager.run(manager.wait_for, future, 4 * REQUEST_MS)
            code = response.responses[0].partition_responses[0].error_code
            if code == errors.MessageSizeTooLargeError.errno and count > 1:
                self._batch_bytes //= 2
            elif code:
                failure = code
            else:
                del queue[:count]
        self._raise_for(failure)

    def _request(self, partition: int, queue: list[Record]) -> tuple[int, Any]:
        """A request for as many of the queue's first records as fit in a batch, and their number."""
        batch = DefaultRecordBatchBuilder(
            magic=2,
            compression_type=DefaultRecordBatchBuilder.CODEC_LZ4,
            is_transactional=False,
            producer_id=-1,
            producer_epoch=-1,
            base_sequence=-1,
            batch_size=self._batch_bytes,
        )
        now, count = int(time.time() * 1000), 0
        for key, value in queue:
            if batch.append(count, now, key, value, ()) is None:
                break
            count += 1
        topic_data = ProduceRequest.TopicProduceData
        records = topic_data.PartitionProduceData(index=partition, records=bytes(batch.build()))
        return count, ProduceRequest(
            transactional_id=None,
            acks=ALL_REPLICAS,
            timeout_ms=2 * REQUEST_MS,
            topic_data=[topic_data(name=self._topic, partition_data=[records])],
            max_version=LAST_VERSION_BY_TOPIC_NAME,
        )

    def _raise_for(self, code: int) -> None:
        if code:
            error = errors.for_code(code)
            raise (
                error(self._topic)
                if issubclass(error, errors.RetriableError)
                else refused(self._topic, error.message)
            )
