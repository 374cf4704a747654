"""`make soak`: ever-new words, ids and authors, until every bound in docs/redis.md has been reached."""

import argparse
import json
import random
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from consumers.pipeline.ledger import TIDY_SECONDS
from consumers.store.connection import Store
from service.local.kafka import LocalKafka
from service.local.redis import LocalRedis
from tests.faults.load import BRANDS, MOODS, producer_for
from tests.faults.member import CLIENTS, Member, compile_kernels
from tests.support.stack import kafka_section, outcomes, settings_for
from tests.support.waiting import eventually

RECORDS_A_SECOND = 2000
EVENT_SECONDS_A_RECORD = 8  # so that 20 minutes span 222 days, and the horizons move for most of them
PARTITIONS, ID_WINDOW, EXAMPLES = 4, 50_000, 5000
TOPICS, PAIRS = len(BRANDS) + 1, len(BRANDS) * (len(BRANDS) - 1) // 2
ALLOWED_GROWTH = 1.05


def documented_bounds(days):
    """In bytes, by the first part of a key's name."""
    return {
        "counts": TOPICS * (4320 + 8640 + days) * 50,
        "overlaps": PAIRS * (8640 + days) * 50,
        "authors": TOPICS * (288 + 90) * 12_000,
        "index": (TOPICS * (45 + 90 + 288 + 90) + PAIRS * 90) * 150,
        "seen": PARTITIONS * 8 * (ID_WINDOW + 131_072),
        "updates": 500 * TOPICS * 120,
        "examples": (EXAMPLES + TIDY_SECONDS * RECORDS_A_SECOND // 2) * 600,
        "dead_letters": 1000 * 1300,
    }


def invent_records(chance, first_second):
    def word():
        return "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(4, 10)))

    for number in count():
        brands = [brand for brand in BRANDS if chance.random() < 0.4]
        text = " ".join([*brands, chance.choice(MOODS), word(), word(), word(), f"#{word()}", f"@{word()}"])
        at = first_second + number * EVENT_SECONDS_A_RECORD
        post = {"id": str(10**18 + number), "text": text, "created_at": at, "author": f"user{number}"}
        yield json.dumps(post | {"lang": "en"} if chance.random() > 0.005 else {word(): text * 20})


def resident_bytes(member):
    return 1024 * int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(member.pid)]))


def bytes_by_kind(store):
    sizes = Counter()
    with store.redis() as client:
        for key in client.scan_iter(store.key("*"), count=10_000):
            kind = key.decode().removeprefix(store.key("")).split(":")[0]
            size = client.memory_usage(key, samples=0) or 0
            sizes["examples" if kind.startswith("example") else kind] += size
    return sizes


def soak(folder, minutes):
    with ExitStack() as stack:
        kafka = stack.enter_context(LocalKafka(folder / "kafka"))
        kafka.create_topic("soak", PARTITIONS)
        redis = stack.enter_context(LocalRedis(folder / "redis"))
        compile_kernels(redis.url)
        settings = settings_for(
            redis.url,
            {brand: brand for brand in BRANDS},
            kafka=kafka_section(kafka.bootstrap_servers, "soak"),
            consumer={"id_window": ID_WINDOW},
            examples={"max_posts": EXAMPLES},
        )
        store, producer = Store(settings.redis), producer_for(kafka.bootstrap_servers)
        members = [stack.enter_context(Member(settings, client, folder)) for client in CLIENTS]
        eventually(lambda: all(member.is_reading(store, 0) for member in members), 120)
        span = minutes * 60 * RECORDS_A_SECOND * EVENT_SECONDS_A_RECORD
        records = invent_records(random.Random(1), int(time.time()) - span - 86_400)
        began, sent, samples = time.monotonic(), 0, []
        print("minute", *CLIENTS, "Redis", "(MB)", sep="\t")
        for minute in range(1, minutes + 1):
            while sent < minute * 60 * RECORDS_A_SECOND:
                for _ in range(RECORDS_A_SECOND // 10):
                    producer.produce("soak", next(records), partition=sent % PARTITIONS)
                    sent += 1
                time.sleep(max(began + sent / RECORDS_A_SECOND - time.monotonic(), 0))
                producer.poll(0)
            with store.redis() as client:
                samples.append([*map(resident_bytes, members), client.info("memory")["used_memory"]])
            print(minute, *(f"{size / 1e6:.1f}" for size in samples[-1]), sep="\t", flush=True)
        sizes = bytes_by_kind(store)  # at once, before the consumers have had a quiet moment to tidy
        producer.flush()
        eventually(lambda: outcomes(store).records == sent, 120)
        print(outcomes(store))
    return samples, sizes, documented_bounds(span // 86_400)


def judge(samples, sizes, bounds):
    for kind, size in sizes.most_common():
        print(f"{kind:14}{size:12,} bytes", f"of {bounds[kind]:,}" if kind in bounds else "")
    for place, client in enumerate(CLIENTS):
        resident = [sample[place] for sample in samples]
        half = len(resident) // 2
        assert max(resident[half:]) <= ALLOWED_GROWTH * max(resident[:half]), f"the {client} consumer grew"
    over = [kind for kind, bound in bounds.items() if sizes[kind] > bound]
    assert not over, f"over their documented bounds: {over}"
    print("The consumers' memory is flat, and Redis is within its bounds.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=20)
    with tempfile.TemporaryDirectory(prefix="moodwire-soak-") as scratch:
        judge(*soak(Path(scratch), parser.parse_args().minutes))
