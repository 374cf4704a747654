"""Every key of a store in a form that any Redis version and any prefix can take."""

import gzip

import msgspec


def dump_keys(store):
    """{name: [type, value, seconds to live or -1]}"""
    with store.redis() as client:
        readers = {
            "string": client.get,
            "hash": client.hgetall,
            "list": lambda key: client.lrange(key, 0, -1),
            "zset": lambda key: dict(client.zrange(key, 0, -1, withscores=True)),
            "stream": client.xrange,
        }
        kinds = {key.decode(): client.type(key).decode() for key in client.scan_iter(store.key("*"), 10_000)}
        return {
            key.removeprefix(store.key("")): [kind, readers[kind](key), client.ttl(key)]
            for key, kind in sorted(kinds.items())
        }


def load_keys(store, keys, key_of):
    """A key that expires has as long to live as it had when it was dumped."""
    with store.redis() as client:
        writers = {
            "string": client.set,
            "hash": lambda key, fields: client.hset(key, mapping=fields),
            "list": lambda key, items: client.rpush(key, *items),
            "zset": client.zadd,
            "stream": lambda key, entries: [client.xadd(key, fields, place) for place, fields in entries],
        }
        for name, (kind, value, seconds) in keys.items():
            writers[kind](key_of(name), value)
            if seconds > 0:
                client.expire(key_of(name), seconds)


def save_dump(keys, path):
    path.write_bytes(gzip.compress(msgspec.msgpack.encode(keys)))


def read_dump(path):
    return msgspec.msgpack.decode(gzip.decompress(path.read_bytes()))
