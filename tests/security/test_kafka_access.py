"""Each command's work, over TLS, as a user with only the permissions that the docs list."""

import json
import time
from contextlib import closing, suppress
from threading import Event

import pytest

from consumers.files.options import FileOptions
from consumers.kafka.settings import KafkaSettings
from consumers.outage import Outage
from consumers.sources.kafka import KafkaSource
from consumers.store.connection import Store
from consumers.store.labels import read_all_labels
from consumers.topics.editing import add_topic
from consumers.topics.topic import TopicSettings
from models.errors import MoodwireError
from service.consuming import build_consumer
from service.doctor.examination import examine_settings
from service.filling import fill_from_kafka
from service.ingest.files.sending import ingest_file
from service.retraining.label_topic import LabelTopic
from service.retraining.role import retrain_once
from tests.security.documented import kafka_grants
from tests.security.token_server import oauth_settings, token_for, token_server
from tests.support.api import client_of
from tests.support.stack import HAPPY, outcomes, post, produce, settings_for, step_until
from tests.support.waiting import eventually

CLIENTS = ["kafka-python", "confluent-kafka"]


@pytest.fixture
def posts(tmp_path):
    path = tmp_path / "posts.jsonl"
    path.write_bytes(b"\n".join(post(f"acme {HAPPY}", number) for number in range(30)))
    return path


def using(settings, access, topic, client):
    kafka = KafkaSettings(**access, topics=[topic], group_id=topic, client=client)
    return settings.model_copy(update={"kafka": kafka})


def consume_thirty(settings):
    with closing(build_consumer(settings)) as consumer:
        step_until(consumer, lambda: outcomes(Store(settings.redis)).posts == 30)


@pytest.mark.parametrize("client", CLIENTS)
def test_scram_users_ingest_consume_and_backfill_with_their_documented_grants(
    broker, redis_url, posts, client
):
    topic, base = f"new-{client}-{time.time_ns()}", settings_for(redis_url)

    def as_user_of(role):
        return using(base, broker.scram_user(kafka_grants(role, topic, topic)), topic, client)

    for role in ("ingest, to a new topic", "ingest"):
        assert ingest_file(posts, FileOptions(), as_user_of(role), topic).posts == 30
    consumer = as_user_of("consume")
    consume_thirty(consumer)
    findings = list(examine_settings(consumer, "consume", 120))
    assert "fault" not in {finding.level for finding in findings}, findings
    add_topic(Store(base.redis), "acme", TopicSettings(rule="acme"))
    fill_from_kafka(as_user_of("topics backfill"), "acme", Event())
    assert client_of(base).get("/api/v1/topics/acme/summary").json()["total"] == 30


def test_the_label_topic_is_read_with_its_documented_grants(broker, redis_url):
    topic = broker.topic()
    base = settings_for(redis_url, retrain={"kafka_topic": topic})
    store = Store(base.redis)

    def label_as_user_of(role):
        produce(broker.plain, topic, [json.dumps({"text": role, "label": "neutral"}).encode()])
        return using(base, broker.scram_user(kafka_grants(role, "", topic, topic)), topic, CLIENTS[0])

    LabelTopic(store, label_as_user_of("retrain").kafka, topic).drain()
    retrain_once(label_as_user_of("retrain --once"))
    assert len(read_all_labels(store)) == 2


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("way", ["client certificate", "token endpoint"])
def test_other_ways_to_sign_in_serve_ingest_and_consume(broker, redis_url, posts, client, way):
    topic = broker.topic()
    with token_server() as tokens:
        user, access = "certified", broker.with_certificate()
        if way == "token endpoint":
            user, access = topic, broker.over_sasl(**oauth_settings(tokens, topic))
        broker.allow(user, kafka_grants("ingest", topic) + kafka_grants("consume", topic, topic))
        settings = using(settings_for(redis_url), access, topic, client)
        ingest_file(posts, FileOptions(), settings, topic)
        consume_thirty(settings)
    assert tokens.forms == [{"grant_type": ["client_credentials"], "scope": ["kafka"]}] * (user == topic)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_consumer_goes_on_with_a_replaced_token_file_after_its_first_token_ends(broker, tmp_path, client):
    topic, file, seen = broker.topic(), tmp_path / "token", []
    broker.allow(topic, kafka_grants("consume", topic, topic))
    file.touch()
    access = broker.over_sasl(sasl_mechanism="OAUTHBEARER", oauth_token_file=file)

    def read():
        with suppress(Outage):
            seen.extend(value for chunk in source.poll(10).chunks for value in chunk.values)
        return seen

    kafka = KafkaSettings(**access, topics=[topic], group_id=topic, client=client)
    for seconds in 5, 30:  # on a busy machine the short one may end before it is used
        file.write_text(token_for(topic, seconds) + "\n")
        ends_at, source = time.monotonic() + seconds, KafkaSource(kafka, dict)
        with suppress(MoodwireError):
            source.poll(10)
            break
        source.close()
    else:
        pytest.fail("could not sign in with the first token")
    with closing(source):
        file.write_text(token_for(topic))
        eventually(lambda: read() or time.monotonic() > ends_at + 0.5)
        produce(broker.plain, topic, [b"later"])
        assert eventually(read) == [b"later"]


@pytest.mark.parametrize("client", CLIENTS)
def test_a_consumer_that_could_create_its_topic_does_not(broker, client):
    topic = f"absent-{time.time_ns()}"
    with closing(
        KafkaSource(KafkaSettings(bootstrap_servers=broker.plain, topics=[topic], client=client), dict)
    ) as source:
        assert all("has no topic" in source.poll(10).problem for _ in range(3))
    with broker.admin() as admin:
        assert topic not in admin.list_topics()
