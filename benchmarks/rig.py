"""Local servers on one core and the process under test on another, watched from outside."""

import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec
import redis
from confluent_kafka import Producer

from service.local.child import Child
from service.local.kafka import LocalKafka
from service.local.redis import LocalRedis

PARTITIONS = 4
CORES = sorted(os.sched_getaffinity(0))
TESTED_CORE, OTHER_CORES = {CORES[0]}, set(CORES[1:] or CORES)
MOODWIRE = [sys.executable, "-m", "service"]
WATCH_SECONDS = 0.02


class Run(NamedTuple):
    rate: float
    peak_megabytes: float


@contextmanager
def on_cores(cores: set[int]) -> Iterator[None]:
    """Processes started inside the block keep to these cores."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@dataclass(frozen=True)
class Rig:
    folder: Path
    kafka: LocalKafka
    redis_url: str
    redis: Any

    def new_topic(self) -> str:
        name = f"bench-{uuid.uuid4().hex[:8]}"
        self.kafka.create_topic(name, PARTITIONS)
        return name

    def producer(self, linger_ms: int = 20) -> Producer:
        return Producer({"bootstrap.servers": self.kafka.bootstrap_servers, "linger.ms": linger_ms})

    def filled_topic(self, posts: Iterable[Mapping[str, object]]) -> str:
        topic, producer = self.new_topic(), self.producer()
        for number, post in enumerate(posts):
            producer.produce(topic, msgspec.json.encode(post), str(number))
            if number % 50_000 == 0:
                producer.flush()
        producer.flush()
        return topic

    def environment(self, topic: str, client: str, topics: Mapping[str, list[str]]) -> dict[str, str]:
        """For a `moodwire` process that has default settings but for these."""
        kafka = {"bootstrap_servers": self.kafka.bootstrap_servers, "topics": [topic], "client": client}
        return os.environ | {
            "MOODWIRE_KAFKA": json.dumps(kafka | {"group_id": uuid.uuid4().hex}),
            "MOODWIRE_REDIS__URL": self.redis_url,
            "MOODWIRE_TOPICS": json.dumps(
                {name: {"rule": " OR ".join(words)} for name, words in topics.items()}
            ),
        }

    def counted(self) -> int:
        """Peers keep their total under the same key."""
        return int(self.redis.hget("{moodwire}:v1:totals", "posts") or 0)

    @contextmanager
    def running(
        self,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        cores: set[int] = TESTED_CORE,
    ) -> Iterator[Child]:
        """A process on the tested core, with an empty Redis."""
        self.redis.flushall()
        with (self.folder / "tested.log").open("wb") as log:
            with on_cores(cores):
                child = Child(command, env=environment, output=log)
            with child:
                yield child

    def wait_until(self, child: Child, condition: Callable[[], object]) -> None:
        while not condition():
            if child.poll() is not None:
                raise RuntimeError(
                    f"the process under test ended:\n{(self.folder / 'tested.log').read_text()}"
                )
            time.sleep(WATCH_SECONDS)

    def drain(self, child: Child, posts: int) -> Run:
        """Posts a second from the first count in Redis to the last, which leaves start-up out."""
        self.wait_until(child, self.counted)
        began, first = time.perf_counter(), self.counted()
        self.wait_until(child, lambda: self.counted() >= posts)
        return Run((self.counted() - first) / (time.perf_counter() - began), megabytes(child, "VmHWM"))


@contextmanager
def open_rig() -> Iterator[Rig]:
    with (
        TemporaryDirectory() as folder,
        on_cores(OTHER_CORES),
        LocalKafka(Path(folder, "kafka")) as kafka,
        LocalRedis(Path(folder, "redis")) as server,
    ):
        yield Rig(Path(folder), kafka, server.url, redis.Redis.from_url(server.url))


def megabytes(child: Child, field: str) -> float:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{child.pid}/status").read_text().splitlines())
    return int(status[field].split()[0]) / 1000


def cpu_seconds(child: Child) -> float:
    user, system = Path(f"/proc/{child.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def seconds_to_run(
    command: Sequence[str], environment: Mapping[str, str] | None = None, text: bytes = b""
) -> float:
    """A whole process on the tested core, given `text` as its input."""
    with on_cores(TESTED_CORE):
        began = time.perf_counter()
        subprocess.run(command, env=environment, input=text, capture_output=True, check=True)
        return time.perf_counter() - began
