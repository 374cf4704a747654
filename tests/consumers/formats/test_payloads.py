"""Every service's payloads, invented but of the real shape."""

import json
from datetime import UTC, datetime

import pytest

from consumers.formats.decoder import Decoder
from consumers.formats.fields import Fields
from consumers.formats.pages import keyed_records
from consumers.formats.posts import LINKS, QUOTE, REPLY, REPOST

TEN = int(datetime(2027, 1, 2, 10, tzinfo=UTC).timestamp() * 1000)
ID = "1874758932165468161"
CUT, WHOLE = "RT @a: I wanted to love it…", "I wanted to love it but it broke"
URI = "at://did:plc:ann/app.bsky.feed.post/3k"


def encode(record):
    return record if record is None or isinstance(record, bytes) else json.dumps(record).encode()


def decode(*records):
    return Decoder(Fields()).decode([encode(record) for record in records])


def v1(**keys):
    time = "Sat Jan 02 10:00:00 +0000 2027"
    return {
        "created_at": time,
        "id": 1.874758932165468e18,
        "id_str": ID,
        "user": {"screen_name": "ann"},
    } | keys


def v2(**keys):
    return {"id": ID, "author_id": "7", "created_at": "2027-01-02T10:00:00.000Z", "lang": "en"} | keys


def status(**keys):
    return {"id": "110", "created_at": "2027-01-02T10:00:00Z", "account": {"acct": "ann@a.example"}} | keys


def jetstream(version, operation="create", collection="app.bsky.feed.post", **record):
    commit = {"operation": operation, "collection": collection, "rkey": "3k"}
    if record:
        commit["record"] = record
    if version == 1:
        return {"did": "did:plc:ann", "time_us": TEN * 1000 + 999, "kind": "commit", "commit": commit}
    kind = "network.bsky.jetstream.subscribeEvents#commit"
    payload = {"$type": kind, "seq": 5, "did": "did:plc:ann", "time": "2027-01-02T10:00:00.000999Z"}
    return {"$type": "message", "payload": payload | commit}


def page():
    repost = v2(id="2", text=CUT, referenced_tweets=[{"type": "retweeted", "id": "9"}])
    includes = {"users": [{"id": "7", "username": "ann"}], "tweets": [{"id": "9", "text": WHOLE}]}
    return {"data": [v2(id="1", text="first"), repost], "includes": includes, "meta": {"result_count": 2}}


@pytest.mark.parametrize(
    "record",
    [
        v1(text=CUT, retweeted_status={"text": "I wanted…", "extended_tweet": {"full_text": WHOLE}}),
        {
            "data": v2(text=CUT, referenced_tweets=[{"type": "retweeted", "id": "9"}]),
            "includes": {"tweets": [{"id": "9", "text": WHOLE}]},
        },
        {
            "data": v2(text=CUT, referenced_posts=[{"type": "reposted", "id": "9"}]),
            "includes": {"posts": [{"id": "9", "text": "I wanted…", "note_post": {"text": WHOLE}}]},
        },
        v2(text=CUT, referenced_tweets=[{"type": "retweeted", "id": "9", "text": WHOLE}]),
        status(id=ID, content="", reblog=status(content=f"<p>{WHOLE}</p>")),
    ],
)
def test_a_repost_has_its_own_id_and_the_originals_full_text(record):
    posts = decode(record).posts
    assert (posts.ids, posts.texts, posts.flags.tolist()) == ([ID], [WHOLE], [REPOST])


@pytest.mark.parametrize(
    "keys", [{"text": WHOLE}, {"full_text": WHOLE}, {"text": "I…", "extended_tweet": {"full_text": WHOLE}}]
)
def test_v1_gives_the_longest_text_the_exact_id_and_its_time(keys):
    posts = decode(v1(**keys)).posts
    assert (posts.texts, posts.ids, posts.times.tolist(), posts.authors) == ([WHOLE], [ID], [TEN], ["ann"])


@pytest.mark.parametrize("key", ["note_tweet", "note_post"])
def test_a_long_v2_post_keeps_its_last_line(key):
    record = {"data": v2(text="A long…", **{key: {"text": "A long story\nabout Acme"}})}
    assert decode(record).posts.texts == ["A long story\nabout Acme"]


@pytest.mark.parametrize("key", ["edit_history_tweet_ids", "edit_history_post_ids"])
def test_an_edit_has_its_first_versions_id(key):
    first, edit = v2(id="1", text="teh", **{key: ["1"]}), v2(id="2", text="the", **{key: ["1", "2"]})
    assert decode({"data": first}, {"data": edit}, edit).posts.ids == ["1", "1", "1"]


def test_a_page_gives_every_post_and_a_bad_one_spoils_no_other():
    record = page()
    record["data"].insert(1, {"id": "5", "text": 5})
    decoded = decode({"text": "before"}, record)
    assert decoded.posts.texts == ["before", "first", WHOLE]
    assert decoded.posts.records.tolist() == [0, 1, 1]
    assert decoded.posts.authors == ["", "ann", "ann"]
    assert [rejected.record for rejected in decoded.rejected] == [1]


def test_v1_search_results_and_timelines_give_every_post():
    tweets = [v1(text="a"), v1(text="b")]
    assert decode({"statuses": tweets, "search_metadata": {}}, tweets).posts.texts == ["a", "b", "a", "b"]


def test_twarcs_flattened_form_gives_the_post():
    references = [{"type": "quoted", "id": "9", "text": "other"}, {"type": "replied_to", "id": "8"}]
    record = v2(
        text="see https://t.co/x", author={"id": "7", "username": "ann"}, referenced_tweets=references
    )
    posts = decode(record).posts
    assert (posts.texts, posts.authors) == (["see https://t.co/x"], ["ann"])
    assert posts.flags.tolist() == [QUOTE | REPLY]


@pytest.mark.parametrize(
    "record",
    [
        {"errors": [{"title": "operational-disconnect"}]},
        {"meta": {"result_count": 0}},
        {"limit": {"track": 40}},
        {"event": "filters_changed"},
        {"did": "did:plc:ann", "time_us": 1, "kind": "identity", "identity": {"handle": "a"}},
        {"did": "did:plc:ann", "time_us": 1, "kind": "account", "account": {"active": True}},
        {"$type": "message", "payload": {"$type": "network.bsky.jetstream.subscribeEvents#identity"}},
        jetstream(1, collection="app.bsky.feed.like", subject={"uri": URI}),
        jetstream(2, collection="app.bsky.graph.follow", subject="did:plc:bob"),
        jetstream(1, collection="com.example.note", text="not a post"),
        jetstream(1, "delete", "app.bsky.feed.like"),
        jetstream(1, "update", text="edited"),
        b"\r\n",
        b"",
        None,
    ],
)
def test_a_frame_that_is_no_new_post_is_skipped(record):
    decoded = decode({"text": "a"}, record, {"text": "b"})
    assert (decoded.posts.texts, decoded.posts.records.tolist()) == (["a", "b"], [0, 2])
    assert (decoded.skipped, decoded.rejected, decoded.deleted_ids) == (1, [], [])


def test_a_post_about_deletes_and_limits_is_a_post():
    records = [v1(text="delete limit"), {"text": "delete limit", "limit": {}, "delete": {}}, b"delete limit"]
    assert decode(*records).posts.texts == ["delete limit"] * 3


@pytest.mark.parametrize(
    ("post", "delete"),
    [
        (v1(text="a"), {"delete": {"status": {"id": int(ID), "id_str": ID}}}),
        (v1(text="a"), {"delete": {"status": {"id": int(ID)}}}),
        ({"data": v2(text="a")}, {"data": {"delete": {"tweet": {"id": ID}}}}),
        (status(content="<p>a</p>"), {"event": "delete", "payload": "110"}),
        (status(content="<p>a</p>"), {"event": "delete", "payload": 110}),
        (jetstream(1, text="a"), jetstream(2, "delete")),
        (jetstream(2, text="a"), jetstream(1, "delete")),
    ],
)
def test_a_delete_is_skipped_and_names_its_post(post, delete):
    decoded = decode(post, delete)
    assert decoded.deleted_ids == decoded.posts.ids != [""]
    assert (len(decoded.posts), decoded.skipped) == (1, 1)


def test_x_text_is_unescaped_once():
    records = [v1(text="B&amp;Q &quot;rocks&quot; &lt;3"), {"data": v2(text="&amp;lt; ?a=1&copy=2")}]
    assert decode(*records).posts.texts == ['B&Q "rocks" <3', "&lt; ?a=1&copy=2"]


@pytest.mark.parametrize("make", [dict, v1, lambda text: jetstream(1, text=text)])
def test_half_a_surrogate_pair_is_dropped_and_the_rest_kept(make):
    assert decode(make(text="\\ud83d 😀 lovely \ud83d")).posts.texts == ["\\ud83d 😀 lovely "]


@pytest.mark.parametrize(
    "wrap",
    [lambda post: post, lambda post: {"stream": ["public"], "event": "update", "payload": json.dumps(post)}],
)
def test_mastodon_html_becomes_text_with_paragraphs_apart(wrap):
    content = '<p>Hi <a href="https://a.example/@bo">@<span>bo</span></a></p><p>1 &lt; 2<br />&lt;b&gt;</p>'
    posts = decode(wrap(status(content=content, language="en-GB", in_reply_to_id="3"))).posts
    assert posts.texts == ["Hi @bo\n\n1 < 2\n<b>"]
    assert (posts.langs, posts.authors, posts.flags.tolist()) == (["en"], ["ann@a.example"], [REPLY])


@pytest.mark.parametrize("version", [1, 2])
def test_a_bluesky_post_has_the_servers_time(version):
    embed = {"$type": "app.bsky.embed.record"}
    record = jetstream(version, text="hi", createdAt="1999-01-01T00:00:00Z", langs=["pt"], embed=embed)
    posts = decode(record).posts
    assert (posts.ids, posts.times.tolist(), posts.langs) == ([URI], [TEN], ["pt"])
    assert posts.flags.tolist() == [QUOTE]


def test_a_bluesky_link_card_is_a_link_though_the_text_has_none():
    record = jetstream(1, text="look", embed={"$type": "app.bsky.embed.external"})
    assert decode(record).posts.flags.tolist() == [LINKS]


def test_resent_and_unordered_bluesky_events_keep_their_ids_and_times():
    records = [jetstream(1, text="a") | {"time_us": (TEN + second) * 1000} for second in (10, 14, 11, 12)]
    posts = decode(*records).posts
    assert (posts.times - TEN).tolist() == [10, 14, 11, 12]
    assert set(posts.ids) == {URI}


def test_a_page_split_for_kafka_loses_nothing_and_is_keyed_by_id():
    decoder = Decoder(Fields())
    keys, records = zip(*keyed_records(encode(page()), decoder), strict=True)
    posts = decoder.decode(records).posts
    assert keys == ("1", "2")
    assert (posts.texts, posts.authors, posts.flags.tolist()) == (
        ["first", WHOLE],
        ["ann", "ann"],
        [0, REPOST],
    )


@pytest.mark.parametrize(("record", "key"), [(jetstream(1, "delete"), URI), (b"{broken", ""), (b"hello", "")])
def test_any_other_record_goes_to_kafka_whole(record, key):
    assert keyed_records(encode(record), Decoder(Fields())) == [(key, encode(record))]
