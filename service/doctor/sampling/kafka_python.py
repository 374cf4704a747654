"""Sampling, on kafka-python."""

import time
from contextlib import closing

from kafka import KafkaConsumer, TopicPartition

from consumers.kafka.kafka_python import REQUEST_MS, admin_client, kafka_errors, topic_facts
from consumers.kafka.settings import KafkaSettings, connection_options
from service.doctor.sampling.sample import READ_SECONDS, Record, Sample, newest_offsets, sample_of


def take_sample(settings: KafkaSettings, topic: str) -> Sample | None:
    shared = {"client_id": "moodwire-doctor", "bootstrap_timeout_ms": REQUEST_MS} | connection_options(
        settings
    )
    fixed = {
        "group_id": settings.group_id,
        "enable_auto_commit": False,
        "auto_offset_reset": "earliest",
        "isolation_level": "read_committed",
        "allow_auto_create_topics": False,
    }
    with kafka_errors(settings):
        with closing(admin_client(shared)) as admin:
            facts = topic_facts(admin, topic)
        if facts is None:
            return None
        everyone = [TopicPartition(topic, number) for number in range(facts.partitions)]
        with closing(KafkaConsumer(**shared | fixed)) as consumer:
            consumer.committed(everyone[0], timeout_ms=2 * REQUEST_MS)
            firsts = consumer.beginning_offsets(everyone, REQUEST_MS)
            ends = consumer.end_offsets(everyone, REQUEST_MS)
            bounds = {each.partition: (firsts[each], ends[each]) for each in everyone}
            return sample_of(bounds, _read(consumer, topic, newest_offsets(bounds)))


def _read(consumer: KafkaConsumer, topic: str, wanted: dict[int, range]) -> list[Record]:
    places = {TopicPartition(topic, number): offsets for number, offsets in wanted.items()}
    consumer.assign(list(places))
    for partition, offsets in places.items():
        consumer.seek(partition, offsets.start)
    records: list[Record] = []
    deadline = time.monotonic() + READ_SECONDS
    while time.monotonic() < deadline and any(consumer.position(p) < o.stop for p, o in places.items()):
        for partition, polled in consumer.poll(timeout_ms=200).items():
            records += [
                Record(each.partition, each.offset, each.key, each.value)
                for each in polled
                if each.offset in places[partition]
            ]
    return records
