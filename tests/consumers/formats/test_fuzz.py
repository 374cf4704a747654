"""Seeded mutations of every payload: the decoder never raises, and keeps its promises."""

import json
import random

import pytest

from consumers.formats.decoder import Decoder
from consumers.formats.fields import Fields
from consumers.formats.pages import keyed_records
from tests.consumers.formats.test_payloads import jetstream, page, status, v1, v2

SAMPLES = [
    {"id": 1, "text": "a 😀", "created_at": "2027-01-02T10:00:00Z", "lang": "en", "author": "ann"},
    v1(text="a", retweeted_status=v1(full_text="b"), edit_history={"initial_tweet_id": "1"}),
    v2(text="a", author={"username": "ann"}, edit_history_tweet_ids=["1"], note_tweet={"text": "b"}),
    page(),
    [page(), v1(text="a")],
    {"delete": {"status": {"id_str": "1"}}},
    jetstream(1, text="a", langs=["en"], facets=[{"features": [{"$type": "x"}]}], reply={}),
    jetstream(2, text="a", embed={"$type": "x"}),
    status(content="<p>a &amp; &#55357; b</p>", reblog=status(content="<p>c</p>")),
    {"event": "update", "payload": json.dumps(status(content="<p>a</p>"))},
    {"event": "delete", "payload": "1"},
    "bare text",
]
VALUES = [
    None,
    True,
    -1,
    10**400,
    1e308,
    float("nan"),
    "",
    "\ud83d",
    "\x00",
    "0001-01-01T00:00:00+23:59",
    [],
    {},
]
SPLINTERS = [
    b'"',
    b"\\",
    b"{",
    b"[",
    b"]",
    b"}",
    b",",
    b"\xff",
    b"\x00",
    b"\\ud83d",
    b"9" * 5000,
    b"\xed\xa0\xbd",
]


def mutate_value(value, dice):
    if dice.random() < 0.06:
        return dice.choice(VALUES + SAMPLES)
    if isinstance(value, dict):
        return {key: mutate_value(inner, dice) for key, inner in value.items() if dice.random() > 0.04}
    return [mutate_value(inner, dice) for inner in value] if isinstance(value, list) else value


def mutated_record(dice):
    record = json.dumps(mutate_value(dice.choice(SAMPLES), dice)).encode()
    while dice.random() < 0.3:
        at = dice.randrange(len(record) + 1)
        record = record[:at] + dice.choice(SPLINTERS) + record[at + dice.choice((0, 1, 9, 999)) :]
    return record


def rows(posts):
    return list(zip(posts.ids, posts.texts, posts.times.tolist(), posts.langs, posts.authors, strict=True))


@pytest.mark.parametrize("fields", [Fields(), Fields(text="data.0.text", id="id.x", timezone="Asia/Tokyo")])
def test_every_mutated_record_is_accounted_for_whatever_its_neighbours(fields):
    dice, decoder = random.Random(4), Decoder(fields)
    records = [mutated_record(dice) for _ in range(4000)]
    together = decoder.decode(records)
    alone = [decoder.decode([record]) for record in records]
    assert all(len(each.posts) + each.skipped + len(each.rejected) for each in alone)
    assert rows(together.posts) == [row for each in alone for row in rows(each.posts)]
    assert min(len(together.posts), together.skipped, len(together.rejected)) > 100
    posts = together.posts
    reasons = [rejected.reason for rejected in together.rejected]
    "".join(posts.texts + posts.ids + posts.authors + posts.langs + together.deleted_ids + reasons).encode()


def test_splitting_pages_loses_and_changes_no_post():
    dice, decoder = random.Random(5), Decoder(Fields())
    for _ in range(2000):
        record = mutated_record(dice)
        parts = [part for _, part in keyed_records(record, decoder)]
        whole, split = decoder.decode([record]), decoder.decode(parts)
        # Splitting may save posts from a page that is damaged elsewhere.
        assert set(rows(whole.posts)) <= set(rows(split.posts)), record
        assert whole.rejected or rows(whole.posts) == rows(split.posts), record


@pytest.mark.parametrize("unit", ["<", "<br ", "</p> ", "&", "&#", "\\", '"', "[ ", 'NaN\\"', "x.", "?"])
def test_long_runs_of_one_thing_do_not_hang(unit):
    run = unit * (900_000 // len(unit) // 2)
    records = [run, '{"' + run, json.dumps(status(content=run)), json.dumps(v1(text=run))]
    decoded = Decoder(Fields()).decode([record.encode() for record in records])
    assert len(decoded.posts) + decoded.skipped + len(decoded.rejected) == 4
