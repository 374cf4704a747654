import random
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from confluent_kafka import Producer, TopicPartition
from confluent_kafka.admin import AdminClient

from consumers.backfill.job import Backfill, keep_before_day
from consumers.backfill.replay import FileReplay, KafkaReplay
from consumers.buckets import DAY
from consumers.files.options import FileOptions
from consumers.insights.examples import newest_examples
from consumers.sources.files import FileSource
from consumers.store.backfill import read_progress
from consumers.store.connection import Store
from consumers.store.counts import overlap_name
from consumers.store.positions import read_positions
from consumers.store.topics import read_topic
from consumers.store.totals import first_post_at
from consumers.timeline import summarise
from consumers.topics.editing import add_topic, edit_topic
from consumers.topics.topic import Topic, TopicSettings
from service.consuming import build_consumer, policy_of, proposal_of
from service.filling import fill_from_kafka, keep_filling
from tests.support.stack import (
    ANGRY,
    HAPPY,
    NOON,
    Stack,
    kafka_section,
    outcomes,
    post,
    produce,
    settings_for,
    step_until,
    stored_buckets,
)
from tests.support.waiting import eventually


def posts(count, seed):
    chance = random.Random(seed)
    texts = (
        " ".join([*chance.sample(["acme", "globex", "other"], 2), chance.choice([HAPPY, ANGRY])])
        for _ in range(count)
    )
    return [
        post(text, chance.choice([None, chance.randrange(50)]), NOON - chance.randrange(2 * DAY))
        for text in texts
    ]


def backfill(settings, replay, on_progress=lambda read, left: None):
    return Backfill(Store(settings.redis), replay, proposal_of(settings), policy_of(settings), on_progress)


def read_files(settings, *paths):
    consumer = build_consumer(
        settings, lambda stored: FileSource(paths, FileOptions(), stored, lambda *_: None)
    )
    step_until(consumer, lambda: consumer.metrics.lags == {"files": 0})


def total(store, name):
    return summarise(store, [name]).counts[0, :4].sum()


def test_a_backfill_that_crashes_beside_a_live_consumer_ends_as_if_the_rule_had_always_been_there(
    kafka_servers, kafka_topic, redis_url
):
    topic, sent = kafka_topic(), []
    kafka = kafka_section(kafka_servers, topic)
    settings = settings_for(redis_url, {"acme": "acme"}, kafka=kafka, consumer={"batch_records": 40})
    store, live = Store(settings.redis), build_consumer(settings)

    def send_and_count(records):
        sent.extend(records)
        produce(kafka_servers, topic, records)
        step_until(live, lambda: outcomes(store).records == len(sent))

    def crash(read, left):
        if read:
            raise KeyboardInterrupt

    send_and_count([post("globex deleted later", "gone"), *posts(100, 1)])
    add_topic(store, "globex", TopicSettings(rule="other"))
    send_and_count(posts(50, 2))
    edit_topic(store, "globex", TopicSettings(rule="globex"))
    send_and_count(posts(50, 3))
    with pytest.raises(KeyboardInterrupt):
        backfill(settings, KafkaReplay(settings.kafka), crash).run(["globex"], Event())
    assert read_topic(store, "globex").filling
    job = read_progress(store).job
    send_and_count([*posts(50, 4), b'{"delete": {"status": {"id_str": "gone"}}}'])
    assert backfill(settings, KafkaReplay(settings.kafka)).run(["globex"], Event()) == job
    send_and_count(posts(20, 5))
    live.close()

    always = Stack(settings_for(redis_url, {"acme": "acme", "globex": "globex"})).feed(sent).store
    assert (stored_buckets(store), outcomes(store)) == (stored_buckets(always), outcomes(always))
    assert total(store, overlap_name("globex", "acme")) == total(always, overlap_name("acme", "globex")) > 0
    examples = [example.id for example, _ in newest_examples(store, "globex", range(4), 0, NOON + 1, 1000)]
    assert len(examples) == total(store, "globex") - 1
    assert "gone" not in examples
    assert not read_topic(store, "globex").needs_backfill(first_post_at(store))
    assert (read_progress(store), list(read_positions(store))) == (None, [f"kafka:{topic}/0"])


def test_counts_that_kafka_no_longer_has_are_kept(kafka_servers, kafka_topic, redis_url):
    topic = kafka_topic()
    settings = settings_for(redis_url, kafka=kafka_section(kafka_servers, topic))
    store, live = Store(settings.redis), build_consumer(settings)
    add_topic(store, "brand", TopicSettings(rule="acme"))
    now = int(time.time())
    producer = Producer({"bootstrap.servers": kafka_servers})
    for days, text in [(5, "acme"), (4, "filler"), (2, "acme"), (2, "globex"), (2, "globex")]:
        producer.produce(topic, post(text, at=now - days * DAY), timestamp=(now - days * DAY) * 1000)
    producer.flush()
    step_until(live, lambda: outcomes(store).posts == 5)
    live.close()
    admin = AdminClient({"bootstrap.servers": kafka_servers})
    [deletion] = admin.delete_records([TopicPartition(topic, 0, 1)]).values()
    deletion.result()
    edit_topic(store, "brand", TopicSettings(rule="globex"))
    fill_from_kafka(settings, "brand", Event())
    assert total(store, "brand") == 1 + 2


def test_a_file_is_filled_only_as_far_as_it_was_counted(tmp_path, redis_url):
    settings, path = settings_for(redis_url), tmp_path / "posts.jsonl"
    store = Store(settings.redis)
    path.write_bytes(b"\n".join([post("acme")] * 3))
    read_files(settings, path)
    path.write_bytes(b"\n".join([post("acme")] * 5))
    add_topic(store, "acme", TopicSettings(rule="acme"))
    backfill(settings, FileReplay([path], FileOptions())).run(["acme"], Event())
    assert total(store, "acme") == 3
    read_files(settings, path)
    assert total(store, "acme") == total(store, "all") == 5


def test_counts_from_a_file_that_is_not_at_hand_are_kept(tmp_path, redis_url):
    settings, first, second = settings_for(redis_url), tmp_path / "a.jsonl", tmp_path / "b.jsonl"
    store = Store(settings.redis)
    add_topic(store, "acme", TopicSettings(rule="acme"))
    first.write_bytes(post("acme one"))
    second.write_bytes(post("acme two"))
    read_files(settings, first, second)
    edit_topic(store, "acme", TopicSettings(rule="acme OR globex"))
    backfill(settings, FileReplay([second], FileOptions())).run(["acme"], Event())
    assert total(store, "acme") == 2


@pytest.mark.parametrize(
    ("days", "created", "retained_from", "expected"),
    [([], 9.5, 99, 0), ([5, 6], 5.5, 4, 0), ([5, 6, 8], 1, 6.5, 8), ([5], 5.5, 5.2, 0), ([5], 5.5, 5.7, 6)],
)
def test_the_days_that_are_kept(days, created, retained_from, expected):
    topic = Topic("a", "a", "user", created_at=created * DAY)
    assert (
        keep_before_day(topic, [day * DAY for day in days], lambda t: t >= retained_from * DAY)
        == expected * DAY
    )


def test_filling_waits_for_a_moved_file_and_says_what_is_left_out(redis_url, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("service.filling.CHECK_SECONDS", 0.01)
    monkeypatch.setattr("service.filling.RETRY_SECONDS", 0.01)
    settings, stop = settings_for(redis_url), Event()
    store, earlier, file = Store(settings.redis), tmp_path / "earlier.jsonl", tmp_path / "posts.jsonl"
    earlier.write_bytes(post("acme before"))
    file.write_bytes(post("acme now"))
    read_files(settings, earlier, file)
    moved = file.rename(tmp_path / "moved")
    add_topic(store, "acme", TopicSettings(rule="acme"))
    with ThreadPoolExecutor(1) as thread:
        filling = thread.submit(keep_filling, settings, FileReplay([file], FileOptions()), False, stop)
        try:
            eventually(lambda: filling.done() or "No such file" in caplog.text)
            moved.rename(file)
            eventually(lambda: filling.done() or "left out" in caplog.text)
        finally:
            stop.set()
        filling.result()
    assert summarise(store, ["acme"]).counts.sum() == 1
