"""What the parts of one run share, made when first needed."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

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


def ratio(ours: float, theirs: float) -> str:
    return f"{ours / theirs:.2f}×" if ours < 3 * theirs else f"{ours / theirs:.1f}×"
