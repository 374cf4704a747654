import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from consumers.outage import Outage
from consumers.store.connection import Store
from consumers.store.dead_letters import read_dead_letters
from consumers.store.transaction import Transaction
from models.errors import MoodwireError
from service.retraining.label_topic import LabelTopic
from service.retraining.labels import Label, add_labels, all_labels
from service.retraining.schedule import read_standing
from tests.support.api import client_of
from tests.support.stack import Stack, empty, kafka_section, post, produce, settings_for

URL = "/api/v1/labels"


@pytest.fixture
def settings(redis_url):
    return settings_for(redis_url)


@pytest.fixture
def api(settings):
    return client_of(settings)


def label(text, name="positive"):
    return {"text": text, "label": name}


def stored(store):
    return {each.text: each.label for each in all_labels(store)}


def test_labels_come_singly_or_many_and_the_latest_for_a_text_wins(api, settings):
    assert api.post(URL, json=label("a")).json()["until_retrain"] == 99
    api.post(URL, json=[label("b c"), label("d", "Neg"), label("d", "neutral")])
    answer = api.post(URL, json={"labels": [label(" b  c", "negative"), label("a")]}).json()
    assert (answer["accepted"], answer["changed"], answer["total"], answer["new"]) == (2, 1, 3, 4)
    assert answer["by_label"] == {"negative": 1, "neutral": 1, "positive": 1}
    assert api.get(URL, params={"limit": 3}).json()["labels"][-1]["text"] == "d"
    assert api.post(f"{URL}/delete", json={"text": "b c"}).json()["by_label"]["negative"] == 0
    store = Store(settings.redis)
    assert stored(store) == {"a": "positive", "d": "neutral"}
    with store.redis() as client:
        assert {client.ttl(key) for key in client.scan_iter(store.key("labels*"))} == {-1}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ([label("fine"), label("x", "happy")], "Label 2 needs a `label` of negative, neutral or positive"),
        (label("x", 1), "not 1"),
        (label(" "), "no `text`"),
        (["text"], "not an object"),
        (label("x" * 100_001), "100,000 characters"),
        ([label("x")] * 10_001, "at most 10,000"),
    ],
)
def test_a_bad_label_is_named_and_none_is_stored(api, body, cause):
    answer = api.post(URL, json=body)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]
    assert api.get(URL).json()["total"] == 0


def test_an_export_keeps_the_text_and_its_csv_runs_no_formula(api):
    api.post(URL, json=label('=1+1 "é"\n😀'))
    api.post(URL, content=json.dumps(label("cut \ud83d")), headers={"Content-Type": "application/json"})
    lines = api.get(f"{URL}/export").text.splitlines()
    assert [json.loads(line)["text"] for line in lines] == ['=1+1 "é"\n😀', "cut "]
    assert "\"'=1+1" in api.get(f"{URL}/export", params={"as": "csv"}).text


def test_writers_at_once_keep_the_tallies_exact(settings):
    store = Store(settings.redis)
    batches = [[Label(str(n), name, 0) for n in range(1500)] for name in ("negative", "positive") * 2]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda batch: add_labels(store, batch), batches))
    names = list(stored(store).values())
    assert len(names) == 1500
    assert read_standing(store).by_label == {n: names.count(n) for n in ("negative", "neutral", "positive")}


def test_suggestions_put_doubtful_posts_first_and_leave_out_the_labelled_and_deleted(api, settings):
    assert api.get(f"{URL}/suggestions", params={"limit": 1}).json()["posts"] == []
    sure, doubtful = "I love this, it is wonderful, amazing", "good food and a bad table"
    texts = [sure, doubtful, f"RT @a: {doubtful}", "already labelled", "soon to be deleted"]
    stack = Stack(settings).feed([post(text, number) for number, text in enumerate(texts, 1)])
    stack.feed([b'{"delete": {"status": {"id_str": "5"}}}'])
    api.post(URL, json=label("already labelled"))
    first, second = api.get(f"{URL}/suggestions").json()["posts"]
    assert (first["text"].endswith(doubtful), second["text"]) == (True, sure)
    assert "seen 2 times" in first["reason"]
    assert api.get(f"{URL}/suggestions", params={"topic": "nothing"}).status_code == 404


def test_no_label_is_lost_between_kafka_and_redis(redis_url, kafka_servers, kafka_topic, monkeypatch):
    topic = kafka_topic(2)
    settings = settings_for(redis_url, kafka=kafka_section(kafka_servers, topic, start="latest"))
    store = Store(settings.redis)
    records = [(b"%d" % n, json.dumps(label(f"text {n}")).encode()) for n in range(50)]
    records += [b"{", b'{"text": "x"}', None, json.dumps([label("text 0", "neutral")]).encode()]
    produce(kafka_servers, topic, records[:50])
    produce(kafka_servers, topic, records[50:])
    add_labels(store, [Label("text 1", "negative", time.time())])
    expected = {f"text {n}": "positive" for n in range(50)} | {"text 0": "neutral", "text 1": "negative"}
    reader = LabelTopic(store, settings.kafka, topic)
    commit = Transaction.commit

    def fail_with_labels(transaction):
        if "labels" in transaction._keys:
            raise Outage("Redis is away")
        return commit(transaction)

    with monkeypatch.context() as patch, pytest.raises(Outage, match="is away"):
        patch.setattr(Transaction, "commit", fail_with_labels)
        while True:
            reader.step()
    reader.drain()
    assert stored(store) == expected
    assert [letter.reason[:11] for letter in read_dead_letters(store)] == ["not a label"] * 2

    empty(store)
    LabelTopic(store, settings.kafka, topic).drain()
    assert stored(store) == expected | {"text 1": "positive"}


def test_a_missing_labels_topic_is_named(redis_url, kafka_servers):
    settings = settings_for(redis_url, kafka=kafka_section(kafka_servers, "unused"))
    with pytest.raises(MoodwireError, match=r"no topic no-such-labels.*retrain\.kafka_topic"):
        LabelTopic(Store(settings.redis), settings.kafka, "no-such-labels").drain()
