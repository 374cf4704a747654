"""Kafka to Redis: one consumer process on one core, beside the peers."""

import json
import subprocess
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from statistics import median

import msgspec

from benchmarks.bench import Bench, Row, ratio
from benchmarks.peers import peer_command
from benchmarks.rig import CORES, MOODWIRE, TESTED_CORE, Rig, Run, on_cores, seconds_to_run
from benchmarks.workload import as_x_payload, keyword_topics, plain_posts

CLIENTS = ("kafka-python", "confluent-kafka")
TURNS = 3
YEAR = 365 * 86_400
EMOJI = " 😂😂 ❤️ 👍🏽 🔥 👨‍👩‍👧 🇬🇧"
OTHER_LANGUAGES = [
    "今日は電車が遅れて会社に間に合いませんでした。明日はもっと早く家を出ようと思います。",
    "Сегодня поезд опять опоздал, и я не успел на работу. Завтра выйду из дома пораньше.",
    "Hoy el tren llegó tarde otra vez y no llegué al trabajo. Mañana saldré de casa más temprano.",
]


def consume(
    rig: Rig, topic: str, posts: int, client: str, topics: dict[str, list[str]], examples: bool = True
) -> Run:
    environment = rig.environment(topic, client, topics) | {"MOODWIRE_EXAMPLES__ENABLED": str(examples)}
    with rig.running([*MOODWIRE, "consume"], environment) as child:
        return rig.drain(child, posts)


def headline(bench: Bench) -> Iterator[Row]:
    rig, posts, topics = bench.rig, bench.posts, bench.topics
    topic = rig.filled_topic(plain_posts(bench.tweets, posts))

    def peer(script: str, last_argument: object) -> float:
        arguments = rig.kafka.bootstrap_servers, topic, rig.redis_url, json.dumps(topics), last_argument
        with rig.running(peer_command(script, *arguments)) as child:
            return rig.drain(child, posts).rate

    quix, loop = peer("quix_vader", rig.folder / "quix"), peer("fasttext_loop", bench.fasttext_model)
    yield "Quix Streams + VADER", f"{quix:,.0f} posts/s", ""
    yield "Tuned confluent-kafka + fastText loop", f"{loop:,.0f} posts/s", ""
    anonymous = rig.filled_topic(post | {"author": ""} for post in plain_posts(bench.tweets, posts))
    many = keyword_topics(bench.tweets, 1000)
    for client in CLIENTS:
        # In turns, because a shared machine's speed drifts by more than the difference between the two.
        turns = [
            (
                consume(rig, topic, posts, client, topics),
                consume(rig, anonymous, posts, client, topics, examples=False),
            )
            for _ in range(TURNS)
        ]
        rate, plain = (median(run.rate for run in runs) for runs in zip(*turns, strict=True))
        megabytes = max(run.peak_megabytes for run, _ in turns)
        bare = _bare_rate(rig, topic, posts, client)
        beside = (
            f"{ratio(rate, quix)} Quix, {ratio(rate, loop)} the loop, {rate / bare:.0%} of the bare client"
        )
        yield f"Moodwire, {client}", f"{rate:,.0f} posts/s, {megabytes:.0f} MB", beside
        yield (
            "… with examples off and no authors",
            f"{plain:,.0f} posts/s",
            f"they cost {1 - rate / plain:.0%}",
        )
        with_many = consume(rig, topic, posts, client, many).rate
        yield "… with 1,000 topics", f"{with_many:,.0f} posts/s", f"{ratio(with_many, rate)} 20 topics"
        command = [*MOODWIRE, "consume", "--workers", "2"]
        with rig.running(command, rig.environment(topic, client, topics), set(CORES)) as child:
            both = rig.drain(child, posts).rate
        yield (
            f"… two workers, sharing {len(CORES)} cores with the servers",
            f"{both:,.0f} posts/s",
            f"{ratio(both, rate)} one",
        )
        ingested = _ingest_rate(bench, client)
        yield (
            "… `ingest` of a file, whole process",
            f"{ingested:,.0f} posts/s",
            f"{ratio(ingested, rate)} the consumer",
        )


def other_streams(bench: Bench) -> Iterator[Row]:
    tweets, count = bench.tweets, bench.posts // 3
    long_posts = [" ".join(tweets[first : first + 20]) for first in range(0, len(tweets), 20)]
    streams: dict[str, tuple[int, Iterator[Mapping[str, object]]]] = {
        "Plain posts": (count, plain_posts(tweets, count)),
        "Full X v2 payloads": (count, map(as_x_payload, plain_posts(tweets, count))),
        "Emoji-heavy": (count, plain_posts([tweet + EMOJI for tweet in tweets], count)),
        "Other languages, untagged": (
            count,
            (post | {"lang": ""} for post in plain_posts(OTHER_LANGUAGES, count)),
        ),
        "Posts 20 tweets long": (count // 4, plain_posts(long_posts, count // 4)),
        "A backlog spread over a year": (count, plain_posts(tweets, count, YEAR)),
    }
    for name, (size, posts) in streams.items():
        run = partial(consume, bench.rig, bench.rig.filled_topic(posts), size, topics=bench.topics)
        yield name, *(f"{rate:,.0f} posts/s, {megabytes:.0f} MB" for rate, megabytes in map(run, CLIENTS))


def _bare_rate(rig: Rig, topic: str, posts: int, client: str) -> float:
    command = [
        sys.executable,
        "-m",
        "benchmarks.bare_client",
        rig.kafka.bootstrap_servers,
        topic,
        client,
        str(posts),
    ]
    with on_cores(TESTED_CORE):
        return float(subprocess.check_output(command))


def _ingest_rate(bench: Bench, client: str) -> float:
    file = bench.rig.folder / "posts.jsonl"
    file.write_bytes(msgspec.json.Encoder().encode_lines(plain_posts(bench.tweets, bench.posts)))
    environment = bench.rig.environment(bench.rig.new_topic(), client, {})
    return bench.posts / seconds_to_run([*MOODWIRE, "ingest", str(file)], environment)
