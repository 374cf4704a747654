"""Plain posts, bare text, mapped JSON, and what is rejected."""

import json

import pytest
from pydantic import ValidationError

from consumers.formats.decoder import Decoder
from consumers.formats.fields import Fields
from consumers.formats.limits import MAX_RECORD_BYTES, MAX_TEXT_CHARACTERS
from consumers.formats.posts import NO_TIME, REPOST

TEN = 1_798_884_000_000  # 2027-01-02 10:00 UTC


def decode(*records, **fields):
    encoded = [record if isinstance(record, bytes) else json.dumps(record).encode() for record in records]
    return Decoder(Fields(**fields)).decode(encoded)


def test_ids_are_exact_and_a_number_equals_its_string():
    ids = [1, "1", 1.0, 2**64 + 1, 0, None, 5.7e17, "5.7E+17"]
    decoded = decode(*({"text": "a", "id": value} for value in ids))
    assert decoded.posts.ids == ["1", "1", "1", str(2**64 + 1), "0", "", "", ""]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2027-01-02T10:00:00Z", TEN),
        ("2027-01-02T10:00:59.9996Z", TEN + 59_999),
        ("2027-01-02 11:00:00 +0100", TEN),
        ("2027-01-02T11:00:00", TEN),
        ("2027-01-02 11:00", TEN),
        ("Sat Jan 02 10:00:00 +0000 2027", TEN),
        (TEN // 1000, TEN),
        (TEN / 1000 + 0.25, TEN + 250),
        (TEN + 1, TEN + 1),
        (str(TEN), TEN),
        (TEN * 1000, TEN),
        *(
            (absurd, NO_TIME)
            for absurd in ("1969-12-31T00:00:00Z", "0001-01-01T00:00:00", "9999-12-31T00:00:00Z")
        ),
        *((absurd, NO_TIME) for absurd in (-5, 0, 1e300, 10**400, "soon", True, None, {})),
    ],
)
def test_times(written, expected):
    decoded = decode({"text": "a", "created_at": written}, timezone="Europe/Paris")
    assert decoded.posts.times.tolist() == [expected]


@pytest.mark.parametrize(
    "other",
    [
        {"topic": "x"},
        {"user": 5},
        {"data": {"text": "b"}},
        {"data": [1]},
        {"account": {}},
        {"lang": float("nan")},
    ],
)
def test_a_plain_posts_other_keys_are_ignored(other):
    posts = decode({"id": 1, "text": "a &amp; NaN", "author": "ann"} | other).posts
    assert (posts.ids, posts.texts, posts.authors, posts.topics) == (["1"], ["a &amp; NaN"], ["ann"], [""])


def test_plain_reposts_are_marked():
    assert decode({"text": "RT @a: hi"}, b"ART @a").posts.flags.tolist() == [REPOST, 0]


@pytest.mark.parametrize(
    "text", ["good day", "[Breaking] news", '"Great" she said', "42", "[1] a note", "é 😀"]
)
def test_bare_text_is_a_post(text):
    assert decode(text.encode()).posts.texts == [text]


def test_text_and_posts_that_were_serialised_once_more_are_read():
    assert decode("good day", json.dumps({"text": "hi"}), b'\xef\xbb\xbf{"text":"a"}').posts.texts == [
        "good day",
        "hi",
        "a",
    ]


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (b'{"text": "cut', "broken JSON"),
        (b"{not json", "broken JSON"),
        (b'[{"text": "a"}', "broken JSON"),
        (b'ut", "lang": "en"}', "broken JSON"),
        (b"[1, 2]", "not an object"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b"caf\xe9", "not UTF-8"),
        (b"\x00\x00\x00\x00\x07\x0ahello", "Schema Registry"),
        (b"Obj\x01\x04", "Avro"),
        (b"\x08\x01\x12\x05hello", "binary"),
        ({"text": 5}, "not a string"),
        ({"msg": {"body": "hi"}, "ts": 1}, "keys found: msg.body, ts"),
        ({"data": [{"body": "hi"}]}, "keys found: data"),
        ({"text": "a" * (MAX_TEXT_CHARACTERS + 1)}, "100,000 characters"),
        (b"a" * (MAX_TEXT_CHARACTERS + 1), "100,000 characters"),
        ({"text": "a", "pad": "a" * MAX_RECORD_BYTES}, "1,048,576 bytes"),
        ({"text": "a", "id": "1" * 2000}, "1,000 characters"),
        (b'{"text": "a", "b": ' + b"[" * 500_000 + b"]" * 500_000 + b"}", "nested too deeply"),
        (b"[" * 500_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_cannot_be_read_is_rejected_with_its_cause(record, reason):
    decoded = decode({"text": "a"}, record, {"text": "b"})
    assert decoded.posts.texts == ["a", "b"]
    assert {rejected.record for rejected in decoded.rejected} == {1}
    assert reason in decoded.rejected[0].reason


def test_a_record_at_the_limits_is_read():
    nested = b'{"text": "a", "b": ' + b"[" * 500 + b"]" * 500 + b"}"
    assert len(decode({"text": "é" * MAX_TEXT_CHARACTERS}, nested).posts) == 2


def test_settings_map_dotted_paths_and_other_payloads_are_still_recognised():
    own = {
        "m": {"parts": [{"body": "hi"}], "key": 7, "langs": ["EN"]},
        "at": TEN,
        "by.name": "ann",
        "text": "no",
    }
    paths = {
        "text": "m.parts.0.body",
        "id": "m.key",
        "time": "at",
        "language": "m.langs",
        "author": "by.name",
    }
    posts = decode(own, {"data": {"id": "8", "text": "x"}}, {"id": 9, "text": "plain"}, **paths).posts
    assert (posts.texts, posts.ids) == (["hi", "x", "plain"], ["7", "8", "9"])
    assert (posts.times[0], posts.langs[0], posts.authors[0]) == (TEN, "en", "ann")


def test_paths_win_over_a_likeness_to_x():
    record = {"text": "hi", "author_id": 3, "key": "k", "ts": TEN}
    posts = decode(record, id="key", time="ts").posts
    assert (posts.ids, posts.times.tolist()) == (["k"], [TEN])


def test_an_unknown_time_zone_is_refused():
    with pytest.raises(ValidationError, match="not a time zone"):
        Fields(timezone="Mars/Olympus")
