"""Real servers for the tests: in containers where a Docker engine answers, else the local ones."""

import os
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from service.local.kafka import LocalKafka
from service.local.redis import LocalRedis


@cache
def docker_answers():
    if not (os.environ.get("DOCKER_HOST") or Path("/var/run/docker.sock").exists()):
        return False
    import docker

    try:
        with closing(docker.from_env(timeout=5)) as client:
            return client.ping()
    except docker.errors.DockerException, OSError:
        return False


@contextmanager
def running_kafka(folder):
    """Gives the bootstrap servers."""
    if given := os.environ.get("TEST_KAFKA"):
        yield given
    elif docker_answers():
        from testcontainers.community.kafka import KafkaContainer

        container = KafkaContainer().with_kraft()
        container.with_env("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false")
        container.with_env("KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR", "1")
        container.with_env("KAFKA_TRANSACTION_STATE_LOG_MIN_ISR", "1")
        container.with_env("KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS", "1000")
        with container:
            yield container.get_bootstrap_server()
    else:
        with LocalKafka(folder) as kafka:
            yield kafka.bootstrap_servers


@contextmanager
def running_redis(folder):
    """Gives the URL."""
    if given := os.environ.get("TEST_REDIS"):
        yield given
    elif docker_answers():
        from testcontainers.community.redis import RedisContainer

        with RedisContainer("redis:8.8") as container:
            yield f"redis://{container.get_container_host_ip()}:{container.get_exposed_port(6379)}/0"
    else:
        with LocalRedis(folder) as redis:
            yield redis.url
