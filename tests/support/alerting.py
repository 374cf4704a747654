"""An alerter on a real Redis, under a clock that the test moves."""

import msgspec
import numpy as np

from benchmarks.alert_speed import write_lag, write_minutes
from consumers.store.alerts import acknowledge, first_waiting
from consumers.store.connection import Store
from consumers.store.topics import change_topics
from consumers.topics.topic import Topic
from service.alerting.alerter import Alerter
from service.alerting.incidents import Incident
from tests.support.counts import MONDAY, posts
from tests.support.stack import settings_for

UNUSED_CHANNEL = {"type": "webhook", "url": "http://127.0.0.1/never-sent-to"}


class Scene:
    """The topic `acme`, a steady rest of the feed, and by default one channel, `pager`."""

    def __init__(self, redis_url, **alerts):
        self.settings = settings_for(redis_url, alerts={"channels": {"pager": UNUSED_CHANNEL}} | alerts)
        self.store = Store(self.settings.redis)
        change_topics(
            self.store, lambda _: {"acme": Topic("acme", "acme", "user", created_at=1, changed_at=1)}
        )
        self.minute = MONDAY  # the first that has no posts yet
        self.partition = "0"
        self.restart()

    @property
    def now(self):
        return self.minute + 15

    def restart(self):
        self.alerter = Alerter(self.store, self.settings.alerts)

    def arrive(self, minutes, rate=30, share=0.2, others=10):
        """Posts are counted, and the alerter has not looked yet."""
        acme = posts((minutes, rate, share), seed=self.minute)
        feed = acme + posts((minutes, others, 0.2), seed=self.minute + 1)
        counts = np.pad([feed, acme], ((0, 0), (0, 0), (0, 4))).astype(int)
        write_minutes(self.store, ["all", "acme"], self.minute, counts, self.minute + 60 * minutes)
        self.minute += 60 * minutes
        return self

    def turn(self, lag=0):
        """A lag of None is a consumer that gives no sign of life."""
        if lag is not None:
            write_lag(self.store, self.now, lag, self.partition)
        self.alerter.turn(self.now)
        return self

    def live(self, minutes, **traffic):
        for _ in range(minutes):
            self.arrive(1, **traffic).turn()
        return self

    def wait(self, minutes, lag=0):
        for _ in range(minutes):
            self.minute += 60
            self.turn(lag)
        return self

    def incidents_sent(self, channel="pager"):
        """Takes what waits for the channel."""
        found = []
        while message := first_waiting(self.store, channel):
            acknowledge(self.store, channel, message)
            found.append(msgspec.json.decode(message, type=Incident))
        return found

    def sent(self, channel="pager"):
        return [(incident.topic, incident.kind, incident.state) for incident in self.incidents_sent(channel)]
