"""Prints how many records a second our set-up of a Kafka client delivers when nothing is done with them."""

import gc
import sys
import time
import uuid

from consumers.kafka.client import connect
from consumers.kafka.settings import KafkaSettings

if __name__ == "__main__":
    servers, topic, library, posts = sys.argv[1:]
    settings = {
        "bootstrap_servers": servers,
        "topics": [topic],
        "client": library,
        "group_id": uuid.uuid4().hex,
    }
    client = connect(KafkaSettings.model_validate(settings))
    while not client.assigned():
        client.poll(0.1, 1)
    for partition in client.assigned():
        client.seek(partition, 0)
    gc.set_threshold(100_000)
    count, began = 0, time.perf_counter()
    while count < int(posts):
        count += sum(len(records.values) for records in client.poll(0.5, 20_000).values())
    print(count / (time.perf_counter() - began))
    client.close()
