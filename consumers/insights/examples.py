"""Example posts for a topic and a range of time."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from consumers.store.connection import Store
from consumers.store.examples import Example, ids_at, newest_ids, places_at, read_examples
from consumers.timeline import read_series

STRATA = 24
THINLY_KEPT = 0.25
SMALLEST_SAMPLE = 200
NOT_THE_POINT = re.compile(r"^(rt @\w+:?\s*)+|https?://\S+|…$")
# Reposts are often cut short, so only the start of a text says whether it is a repeat.
COMPARED_CHARACTERS = 100


class Folded(NamedTuple):
    example: Example
    label: int
    repeats: int  # among the kept posts, itself included


def newest_examples(
    store: Store, topic: str, labels: Iterable[int], start: int, end: int, limit: int
) -> list[tuple[Example, int]]:
    """Kept posts from `start` up to `end`, newest first, each with its label."""
    found = [
        (example, label)
        for label in labels
        for example in read_examples(store, newest_ids(store, topic, label, start, end, limit))
        if example
    ]
    return sorted(found, key=lambda pair: -pair[0].time)[:limit]


def typical_examples(store: Store, topic: str, label: int, start: int, end: int, limit: int) -> list[Example]:
    """Up to about `limit` of the range's kept posts, spread over time as the real posts are."""
    series = read_series(store, [topic], start, end)
    groups = np.unique(np.linspace(0, len(series.edges) - 1, STRATA + 1).astype(int))
    posts = np.add.reduceat(series.counts[0, :, label], groups[:-1])
    if not posts.any():
        return []
    places = places_at(store, topic, label, np.clip(series.edges, start, end)[groups].tolist())
    # Some stretches were kept more fully than others, and mustn't speak for the rest.
    kept_shares = np.diff(places) / np.maximum(posts, 1)
    even_share = np.quantile(kept_shares, THINLY_KEPT, weights=posts, method="inverted_cdf")
    size = min(max(even_share * posts.sum(), SMALLEST_SAMPLE), limit)
    quotas = np.ceil(posts * size / posts.sum()).astype(int).tolist()
    runs = [
        range(max(low, (low + high - quota) // 2), high)[:quota]
        for (low, high), quota in zip(pairwise(places), quotas, strict=True)
    ]
    return [example for example in read_examples(store, ids_at(store, topic, label, runs)) if example]


def gist_of(text: str) -> str:
    """The same for a post and its repeats."""
    return " ".join(NOT_THE_POINT.sub("", text.casefold()).split())[:COMPARED_CHARACTERS]


def fold(examples: Sequence[tuple[Example, int]]) -> list[Folded]:
    """Repeats of a text become its first appearance with a count."""
    folded: dict[str, Folded] = {}
    for example, label in examples:
        gist = gist_of(example.text)
        first = folded.get(gist, Folded(example, label, 0))
        folded[gist] = first._replace(repeats=first.repeats + 1)
    return list(folded.values())
