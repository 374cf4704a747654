"""The connection to Redis, and which of its errors are worth waiting out."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.resources import files
from typing import Annotated, Any
from urllib.parse import urlsplit

import redis
from pydantic import Field, SecretStr
from redis import exceptions
from redis.backoff import NoBackoff
from redis.connection import parse_url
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
    exceptions.RedisClusterException,
    exceptions.TryAgainError,
)
PASSING_REPLIES = ("BUSY", "MISCONF", "NOREPLICAS", "UNBLOCKED")


class RedisSettings(Section):
    url: SecretStr = SecretStr("redis://localhost:6379/0")
    password: SecretStr | None = None
    cluster: bool = False
    # With these, the URL's host is the name under which Sentinel knows the master.
    sentinels: tuple[Annotated[str, Field(pattern=r"^.+:\d+$")], ...] = ()
    sentinel_password: SecretStr | None = None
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
        except (exceptions.RedisError, exceptions.RedisClusterException) as error:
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
        return _connect(self._settings)


def _connect(settings: RedisSettings) -> Any:
    try:
        options: dict[str, Any] = parse_url(settings.url.get_secret_value())
    except ValueError:
        raise MoodwireError("redis.url must look like redis://host:6379/0, or rediss://… for TLS.") from None
    if settings.password:
        options["password"] = settings.password.get_secret_value()
    if options.pop("connection_class", None) is redis.SSLConnection:
        options["ssl"] = True
    if "path" in options:
        options["unix_socket_path"] = options.pop("path")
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
    addresses = [(host, int(port)) for host, _, port in (each.rpartition(":") for each in settings.sentinels)]
    return redis.Sentinel(addresses, sentinel_kwargs=shared | {"password": password}).master_for(
        master, **options
    )
