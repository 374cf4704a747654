"""Where exactness is impossible, the gap is reported, and no partition stalls or counts a record twice."""

import time
import uuid
from contextlib import ExitStack, closing

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient

from consumers.outage import Outage
from consumers.status import read_status
from consumers.store.connection import Store
from service.consuming import build_consumer
from tests.faults.load import producer_for
from tests.faults.member import CLIENTS
from tests.support.stack import HAPPY, kafka_section, outcomes, post, settings_for
from tests.support.waiting import eventually


class Reader(ExitStack):
    """A topic of one partition, and a consumer that moves only when asked to."""

    def __init__(self, servers, client):
        super().__init__()
        self.kafka, self.topic = servers.kafka, f"{client}-{uuid.uuid4().hex[:8]}"
        self.kafka.create_topic(self.topic)
        self.admin = AdminClient({"bootstrap.servers": self.kafka.bootstrap_servers, "log_level": 0})
        kafka = kafka_section(self.kafka.bootstrap_servers, self.topic, client=client)
        self.settings = settings_for("", kafka=kafka, redis=servers.redis.settings | {"prefix": self.topic})
        self.store = Store(self.settings.redis)

    def start(self, batch_records=20_000):
        section = self.settings.consumer.model_copy(update={"batch_records": batch_records})
        settings = self.settings.model_copy(update={"consumer": section})
        self.consumer = self.enter_context(closing(build_consumer(settings)))
        return self

    def send(self, count):
        """Posts with no id, so that reading one twice would show."""
        producer = producer_for(self.kafka.bootstrap_servers)
        for _ in range(count):
            producer.produce(self.topic, post(HAPPY))
        assert not producer.flush(120)

    def step(self):
        try:
            self.consumer.step()
        except Outage:
            return 0
        return outcomes(self.store).posts

    def drain(self, posts):
        """Returns the gaps' sizes, which the status and the metrics agree on."""
        eventually(lambda: self.step() >= posts and read_status(self.store, time.time()).caught_up)
        assert outcomes(self.store).posts == posts
        sizes = [gap.records for gap in read_status(self.store, time.time()).gaps]
        metrics = {s.name: s.value for metric in self.consumer.metrics.collect() for s in metric.samples}
        assert metrics["moodwire_gaps_total"] == len(sizes)
        assert metrics["moodwire_gap_records_total"] == sum(filter(None, sizes))
        return sizes

    @property
    def log_file(self):
        return self.kafka.folder / "data" / f"{self.topic}-0" / f"{0:020}.log"


@pytest.fixture(params=CLIENTS)
def reader(request, servers):
    with Reader(servers, request.param) as reader:
        yield reader


def test_retention_overtakes_a_running_consumer(reader, caplog):
    reader.send(2)
    reader.start().drain(2)
    with reader.store.redis() as client:
        positions = client.hgetall(reader.store.key("positions"))
        reader.send(10)
        reader.drain(12)
        [deletion] = reader.admin.delete_records([TopicPartition(reader.topic, 0, 9)]).values()
        deletion.result()
        # As a consumer that had stood still at 2 would find it, with nothing fetched ahead.
        client.hset(reader.store.key("positions"), mapping=positions)
        client.hset(reader.store.key("totals"), "posts", 2)
    assert reader.drain(5) == [7]
    assert "retention removed records before they were read (gap: 7 records)" in caplog.text


def test_a_topic_made_again_is_reported_with_what_was_known_to_be_unread(reader):
    reader.send(50)
    reader.start(batch_records=10)
    counted = eventually(reader.step)
    reader.admin.delete_topics([reader.topic])[reader.topic].result()
    eventually(lambda: reader.topic not in reader.admin.list_topics().topics)
    reader.kafka.create_topic(reader.topic)
    reader.send(60)
    assert reader.drain(counted + 60) == [50 - counted]


def test_a_truncated_log_is_read_on_from_the_cut_however_far_it_has_grown_again(servers, caplog):
    """All cases share one restart of the broker."""
    cases = [
        (client, grown, running)
        for client in CLIENTS
        for grown, running in [(3, True), (30, True), (3, False), (30, False)]
    ]
    with ExitStack() as stack:
        readers = [stack.enter_context(Reader(servers, client)) for client, _, _ in cases]
        kept_bytes = []
        for reader, (_, _, running) in zip(readers, cases, strict=True):
            reader.send(5)
            kept_bytes.append(reader.log_file.stat().st_size)
            reader.send(10)
            reader.start().drain(15)
            if not running:
                reader.close()
        servers.kafka.kill()
        for reader, size in zip(readers, kept_bytes, strict=True):
            with reader.log_file.open("r+b") as log:
                log.truncate(size)
        servers.kafka.start()
        found = {}
        for reader, case in zip(readers, cases, strict=True):
            _, grown, running = case
            reader.send(grown)
            found[case] = (reader if running else reader.start()).drain(15 + grown)
    assert found == {case: [10] for case in cases}
    assert caplog.text.count("gone from it (gap: 10 records)") == len(cases)
