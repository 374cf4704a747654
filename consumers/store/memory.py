"""How full Redis is."""

from typing import NamedTuple

from redis import RedisCluster
from redis.exceptions import NoPermissionError

from consumers.store.connection import Store


class Memory(NamedTuple):
    used: int
    limit: int  # 0 for none


def read_memory(store: Store) -> Memory | None:
    """Of the server that holds our keys. None if this user may not ask."""
    with store.redis() as client:
        is_cluster = isinstance(client, RedisCluster)
        node = {"target_nodes": client.get_node_from_key(store.key(""))} if is_cluster else {}
        try:
            facts = client.info("memory", **node)
        except NoPermissionError:
            return None
    return Memory(facts["used_memory"], facts.get("maxmemory", 0))
