"""The connection to Redis, and which of its errors are worth waiting out."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

import redis
from pydantic import Field, SecretStr
from redis import exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from consumers.outage import Outage
from consumers.section import Section
from models.errors import MoodwireError

FORMAT_VERSION = 1
TIMEOUT_SECONDS = 10

# Redis raises these before a command or script has changed anything, or never tells us.
PASSING_ERRORS = (
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.OutOfMemoryError,
    exceptions.ReadOnlyError,
    exceptions.ClusterError,
    exceptions.TryAgainError,
)
PASSING_REPLIES = ("BUSY", "MISCONF", "NOREPLICAS", "UNBLOCKED")


class RedisSettings(Section):
    url: SecretStr = SecretStr("redis://localhost:6379/0")
    password: SecretStr | None = None
    prefix: str = Field(default="moodwire", pattern=r"^[\w.:-]+$")


class Store:
    """A Redis client and our place in its key space. Connects on first use; safe to share among threads."""

    def __init__(self, settings: RedisSettings) -> None:
        self._settings = settings
        self._prefix = f"{{{settings.prefix}}}:v{FORMAT_VERSION}:"
        self._scripts: dict[str, Any] = {}
        self.address = urlsplit(settings.url.get_secret_value()).netloc.rpartition("@")[2]

    def key(self, name: str) -> str:
        return self._prefix + name

    @contextmanager
    def redis(self) -> Iterator[Any]:
        """The client. Its errors leave as an Outage, or as a MoodwireError if waiting won't help."""
        try:
            yield self._client
        except exceptions.AuthenticationError as error:
            raise MoodwireError(
                f"Redis at {self.address} refused the credentials. Check redis.url and redis.password."
            ) from error
        except exceptions.RedisError as error:
            if isinstance(error, PASSING_ERRORS) or str(error).startswith(PASSING_REPLIES):
                raise Outage(
                    f"Redis at {self.address} is not available: {str(error).rstrip('.')}."
                ) from error
            raise MoodwireError(f"Redis at {self.address} refused a command: {error}") from error

    def run_script(self, name: str, keys: list[str], arguments: list[Any]) -> Any:
        """Runs the Lua file of that name in this package."""
        with self.redis() as client:
            if name not in self._scripts:
                source = files("consumers.store").joinpath(f"{name}.lua").read_bytes()
                self._scripts[name] = client.register_script(source)
            return self._scripts[name](keys, arguments)

    @cached_property
    def _client(self) -> Any:
        password = self._settings.password
        try:
            return redis.Redis.from_url(
                self._settings.url.get_secret_value(),
                password=password and password.get_secret_value(),
                protocol=2,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                # A resent write whose first reply was lost would look refused; callers decide what to redo.
                retry=Retry(NoBackoff(), 0),
            )
        except ValueError as error:
            raise MoodwireError(
                "redis.url must look like redis://host:6379/0, or rediss://… for TLS."
            ) from error
