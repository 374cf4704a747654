"""Kafka to Redis as a tuned loop: confluent-kafka batches, orjson, fastText, a Redis pipeline."""

import gc
import sys
import uuid

import fasttext
import orjson
from confluent_kafka import Consumer
from stream_job import Counts

servers, topic, redis_url, topics_json, model_path = sys.argv[1:]
counts = Counts(redis_url, topics_json)
model = fasttext.load_model(model_path)
consumer = Consumer(
    {
        "bootstrap.servers": servers,
        "group.id": uuid.uuid4().hex,
        "auto.offset.reset": "earliest",
        "enable.auto.commit": False,
        "fetch.queue.backoff.ms": 10,
    }
)
consumer.subscribe([topic])
gc.freeze()
gc.set_threshold(100_000)
while True:
    if posts := [orjson.loads(message.value()) for message in consumer.consume(10_000, 0.1)]:
        texts = [post["text"].lower().replace("\n", " ") for post in posts]
        labels, _ = model.predict(texts)
        counts.add(
            [
                (text, post["created_at"], label[0])
                for text, post, label in zip(texts, posts, labels, strict=True)
            ]
        )
        consumer.commit(asynchronous=True)
