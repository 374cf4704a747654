import pytest
import redis

from consumers.outage import Outage
from consumers.store.connection import Store
from consumers.store.settings import RedisSettings
from consumers.store.transaction import Transaction
from models.errors import MoodwireError
from service.local.server import free_port
from tests.support.stack import settings_for


@pytest.fixture
def store(redis_url):
    return Store(settings_for(redis_url).redis)


def contents(store, key):
    with store.redis() as client:
        return client.hgetall(store.key(key))


def counting(store, expected):
    transaction = Transaction(store)
    transaction.expect("positions", "p", expected)
    transaction.write("HSET", "positions", "p", "1")
    transaction.add("sums", [60], [[1, 2**40]])
    return transaction


def test_a_resent_commit_changes_nothing(store):
    transaction = counting(store, None)
    assert transaction.commit()
    assert not transaction.commit()
    assert counting(store, "1").commit()
    assert contents(store, "sums") == {b"60": b"[2,%d]" % 2**41}


def test_bytes_and_long_lists_arrive_whole(store):
    transaction = Transaction(store)
    transaction.write("HSET", "blobs", "a", bytes(range(256)))
    transaction.write_many("HSET", "many", [item for number in range(10_000) for item in (number, "x")])
    transaction.add("sums", list(range(10_000)), [[1]] * 10_000)
    assert transaction.commit()
    assert contents(store, "blobs") == {b"a": bytes(range(256))}
    assert len(contents(store, "many")) == len(contents(store, "sums")) == 10_000


@pytest.mark.parametrize("key", ["sums", "letters"])
def test_a_key_of_the_wrong_type_stops_the_commit_before_any_write(store, key):
    with store.redis() as client:
        client.set(store.key(key), "x")
    transaction = counting(store, None)
    transaction.write("LPUSH", "letters", "x")
    with pytest.raises(MoodwireError, match="WRONGTYPE") as raised:
        transaction.commit()
    assert not isinstance(raised.value, Outage)
    assert contents(store, "positions") == {}


def test_a_command_that_the_user_may_not_run_stops_the_commit_before_any_write(redis_url):
    redis.Redis.from_url(redis_url).execute_command(
        "ACL", "SETUSER", "no-xadd", "on", ">pw", "~*", "+@all", "-xadd"
    )
    store = Store(settings_for(redis_url.replace("//", "//no-xadd:pw@")).redis)
    transaction = counting(store, None)
    transaction.write("XADD", "updates", "*", "a", "b")
    with pytest.raises(MoodwireError, match="may not run XADD"):
        transaction.commit()
    assert contents(store, "positions") == contents(store, "sums") == {}


def test_a_missing_server_is_an_outage_that_does_not_show_the_password():
    store = Store(RedisSettings(url=f"redis://:hunter2@127.0.0.1:{free_port()}"))
    with pytest.raises(Outage) as raised:
        counting(store, None).commit()
    assert "hunter2" not in str(raised.value)
