"""The Redis commands that each role runs, so that a denied one is named at the start and not in use."""

from typing import Literal

from consumers.store.connection import Store
from models.errors import MoodwireError

RoleName = Literal["consume", "serve", "alert", "retrain"]

# Redis judges only a call with a fitting number of arguments.
ARGUMENTS = {
    "key": "DEL GET HGETALL HVALS LLEN MGET STRLEN TYPE UNLINK ZCARD ZRANDMEMBER",
    "key key": "COPY",
    "key 0": "APPEND EXPIRE HDEL HGET HMGET HSCAN LINDEX LPUSH RPUSH SET ZREM ZSCAN",
    "key 0 0": "HINCRBY HSET HSETNX LRANGE LREM LTRIM XRANGE XREVRANGE ZADD ZCOUNT ZRANGE ZRANGEBYSCORE "
    "ZREMRANGEBYSCORE ZREVRANGE ZREVRANGEBYSCORE",
    "key * 0 0": "XADD",
    "STREAMS key 0": "XREAD",
}
CALLS = {name: f"{name} {arguments}" for arguments, names in ARGUMENTS.items() for name in names.split()}

READS = (
    "GET HGET HGETALL HMGET HSCAN HVALS LINDEX LLEN LRANGE MGET STRLEN TYPE XRANGE XREAD XREVRANGE ZCARD "
    "ZCOUNT ZRANDMEMBER ZRANGE ZRANGEBYSCORE ZREVRANGE ZREVRANGEBYSCORE ZSCAN"
)
WRITES: dict[RoleName, str] = {
    "consume": "APPEND COPY EXPIRE HDEL HINCRBY HSET HSETNX LPUSH LTRIM SET UNLINK XADD ZADD ZREM "
    "ZREMRANGEBYSCORE",
    "serve": "EXPIRE HDEL HINCRBY HSET HSETNX LPUSH LTRIM SET UNLINK ZADD ZREM ZREMRANGEBYSCORE",
    "alert": "DEL HDEL HSET LREM RPUSH SET ZADD ZREM",
    "retrain": "EXPIRE HDEL HINCRBY HSET HSETNX LPUSH LTRIM SET UNLINK ZADD ZREM",
}


def commands_of(role: RoleName) -> list[str]:
    return f"{READS} {WRITES[role]}".split()


def denied_commands(store: Store, role: RoleName) -> list[str]:
    calls = [CALLS[name] for name in commands_of(role)]
    return [name.decode() for name in store.run_script("denied_commands", [store.key("permissions")], calls)]


def as_acl_rules(commands: list[str]) -> str:
    return " ".join(f"+{name.lower()}" for name in commands)


def check_permissions(store: Store, role: RoleName) -> None:
    if denied := denied_commands(store, role):
        raise MoodwireError(
            f"Redis at {store.address} denies this user commands that `{role}` needs. "
            f"Add {as_acl_rules(denied)} to its ACL."
        )
