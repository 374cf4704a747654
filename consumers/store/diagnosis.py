"""Which of Redis's errors are worth waiting out, and what to say of the others."""

import re
from collections.abc import Iterator

from redis import exceptions

from consumers.outage import Outage
from consumers.probing import Address, Dialect, Misfit, find_misfit, greeted
from consumers.store.settings import RedisSettings
from models.errors import MoodwireError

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
REDIS = Dialect(
    "redis",
    greeting=b"PING\r\n",
    answer=re.compile(rb"[+-][A-Z]"),
    to_use_tls="Begin redis.url with rediss://.",
    to_avoid_tls="Check the port in redis.url, or begin it with redis://.",
)


def explain(error: Exception, settings: RedisSettings, ever_reached: bool) -> MoodwireError:
    """An Outage if waiting may help."""
    where = f"Redis at {settings.address}"
    if refusal := next(filter(None, (_refusal(cause, settings) for cause in _causes(error))), None):
        return MoodwireError(f"{where} {refusal}")
    if not (isinstance(error, PASSING_ERRORS) or str(error).startswith(PASSING_REPLIES)):
        return MoodwireError(f"{where} refused a command: {error}")
    if not ever_reached and (misfit := _misfit(settings)):
        return MoodwireError(f"{where} {misfit}")
    return Outage(f"{where} is not available: {str(error).rstrip('.')}.")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The cluster client wraps whatever kept it from its first node."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _refusal(error: BaseException, settings: RedisSettings) -> str | None:
    said = str(error)
    if isinstance(error, exceptions.AuthenticationError):
        return "refused the credentials. Check redis.url, redis.username and redis.password."
    if settings.sentinels and "AuthenticationError" in said:
        return "can't be found, as Sentinel refused the credentials. Check redis.sentinel_password."
    if "cluster support disabled" in said:
        return "is not in cluster mode. Remove redis.cluster."
    if not settings.cluster and (isinstance(error, exceptions.AskError) or "in cluster mode" in said):
        return "is in cluster mode. Set redis.cluster = true."
    if isinstance(error, exceptions.NoPermissionError):
        if re.search(r"access (a|the|one of the|to)? ?.*key", said):
            return f"denies this user our keys. Add ~{{{settings.prefix}}}:* to its ACL."
        return f"denies this user a command: {said.rstrip('.')}. Add it to the user's ACL."
    return None


def _misfit(settings: RedisSettings) -> Misfit | None:
    def probe(address: Address) -> None:
        greeted(address, settings.tls_context() if settings.uses_tls else None, REDIS).close()

    # With TLS options in the URL, the library connects in a way that we can't repeat.
    own_way = "ssl_" in settings.url.get_secret_value().partition("?")[2]
    return None if own_way else find_misfit(settings.first_contacts, probe)
