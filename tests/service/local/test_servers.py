import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis import Redis

from models.errors import MoodwireError
from service.local.cache import cached_folder
from service.local.redis import LocalRedis
from service.local.server import free_port

OWNER = """
import sys, time, redis
from service.local.redis import LocalRedis
redis.Redis.from_url(LocalRedis(sys.argv[1]).start().url).set("kept", "yes")
print("ready", flush=True)
time.sleep(600)
"""


def test_redis_keeps_its_data_through_a_kill(tmp_path):
    with LocalRedis(tmp_path / "a folder") as server, Redis.from_url(server.url) as client:
        client.set("kept", "yes")
        server.kill()
        server.start()
        assert client.get("kept") == b"yes"
        assert client.config_get("bind", "maxmemory-policy") == {
            "bind": "127.0.0.1",
            "maxmemory-policy": "noeviction",
        }


def test_a_folder_is_refused_while_its_owner_lives_and_free_once_it_is_killed(tmp_path):
    with subprocess.Popen([sys.executable, "-c", OWNER, tmp_path], stdout=subprocess.PIPE) as owner:
        try:
            assert owner.stdout.readline() == b"ready\n"
            with pytest.raises(MoodwireError, match="in use by another"):
                LocalRedis(tmp_path).start()
        finally:
            owner.kill()
    with LocalRedis(tmp_path) as server:
        assert Redis.from_url(server.url).get("kept") == b"yes"


def test_a_taken_port_is_reported_and_leaves_the_folder_free(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(MoodwireError, match="in use"):
        LocalRedis(tmp_path, port=taken.getsockname()[1]).start()
    with LocalRedis(tmp_path) as server:
        assert Redis.from_url(server.url).ping()


def test_a_free_port_is_not_given_again_before_its_server_starts():
    assert len({free_port() for _ in range(400)}) == 400


def test_the_cache_is_filled_once_and_afresh_after_a_failure(tmp_path, monkeypatch):
    monkeypatch.setattr("service.local.cache.user_cache_path", lambda *_, **__: tmp_path)
    fillings = []

    def fail(folder):
        (folder / "half").touch()
        raise OSError("no network")

    with pytest.raises(OSError, match="no network"):
        cached_folder("thing", "a thing", fail)
    with ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(lambda _: cached_folder("thing", "a thing", fillings.append), range(4)))
    assert list(folders) == fillings == [tmp_path / "thing"]
    assert not (tmp_path / "thing" / "half").exists()
