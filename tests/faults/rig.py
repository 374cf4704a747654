"""One round: a new topic under load, consumers of both libraries, and waves of faults, each checked."""

import dataclasses
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from confluent_kafka import KafkaException

from consumers.outage import Outage
from consumers.status import read_status
from consumers.store.positions import read_positions
from consumers.topics.editing import add_topic
from consumers.topics.topic import TopicSettings
from models.model_file import dump_model, load_model, parse_model
from service.local.kafka import LocalKafka
from tests.faults.load import BRANDS, Load
from tests.faults.member import CLIENTS, Member, compile_kernels
from tests.faults.oracle import Oracle
from tests.faults.redis_group import RedisGroup, running_group
from tests.faults.versions import NotingStore, offsets_of
from tests.support.stack import kafka_section, settings_for
from tests.support.waiting import eventually

PARTITIONS = 4
TOPICS = ["first", "second"]
PATIENCE_SECONDS = 120


class Servers(NamedTuple):
    kafka: LocalKafka
    redis: RedisGroup
    folder: Path


@contextmanager
def running_servers(folder):
    hurried = {"broker.session.timeout.ms": "2000", "log.cleaner.backoff.ms": "500"}
    kafka = LocalKafka(folder / "kafka", extra_properties=hurried)
    with running_group(folder) as redis:
        try:
            with ThreadPoolExecutor() as threads:
                starting = threads.submit(kafka.start)
                compile_kernels(redis.master.url)
            yield Servers(starting.result(), redis, folder)
        finally:
            kafka.kill()


@cache
def two_models():
    """The shipped one, and one that leans negative so far that the counts show which was used."""
    shipped = load_model(None)
    leaning = dataclasses.replace(shipped, blend=dataclasses.replace(shipped.blend, biases=(3.0, 0.0, 0.0)))
    return [shipped, parse_model(dump_model(leaning), "the second model")]


def patiently(action):
    """The action's first true result, waiting out any server that is away."""

    def attempt():
        try:
            return action()
        except Outage, KafkaException:
            return None

    return eventually(attempt, PATIENCE_SECONDS)


class Rig(ExitStack):
    def __init__(self, servers, seed, rate, module="service", **kafka):
        super().__init__()
        self.kafka, self.redis, self.folder = servers
        self.chance, self.module, self.rate = random.Random(seed), module, rate
        self.topic = f"faults-{uuid.uuid4().hex[:12]}"
        kafka = kafka_section(
            self.kafka.bootstrap_servers, self.topic, **{"session_timeout_seconds": 2} | kafka
        )
        self.settings = settings_for("", kafka=kafka, redis=self.redis.settings, logs={"format": "json"})
        self.store = NotingStore(self.settings.redis)
        self.members = []
        self.sent_in_transactions = 0

    def __enter__(self):
        with ExitStack() as stack:
            stack.callback(lambda: [member.kill() for member in self.members])
            self.redis.master.client.flushall()
            for name, brand in zip(TOPICS, BRANDS, strict=False):
                add_topic(self.store, name, TopicSettings(rule=brand))
            self.kafka.create_topic(self.topic, PARTITIONS)
            for client in CLIENTS:
                self.start_member(client)
            servers = self.kafka.bootstrap_servers
            self.oracle = Oracle(servers, self.topic, two_models())
            stack.callback(self.oracle.close)
            self.load = Load(servers, self.topic, PARTITIONS, self.rate, self.chance.random())
            stack.callback(self.load.stop)
            self.settle()
            self.push(stack.pop_all())
        return self

    def start_member(self, client):
        self.members.append(Member(self.settings, client, self.folder, self.module))

    def wave(self, *faults, with_ids=True):
        """The faults together; then everything must flow again, and every count be right."""
        self.load.with_ids = with_ids
        with ThreadPoolExecutor(len(faults)) as threads:
            for running in [threads.submit(f, self, random.Random(self.chance.random())) for f in faults]:
                running.result()
        self.settle()

    def settle(self):
        self.await_members()
        self.await_flow()
        self.redis.await_replica()
        return self.check()

    def await_members(self):
        now = time.time()
        patiently(lambda: all([member.is_reading(self.store, now) for member in self.members]))  # noqa: C419

    def await_flow(self):
        """Until every partition is counted up to where its log ends now. Slow will do; stalled won't."""
        ends = patiently(lambda: self.oracle.log_ends(range(self.load.partitions)))

        def left():
            offsets = offsets_of(read_positions(self.store))
            return [max(end - offsets.get(partition, 0), 0) for partition, end in ends.items()]

        last = patiently(left)
        while any(last):
            last = patiently(lambda last=last: (now := left()) != last and now)

    def check(self):
        stored = patiently(self.store.read_all)
        self.oracle.check(stored)
        return stored

    def finish(self):
        """Every record that Kafka confirmed is accounted for, with no gap. Returns the totals."""
        # 0, unless a broker's fault has stalled one of the load's producers for good.
        unconfirmed = self.load.stop(PATIENCE_SECONDS)
        self.await_flow()
        patiently(lambda: read_status(self.store, time.time()).caught_up)
        assert [member.stop() for member in self.members] == [0] * len(self.members)
        totals = self.check().totals
        sent = self.load.sent + self.sent_in_transactions
        assert sent - unconfirmed <= totals["records"] <= sent, (sent, unconfirmed, totals)
        assert not read_status(self.store, time.time()).gaps
        return totals
