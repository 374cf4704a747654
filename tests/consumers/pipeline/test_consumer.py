import time

import pytest
from prometheus_client import CollectorRegistry

from consumers.buckets import DAY, MINUTE, QUARTER
from consumers.outage import Outage
from consumers.status import read_status
from consumers.store.clock import read_clock, trim
from consumers.store.config import read_config
from consumers.store.dead_letters import read_dead_letters
from consumers.store.models import Entry, activate_model, add_model, read_swaps
from consumers.store.topics import change_topics, read_topics
from consumers.store.transaction import Transaction
from consumers.timeline import summarise
from consumers.topics.topic import Topic
from models.errors import MoodwireError
from models.labels import NEGATIVE, POSITIVE, UNRATED
from service.consuming import build_consumer
from tests.support.stack import (
    ANGRY,
    HAPPY,
    NOON,
    ListSource,
    Stack,
    empty,
    outcomes,
    post,
    settings_for,
    stored_buckets,
)


@pytest.fixture
def stack(redis_url):
    return Stack(settings_for(redis_url, {"acme": "acme"}))


def total(stack, topic="all"):
    return summarise(stack.store, [topic]).counts[0, :4].sum()


def add_topic(stack, name):
    change_topics(stack.store, lambda topics: topics | {name: Topic(name, name, "user")})


def test_every_record_is_a_post_a_duplicate_skipped_or_a_dead_letter(stack):
    stack.feed(
        [post(HAPPY, 1), post(ANGRY, 1), None, b'{"limit":{"track":4}}', b'{"text": "cut', post(ANGRY, 2)]
    )
    assert outcomes(stack.store) == (2, 1, 2, 1)
    [letter] = read_dead_letters(stack.store)
    assert (letter.position, letter.record) == ("row 4", '{"text": "cut')


def test_a_post_lands_in_the_minute_quarter_and_day_of_its_own_time(stack):
    stack.feed([post(f"acme {HAPPY}", at=NOON + 1000), post("今日は電車で会社に行きます", at=NOON + 1000)])
    starts = {MINUTE: NOON + 960, QUARTER: NOON + 900, DAY: NOON - DAY // 2}
    assert stored_buckets(stack.store) == {
        (topic, step, start, label): 1
        for topic, label in [("all", POSITIVE), ("acme", POSITIVE), ("all", UNRATED)]
        for step, start in starts.items()
    }


def test_a_missing_or_future_time_gives_way_to_the_records(stack):
    stack.feed([post(ANGRY, at=None), post(ANGRY, at=int(time.time()) + DAY)])
    assert stored_buckets(stack.store)["all", MINUTE, NOON, NEGATIVE] == 2


def test_posts_behind_a_horizon_go_only_into_coarser_steps_and_old_keys_are_dropped(stack):
    stack.feed([post(ANGRY, at=NOON - 200 * DAY)])
    stack.feed([post(ANGRY), post(ANGRY, at=NOON - 10 * DAY)])
    trim(stack.store, read_clock(stack.store))
    steps = [step for topic, step, _, _ in stored_buckets(stack.store)]
    assert sorted(steps) == [MINUTE, QUARTER, QUARTER, DAY, DAY, DAY]


def test_an_undated_post_does_not_cost_an_old_archive_its_minutes(stack):
    then = NOON - 400 * DAY
    stack.feed([post(ANGRY, at=then), post(ANGRY, at=None), post(ANGRY, at=then)])
    buckets = stored_buckets(stack.store)
    assert (buckets["all", MINUTE, then, NEGATIVE], buckets["all", MINUTE, NOON, NEGATIVE]) == (2, 1)


def test_an_id_counts_once_across_a_restart(stack):
    stack.feed([post(HAPPY, 1)])
    stack.consumer = stack.new_consumer()
    stack.feed([post(HAPPY, 1), post(HAPPY, 2)])
    assert outcomes(stack.store) == (2, 1, 0, 0)


@pytest.mark.parametrize("applied", [True, False])
def test_a_commit_with_no_reply_counts_once(stack, monkeypatch, applied):
    stack.feed()
    stack.records += [post(HAPPY, 1), post(HAPPY)]
    commit = Transaction.commit

    def lose_reply(transaction):
        if applied:
            commit(transaction)
        raise Outage("no reply")

    with monkeypatch.context() as patch, pytest.raises(Outage):
        patch.setattr(Transaction, "commit", lose_reply)
        stack.consumer.step()
    assert outcomes(stack.feed().store) == (2, 0, 0, 0)


def test_a_new_topic_refuses_the_batch_in_hand_which_is_then_counted_under_it(stack):
    stack.feed([post("globex", 1)])
    add_topic(stack, "globex")
    stack.records += [post("globex", 2)]
    assert not stack.consumer.step()
    stack.feed()
    assert (total(stack), total(stack, "globex")) == (2, 1)


def test_an_idle_consumer_refills_an_emptied_redis_with_the_topics_it_held(stack):
    add_topic(stack, "globex")
    before = stored_buckets(stack.feed([post("globex", 1), post("acme", 2)]).store)
    empty(stack.store)
    assert stored_buckets(stack.feed().store) == before
    assert list(read_topics(stack.store)) == ["all", "acme", "globex"]


def test_a_damaged_model_is_refused_and_the_old_one_keeps_serving(stack):
    version = read_config(stack.feed().store).model
    transaction = Transaction(stack.store)
    add_model(transaction, Entry("bad", "pushed", 11, 0), b"not a model")
    activate_model(transaction, "bad", version, "test", 0)
    transaction.commit()
    assert total(stack.feed([post(HAPPY)])) == 1
    assert read_config(stack.store).model == version
    assert read_swaps(stack.store)[0].reason.startswith("refused")


def test_a_topics_neutral_words_change_its_labels_alone(redis_url):
    rule = '"horrible hate burger"'
    topics = {"plain": rule, "muted": {"rule": rule, "neutral_words": ["Horrible Hate Burger"]}}
    stack = Stack(settings_for(redis_url, topics)).feed([post("lunch is at Horrible Hate Burger")])
    assert summarise(stack.store, ["plain", "muted"]).counts[:, NEGATIVE].tolist() == [1, 0]


def test_a_topic_that_leaves_the_settings_goes_and_users_topics_stay(stack):
    add_topic(stack.feed(), "mine")
    Stack(stack.settings.model_copy(update={"topics": {"other": stack.settings.topics["acme"]}})).feed()
    assert list(read_topics(stack.store)) == ["all", "mine", "other"]


def test_generated_posts_never_join_real_ones(stack):
    stack.feed([post(HAPPY)])
    with pytest.raises(MoodwireError, match="holds real posts"):
        build_consumer(stack.settings, lambda stored: ListSource([], stored), generated=True).step()


def test_a_stream_of_dead_letters_is_called_a_wrong_setting_until_it_recovers(stack, caplog):
    stack.feed([b'{"body_html": "hi", "who": 1}'] * 30)
    [problem] = read_status(stack.store, time.time()).problems
    assert "body_html" in problem
    assert problem in caplog.text
    assert read_status(stack.feed([post(HAPPY)] * 30).store, time.time()).problems == []


def test_metrics_follow_the_counts_and_forget_a_removed_topic(stack):
    registry = CollectorRegistry()
    registry.register(stack.consumer.metrics)
    value = registry.get_sample_value
    stack.feed([post(f"acme {ANGRY} qzxvwk", 1), post(ANGRY, 1), b"{"])
    assert value("moodwire_posts_total", {"topic": "acme", "label": "negative"}) == 1
    assert [
        value("moodwire_records_total", {"outcome": o}) for o in ("posts", "duplicates", "dead_letters")
    ] == [1] * 3
    assert value("moodwire_delay_seconds_count") == 3
    assert value("moodwire_stage_seconds_count", {"stage": "score"}) == 1
    assert value("moodwire_lag_records", {"partition": "list"}) == 0
    assert value("moodwire_model_info", {"version": read_config(stack.store).model}) == 1
    assert 0 < value("moodwire_unknown_words_total") < value("moodwire_words_total")
    change_topics(stack.store, lambda topics: {})
    stack.feed()
    assert value("moodwire_posts_total", {"topic": "acme", "label": "negative"}) is None
    assert value("moodwire_posts_total", {"topic": "all", "label": "negative"}) == 1
