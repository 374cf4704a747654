"""Whether Redis is fit for exact counts, and what it says of the deployment."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from consumers.pipeline.shared_model import fetch_model
from consumers.status import Status, read_status
from consumers.store.connection import Store
from consumers.store.fitness import check_server
from consumers.store.permissions import RoleName, as_acl_rules, denied_commands
from models.errors import MoodwireError
from models.model_file import ModelFileError
from service.doctor.finding import Finding

AREA = "redis"
NEARLY_FULL = 0.9


def check_redis(store: Store, roles: Sequence[RoleName]) -> Iterator[Finding]:
    facts = store.server_facts()
    yield Finding("ok", AREA, f"Redis at {store.address} answers.")
    if facts is None:
        yield Finding("warning", AREA, "The eviction policy can't be checked. Add +info to this user's ACL.")
    else:
        yield from _server(store, facts)
    yield from _permissions(store, roles)
    status = read_status(store, time.time())
    yield from _deployment(status)
    if status.config.model:
        yield _active_model(store, status.config.model)


def _server(store: Store, facts: dict[str, Any]) -> Iterator[Finding]:
    try:
        check_server(store)
    except MoodwireError as error:
        yield Finding("fault", AREA, str(error))
    if facts.get("role") == "slave":
        yield Finding(
            "fault", AREA, "It is a replica. Point redis.url at the master, or set redis.sentinels."
        )
    if not facts.get("aof_enabled", True):
        yield Finding(
            "warning",
            AREA,
            "It keeps no append-only file, so a restart can lose labels, models and topics. "
            "Set appendonly to yes.",
        )
    if (limit := facts.get("maxmemory")) and (share := facts["used_memory"] / limit) > NEARLY_FULL:
        yield Finding(
            "fault" if share >= 1 else "warning",
            AREA,
            f"It uses {share:.0%} of maxmemory, at which counting stops. Raise it, or shorten [retention].",
        )


def _permissions(store: Store, roles: Sequence[RoleName]) -> Iterator[Finding]:
    """A user that is meant for one role lacks the others' commands, and that is no fault."""
    denied = {role: denied_commands(store, role) for role in roles}
    if allowed := [role for role in roles if not denied[role]]:
        yield Finding("ok", AREA, f"This user has the commands of {', '.join(allowed)}.")
    for role in roles:
        if denied[role]:
            remedy = f"To run `{role}` as this user, add {as_acl_rules(denied[role])} to its ACL."
            yield Finding("warning" if allowed else "fault", AREA, remedy)


def _deployment(status: Status) -> Iterator[Finding]:
    if status.consumers:
        behind = sum(lag or 0 for lag in status.lags.values())
        yield Finding("ok", AREA, f"Consumers running: {len(status.consumers)}, {behind:,} records behind.")
    else:
        yield Finding("warning", AREA, "No consumer is running. Start `moodwire consume`.")
    if status.config.generated:
        yield Finding(
            "warning",
            AREA,
            "It holds the generated sample. Real posts need another redis.url or redis.prefix.",
        )
    for problem in status.problems:
        yield Finding("warning", AREA, f"A consumer reports: {problem}")
    if status.gaps:
        gap = status.gaps[0]
        yield Finding(
            "warning",
            AREA,
            f"The counts have {len(status.gaps)} gaps. The last, in {gap.partition}: {gap.reason}.",
        )


def _active_model(store: Store, version: str) -> Finding:
    try:
        fetch_model(store, version)
    except ModelFileError as error:
        return Finding("fault", "model", f"{error} Use `moodwire models rollback`, or push it again.")
    return Finding("ok", "model", f"The active model in Redis, {version}, loads.")
