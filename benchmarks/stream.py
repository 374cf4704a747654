"""Kafka to Redis: one consumer process on one core, beside the peers."""

import json
import subprocess
import sys
from collections.abc import Iterator

import msgspec

from benchmarks.bench import Bench, Row, medians, ratio
from benchmarks.peers import peer_command
from benchmarks.rig import CORES, MOODWIRE, TESTED_CORE, Rig, Run, on_cores, seconds_to_run
from benchmarks.workload import KINDS, keyword_topics, plain_posts

CLIENTS = ("kafka-python", "confluent-kafka")
TURNS = 5
FILLING_FOUR_WINDOWS = 4_500_000  # posts; a consumer is at its largest once it remembers all the ids it may
QUIX_SHARE = 5  # it is timed on a fifth of the posts, which takes as long as the others' runs


def consume(
    rig: Rig, topic: str, posts: int, client: str, topics: dict[str, list[str]], examples: bool = True
) -> Run:
    environment = rig.environment(topic, client, topics) | {"MOODWIRE_EXAMPLES__ENABLED": str(examples)}
    with rig.running([*MOODWIRE, "consume"], environment) as child:
        return rig.drain(child, posts)


def headline(bench: Bench) -> Iterator[Row]:
    topic = bench.rig.filled_topic(plain_posts(bench.tweets, bench.posts))
    anonymous = bench.rig.filled_topic(p | {"author": ""} for p in plain_posts(bench.tweets, bench.posts))
    many = keyword_topics(bench.tweets, 1000)
    file = bench.folder / "posts.jsonl"
    file.write_bytes(msgspec.json.Encoder().encode_lines(plain_posts(bench.tweets, bench.posts)))

    def turn() -> dict[tuple[str, str], float]:
        found = {("peer", name): rate for name, rate in _peer_rates(bench, topic).items()}
        for client in CLIENTS:
            ingest = (
                [*MOODWIRE, "ingest", str(file)],
                bench.rig.environment(bench.rig.new_topic(), client, {}),
            )
            ours = _our_rates(bench, topic, client, many) | {"ingest": bench.posts / seconds_to_run(*ingest)}
            ours["plain"] = consume(bench.rig, anonymous, bench.posts, client, bench.topics, False).rate
            found |= {(client, name): value for name, value in ours.items()}
        return found

    rates = medians(turn() for _ in range(TURNS))

    def beside(ours: str, theirs: str) -> Iterator[str]:
        return (ratio(rates[c, ours], rates.get((c, theirs)) or rates["peer", theirs]) for c in CLIENTS)

    yield "Posts a second", *(f"{rates[client, 'one']:,.0f}" for client in CLIENTS)
    yield f"Beside Quix Streams + VADER ({rates['peer', 'quix']:,.0f})", *beside("one", "quix")
    yield f"Beside the tuned loop ({rates['peer', 'loop']:,.0f})", *beside("one", "loop")
    yield "Beside the bare client", *beside("one", "bare")
    yield "Peak memory", *(f"{rates[client, 'megabytes']:.0f} MB" for client in CLIENTS)
    yield "Beside itself with no examples or authors", *beside("one", "plain")
    yield "1,000 topics beside 20", *beside("many", "one")
    yield f"Two workers beside one, sharing {len(CORES)} cores with the servers", *beside("two", "one")
    yield "`ingest` of a file, as a whole process, beside the consumer", *beside("ingest", "one")


def other_streams(bench: Bench) -> Iterator[Row]:
    topics = {}
    for name, (make, fewer_by) in KINDS.items():
        count = bench.posts // 3 // fewer_by
        topics[name] = bench.rig.filled_topic(make(bench.tweets, count)), count
    turns = [
        {
            (name, client): consume(bench.rig, *topic, client, bench.topics)
            for name, topic in topics.items()
            for client in CLIENTS
        }
        for _ in range(3)
    ]
    rates = medians({key: run.rate for key, run in turn.items()} for turn in turns)
    for name in topics:
        peak = max(turn[name, client].peak_megabytes for turn in turns for client in CLIENTS)
        yield name, *(f"{rates[name, client]:,.0f} posts/s" for client in CLIENTS), f"{peak:.0f} MB"


def full_windows(bench: Bench) -> Iterator[Row]:
    posts = FILLING_FOUR_WINDOWS
    topic = bench.rig.filled_topic(plain_posts(bench.tweets, posts))
    runs = [consume(bench.rig, topic, posts, client, bench.topics) for client in CLIENTS]
    yield f"Peak memory over {posts:,} posts", *(f"{run.peak_megabytes:.0f} MB" for run in runs)


def _peer_rates(bench: Bench, topic: str) -> dict[str, float]:
    rig = bench.rig

    def rate(script: str, last_argument: object, posts: int) -> float:
        arguments = rig.kafka.bootstrap_servers, topic, rig.redis_url, json.dumps(bench.topics), last_argument
        with rig.running(peer_command(script, *arguments)) as child:
            return rig.drain(child, posts).rate

    return {
        "quix": rate("quix_vader", rig.folder / "quix", bench.posts // QUIX_SHARE),
        "loop": rate("fasttext_loop", bench.fasttext_model, bench.posts),
    }


def _our_rates(bench: Bench, topic: str, client: str, many: dict[str, list[str]]) -> dict[str, float]:
    rig, posts = bench.rig, bench.posts
    one, megabytes = consume(rig, topic, posts, client, bench.topics)
    rates = {"one": one, "megabytes": megabytes, "many": consume(rig, topic, posts, client, many).rate}
    workers = [*MOODWIRE, "consume", "--workers", "2"]
    with rig.running(workers, rig.environment(topic, client, bench.topics), set(CORES)) as child:
        rates["two"] = rig.drain(child, posts).rate
    bare = ["benchmarks.bare_client", rig.kafka.bootstrap_servers, topic, client, str(posts)]
    with on_cores(TESTED_CORE):
        return rates | {"bare": float(subprocess.check_output([sys.executable, "-m", *bare]))}
