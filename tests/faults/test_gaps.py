"""Where exactness is impossible, the gap is reported, and no partition stalls or counts a record twice."""

import time
import uuid
from contextlib import ExitStack, closing, suppress
from itertools import product

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from kafka.record import MemoryRecords

from consumers.outage import Outage
from consumers.status import read_status
from consumers.store.connection import Store
from service.consuming import build_consumer
from tests.faults.load import producer_for
from tests.faults.member import CLIENTS
from tests.support.stack import HAPPY, kafka_section, outcomes, post, settings_for
from tests.support.waiting import eventually


class Reader(ExitStack):
    """A topic of one partition, and a consumer that moves only when asked to."""

    def __init__(self, servers, client, topic_settings=None):
        super().__init__()
        self.kafka, self.topic = servers.kafka, f"{client}-{uuid.uuid4().hex[:8]}"
        self.admin = AdminClient({"bootstrap.servers": self.kafka.bootstrap_servers, "log_level": 0})
        self.admin.create_topics([NewTopic(self.topic, 1, config=topic_settings or {})])[self.topic].result()
        eventually(lambda: self.topic in self.admin.list_topics().topics)
        kafka = kafka_section(self.kafka.bootstrap_servers, self.topic, client=client)
        self.settings = settings_for("", kafka=kafka, redis=servers.redis.settings | {"prefix": self.topic})
        self.store = Store(self.settings.redis)

    def start(self, batch_records=20_000):
        section = self.settings.consumer.model_copy(update={"batch_records": batch_records})
        settings = self.settings.model_copy(update={"consumer": section})
        self.consumer = self.enter_context(closing(build_consumer(settings)))
        return self

    def send(self, count):
        """Posts with no id, so that reading one twice would show."""
        producer = producer_for(self.kafka.bootstrap_servers)
        for _ in range(count):
            producer.produce(self.topic, post(HAPPY))
        assert not producer.flush(120)

    def step(self):
        try:
            self.consumer.step()
        except Outage:
            return 0
        return outcomes(self.store).posts

    def await_fetch(self):
        eventually(lambda: self.step() and list(self.consumer.metrics.lags.values()) == [0])

    def drain(self, posts):
        """Returns the gaps' sizes, which the status and the metrics agree on."""
        eventually(lambda: self.step() >= posts and read_status(self.store, time.time()).caught_up)
        assert outcomes(self.store).posts == posts
        sizes = [gap.records for gap in read_status(self.store, time.time()).gaps]
        metrics = {s.name: s.value for metric in self.consumer.metrics.collect() for s in metric.samples}
        assert metrics["moodwire_gaps_total"] == len(sizes)
        assert metrics["moodwire_gap_records_total"] == sum(filter(None, sizes))
        return sizes

    @property
    def log_file(self):
        return self.kafka.folder / "data" / f"{self.topic}-0" / f"{0:020}.log"


@pytest.fixture(params=CLIENTS)
def reader(request, servers):
    with Reader(servers, request.param) as reader:
        yield reader


def test_retention_overtakes_a_running_consumer(reader, caplog):
    reader.send(2)
    reader.start().drain(2)
    with reader.store.redis() as client:
        positions = client.hgetall(reader.store.key("positions"))
        reader.send(10)
        reader.drain(12)
        [deletion] = reader.admin.delete_records([TopicPartition(reader.topic, 0, 9)]).values()
        deletion.result()
        # As a consumer that had stood still at 2 would find it, with nothing fetched ahead.
        client.hset(reader.store.key("positions"), mapping=positions)
        client.hset(reader.store.key("totals"), "posts", 2)
    assert reader.drain(5) == [7]
    assert "retention removed records before they were read (gap: 7 records)" in caplog.text


def test_a_topic_made_again_is_reported_with_what_was_known_to_be_unread(reader):
    reader.send(50)
    reader.start(batch_records=10)
    counted = eventually(reader.step)
    reader.admin.delete_topics([reader.topic])[reader.topic].result()
    eventually(lambda: reader.topic not in reader.admin.list_topics().topics)
    reader.kafka.create_topic(reader.topic)
    reader.send(60)
    assert reader.drain(counted + 60) == [50 - counted]


def test_a_truncated_log_is_read_on_from_the_cut_however_far_it_has_grown_again(servers, caplog):
    """All cases share one restart of the broker."""
    cases = [*product(CLIENTS, (3, 30), ("running", "stopped")), *product(CLIENTS, [30], ["restarted"])]
    with ExitStack() as stack:
        readers = [stack.enter_context(Reader(servers, client)) for client, _, _ in cases]
        kept_bytes = []
        for reader, (_, _, state) in zip(readers, cases, strict=True):
            reader.send(5)
            kept_bytes.append(reader.log_file.stat().st_size)
            reader.send(10)
            reader.start().drain(15)
            if state != "running":
                reader.close()
            if state == "restarted":  # so that its only fetches are empty
                reader.start().await_fetch()
        servers.kafka.kill()
        for reader, size in zip(readers, kept_bytes, strict=True):
            with reader.log_file.open("r+b") as log:
                log.truncate(size)
        servers.kafka.start()
        found = {}
        for reader, case in zip(readers, cases, strict=True):
            _, grown, state = case
            reader.send(grown)
            found[case] = (reader.start() if state == "stopped" else reader).drain(15 + grown)
    assert found == {case: [10] for case in cases}
    assert caplog.text.count("gone from it (gap: 10 records)") == len(cases)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_transactions_marker_that_compaction_emptied_is_passed(servers, client):
    compacted = {
        "cleanup.policy": "compact",
        "delete.retention.ms": "0",
        "min.cleanable.dirty.ratio": "0",
        "segment.ms": "1",
    }
    with Reader(servers, client, compacted) as reader:
        aborting = producer_for(servers.kafka.bootstrap_servers, **{"transactional.id": reader.topic})
        aborting.init_transactions()
        aborting.begin_transaction()
        aborting.produce(reader.topic, b"refused for having no key, so the marker stands alone")
        aborting.flush()
        aborting.abort_transaction()
        eventually(lambda: reader.log_file.stat().st_size)
        producer = producer_for(servers.kafka.bootstrap_servers)

        def is_emptied():
            producer.produce(reader.topic, None, b"key")  # a new segment gives the cleaner work
            producer.flush()
            time.sleep(0.2)
            with suppress(FileNotFoundError):  # while the cleaner swaps it
                marker = MemoryRecords(reader.log_file.read_bytes()).next_batch()
                return marker.is_control_batch and not marker.records_count

        eventually(is_emptied)
        producer.produce(reader.topic, post(HAPPY), b"key")
        producer.flush()
        assert reader.start().drain(1) == []


@pytest.mark.parametrize("reader", ["kafka-python"], indirect=True)  # librdkafka ignores checksums
def test_a_damaged_batch_is_an_outage_until_it_is_whole_again(reader):
    reader.send(5)
    reader.start().drain(5)
    reader.close()
    reader.send(5)
    whole = reader.log_file.read_bytes()
    with reader.log_file.open("r+b", buffering=0) as log:
        log.write(whole[:-9] + bytes([whole[-9] ^ 1]))
        reader.start()
        for _ in range(3):
            with pytest.raises(Outage, match=f"{reader.topic}.* failed crc check"):
                eventually(lambda: not reader.consumer.step())
        log.seek(0)
        log.write(whole)
    assert reader.drain(10) == []
