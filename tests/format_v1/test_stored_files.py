"""What format version 1 stored opens in this release. If one of these fails, mend the code, not the files."""

import json
import re
from collections import Counter
from contextlib import closing
from functools import partial

import pytest
from typer.testing import CliRunner

from benchmarks.alert_speed import write_lag
from consumers.files.options import FileOptions
from consumers.kafka.client import connect
from consumers.sources.files import FileSource
from consumers.store.connection import Store
from service.alerting.alerter import Alerter
from service.cli.app import app
from service.consuming import build_consumer
from tests.format_v1 import story
from tests.support.api import client_of
from tests.support.redis_dump import load_keys, read_dump
from tests.support.stack import (
    environment_of,
    kafka_section,
    outcomes,
    post,
    produce,
    settings_for,
    step_until,
)

POSTS = 14 * story.MINUTES
END = story.START + 60 * story.MINUTES


def opened(redis_url, keys=None, **sections):
    # Examples are as old as the dump, so they are told to last.
    settings = settings_for(redis_url, model={"path": story.MODEL}, examples={"days": 36_500}, **sections)
    prefix = f"{{{settings.redis.prefix}}}:v1:"
    load_keys(Store(settings.redis), keys or read_dump(story.DUMP), lambda name: prefix + name)
    return settings


def reader(settings):
    client = client_of(settings)
    return lambda path, **query: client.get(f"/api/v1/{path}", params=query).raise_for_status().json()


@pytest.fixture(scope="module")
def dumped(redis_url):
    return reader(opened(redis_url))


@pytest.fixture(scope="module")
def restored(redis_url):
    settings = settings_for(redis_url)
    result = CliRunner().invoke(app, ["restore", str(story.BACKUP)], env=environment_of(settings))
    assert result.exit_code == 0, result.exception
    return reader(settings)


@pytest.fixture(params=["dumped", "restored"])
def either(request):
    return request.getfixturevalue(request.param)


def test_the_model_scores_as_it_did():
    texts, probabilities = zip(*json.loads(story.SCORES.read_text(encoding="utf-8")), strict=True)
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    result = CliRunner().invoke(app, ["score", "--model", str(story.MODEL)], input=lines)
    scored = [json.loads(line)["probabilities"] for line in result.stdout.splitlines()]
    assert scored == [
        pytest.approx(dict(zip(story.PHRASES, row, strict=True)), abs=1e-3) for row in probabilities
    ]


@pytest.mark.parametrize("topic", ["all", "acme", "zenith"])
def test_counts_are_those_of_the_posts(dumped, topic):
    matching = [(label, each) for label, each in story.posts() if topic == "all" or topic in each["text"]]
    summary = dumped(f"topics/{topic}/summary")
    assert Counter({label: summary[label] for label in story.PHRASES}) == Counter(
        label for label, _ in matching
    )
    for step, seconds in {"minute": 60, "hour": 3600}.items():
        negative = Counter(each["created_at"] // seconds for label, each in matching if label == "negative")
        points = dumped(f"topics/{topic}/series", step=step)["points"]
        buckets = range(story.START // seconds, END // seconds)
        assert [point["negative"] for point in points] == [negative[bucket] for bucket in buckets]


def test_totals_dead_letters_examples_and_authors_are_there(dumped):
    status = dumped("status")
    assert [status[name] for name in ("records", "posts", "duplicates", "dead_letters")] == [
        POSTS + 2,
        POSTS,
        1,
        1,
    ]
    assert "{not json" in json.dumps(dumped("dead-letters"))
    negative = {each["id"]: each["text"] for label, each in story.posts() if label == "negative"}
    examples = dumped("topics/acme/examples", label="negative", order="newest")["posts"]
    assert examples
    assert all(example["text"] == negative[example["id"]] for example in examples)
    assert dumped("topics/all/authors")["authors"] == pytest.approx(40, abs=2)


def test_topics_campaigns_and_labels_are_there(either):
    assert {topic["name"]: topic["rule"] for topic in either("topics")["topics"]} == {"all": ""} | story.RULES
    [campaign] = either("campaigns")["campaigns"]
    assert campaign.items() >= (story.CAMPAIGN | {"from": "2026-01-01T15:00:00+01:00"}).items()
    labels = either("labels", limit=100)
    assert (labels["total"], labels["new"]) == (len(story.LABELS), 0)
    assert {each["text"]: each["label"] for each in labels["labels"]} == {
        each["text"]: each["label"] for each in story.LABELS
    }


def test_models_and_their_history_are_there(either):
    models = either("models")
    active, base = models["versions"]
    assert (active["origin"], active["active"], active["labels"]) == ("adapted", True, len(story.LABELS))
    assert models["previous"] == models["base"] == base["version"] == active["base"]
    assert [each["version"] for each in models["decisions"] + models["swaps"]] == [active["version"]] * 2


def test_alerts_and_silences_are_there(either):
    [alert] = either("alerts", topic="acme")["alerts"]
    assert (alert["kind"], alert["state"]) == ("sentiment", "resolved")
    assert "2026-01-01T14:30" <= alert["fired_at"] < "2026-01-01T14:50"
    assert [(each["topic"], each["reason"]) for each in either("silences")["silences"]] == [
        ("zenith", "Planned work")
    ]


def test_the_alerter_goes_on_from_its_saved_state(redis_url):
    settings = opened(redis_url)
    before = reader(settings)("alerts")["alerts"]
    write_lag(Store(settings.redis), END + 75, 0, "0")
    Alerter(Store(settings.redis), settings.alerts).turn(END + 75)
    assert reader(settings)("alerts")["alerts"] == before


def test_a_grown_file_resumes_after_what_was_counted(redis_url, tmp_path):
    settings, (_, old) = opened(redis_url), story.records()
    store = Store(settings.redis)
    (file := tmp_path / "grown.jsonl").write_bytes(b"\n".join([*old, old[0], post("acme", "new", END), b""]))
    source = partial(FileSource, [file], FileOptions(), on_progress=lambda *_: None)
    with closing(build_consumer(settings, source)) as consumer:
        step_until(consumer, lambda: outcomes(store).posts > POSTS)
    assert outcomes(store) == (POSTS + 1, 2, 0, 1)


def test_a_kafka_consumer_resumes_at_its_position_and_knows_the_ids(redis_url, kafka_servers, kafka_topic):
    topic, (old, _) = kafka_topic(), story.records()
    produce(kafka_servers, topic, [*old, old[1], post("acme", "new", END)])
    kafka = kafka_section(kafka_servers, topic)
    with closing(connect(settings_for(redis_url, kafka=kafka).kafka)) as client:
        topic_id = client.facts(topic).id
    settings = opened(redis_url, moved_to(read_dump(story.DUMP), topic, topic_id), kafka=kafka)
    store = Store(settings.redis)
    with closing(build_consumer(settings)) as consumer:
        step_until(consumer, lambda: outcomes(store).posts > POSTS)
    assert outcomes(store) == (POSTS + 1, 2, 0, 1)
    read = reader(settings)
    assert (read("topics/acme/summary")["total"], read("status")["gaps"]) == (12 * story.MINUTES + 1, [])


def moved_to(keys, topic, topic_id):
    """A topic can't be made again with its id, so the dump is given the new one's name and id."""

    def renamed(name):
        return re.sub(r"test-[0-9a-f]{12}", topic, name)

    for name, (kind, value, _) in keys.items():
        for field in list(value) if kind == "hash" else ():
            if (new := renamed(field.decode()).encode()) != field:
                value[new] = value.pop(field)
                if name == "positions":
                    value[new] = re.sub(rb"@[^@]*", b"@" + topic_id.encode(), value[new], count=1)
    return {renamed(name): stored for name, stored in keys.items()}
