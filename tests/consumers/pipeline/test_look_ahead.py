"""When behind, the consumer reads a batch while the one before it commits. Counts must stay exact."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest
from confluent_kafka import Consumer, TopicPartition

from consumers.kafka.placement import Position
from consumers.outage import Outage
from consumers.sources.kafka import KafkaSource
from consumers.status import read_status
from consumers.store.connection import Store
from consumers.store.dead_letters import read_dead_letters
from consumers.store.positions import read_positions
from consumers.store.transaction import Transaction
from consumers.timeline import summarise
from consumers.topics.editing import add_topic
from consumers.topics.topic import TopicSettings
from models.labels import NEGATIVE, POSITIVE
from service.consuming import build_consumer
from service.retraining.promotion import promote, push
from tests.support.labelling import small_model
from tests.support.stack import HAPPY, empty, kafka_section, outcomes, post, produce, settings_for, step_until
from tests.support.waiting import eventually

BATCH = 10
PARTITIONS = 2


class Watched:
    """A source that tells how many of its polls are not yet committed."""

    def __init__(self, source):
        self.source, self.held = source, []
        self.polled = Event()
        self.after_look_ahead = lambda poll: None

    def poll(self, limit):
        try:
            self.held.append(self.source.poll(limit))
            if len(self.held) > 1:
                self.after_look_ahead(self.held[-1])
            return self.held[-1]
        finally:
            self.polled.set()

    def committed(self):
        del self.held[0]
        self.source.committed()

    def rewind(self):
        self.held.clear()
        self.source.rewind()

    def close(self):
        self.source.close()


class Backlog:
    def __init__(self, settings, monkeypatch):
        self.settings, self.monkeypatch = settings, monkeypatch
        self.store = Store(settings.redis)
        self.servers, self.topic = settings.kafka.bootstrap_servers, settings.kafka.topics[0]
        self.source = Watched(KafkaSource(settings.kafka, lambda: read_positions(self.store)))
        self.consumer = build_consumer(settings, lambda stored: self.source)
        self.expected = (0, 0, 0, 0)

    def send(self, rounds=20):
        """Each round has a post with no id, a new id, an id of the batch before, a tombstone and a fault."""
        for partition in range(PARTITIONS):
            records = [
                record
                for n in range(rounds)
                for record in (post(HAPPY), post(HAPPY, n), post(HAPPY, max(n - 2, 0)), None, b'{"text": "cu')
            ]
            produce(self.servers, self.topic, records, partition)
        self.expected = tuple(PARTITIONS * rounds * each for each in (2, 1, 1, 1))

    def get_ahead(self):
        """Until a batch is held, and the next step will read another while that one commits."""
        step_until(self.consumer, lambda: self.source.held and self.source.held[0].behind)

    def step_with_late_commit(self, commit=Transaction.commit):
        """A step whose commit reaches Redis only after the next poll has returned."""
        polled = self.source.polled

        def late(transaction):
            assert polled.wait(60)
            return commit(transaction)

        polled.clear()
        with self.monkeypatch.context() as patch:
            patch.setattr(self.consumer, "_commit", late)
            return self.consumer.step()

    def finish(self, consumer=None):
        step_until(consumer or self.consumer, self.caught_up, steps=2000)
        assert outcomes(self.store) == self.expected

    def caught_up(self):
        return read_status(self.store, time.time()).caught_up

    def counts(self, topic="all"):
        return summarise(self.store, [topic]).counts[0, :4]


@pytest.fixture(params=["kafka-python", "confluent-kafka"])
def backlog(request, kafka_servers, kafka_topic, redis_url, monkeypatch):
    monkeypatch.setattr("consumers.sources.kafka.BACKLOG_RECORDS", BATCH)
    monkeypatch.setattr("consumers.sources.kafka.IDLE_POLL_SECONDS", 0.1)
    kafka = kafka_section(kafka_servers, kafka_topic(PARTITIONS), client=request.param)
    backlog = Backlog(settings_for(redis_url, kafka=kafka, consumer={"batch_records": BATCH}), monkeypatch)
    with closing(backlog.consumer):
        yield backlog


def test_when_it_says_caught_up_every_record_is_accounted_for_once(backlog):
    backlog.send()
    backlog.get_ahead()
    assert backlog.step_with_late_commit()
    backlog.finish()
    letters = [letter.position for letter in read_dead_letters(backlog.store, 1000)]
    assert sorted(letters) == sorted(
        f"{backlog.topic}/{partition} offset {offset}"
        for partition in range(PARTITIONS)
        for offset in range(4, 100, 5)
    )


def test_a_refusal_drops_the_batch_that_was_read_ahead_too(backlog):
    backlog.send()
    backlog.get_ahead()
    before = outcomes(backlog.store).posts
    add_topic(backlog.store, "love", TopicSettings(rule="love"))
    assert not backlog.step_with_late_commit()
    assert backlog.consumer.step(), "one refusal is enough"
    backlog.finish()
    assert backlog.counts("love").sum() == backlog.counts().sum() - before


@pytest.mark.parametrize("applied", [True, False])
def test_a_commit_with_no_reply_counts_neither_batch_twice(backlog, applied):
    def lose_reply(transaction):
        if applied:
            Transaction.commit(transaction)
        raise Outage("no reply")

    backlog.send()
    backlog.get_ahead()
    with pytest.raises(Outage):
        backlog.step_with_late_commit(lose_reply)
    backlog.finish()


def test_a_failure_while_reading_ahead_keeps_the_commit_and_loses_no_record(backlog):
    def fail(poll):
        backlog.source.after_look_ahead = lambda poll: None
        raise Outage("Kafka went away")

    backlog.send()
    backlog.get_ahead()
    records = outcomes(backlog.store).records + sum(len(c.values) for c in backlog.source.held[0].chunks)
    backlog.source.after_look_ahead = fail
    with pytest.raises(Outage):
        backlog.step_with_late_commit()
    assert outcomes(backlog.store).records == records
    assert backlog.consumer.step(), "it starts from Redis, so nothing is refused"
    backlog.finish()


def test_a_redis_that_is_emptied_between_the_two_batches_is_filled_again(backlog):
    def commit_and_lose_all(transaction):
        accepted = Transaction.commit(transaction)
        empty(backlog.store)
        return accepted

    backlog.send()
    backlog.get_ahead()
    assert backlog.step_with_late_commit(commit_and_lose_all)
    backlog.finish()


def test_a_batch_that_was_scored_ahead_of_a_swap_is_scored_again(backlog):
    model = small_model()  # which finds HAPPY negative
    backlog.monkeypatch.setattr("consumers.pipeline.standby.PATIENCE_SECONDS", 0)
    backlog.send()
    backlog.get_ahead()
    assert backlog.step_with_late_commit()
    before = outcomes(backlog.store).posts
    push(backlog.store, model)
    promote(backlog.store, model.version)
    backlog.consumer.standby.check()
    backlog.finish()
    assert backlog.counts()[[POSITIVE, NEGATIVE]].tolist() == [before, backlog.expected[0] - before]


def test_a_rebalance_met_while_reading_ahead_counts_nothing_twice(backlog):
    rebalanced, stop = Event(), Event()
    backlog.source.after_look_ahead = lambda poll: poll.resumed and rebalanced.set()
    backlog.send(rounds=200)
    backlog.get_ahead()
    with ThreadPoolExecutor(1) as thread:
        other = thread.submit(build_consumer(backlog.settings).run, stop)
        try:
            while not rebalanced.is_set():
                assert backlog.source.held[0].behind, "the backlog ran out before the other member joined"
                time.sleep(0.2)  # or the backlog would be gone too soon
                backlog.step_with_late_commit()
            backlog.finish()
        finally:
            stop.set()
    other.result()


def test_after_a_stop_kafkas_offsets_leave_out_the_batch_that_was_read_ahead(backlog):
    backlog.send()
    backlog.get_ahead()
    assert backlog.step_with_late_commit()
    backlog.consumer.close()
    backlog.source.close = lambda: None
    stored, partitions = read_positions(backlog.store), range(PARTITIONS)
    in_redis = [Position.parse(stored[f"kafka:{backlog.topic}/{n}"]).offset for n in partitions]
    asked = [TopicPartition(backlog.topic, n) for n in partitions]
    with closing(Consumer({"bootstrap.servers": backlog.servers, "group.id": backlog.topic})) as lag_tool:
        eventually(lambda: [at.offset for at in lag_tool.committed(asked)] == in_redis, seconds=20)
    with closing(build_consumer(backlog.settings)) as successor:
        backlog.finish(successor)
