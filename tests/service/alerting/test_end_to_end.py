import json
import os
import sys
import time
from contextlib import ExitStack

from benchmarks.receiver import Receiver
from consumers.store.alerts import count_waiting, delivery_lease
from consumers.store.connection import Store
from service.consuming import build_consumer
from service.local.child import Child
from tests.support.stack import (
    ANGRY,
    HAPPY,
    environment_of,
    kafka_section,
    outcomes,
    post,
    produce,
    settings_for,
    step_until,
)
from tests.support.waiting import eventually


def minutes_of_posts(first, last, angry):
    """Thirty a minute, of which `angry` complain."""
    subject = "checkout" if angry > 10 else "parcel"
    return [
        post(
            f"acme {subject} {number}: {ANGRY}" if number < angry else f"acme: {HAPPY}",
            f"{minute}-{number}",
            minute * 60 + number,
        )
        for minute in range(first, last)
        for number in range(30)
    ]


def test_angry_posts_in_kafka_are_one_page_and_one_all_clear_across_a_kill(
    kafka_servers, kafka_topic, redis_url
):
    topic, now = kafka_topic(), int(time.time()) // 60
    settings = settings_for(redis_url, {"acme": "acme"}, kafka=kafka_section(kafka_servers, topic))
    store, consumer, sent = Store(settings.redis), build_consumer(settings), []

    def arrive(posts):
        sent.extend(posts)
        produce(kafka_servers, topic, posts)
        step_until(consumer, lambda: outcomes(store).posts == len(sent))

    def delivered(count):
        consumer.step()
        if len(receiver.accepted) < count or count_waiting(store, ["pager"]) != {"pager": 0}:
            return False
        # The next alerter would have to wait for the lease of one that is killed while holding it.
        with delivery_lease(store, "pager", 5) as is_free:
            return is_free

    with Receiver() as receiver, ExitStack() as stack:
        stack.callback(consumer.close)
        # The feed runs late, so that the test need not wait for half an hour of calm.
        alerts = {"max_age_minutes": 60, "channels": {"pager": {"type": "webhook", "url": receiver.url}}}
        environment = os.environ | environment_of(settings) | {"MOODWIRE_ALERTS": json.dumps(alerts)}

        def start_alerter():
            child = Child([sys.executable, "-m", "service", "alert"], env=environment)
            stack.callback(child.kill)
            return child

        arrive(
            minutes_of_posts(now - 120, now - 40, angry=6) + minutes_of_posts(now - 40, now - 35, angry=20)
        )
        alerter = start_alerter()
        eventually(lambda: delivered(1), 120)
        alerter.kill()
        arrive(minutes_of_posts(now - 35, now - 32, angry=20) + minutes_of_posts(now - 32, now, angry=6))
        start_alerter()
        eventually(lambda: delivered(2), 120)

    firing, resolved = receiver.bodies
    assert (firing["topic"], firing["state"], resolved["state"]) == ("acme", "firing", "resolved")
    assert firing["id"] == resolved["id"]
    assert "checkout" in firing["drivers"][0]
    assert [ANGRY in example["text"] for example in firing["examples"]] == [True] * 3
    assert "67% of the last" in firing["text"]
