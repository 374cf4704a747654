"""A consumer and a store of a test's own, on the shared servers."""

import json
import uuid
from collections import Counter

from kafka import KafkaProducer

from consumers.buckets import STORED_STEPS
from consumers.sources.source import Chunk, Poll
from consumers.store.connection import Store
from consumers.store.totals import read_totals
from service.consuming import build_consumer
from service.settings import Settings

NOON = 1_767_268_800  # 2026-01-01T12:00:00Z
HAPPY, ANGRY, PLAIN = (
    "I love this, it is wonderful",
    "this is terrible, I hate it",
    "the meeting is on Tuesday",
)


def settings_for(redis_url, topics=None, **sections):
    """Settings with a key prefix that no other test has. `topics` maps names to rules, or to tables."""
    tables = {
        name: {"rule": rule} if isinstance(rule, str) else rule for name, rule in (topics or {}).items()
    }
    redis = {"url": redis_url, "prefix": f"test-{uuid.uuid4().hex[:12]}"}
    return Settings(
        **{"redis": redis, "topics": tables, "api": {"port": 0}, "metrics": {"port": 0}} | sections
    )


def kafka_section(servers, topic, **more):
    return {"bootstrap_servers": servers, "topics": [topic], "group_id": topic} | more


def environment_of(settings):
    """The same settings, for a `moodwire` process."""
    sections = settings.model_dump(mode="json", exclude_defaults=True)
    sections["redis"]["url"] = settings.redis.url.get_secret_value()
    return {f"MOODWIRE_{name.upper()}": json.dumps(section) for name, section in sections.items()}


def post(text, id=None, at=NOON, **more):
    return json.dumps(
        {"text": text, "created_at": at} | ({} if id is None else {"id": str(id)}) | more
    ).encode()


def produce(servers, topic, values, partition=None, **options):
    """Values are bytes or (key, bytes)."""
    producer = KafkaProducer(bootstrap_servers=servers, linger_ms=20, batch_size=200_000, **options)
    pairs = (value if isinstance(value, tuple) else (b"key", value) for value in values)
    sent = [producer.send(topic, value, key=key, partition=partition) for key, value in pairs]
    producer.flush()
    producer.close()
    for record in sent:
        record.get()  # a refusal would otherwise show only as a wait that never ends


class ListSource:
    """One partition that is a Python list, for tests that are not about Kafka."""

    def __init__(self, records, stored_positions):
        self.records, self.stored_positions = records, stored_positions

    def poll(self, limit):
        start = self.stored_positions().get("list")
        rows = range(int(start or 0), min(int(start or 0) + limit, len(self.records)))
        values = self.records[rows.start : rows.stop]
        chunk = Chunk("list", start, str(rows.stop), "list", "row", values, rows, [NOON * 1000] * len(rows))
        return Poll([chunk], {"list": len(self.records) - rows.stop}, ["list"])

    def committed(self):
        pass

    rewind = close = committed


class Stack:
    """`feed(records)` runs them through the real pipeline into Redis."""

    def __init__(self, settings):
        self.settings = settings
        self.store = Store(settings.redis)
        self.records = []
        self.consumer = self.new_consumer()

    def new_consumer(self):
        return build_consumer(self.settings, lambda stored: ListSource(self.records, stored))

    def feed(self, records=()):
        self.records += records
        while not self.consumer.step() or self.consumer.metrics.lags["list"]:
            pass
        return self


def step_until(consumer, done, steps=200):
    for _ in range(steps):
        consumer.step()
        if done():
            return
    raise AssertionError(f"not done after {steps} steps")


def outcomes(store):
    return read_totals(store)[0]


def stored_buckets(store):
    """{(topic, step in seconds, start, label number): posts}, read as docs/redis.md says."""
    steps = {name: seconds for seconds, name in STORED_STEPS.items()}
    found = Counter()
    with store.redis() as client:
        for key in client.scan_iter(store.key("counts:*"), count=10_000):
            _, step, _, topic = key.decode().removeprefix(store.key("")).split(":", 3)
            for start, counts in client.hgetall(key).items():
                for label, count in enumerate(json.loads(counts)[:4]):
                    found[topic, steps[step], int(start), label] = count
    return +found


def empty(store):
    """As if Redis had lost everything, for this store alone."""
    with store.redis() as client:
        client.unlink(*client.scan_iter(store.key("*"), count=10_000))
