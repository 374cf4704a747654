import json
import socket
from contextlib import closing

import pytest
from kafka import KafkaAdminClient
from typer.testing import CliRunner

from consumers.formats.fields import Fields
from consumers.store.config import read_config
from consumers.store.connection import Store
from service.cli.app import app
from service.doctor.records import judge_records
from service.doctor.sampling.sample import Record
from service.local.redis import LocalRedis
from service.local.server import free_port
from tests.support.stack import HAPPY, Stack, environment_of, kafka_section, post, produce, settings_for

CLIENTS = ["kafka-python", "confluent-kafka"]


def doctor(settings, *arguments):
    done = CliRunner().invoke(app, ["doctor", "--timeout", "120", *arguments], env=environment_of(settings))
    assert done.exit_code == any(line.startswith("fault") for line in done.stdout.splitlines()), done.output
    return done


def judged(values, key=b"key", **fields):
    records = [Record(0, offset, key, value) for offset, value in enumerate(values)]
    return "\n".join(map(str, judge_records("tweets", records, Fields(**fields))))


@pytest.mark.parametrize("client", CLIENTS)
def test_a_sound_set_up_passes_and_is_left_as_it_was(kafka_servers, kafka_topic, redis_url, client):
    topic = kafka_topic(2)
    produce(kafka_servers, topic, [b"old \x00"] * 5 + [post(HAPPY, number) for number in range(500)])
    settings = settings_for(redis_url, kafka=kafka_section(kafka_servers, topic, client=client))
    done = doctor(settings)
    assert done.exit_code == 0
    assert "2 partitions and about 505 records" in done.stdout
    assert "500 posts, 0 to skip and 0 unreadable. Keys found: text, created_at, id." in done.stdout
    with Store(settings.redis).redis() as redis:
        assert not redis.keys(f"*{settings.redis.prefix}*")
    with closing(KafkaAdminClient(bootstrap_servers=kafka_servers)) as admin:
        assert topic not in str(admin.list_groups())


@pytest.mark.parametrize("client", CLIENTS)
def test_a_missing_topic_is_a_fault_and_an_empty_one_a_warning(kafka_servers, kafka_topic, redis_url, client):
    empty = kafka_topic()
    kafka = kafka_section(kafka_servers, empty, client=client, topics=[empty, f"{empty}-not"])
    done = doctor(settings_for(redis_url, kafka=kafka))
    assert done.exit_code == 1
    assert f"has no topic {empty}-not. Create it" in done.stdout
    assert f"warning  records   No record could be sampled from {empty}." in done.stdout


def test_servers_that_never_answer_are_faults_at_the_time_limit():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        done = doctor(
            settings_for(f"redis://{address}", kafka={"bootstrap_servers": address}), "--timeout", "1"
        )
    assert done.stdout.count("did not finish in 1 s") == 2


def test_a_redis_that_is_away_is_named_without_its_password():
    address = f"127.0.0.1:{free_port()}"
    done = doctor(settings_for(f"redis://:s3cret%2F@{address}"), "--role", "serve")
    assert f"fault    redis     Redis at {address} is not available" in done.stdout
    assert "s3cret" not in done.output and "kafka" not in done.stdout


def test_an_unfit_redis_gets_a_remedy_for_each_fault(tmp_path):
    unfit = ["--maxmemory-policy", "allkeys-lru", "--appendonly", "no", "--user", "default", "on", "nopass"]
    with LocalRedis(tmp_path, extra_args=[*unfit, "~*", "+@all", "-lrem"]) as redis:
        report = doctor(settings_for(redis.url), "--role", "alert").stdout
    assert "Set maxmemory-policy to noeviction" in report and "Set appendonly to yes" in report
    assert "fault    redis     To run `alert` as this user, add +lrem to its ACL." in report


def test_damaged_models_a_bad_rule_and_an_open_address_are_faults(redis_url, tmp_path):
    stack = Stack(settings_for(redis_url)).feed()
    with stack.store.redis() as redis:
        redis.set(stack.store.key(f"model:{read_config(stack.store).model}"), "damaged")
    (model := tmp_path / "own.model").write_text("no model")
    settings = settings_for(redis_url, {"acme": "(acme"}, model={"path": model}, api={"host": "0.0.0.0"})
    report = doctor(settings.model_copy(update={"redis": stack.settings.redis}), "--role", "serve").stdout
    assert report.count("fault    settings") == report.count("fault    model") == 2
    assert "Consumers running: 1" in report


def test_an_unknown_setting_is_a_fault_that_names_the_nearest():
    done = CliRunner().invoke(app, ["doctor"], env={"MOODWIRE_KAFKA__TOPCS": "a"})
    assert done.exit_code == 1 and "the nearest is kafka.topics" in done.stdout


@pytest.mark.parametrize(
    ("record", "name"),
    [(b"\0\0\0\0\x07\x0ahello", "Schema Registry framing"), (b"Obj\x01\x04", "an Avro container")],
)
def test_avro_is_named_with_its_remedy(record, name):
    report = judged([record] * 3)
    assert f"fault    records   3 would be dead letters, as at tweets/0 offset 2: {name}" in report
    assert "as plain JSON" in report


def test_json_of_another_shape_shows_its_keys_until_the_fields_are_set():
    records = [json.dumps({"body": "hi", "uid": 1, "at": 1_767_268_800, "\x1b[2J": 0}).encode()]
    report = judged(records)
    assert "fault" in report and "Keys found: body, uid, at" in report and "\x1b" not in report
    assert "set fields.id" in judged(records, text="body") and "set fields.time" in judged(
        records, text="body"
    )
    assert len(judged(records, text="body", id="uid", time="at").splitlines()) == 1


def test_unkeyed_records_and_a_few_bad_ones_are_warnings():
    report = judged([post(HAPPY, 1), post(HAPPY, 2), b"{broken", None], key=None)
    assert "warning  records   2 records of tweets are unkeyed" in report
    assert "warning  records   1 would be dead letters" in report
