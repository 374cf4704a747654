"""One contract for both client libraries, on a real Kafka."""

import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions
from kafka import KafkaProducer

from consumers.status import read_status
from consumers.store.connection import Store
from consumers.store.positions import read_gaps, read_positions
from service.consuming import build_consumer
from service.local.kafka import create_topic
from tests.support.stack import HAPPY, empty, kafka_section, outcomes, post, produce, settings_for, step_until
from tests.support.waiting import eventually


class Group:
    def __init__(self, servers, redis_url, topic, client):
        self.servers, self.topic = servers, topic
        self.settings = settings_for(redis_url, kafka=kafka_section(servers, topic, client=client))
        self.store = Store(self.settings.redis)
        self.admin = AdminClient({"bootstrap.servers": servers})

    def member(self, **kafka):
        settings = self.settings.model_copy(update={"kafka": self.settings.kafka.model_copy(update=kafka)})
        return closing(build_consumer(settings))

    def send(self, count, partition=0, **options):
        """Posts with no id, so that reading one twice would show."""
        produce(self.servers, self.topic, [post(HAPPY)] * count, partition, **options)

    def drain(self, consumer, posts):
        step_until(
            consumer, lambda: outcomes(self.store).posts >= posts and self.status().caught_up, steps=300
        )
        assert outcomes(self.store).posts == posts

    def status(self):
        return read_status(self.store, time.time())


@pytest.fixture(params=["kafka-python", "confluent-kafka"])
def group(request, kafka_servers, kafka_topic, redis_url, monkeypatch):
    monkeypatch.setattr("consumers.sources.kafka.IDLE_POLL_SECONDS", 0.1)
    return Group(kafka_servers, redis_url, kafka_topic(2), request.param)


def test_every_codec_is_read_and_an_aborted_transaction_is_not(group):
    for codec in ("gzip", "lz4", "snappy", "zstd"):
        group.send(10, compression_type=codec)
    producer = Producer({"bootstrap.servers": group.servers, "transactional.id": group.topic})
    producer.init_transactions()
    for finish in (producer.commit_transaction, producer.abort_transaction):
        producer.begin_transaction()
        producer.produce(group.topic, post(HAPPY), partition=1)
        producer.flush()
        finish()
    with group.member() as consumer:
        group.drain(consumer, 41)
        step_until(consumer, lambda: read_positions(group.store)[f"kafka:{group.topic}/1"].startswith("4@"))


def test_a_header_whose_name_is_not_utf8_stops_nothing(group):
    class Latin1(str):
        def encode(self, *_):
            return super().encode("latin-1")

    with closing(KafkaProducer(bootstrap_servers=group.servers, linger_ms=100)) as producer:
        for name in ("plain", Latin1("clé"), "plain", Latin1("clé")):
            producer.send(group.topic, post(HAPPY), partition=0, headers=[(name, b"value")])
        producer.flush()
    with group.member() as consumer:
        group.drain(consumer, 4)


# librdkafka goes on fetching a busy partition by itself, but its first fetch may name the idle one alone.
@pytest.mark.parametrize("group", ["kafka-python"], indirect=True)
def test_an_idle_partition_does_not_hold_up_a_busy_one(group, monkeypatch):
    """With a fetch that waits for the idle one, the steps would run out."""
    monkeypatch.setattr("consumers.kafka.kafka_python.FETCH_WAIT_MS", 20_000)
    monkeypatch.setattr("consumers.kafka.kafka_python.PARTITION_FETCH_BYTES", 200_000)
    group.send(20_000)
    with group.member() as consumer:
        step_until(consumer, lambda: outcomes(group.store).posts, steps=600)  # joining may be slow
        step_until(consumer, lambda: outcomes(group.store).posts == 20_000, steps=300)


def test_redis_decides_where_to_resume_and_kafkas_offsets_only_follow(group):
    group.send(5)
    with group.member() as consumer:
        group.drain(consumer, 5)
        empty(group.store)
        group.drain(consumer, 5)
    with closing(Consumer({"bootstrap.servers": group.servers, "group.id": group.topic})) as watcher:
        eventually(lambda: watcher.committed([TopicPartition(group.topic, 0)])[0].offset == 5)
    empty(group.store)
    group.send(2)
    with group.member() as consumer:
        group.drain(consumer, 7)


def test_starting_at_the_latest_skips_the_past_but_not_the_start_of_an_added_partition(group):
    group.send(5)
    with group.member(start="latest") as consumer:
        group.drain(consumer, 0)
    group.admin.create_partitions([NewPartitions(group.topic, 3)])[group.topic].result()
    eventually(lambda: len(group.admin.list_topics(group.topic).topics[group.topic].partitions) == 3)
    group.send(3, partition=2)
    with group.member(start="latest") as consumer:
        group.drain(consumer, 3)


def test_starting_at_a_time_skips_earlier_records(group):
    group.send(5)
    start = datetime.now(UTC) + timedelta(milliseconds=2)
    time.sleep(0.01)
    group.send(2)
    with group.member(start=start) as consumer:
        group.drain(consumer, 2)


def test_records_lost_to_retention_are_reported_with_their_number(group):
    group.send(2)
    with group.member() as consumer:
        group.drain(consumer, 2)
    group.send(10)
    [deletion] = group.admin.delete_records([TopicPartition(group.topic, 0, 9)]).values()
    deletion.result()
    with group.member() as consumer:
        group.drain(consumer, 5)
    assert [gap.records for gap in read_gaps(group.store)] == [7]


def test_a_topic_made_again_is_read_from_its_start_and_reported(group):
    group.send(2)
    with group.member() as consumer:
        group.drain(consumer, 2)
        group.admin.delete_topics([group.topic])[group.topic].result()
        eventually(lambda: group.topic not in group.admin.list_topics().topics)
        create_topic(group.servers, group.topic, 2)
        group.send(6)
        group.drain(consumer, 8)
    assert "made again" in read_gaps(group.store)[0].reason


def test_a_missing_topic_is_named_and_not_created(group):
    with group.member(topics=("no-such-topic",)) as consumer:
        step_until(consumer, lambda: group.status().problems)
        assert "no topic no-such-topic" in group.status().problems[0]
        assert not group.status().caught_up
    assert "no-such-topic" not in group.admin.list_topics().topics
