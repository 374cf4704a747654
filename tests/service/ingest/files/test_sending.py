import io
import json
import os
import subprocess
import sys
import uuid
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from zlib import crc32

import numpy as np
import pytest
from kafka import KafkaAdminClient
from typer.testing import CliRunner

from consumers.files.options import FileOptions
from consumers.formats.decoder import Decoder
from consumers.formats.fields import Fields
from models.errors import MoodwireError
from service.cli.app import app
from service.ingest.files.pace import Pace
from service.ingest.files.sending import ingest_file
from service.settings import Settings
from tests.support.live_servers import skeet
from tests.support.topic_reading import read_topic

both_clients = pytest.mark.parametrize("client", ["kafka-python", "confluent-kafka"])


@pytest.fixture
def ingest(kafka_servers, tmp_path, monkeypatch):
    """Ingests lines into a topic that does not exist yet. Gives the report and the topic's records."""
    monkeypatch.setattr("service.ingest.row_ids.user_state_path", lambda _: tmp_path / "state")

    def run(
        lines, name="posts.jsonl", client="kafka-python", partitions=1, topic=None, speed=None, **options
    ):
        text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
        path = tmp_path / name if name else Path("-")
        if name:
            path.write_text(text)
        else:
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode()))))
        topic = topic or f"test-{uuid.uuid4().hex}"
        kafka = {"bootstrap_servers": kafka_servers, "client": client}
        settings = Settings(kafka=kafka, fields=options.pop("fields", {}), ingest={"partitions": partitions})
        return ingest_file(path, FileOptions(**options), settings, topic, speed), read_topic(
            kafka_servers, topic
        )

    return run


def decode(records, **fields):
    return Decoder(Fields(**fields)).decode([record.value for record in records])


def ids_of(result):
    return decode(result[1]).posts.ids


@both_clients
def test_posts_arrive_unchanged_in_order_and_in_their_ids_partition(ingest, client):
    posts = [{"id": f"é{n}", "text": uuid.uuid4().hex * 30, "extra": n} for n in range(3000)]
    sent, records = ingest(posts, client=client, partitions=3)
    expected, found = defaultdict(list), defaultdict(list)
    for post in posts:
        expected[crc32(post["id"].encode()) % 3].append((post["id"], post))
    for record in records:
        found[record.partition].append((record.key.decode(), json.loads(record.value)))
    assert found == expected
    assert (sent.posts, sent.records) == (3000, 3000)


def test_pages_are_split_and_edits_and_deletes_share_their_posts_key(ingest):
    page = {"data": [{"id": str(n), "text": "hi", "edit_history_tweet_ids": [str(n)]} for n in (1, 2)]}
    edit = {"data": {"id": "9", "text": "hello", "edit_history_tweet_ids": ["1", "9"]}}
    delete = {"delete": {"status": {"id_str": "2"}}}
    sent, records = ingest([page, edit, delete, skeet(1), skeet(1, operation="delete")])
    uri = b"at://did:plc:a/app.bsky.feed.post/k1"
    assert [record.key for record in records] == [b"1", b"2", b"1", b"2", uri, uri]
    assert (sent.posts, sent.skipped) == (4, 2)


@both_clients
def test_unreadable_rows_are_sent_and_reported(ingest, client):
    lines = [
        {"text": "fine"},
        '{"text": "cut',
        {"text": "x" * 2_000_000},
        {"text": "fine", "pad": "y" * 1_048_000},
    ]
    sent, records = ingest(lines, client=client)
    assert [rejected.record for rejected in decode(records).rejected] == [1, 2]
    assert all(record.key for record in records)
    assert (sent.posts, sent.unreadable) == (2, 2)
    assert "posts.jsonl line 2: broken JSON" in sent.first_faults[0]


@pytest.mark.parametrize("rows", [3, 150])
def test_made_ids_survive_renaming_and_growth_and_keep_identical_rows_apart(ingest, rows):
    lines = ["great"] * rows
    first = ids_of(ingest(lines, "a.txt"))
    grown = ids_of(ingest(lines + ["great"] * 120, "b.txt"))
    assert grown[:rows] == first
    assert len(set(grown)) == rows + 120


def test_made_ids_do_not_depend_on_the_options(ingest):
    lines = ["text,date,brand", "late,2026-01-02 10:00,acme"]
    other = ingest(lines, "a.csv", timezone="Asia/Tokyo", topic_column="brand")
    assert ids_of(ingest(lines, "a.csv")) == ids_of(other)


def test_files_that_only_begin_alike_share_no_id(ingest):
    assert not set(ids_of(ingest(["great", "bad"], "a.txt"))) & set(
        ids_of(ingest(["great", "good"], "a.txt"))
    )


def test_made_ids_do_not_depend_on_where_batches_are_cut(ingest, monkeypatch):
    lines = [{"text": "hi"} if n % 50 == 49 else {"text": "hi", "id": n} for n in range(200)]
    whole = ids_of(ingest(lines))
    monkeypatch.setattr("service.ingest.files.sending.READ_RECORDS", 7)
    assert ids_of(ingest(lines)) == whole


def test_standard_input_gets_fresh_ids(ingest):
    assert len({*ids_of(ingest(["great"], None)), *ids_of(ingest(["great"], None))}) == 2


def test_a_row_given_an_id_keeps_all_else(ingest):
    lines = ["Tweet,Date,lang,author,Brand", "hello,2026-01-02 10:00,en,ann,acme"]
    posts = decode(ingest(lines, "a.csv", timezone="Europe/Paris", topic_column="Brand")[1]).posts
    assert (posts.texts, posts.langs, posts.authors, posts.topics) == (["hello"], ["en"], ["ann"], ["acme"])
    assert posts.times.tolist() == [1767344400000]


def test_field_mappings_hold_with_and_without_ids(ingest):
    fields = {"text": "msg.body", "id": "msg.key"}
    _, records = ingest([{"msg": {"body": "one", "key": "k"}}, {"msg": {"body": "two"}}], fields=fields)
    posts = decode(records, **fields).posts
    assert posts.texts == ["one", "two"]
    assert posts.ids == [record.key.decode() for record in records]
    assert posts.ids[0] == "k"


@pytest.fixture
def narrow_topic(kafka_servers):
    name = f"test-{uuid.uuid4().hex}"
    with closing(KafkaAdminClient(bootstrap_servers=kafka_servers)) as admin:
        admin.create_topics({name: {"configs": {"max.message.bytes": "5000"}}}, wait_for_metadata=True)
    return name


@both_clients
def test_a_record_that_kafka_refuses_is_an_error(ingest, client, narrow_topic):
    with pytest.raises(MoodwireError, match=f"refused records for the topic {narrow_topic}"):
        ingest([{"text": np.random.default_rng(1).bytes(9000).hex()}], client=client, topic=narrow_topic)


def test_batches_shrink_to_fit_the_topic(ingest, narrow_topic):
    assert len(ingest([{"text": uuid.uuid4().hex} for _ in range(500)], topic=narrow_topic)[1]) == 500


@both_clients
def test_a_topic_that_cannot_exist_is_named(ingest, client):
    with pytest.raises(MoodwireError, match="no spaces"):
        ingest([{"text": "hi"}], client=client, topic="no spaces")


def test_speed_spreads_the_sending(ingest):
    _, records = ingest([{"text": "hi", "created_at": 1_700_000_000 + s} for s in (0, 60)], speed=200)
    assert len(records) == 2
    assert records[1].timestamp > records[0].timestamp


@pytest.mark.parametrize(
    ("seconds", "due"),
    [([0, 10, 5, None, 20], [0, 1000, 1000, 1000, 2000]), ([None, 30, 20, 20, 0], [0, 0, 1000, 1000, 3000])],
    ids=["oldest first", "newest first"],
)
def test_pace_follows_the_files_times(seconds, due):
    pace, found = Pace(10), []
    records = [
        json.dumps({"text": "hi", "created_at": None if s is None else 1.7e9 + s}).encode() for s in seconds
    ]
    for part in (records[:3], records[3:]):
        found += pace.due(Decoder(Fields()).decode(part).posts, len(part)).tolist()
    assert found == due


def test_the_command_reports_what_it_sent(kafka_servers, kafka_topic):
    topic = kafka_topic()
    done = subprocess.run(
        [sys.executable, "-m", "service", "ingest", "-", "--kafka-topic", topic],
        input='{"text": "fine"}\n{"text": "cut\n',
        env=os.environ | {"MOODWIRE_KAFKA__BOOTSTRAP_SERVERS": kafka_servers},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout == f"Sent 2 records to {topic}: 1 posts, 0 skipped, 1 unreadable.\n"
    assert "line 2: broken JSON" in done.stderr


@pytest.mark.parametrize("arguments", [["a.csv", "--speed", "0"], ["a.csv", "--speed", "nan"]])
def test_a_speed_that_is_not_positive_is_refused(arguments):
    result = CliRunner().invoke(app, ["ingest", *arguments])
    assert result.exit_code == 2
    assert "must be above 0" in result.output


def test_a_missing_file_is_reported_before_a_topic_is_made(kafka_servers, tmp_path):
    topic, settings = f"test-{uuid.uuid4().hex}", Settings(kafka={"bootstrap_servers": kafka_servers})
    with pytest.raises((MoodwireError, OSError), match="absent"):
        ingest_file(tmp_path / "absent.csv", FileOptions(), settings, topic)
    with closing(KafkaAdminClient(bootstrap_servers=kafka_servers)) as admin:
        assert topic not in admin.list_topics()
