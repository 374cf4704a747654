"""Whether a Redis server can be trusted with exact counts."""

import logging

from consumers.store.connection import Store
from models.errors import MoodwireError

log = logging.getLogger(__name__)

OLDEST_MAJOR_VERSION = 7


def check_server(store: Store) -> None:
    facts = store.server_facts()
    if facts is None:
        log.warning("This Redis user may not run INFO, so the eviction policy was not checked.")
        return
    version, policy = str(facts.get("redis_version", OLDEST_MAJOR_VERSION)), facts.get("maxmemory_policy", "")
    if int(version.partition(".")[0]) < OLDEST_MAJOR_VERSION:
        raise MoodwireError(
            f"Redis at {store.address} is version {version}. Moodwire needs 7 or later, or Valkey."
        )
    # The volatile policies can take only keys that expire anyway.
    if policy.startswith("allkeys"):
        raise MoodwireError(
            f"Redis at {store.address} has maxmemory-policy {policy}, which drops counts when "
            "memory is short. Set maxmemory-policy to noeviction."
        )
