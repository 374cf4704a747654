"""The connection to Redis: one server, a cluster, or the master that Sentinel names."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.resources import files
from typing import Any

import redis
from redis import exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from consumers.store.diagnosis import explain
from consumers.store.settings import RedisSettings
from models.errors import MoodwireError

FORMAT_VERSION = 1
TIMEOUT_SECONDS = 10


class Store:
    """A Redis client and our place in its key space. Connects on first use; safe to share among threads."""

    def __init__(self, settings: RedisSettings) -> None:
        self._settings = settings
        self._prefix = f"{{{settings.prefix}}}:v{FORMAT_VERSION}:"
        self._scripts: dict[str, Any] = {}
        self._ever_reached = False
        self.address = settings.address

    def key(self, name: str) -> str:
        return self._prefix + name

    @contextmanager
    def redis(self) -> Iterator[Any]:
        """The client. Its errors leave as an Outage, or as a MoodwireError if waiting won't help."""
        try:
            yield self._client
            self._ever_reached = True
        except (exceptions.RedisError, exceptions.RedisClusterException) as error:
            raise explain(error, self._settings, self._ever_reached) from error

    def run_script(self, name: str, keys: list[str], arguments: list[Any]) -> Any:
        """Runs the Lua file of that name in this package."""
        with self.redis() as client:
            if name not in self._scripts:
                source = files("consumers.store").joinpath(f"{name}.lua").read_bytes()
                self._scripts[name] = client.register_script(source)
            return self._scripts[name](keys, arguments)

    def server_facts(self) -> dict[str, Any] | None:
        """INFO of the server that holds our keys; None if this user may not ask."""
        with self.redis() as client:
            ours = {"target_nodes": client.get_node_from_key(self._prefix)} if self._settings.cluster else {}
            try:
                return dict(client.info(**ours))
            except exceptions.NoPermissionError:
                return None

    @cached_property
    def _client(self) -> Any:
        try:
            return _connect(self._settings)
        except TypeError:
            # Not named, as it may be the tail of a password.
            raise MoodwireError("redis.url has an option after its ? that redis-py doesn't know.") from None


def _connect(settings: RedisSettings) -> Any:
    options = settings.client_options()
    options |= {"protocol": 2, "socket_timeout": TIMEOUT_SECONDS, "socket_connect_timeout": TIMEOUT_SECONDS}
    # A resent write whose first reply was lost would look refused; callers decide what to redo.
    options["retry"] = Retry(NoBackoff(), 0)
    if settings.cluster:
        options.pop("db", None)
        return redis.RedisCluster(**options)
    if not settings.sentinels:
        return redis.Redis(**options)
    master = options.pop("host")
    options.pop("port", None)
    password = settings.sentinel_password and settings.sentinel_password.get_secret_value()
    shared = {
        key: value for key, value in options.items() if key.startswith(("ssl", "socket", "retry", "protocol"))
    }
    sentinel = redis.Sentinel(settings.first_contacts, sentinel_kwargs=shared | {"password": password})
    return sentinel.master_for(master, **options)
