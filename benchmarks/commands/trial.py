"""One size of the sweep: its inputs, and what a command costs."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import msgspec

from benchmarks.bench import Bench
from benchmarks.rig import MOODWIRE, TESTED_CORE, cpu_seconds, megabytes, on_cores
from benchmarks.score_command import write_posts
from benchmarks.workload import KINDS, plain_posts
from service.local.child import Child

WATCH_SECONDS = 0.01
WEEK = 7 * 86_400


class Size(NamedTuple):
    posts: int
    training_posts: int
    labels: int
    topics: int


# The topics share a fixed list of keywords, so with fewer of them a rule would be too long.
WARM_UP = Size(posts=100, training_posts=200, labels=50, topics=5)
SIZES = {
    "Small": Size(posts=100, training_posts=500, labels=100, topics=5),
    "Usual": Size(posts=20_000, training_posts=10_000, labels=2000, topics=20),
    "Ten times": Size(posts=200_000, training_posts=100_000, labels=20_000, topics=200),
}


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


Measured = tuple[str, int, str, Cost]  # the command, how many it worked on, and of what


class Trial:
    def __init__(self, bench: Bench, size: Size) -> None:
        self.bench = bench
        self.size = size
        self.folder = Path(mkdtemp(dir=bench.folder))
        self.environment: Mapping[str, str] = os.environ
        self._output = self.folder / "output"

    @property
    def printed(self) -> str:
        """By the last command."""
        return self._output.read_text(encoding="utf-8")

    def posts_file(self, suffix: str, count: int | None = None, kind: str | None = None) -> Path:
        count = count or self.size.posts
        path = self.folder / f"{kind or 'posts'}-{count}{suffix}"
        tweets = self.bench.tweets
        write_posts(path, KINDS[kind].make(tweets, count) if kind else plain_posts(tweets, count, WEEK))
        return path

    def labelled_file(self, count: int) -> Path:
        sets = sorted((self.bench.data / "train").glob("*.jsonl"), key=lambda path: -path.stat().st_size)
        rows = (row for path in sets for row in msgspec.json.Decoder().decode_lines(path.read_bytes()))
        path = self.folder / f"labelled-{count}.jsonl"
        path.write_bytes(msgspec.json.Encoder().encode_lines(islice(cycle(rows), count)))
        return path

    def run(
        self, *arguments: object, given: Path | None = None, until: Callable[[], bool] = lambda: False
    ) -> Cost:
        """Fails unless the command succeeds. `given` is its standard input; `until` ends one that serves."""
        command = ["sh", "-c", 'exec "$@" <"$0"', str(given or os.devnull), *MOODWIRE, *map(str, arguments)]
        began, cpu, peak = time.perf_counter(), 0.0, 0.0
        with self._output.open("wb") as output, on_cores(TESTED_CORE):
            child = Child(command, env=self.environment, output=output)
        with child:
            while child.poll() is None and not until():
                time.sleep(WATCH_SECONDS)
                cpu = cpu_seconds(child)
                with suppress(KeyError):  # it has just ended
                    peak = megabytes(child, "VmHWM")
            if child.poll():
                raise RuntimeError(f"moodwire {arguments} failed:\n{self.printed[-2000:]}")
            return Cost(time.perf_counter() - began, cpu, peak)
