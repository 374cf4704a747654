"""Real processes, killed in mid-stream, against a count made without the pipeline."""

import json
import os
import random
import signal
import sys
import time
from collections import Counter

from confluent_kafka import Producer

from consumers.status import read_status
from consumers.store.connection import Store
from models.model_file import load_model
from models.text.scanner import tokenise
from service.local.child import Child
from tests.support.stack import (
    ANGRY,
    HAPPY,
    NOON,
    PLAIN,
    environment_of,
    kafka_section,
    outcomes,
    post,
    settings_for,
    stored_buckets,
)
from tests.support.waiting import eventually

BRANDS = ["acme", "globex", "initech"]
MALFORMED = [b'{"text": "cut', b"\xff\xfe\x00", b'{"text": 5}', b"[" * 5000]
KILLS = 3


def invent_records(chance, sent):
    """A hundred more (key, value) pairs: new posts, posts with no id, repeats and rubbish."""
    for _ in range(100):
        number, roll = len(sent), chance.random()
        text = " ".join([*chance.sample(BRANDS, chance.randrange(3)), chance.choice([HAPPY, ANGRY, PLAIN])])
        if roll < 0.05:
            record = str(number), chance.choice(MALFORMED)
        elif roll < 0.2 and sent:
            record = chance.choice(sent)
        else:
            record = (
                str(number),
                post(text, number if roll < 0.6 else None, NOON + chance.randrange(-90_000, 0)),
            )
        sent.append(record)
        yield record


def independent_count(sent):
    posts = [json.loads(value) for _, value in sent if value not in MALFORMED]
    distinct = list({item.get("id", place): item for place, item in enumerate(posts)}.values())
    labels = load_model(None).score(tokenise([item["text"] for item in distinct])).labels.tolist()
    buckets = Counter(
        (topic, step, item["created_at"] // step * step, label)
        for item, label in zip(distinct, labels, strict=True)
        for topic in ["all", *(brand for brand in BRANDS if brand in item["text"].split())]
        for step in (60, 900, 86_400)
    )
    return buckets, (len(distinct), len(posts) - len(distinct), 0, len(sent) - len(posts))


def test_every_bucket_is_exact_with_a_consumer_killed_again_and_again(kafka_servers, kafka_topic, redis_url):
    topic = kafka_topic(4)
    kafka = kafka_section(kafka_servers, topic, session_timeout_seconds=2)
    settings = settings_for(redis_url, {brand: brand for brand in BRANDS}, kafka=kafka)
    store, chance, sent = Store(settings.redis), random.Random(3), []
    producer = Producer({"bootstrap.servers": kafka_servers, "enable.idempotence": True})

    def start():
        return Child([sys.executable, "-m", "service", "consume"], env=os.environ | environment_of(settings))

    def send_until_busy(child):
        """Keeps posts coming until the process has committed some partition's records."""

        def is_busy():
            for key, value in invent_records(chance, sent):
                producer.produce(topic, value, key)
            producer.poll(0)
            beats = read_status(store, time.time()).consumers
            return any(
                f":{child.pid}:" in name and any(lag is not None for lag in beat.lags.values())
                for name, beat in beats.items()
            )

        eventually(is_busy, 120)

    survivor, victim = start(), start()
    try:
        send_until_busy(survivor)
        for _ in range(KILLS):
            send_until_busy(victim)
            time.sleep(chance.random() / 10)
            victim.kill()
            victim = start()
        send_until_busy(victim)
        producer.flush()
        eventually(
            lambda: outcomes(store).records >= len(sent) and read_status(store, time.time()).caught_up, 60
        )
        for child in (survivor, victim):
            child.send_signal(signal.SIGTERM)
        assert [survivor.wait(), victim.wait()] == [0, 0]
    finally:
        survivor.kill()
        victim.kill()
    assert (stored_buckets(store), outcomes(store)) == independent_count(sent)
