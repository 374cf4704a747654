"""Whether a Kafka topic can be read, and what it holds."""

from collections.abc import Iterator

from consumers.formats.fields import Fields
from consumers.kafka.settings import KafkaSettings
from service.doctor.finding import Finding
from service.doctor.records import judge_records
from service.doctor.sampling.sample import take_sample

AREA = "kafka"


def check_topic(kafka: KafkaSettings, topic: str, setting: str, fields: Fields | None) -> Iterator[Finding]:
    """`setting` is what named the topic. With no `fields`, its records are not posts."""
    sample = take_sample(kafka.model_copy(update={"topics": (topic,)}), topic)
    where = f"Kafka at {kafka.bootstrap_servers}"
    if sample is None:
        yield Finding("fault", AREA, f"{where} has no topic {topic}. Create it, or check {setting}.")
        return
    size = f"{sample.partitions:,} partitions and about {sample.held:,} records"
    yield Finding("ok", AREA, f"{where} has the topic {topic}, with {size}.")
    if fields and sample.records:
        yield from judge_records(topic, sample.records, fields)
    elif fields:
        yield Finding(
            "warning", "records", f"No record could be sampled from {topic}. `moodwire ingest` sends some."
        )
