import json
import time

import pytest

from consumers.buckets import DAY, HOUR
from consumers.insights.examples import fold, newest_examples, typical_examples
from consumers.insights.sampling import thin_examples
from consumers.store.examples import count_entries
from models.labels import NEGATIVE
from tests.support.stack import ANGRY, NOON, Stack, outcomes, post, settings_for


@pytest.fixture
def stack(redis_url):
    return Stack(settings_for(redis_url, {"acme": "acme", "quiet": "quiet"}, examples={"max_posts": 300}))


def kept(stack, topic="all", start=0):
    return newest_examples(stack.store, topic, range(4), start, NOON + DAY, 10_000)


def stored_bytes(store):
    with store.redis() as client:
        texts = client.hvals(store.key("example_texts")) + client.zrange(store.key("example_ledger"), 0, -1)
    return b"".join(texts)


def delete(post_id):
    return json.dumps({"delete": {"status": {"id_str": str(post_id)}}}).encode()


def test_examples_come_newest_first_with_reposts_folded(stack):
    texts = [f"acme {ANGRY}", "acme lost my awful bag", f"RT @a: ACME {ANGRY} https://example.org/1"]
    stack.feed([post(text, number, NOON + number) for number, text in enumerate(texts)])
    assert [(p.example.id, p.label, p.repeats) for p in fold(kept(stack, "acme"))] == [
        ("2", 0, 2),
        ("1", 0, 1),
    ]


def test_a_delete_removes_the_text_in_its_commit_and_the_counts_stay(stack):
    stack.feed([post("acme first secret", 1), post("acme stays", 2)])
    stack.feed([delete(1), post("acme second secret", 3), delete(3)])
    assert [example.id for example, _ in kept(stack, "acme")] == ["2"]
    assert b"secret" not in stored_bytes(stack.store)
    assert outcomes(stack.store) == (3, 0, 2, 0)


def test_over_the_limit_a_busy_topic_gives_way_to_a_quiet_one(stack):
    quiet = [post(f"quiet {ANGRY}", f"q{hour}", NOON - hour * HOUR) for hour in range(5)]
    stack.feed(quiet + [post(f"acme {ANGRY}", number, NOON - 1 - number % 800) for number in range(3000)])
    thin_examples(stack.store, stack.settings.examples, NOON, time.time())
    assert count_entries(stack.store) == len(kept(stack)) == 300
    assert len(kept(stack, "quiet")) == 5


def test_expired_examples_leave_nothing_behind(stack):
    stack.feed([post("acme", 1), post("no id")])
    thin_examples(stack.store, stack.settings.examples, NOON, time.time() + 31 * DAY)
    with stack.store.redis() as client:
        assert client.keys(stack.store.key("example*")) == []


def test_switching_examples_off_keeps_no_text_old_or_new(stack):
    stack.feed([post("old", 1)])
    off = Stack(stack.settings.model_copy(update={"examples": type(stack.settings.examples)(enabled=False)}))
    off.feed([*stack.records, post("new", 2)])
    assert (outcomes(off.store).posts, stored_bytes(off.store)) == (2, b"")


def test_a_sample_of_a_range_follows_where_its_posts_are(redis_url):
    times = [NOON + 60 * minute for minute in range(100)] + [NOON + 3000 + n % 60 for n in range(900)]
    stack = Stack(settings_for(redis_url)).feed([post(ANGRY, at=at) for at in times])
    sample = typical_examples(stack.store, "all", NEGATIVE, NOON, NOON + 6000, 100)
    assert 100 <= len(sample) <= 125
    assert sum(NOON + 3000 <= example.time < NOON + 3060 for example in sample) > 0.7 * len(sample)


def test_a_live_rush_keeps_a_share_of_each_batch_and_a_burst_after_a_pause_all(stack, monkeypatch):
    monkeypatch.setattr("consumers.pipeline.ledger.TIDY_SECONDS", 1e12)
    for pause_seconds, expected in ((0, 3000), (1e6, 4000)):
        monkeypatch.setattr("consumers.insights.sampling.LIVE_PAUSE_SECONDS", pause_seconds)
        stack.feed([post(ANGRY)] * 3000)
        assert count_entries(stack.store) == expected
