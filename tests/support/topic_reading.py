"""What a Kafka topic holds, read with a plain client."""

from contextlib import closing

from kafka import KafkaConsumer, TopicPartition


def read_topic(servers, topic):
    with closing(KafkaConsumer(bootstrap_servers=servers, fetch_max_wait_ms=10)) as consumer:
        partitions = [TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)]
        consumer.assign(partitions)
        consumer.seek_to_beginning()
        total, records = sum(consumer.end_offsets(partitions).values()), []
        while len(records) < total:
            records += [record for run in consumer.poll(200, 100_000).values() for record in run]
        return records
