import asyncio
import json

import httpx

from benchmarks.endpoints.open_dashboards import announce_posts, open_dashboards, reads_so_far
from consumers.store.connection import Store
from service.api.pulse import Reader
from service.local.redis import LocalRedis
from service.local.server import free_port
from tests.support.api import client_of
from tests.support.serving import serving
from tests.support.stack import Stack, post, settings_for


def test_an_event_names_the_topics_that_a_post_changed(redis_url):
    stack = Stack(settings_for(redis_url, {"acme": "acme", "other": "other"})).feed()
    with serving(stack.settings) as url, httpx.stream("GET", f"{url}/api/v1/live", timeout=60) as stream:
        events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        first = next(events)
        stack.feed([post("acme")])
        event = next(event for event in events if event["changed"])
    assert (event["changed"], event["status"]["posts"]) == (["acme", "all"], 1)
    assert event["tick"] > first["tick"]


def test_an_open_stream_ends_cleanly_with_the_server(redis_url):
    with httpx.Client(timeout=60) as client:
        with serving(settings_for(redis_url)) as url:
            lines = client.send(client.build_request("GET", f"{url}/api/v1/live"), stream=True).iter_lines()
            assert next(lines).startswith("retry")
        assert list(lines)[-1] == ""  # a stream that was cut off would raise here


def test_while_redis_is_away_events_say_so():
    store = Store(settings_for(f"redis://127.0.0.1:{free_port()}").redis)
    assert "not available" in Reader(store).next_event(0)["error"]


def test_only_requests_with_the_same_tick_share_an_answer(redis_url):
    stack = Stack(settings_for(redis_url)).feed([post("one")])
    with client_of(stack.settings) as client:

        def total(**query):
            return client.get("/api/v1/topics/all/summary", params=query).json()["total"]

        assert total(tick=1) == 1
        stack.feed([post("two")])
        assert (total(tick=1), total(tick=2), total()) == (1, 2, 2)


def test_100_dashboards_cost_redis_about_what_one_does(tmp_path):
    topics = {f"topic-{number}": "acme" for number in range(20)}
    with LocalRedis(tmp_path) as redis:
        stack = Stack(settings_for(redis.url, topics)).feed([post("acme")])
        with serving(stack.settings) as url:

            def cost(dashboards):
                """Per beat of the server, which makes it the same however busy this machine is."""
                with stack.store.redis() as client:
                    client.config_resetstat()
                    opened = open_dashboards(
                        f"{url}/api/v1", dashboards, 3, lambda: announce_posts(stack.store, [*topics])
                    )
                    asyncio.run(opened)
                    return reads_so_far(stack.store) / client.info("commandstats")["cmdstat_xread"]["calls"]

            one, hundred = cost(1), cost(100)
    assert hundred < 2 * one
