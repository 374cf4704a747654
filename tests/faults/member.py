"""One `moodwire consume` process."""

import os
import sys

from consumers.store.heartbeats import read_heartbeats
from service.local.child import Child
from tests.support.stack import HAPPY, Stack, environment_of, post, settings_for

CLIENTS = ["kafka-python", "confluent-kafka"]


def compile_kernels(redis_url):
    """Once, here, rather than in each consumer at its first batch."""
    Stack(settings_for(redis_url, {"acme": "acme"})).feed([post(f"acme {HAPPY}", 1, author="someone")])


class Member(Child):
    def __init__(self, settings, client, folder, module="service"):
        self.client = client
        self.log = folder / "consumers.log"
        settings = settings.model_copy(update={"kafka": settings.kafka.model_copy(update={"client": client})})
        with self.log.open("ab") as log:
            command = [sys.executable, "-m", *module.split(), "consume"]
            super().__init__(command, env=os.environ | environment_of(settings), output=log)

    def is_reading(self, store, since):
        """Whether it has fetched from a partition and committed, after that time."""
        assert self.poll() is None, f"a {self.client} consumer ended: {self.log.read_text()[-3000:]}"
        return any(
            f":{self.pid}:" in name and beat.at > since and any(lag is not None for lag in beat.lags.values())
            for name, beat in read_heartbeats(store).items()
        )
