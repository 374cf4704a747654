"""Fetches the servers and compiles the kernels once, so that the test workers don't each wait for that."""

from pathlib import Path
from tempfile import TemporaryDirectory

from service.local.kafka import LocalKafka
from service.local.redis import LocalRedis
from tests.support.stack import HAPPY, Stack, post, settings_for

if __name__ == "__main__":
    with (
        TemporaryDirectory() as folder,
        LocalKafka(Path(folder, "kafka")),
        LocalRedis(Path(folder, "redis")) as redis,
    ):
        Stack(settings_for(redis.url, {"acme": '"acme air"'})).feed([post(f"acme air {HAPPY} wrld", 1)])
