from prometheus_client.parser import text_string_to_metric_families

from consumers.topics.editing import add_topic
from consumers.topics.topic import TopicSettings
from service.local.redis import LocalRedis
from tests.support.api import client_of
from tests.support.stack import ANGRY, HAPPY, NOON, Stack, post, settings_for


def scrape(settings):
    families = text_string_to_metric_families(client_of(settings).get("/metrics").raise_for_status().text)
    return {
        (sample.name.removeprefix("moodwire_"), *dict(sorted(sample.labels.items())).values()): sample.value
        for family in families
        for sample in family.samples
    }


def test_a_backlog_of_old_posts_does_not_move_the_gauges(redis_url):
    name = 'ac"me\\ é'
    stack = Stack(settings_for(redis_url, {name: "acme", "quiet": "zenith"}))
    stack.feed([post(f"acme {text}", at=NOON + 29) for text in (HAPPY, HAPPY, HAPPY, ANGRY)])
    stack.feed([post(f"acme {ANGRY}", at=NOON - 301)] * 500)
    gauges = scrape(stack.settings)
    assert (gauges["recent_posts", "negative", name], gauges["recent_posts", "positive", name]) == (1, 3)
    assert gauges["recent_net", name] == 0.5
    assert (gauges["newest_post_timestamp_seconds",], gauges["recent_window_seconds",]) == (NOON + 29, 330)
    assert gauges["recent_posts", "negative", "quiet"] == 0
    assert ("recent_net", "quiet") not in gauges


def test_past_the_cap_the_settings_topics_and_then_the_oldest_are_exported(redis_url):
    stack = Stack(settings_for(redis_url, {"named": "named"}, metrics={"max_topics": 3}))
    for name in "older", "newer":
        add_topic(stack.store, name, TopicSettings(rule=name))
    gauges = scrape(stack.feed([post("newer")]).settings)
    assert {key[2] for key in gauges if key[0] == "recent_posts"} == {"all", "named", "older"}
    assert gauges["topics_omitted",] == 1


def test_without_redis_the_gauges_are_absent_rather_than_zero(tmp_path):
    with LocalRedis(tmp_path) as server:
        settings = settings_for(server.url)
        before = scrape(settings)
    after = scrape(settings)
    assert (before["redis_up",], before["consumers",], after["redis_up",]) == (1, 0, 0)
    assert ("consumers",) not in after
