from consumers.buckets import HOUR, MINUTE
from consumers.store.heartbeats import Heartbeat, write_heartbeat
from consumers.store.transaction import Transaction
from service.alerting.alerter import Alerter
from service.alerting.incident_log import read_incidents
from service.sample.posts import SAMPLE_TOPICS, minute_of_posts
from tests.support.stack import NOON, Stack, settings_for


def test_the_sample_incident_fires_within_two_minutes_of_the_start(redis_url):
    """At worst the demo starts as a minute does, and so has only that one complete after two minutes."""
    live = NOON // MINUTE
    stack = Stack(settings_for(redis_url, {name: topic.rule for name, topic in SAMPLE_TOPICS.items()}))
    minutes = range(live - 2 * HOUR // MINUTE, live + 2)
    stack.feed(
        [
            post
            for minute in minutes
            for time, post in minute_of_posts(minute, live)
            if time < (NOON + 75) * 1000
        ]
    )
    transaction = Transaction(stack.store)
    write_heartbeat(transaction, "live", Heartbeat(NOON + 75, "", {"list": 0}, ["list"]))
    transaction.commit()
    Alerter(stack.store, stack.settings.alerts).turn(NOON + 75)
    [incident] = [found for found in read_incidents(stack.store, state="firing") if found.topic != "all"]
    assert (incident.kind, incident.announced, len(incident.post_ids)) == ("sentiment", True, 3)
    assert "checkout" in " ".join(incident.drivers[:3])
