"""Scoring alone, from a list of texts to labels; and through the HTTP API and the command line."""

import http.client
import json
import os
import statistics
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import batched

from benchmarks.bench import Bench, Row, medians, ratio
from benchmarks.peers import peer_command, run_peer
from benchmarks.rig import MOODWIRE, TESTED_CORE, on_cores, seconds_to_run
from models.model_file import load_model
from models.text.scanner import tokenise
from service.local.server import LOOPBACK, free_port

BATCH = 10_000
TURNS = 7
HTTP_TURNS = 30
LINE = b"not bad at all, definately"  # the misspelling needs every kernel


def scoring(bench: Bench) -> Iterator[Row]:
    file = bench.folder / "texts.json"
    file.write_text(json.dumps(bench.tweets), encoding="utf-8")
    model = load_model(None)
    model.score(tokenise(bench.tweets[:100]))

    def our_rate() -> float:
        texts = json.loads(file.read_bytes())  # as the peers get them
        began = time.perf_counter()
        for first in range(0, len(texts), BATCH):
            model.score(tokenise(texts[first : first + BATCH]))
        return len(texts) / (time.perf_counter() - began)

    with on_cores(TESTED_CORE):
        rates = medians(
            run_peer("scoring_rates", file, bench.fasttext_model, BATCH) | {"Moodwire": our_rate()}
            for _ in range(TURNS)
        )
    rate = rates.pop("Moodwire")
    for name, theirs in rates.items():
        yield name, f"{theirs:,.0f} posts/s", f"Moodwire is {ratio(rate, theirs)}"
    yield "Moodwire", f"{rate:,.0f} posts/s", ""


def over_http(bench: Bench) -> Iterator[Row]:
    singles = [json.dumps({"text": tweet}).encode() for tweet in bench.tweets[:6000]]
    thousands = [json.dumps({"texts": bench.tweets[n : n + 1000]}).encode() for n in range(0, 150_000, 1000)]
    rig, ours, theirs = bench.rig, free_port(), free_port()
    environment = os.environ | {"MOODWIRE_REDIS__URL": rig.redis_url}
    with (
        rig.running([*MOODWIRE, "serve", "--port", str(ours)], environment) as moodwire,
        rig.running(peer_command("vader_api", theirs)) as vader,
    ):
        rig.wait_until(moodwire, lambda: _answers(ours, singles[0]))
        rig.wait_until(vader, lambda: _answers(theirs, singles[0]))
        for name, bodies in {"one post": singles, "1,000 posts": thousands}.items():
            seconds = medians(
                {port: _median_seconds(port, part) for port in (ours, theirs)}
                for part in batched(bodies, len(bodies) // HTTP_TURNS, strict=False)
            )
            beside = (
                f"{ratio(seconds[theirs], seconds[ours])} FastAPI + VADER ({seconds[theirs] * 1000:.2f} ms)"
            )
            yield f"`POST /api/v1/score`, {name}", f"{seconds[ours] * 1000:.2f} ms", beside


def starting(bench: Bench) -> Iterator[Row]:
    cold = os.environ | {"NUMBA_CACHE_DIR": str(bench.folder / "kernels"), "PYTHONDONTWRITEBYTECODE": ""}
    yield (
        "`score` of one line, compiling the kernels",
        f"{seconds_to_run([*MOODWIRE, 'score'], cold, LINE):.1f} s",
        "",
    )
    for name, arguments in {"`score` of one line": ["score"], "`--help`": ["--help"]}.items():
        seconds = statistics.median(seconds_to_run([*MOODWIRE, *arguments], cold, LINE) for _ in range(5))
        yield name, f"{seconds:.2f} s", ""
    topic = bench.rig.filled_topic([{"text": "hello"}])
    environment = bench.rig.environment(topic, "kafka-python", bench.topics)
    began = time.perf_counter()
    with bench.rig.running(
        [*MOODWIRE, "consume"], environment | {"NUMBA_CACHE_DIR": str(bench.folder / "none")}
    ) as child:
        bench.rig.wait_until(child, bench.rig.counted)
        yield (
            "`consume` to its first count, compiling the kernels",
            f"{time.perf_counter() - began:.1f} s",
            "",
        )


def _answers(port: int, body: bytes) -> bool:
    with suppress(ConnectionError):
        return bool(_median_seconds(port, [body]))
    return False


def _median_seconds(port: int, bodies: Sequence[bytes]) -> float:
    seconds = []
    with closing(http.client.HTTPConnection(LOOPBACK, port)) as connection:
        for body in bodies:
            began = time.perf_counter()
            connection.request("POST", "/api/v1/score", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = response.read()
            seconds.append(time.perf_counter() - began)
            if response.status != http.client.OK:
                raise RuntimeError(f"{response.status}: {answer[:200]!r}")
    return statistics.median(seconds)
