"""What the parts of one run share, made when first needed."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from statistics import median

from benchmarks.peers import run_peer
from benchmarks.rig import Rig, open_rig
from benchmarks.workload import keyword_topics, real_tweets

Row = tuple[str, ...]


class Bench:
    def __init__(self, data: Path, posts: int, folder: Path, resources: ExitStack) -> None:
        self.data = data
        self.posts = posts
        self.folder = folder
        self._resources = resources

    @cached_property
    def rig(self) -> Rig:
        return self._resources.enter_context(open_rig())

    @cached_property
    def tweets(self) -> list[str]:
        return real_tweets(self.data)

    @cached_property
    def topics(self) -> dict[str, list[str]]:
        return keyword_topics(self.tweets, 20)

    @cached_property
    def fasttext_model(self) -> str:
        training = self.data / "train" / "tweeteval_train.jsonl"
        return str(run_peer("fasttext_small", training, self.folder / "fasttext.bin"))


def medians[Name](turns: Iterable[Mapping[Name, float]]) -> dict[Name, float]:
    """Rivals take turns, because a shared machine's speed drifts by more than many of their differences."""
    taken = list(turns)
    return {name: median(turn[name] for turn in taken) for name in taken[0]}


def ratio(ours: float, theirs: float) -> str:
    return f"{ours / theirs:.2f}×" if ours < 3 * theirs else f"{ours / theirs:.1f}×"
