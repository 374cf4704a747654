"""The commands that work on Kafka and Redis."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

import redis

from benchmarks.commands.trial import Measured, Trial
from benchmarks.rig import MOODWIRE
from benchmarks.workload import keyword_topics

UNREADABLE_SHARE = 200


def up(trial: Trial) -> Iterator[Measured]:
    posts = trial.size.posts
    clients: list[Any] = []

    def has_counted_all() -> bool:
        if not clients and (url := re.search(r"Redis: (\S+)\n", trial.printed)):
            clients.append(redis.Redis.from_url(url[1]))
        return any(int(client.hget("{moodwire}:v1:totals", "posts") or 0) == posts for client in clients)

    rules = {name: {"rule": " OR ".join(words)} for name, words in trial.bench.topics.items()}
    trial.environment = os.environ | {"MOODWIRE_TOPICS": json.dumps(rules)}
    command = "up", trial.posts_file(".csv"), "--data-dir", trial.folder / "data", "--port", 0
    yield "`up FILE`, until all is counted", posts, "posts", trial.run(*command, until=has_counted_all)


def stream(trial: Trial) -> Iterator[Measured]:
    rig, posts, topics = trial.bench.rig, trial.size.posts, trial.size.topics
    trial.environment = rig.environment(
        rig.new_topic(), "kafka-python", keyword_topics(trial.bench.tweets, topics)
    )
    path, unreadable = trial.posts_file(".jsonl"), max(posts // UNREADABLE_SHARE, 1)
    first, rest = path.read_bytes().split(b"\n", 1)  # early, or `doctor` would find nothing else
    path.write_bytes(first + b"\n" + b'{"broken": \n' * unreadable + rest)
    yield "`ingest`, JSON Lines", posts, "posts", trial.run("ingest", path)
    with rig.running([*MOODWIRE, "consume"], trial.environment) as consumer:
        rig.wait_until(consumer, lambda: rig.counted() == posts)
    yield "`doctor`", posts, "posts", trial.run("doctor")
    yield "`dead-letters`", unreadable, "letters", trial.run("dead-letters")
    yield "`topics list`", topics, "topics", trial.run("topics", "list")
    yield "`topics preview`", posts, "posts", trial.run("topics", "preview", "love OR hate")
    yield "`topics add`", topics, "topics", trial.run("topics", "add", "new", "love")
    yield "`topics edit`", topics, "topics", trial.run("topics", "edit", "new", "love OR hate")
    yield "`topics backfill`", posts, "posts", trial.run("topics", "backfill", "new")
    yield "`topics remove`", posts, "posts", trial.run("topics", "remove", "new")
    yield "`ingest`, CSV", posts, "posts", trial.run("ingest", trial.posts_file(".csv"))
    payloads, long = (
        trial.posts_file(".jsonl", kind="X payloads"),
        trial.posts_file(".jsonl", posts // 10, "long posts"),
    )
    yield "`ingest`, X payloads", posts, "posts", trial.run("ingest", payloads)
    yield "`ingest`, long posts", posts // 10, "posts", trial.run("ingest", long)


def retraining(trial: Trial) -> Iterator[Measured]:
    rig, labels = trial.bench.rig, trial.size.labels
    model, backup = trial.folder / "pulled.model", trial.folder / "backup"
    trial.environment = os.environ | {"MOODWIRE_REDIS__URL": rig.redis_url}

    def measured(command: str, *arguments: object) -> Measured:
        return f"`{command}`", labels, "labels", trial.run(*command.split(), *arguments)

    rig.redis.flushall()
    yield measured("labels import", trial.labelled_file(labels))
    yield measured("labels export")
    yield measured("retrain --once")
    version = json.loads(trial.printed.splitlines()[-1])["version"]
    yield measured("models list")
    yield measured("models show", version)
    yield measured("models pull", version, "--out", model)
    yield measured("models push", model)
    yield measured("models promote", version)
    yield measured("models rollback")
    yield measured("backup", backup)
    rig.redis.flushall()
    yield measured("restore", backup)
    yield measured("labels remove", "--since", "2000-01-01")
