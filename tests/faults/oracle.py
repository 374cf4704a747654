"""The count that Redis should hold at any positions, made from Kafka's log without the pipeline.

Only the label of each distinct text comes from Moodwire's code.
"""

import json
import time
from array import array
from collections import Counter, defaultdict
from functools import partial

import numpy as np
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, TopicPartition

from models.text.scanner import tokenise
from tests.faults.load import ABORTED, FIRST_SECOND, MALFORMED, MINUTES, TEXTS
from tests.faults.versions import STEPS

OUTCOMES = ["posts", "duplicates", "skipped", "dead_letters"]
POST, DUPLICATE, SKIPPED, DEAD_LETTER = range(4)
TEXT_NUMBERS = {text: number for number, text in enumerate(TEXTS)}
LABELS = 4


class WrongCounts(AssertionError):
    pass


class Oracle:
    def __init__(self, servers, topic, models):
        self._topic = topic
        self._labels = {model.version: model.score(tokenise(TEXTS)).labels for model in models}
        self._connect = partial(
            Consumer,
            {
                "bootstrap.servers": servers,
                "group.id": "oracle",
                "enable.auto.commit": False,
                "enable.partition.eof": True,
                "isolation.level": "read_uncommitted",  # aborted records are known by their key instead
                "fetch.wait.max.ms": 100,
                "fetch.queue.backoff.ms": 50,
                "reconnect.backoff.max.ms": 500,
                "topic.metadata.refresh.interval.ms": 500,  # to see added partitions
                "log_level": 0,
            },
        )
        self._reader = self._connect()
        self._reached = {}
        self._rows = defaultdict(lambda: array("q"))  # offset, outcome, text and minute of each record
        self._ids = defaultdict(set)

    def close(self):
        self._reader.close()

    def log_ends(self, partitions):
        try:
            return {
                n: self._reader.get_watermark_offsets(TopicPartition(self._topic, n), 5)[1]
                for n in partitions
            }
        except KafkaException:
            # After a fault the client's idea of the partitions' leaders can stay wrong for good.
            self._reader.close()
            self._reader = self._connect()
            self._reader.incremental_assign(
                [TopicPartition(self._topic, *at) for at in self._reached.items()]
            )
            raise

    def check(self, stored):
        self._read_to(stored.eras[-1].ends)
        buckets, totals = self._count(stored.eras)
        if (buckets, totals) != (stored.buckets, stored.totals):
            wrong = sorted((buckets - stored.buckets) + (stored.buckets - buckets))
            shown = {key: (stored.buckets[key], buckets[key]) for key in wrong[:5]}
            raise WrongCounts(
                f"{len(wrong)} counts differ, such as (stored, right) {shown}. "
                f"Stored {stored.totals}, right {totals}. {stored.eras}"
            )

    def _count(self, eras):
        minutes, totals, starts = defaultdict(lambda: np.zeros(MINUTES * LABELS, int)), Counter(), {}
        for era in eras:
            for partition, end in era.ends.items():
                rows = np.frombuffer(self._rows[partition], np.int64).reshape(-1, 4)
                rows = rows[slice(*np.searchsorted(rows[:, 0], [starts.get(partition, 0), end]))]
                totals += Counter(dict(zip(OUTCOMES, np.bincount(rows[:, 1]).tolist(), strict=False)))
                _, _, texts, times = rows[rows[:, 1] == POST].T
                cells = times * LABELS + self._labels[era.model][texts]
                for topic, rule in era.rules.items():
                    matches = np.array([topic == "all" or rule in text.split() for text in TEXTS])
                    minutes[topic] += np.bincount(cells[matches[texts]], minlength=MINUTES * LABELS)
            starts = era.ends
        buckets = Counter()
        for topic, counts in minutes.items():
            for cell, count in enumerate(counts.tolist()):
                second = FIRST_SECOND + cell // LABELS * 60
                for step in STEPS.values():
                    buckets[topic, step, second - second % step, cell % LABELS] += count
        return +buckets, totals + Counter(records=totals.total())

    def _read_to(self, ends):
        for partition in ends.keys() - self._reached.keys():
            self._reached[partition] = 0
            self._reader.incremental_assign([TopicPartition(self._topic, partition, OFFSET_BEGINNING)])
        deadline = time.monotonic() + 120
        while any(self._reached[partition] < end for partition, end in ends.items()):
            assert time.monotonic() < deadline, f"Redis is at {ends}, but the log ends at {self._reached}"
            for message in self._reader.consume(10_000, 0.05):
                partition, offset = message.partition(), message.offset()
                if message.error() is None:
                    self._reached[partition] = offset + 1
                    if message.key() != ABORTED:
                        self._rows[partition].extend((offset, *self._judge(partition, message.value())))
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    self._reached[partition] = offset

    def _judge(self, partition, value):
        if value is None or value in MALFORMED:
            return SKIPPED if value is None else DEAD_LETTER, 0, 0
        post = json.loads(value)
        if "id" in post:
            if post["id"] in self._ids[partition]:
                return DUPLICATE, 0, 0
            self._ids[partition].add(post["id"])
        return POST, TEXT_NUMBERS[post["text"]], (post["created_at"] - FIRST_SECOND) // 60
