"""Lets commands such as `topics` find the Redis of a `moodwire up` that runs in the same folder."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import SecretStr

from consumers.kafka.settings import KafkaSettings
from consumers.store.connection import Store
from consumers.store.settings import RedisSettings
from service.settings import Settings

DEFAULT_DATA_DIR = Path(".moodwire")
ADDRESS_FILE = "redis.url"


@contextmanager
def announced(data_dir: Path, redis_url: str) -> Iterator[None]:
    data_dir.mkdir(parents=True, exist_ok=True)
    file = data_dir / ADDRESS_FILE
    file.write_text(redis_url, encoding="utf-8")
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def with_redis_url(settings: Settings, url: str) -> Settings:
    """For a local Redis, to which nothing else in `[redis]` applies."""
    local = RedisSettings(url=SecretStr(url), prefix=settings.redis.prefix)
    return settings.model_copy(update={"redis": local})


def with_local_kafka(settings: Settings, servers: str) -> Settings:
    """The group is new each time, so that a killed run's member is not waited for."""
    given, group = settings.kafka, f"moodwire-{uuid.uuid4().hex[:8]}"
    local = KafkaSettings(
        bootstrap_servers=servers, topics=given.topics[:1], group_id=group, client=given.client
    )
    return settings.model_copy(update={"kafka": local})


def running_settings(settings: Settings) -> Settings:
    """A `redis.url` that was set always wins."""
    file = DEFAULT_DATA_DIR / ADDRESS_FILE
    if "url" in settings.redis.model_fields_set or not file.exists():
        return settings
    return with_redis_url(settings, file.read_text(encoding="utf-8"))


def running_store(settings: Settings) -> Store:
    return Store(running_settings(settings).redis)
