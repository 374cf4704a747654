"""A steady, seeded stream in every codec: new posts, posts with no id, repeats, tombstones and rubbish."""

import random
import time
from collections import deque
from itertools import cycle
from threading import Event, Thread

from confluent_kafka import Producer

from tests.support.stack import ANGRY, HAPPY, NOON, PLAIN

BRANDS = ["acme", "globex", "initech", "hooli"]
MOODS = [
    HAPPY,
    ANGRY,
    PLAIN,
    "not bad at all",
    "it is fine I suppose",
    "late again",
    "сегодня хорошая погода",
]
TEXTS = [f"{one} {other} {mood}" for one in ["", *BRANDS] for other in ["", *BRANDS] for mood in MOODS]
MALFORMED = [b'{"text": "cut', b"\xff\xfe\x00", b'{"text": 5}', b"[" * 1500]
ABORTED = b"aborted"  # the key of every record in a transaction that is aborted
CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]
MINUTES = 120
FIRST_SECOND = NOON + 11 * 3600  # so that the posts span midnight
TICK_SECONDS = 0.05


def producer_for(servers, **options):
    fixed = {"enable.idempotence": True, "reconnect.backoff.max.ms": 500, "log_level": 0}
    return Producer({"bootstrap.servers": servers, "queue.buffering.max.messages": 0} | fixed | options)


def invent_post(chance, number=None):
    post_id = "" if number is None else f'"id":"{number}",'
    at = FIRST_SECOND + int(chance.random() * MINUTES * 60)
    return f'{{{post_id}"text":"{chance.choice(TEXTS)}","created_at":{at}}}'.encode()


class Load:
    def __init__(self, servers, topic, partitions, rate, seed):
        self.topic, self.partitions, self.rate = topic, partitions, rate
        # A batch with new ids is also checked against the stored ids, which could hide a wrong position.
        self.with_ids = True
        self.sent = 0
        self._chance = random.Random(seed)
        self._recent = deque(maxlen=5000)
        never_give_up = {"delivery.timeout.ms": 0}
        self._producers = [producer_for(servers, **never_give_up, **{"compression.type": c}) for c in CODECS]
        self._stop = Event()
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def spread_over(self, partitions):
        def known_to(producer):
            return len(producer.list_topics(self.topic, 60).topics[self.topic].partitions)

        while any(known_to(producer) < partitions for producer in self._producers):
            time.sleep(TICK_SECONDS)
        self.partitions = partitions

    def stop(self, patience=0):
        """Returns how many of the records sent Kafka has not confirmed."""
        self._stop.set()
        self._thread.join()
        return sum(producer.flush(patience) for producer in self._producers)

    def _run(self):
        producers, last = cycle(self._producers), time.monotonic()
        while not self._stop.wait(TICK_SECONDS):
            producer, now = next(producers), time.monotonic()
            for _ in range(int(min(now - last, 1) * self.rate)):
                partition, value = self._invent()
                producer.produce(self.topic, value, partition=partition)
                self.sent += 1
            producer.poll(0)
            last = now

    def _invent(self):
        chance = self._chance
        roll, partition = chance.random(), int(chance.random() * self.partitions)
        if roll < 0.01:
            return partition, chance.choice([*MALFORMED, None])
        if roll < 0.3 or not self.with_ids:
            return partition, invent_post(chance)
        if roll < 0.38 and self._recent:
            return chance.choice(self._recent)
        self._recent.append((partition, invent_post(chance, self.sent + 1)))
        return self._recent[-1]
