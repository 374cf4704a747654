"""Which posts are kept as examples, and which go when there are too many.

Every match draws a rank among the posts of its topic, label and quarter-hour. Low ranks are stored first and
taken out last, so a quiet topic keeps everything and a busy one keeps a random sample.
"""

import heapq
import math
import secrets
from collections.abc import Sequence

import numpy as np

from consumers.buckets import DAY, MINUTE, QUARTER
from consumers.insights.settings import ExampleSettings
from consumers.pipeline.counted import Counted
from consumers.store import examples
from consumers.store.connection import Store
from consumers.store.examples import Entry, Example
from models.arrays import Integers
from models.labels import LABELS

MAX_TEXT_CHARACTERS = 2000

# Storing a post costs more than counting it, so it is rationed: savings, refilled by time and by volume.
MOST_SAVED = 36_000
EARNED_A_SECOND = 200
EARNED_A_POST = 0.005
# A backlog would have earned more had it been read live.
EARNED_A_PAST_MINUTE, MOST_EARNED_A_POST, LIVE_MINUTES = 30, 0.25, 2
SPENT_AT_ONCE = 1 / 3
# A live stream spreads its savings over more batches, since a long commit delays every count.
LIVE_PAUSE_SECONDS, SPENT_IN_A_LIVE_BATCH = 0.5, 800

CROWD_SLOTS = 65_521
CANDIDATES_FOR_EACH_REMOVAL = 3
REMOVED_AT_ONCE = 20_000


class Sampler:
    def __init__(self) -> None:
        self._chance = np.random.default_rng()
        self._saved = float(MOST_SAVED)
        self._earned_until = math.inf
        # Recent crowds' sizes, each in a slot that the next crowd to need it takes over.
        self._crowds = np.zeros(CROWD_SLOTS, np.int64)
        self._sizes = np.zeros(CROWD_SLOTS, np.int64)

    def choose(self, counted: Counted, names: Sequence[str], now: float) -> list[tuple[Example, Entry]]:
        posts, seconds, matches = counted.admitted.posts, counted.admitted.seconds, counted.matches
        crowds = self._crowd_sizes(counted)
        draws = self._chance.random(len(crowds))
        ranks = (draws * crowds).astype(np.int64)
        allowed = self._allowance(counted, now)
        rows = np.arange(len(ranks))
        if allowed < len(rows):
            # A crowd gets the root of its size, so a spike is well sampled; the last hours get more still.
            ages = np.clip(now - seconds[matches.posts], QUARTER, DAY)
            rows = np.argpartition(draws * np.sqrt(crowds) * ages, allowed)[:allowed]
        chosen = matches.posts[rows]
        columns = (
            chosen,
            seconds[chosen],
            posts.flags[chosen],
            matches.topics[rows],
            counted.labels[rows],
            ranks[rows],
        )
        made_up = f"~{secrets.token_hex(6)}-"
        kept: dict[int, tuple[Example, Entry]] = {}
        for post, time, flags, topic, label, rank in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            if post not in kept:
                post_id, text = posts.ids[post] or f"{made_up}{post}", posts.texts[post][:MAX_TEXT_CHARACTERS]
                example = Example(post_id, time, text, posts.authors[post], posts.langs[post], flags)
                kept[post] = example, Entry(post_id, time, rank, [])
            entry = kept[post][1]
            entry.rank = min(entry.rank, rank)
            entry.places.append((names[topic], label))
        return list(kept.values())

    def _crowd_sizes(self, counted: Counted) -> Integers:
        quarters = (counted.admitted.seconds // QUARTER)[counted.matches.posts]
        crowds = (counted.matches.topics.astype(np.int64) * len(LABELS) + counted.labels) << 24 | quarters
        slots = crowds % CROWD_SLOTS
        self._sizes[slots[self._crowds[slots] != crowds]] = 0
        self._crowds[slots] = crowds
        np.add.at(self._sizes, slots, 1)
        return self._sizes[slots]

    def _allowance(self, counted: Counted, now: float) -> int:
        posts, wanted = len(counted.admitted.posts), len(counted.labels)
        past_minutes = max(int(np.count_nonzero(counted.minutes.topics == 0)) - LIVE_MINUTES, 0)
        earned = EARNED_A_SECOND * max(now - self._earned_until, 0) + EARNED_A_POST * posts
        earned += min(EARNED_A_PAST_MINUTE * past_minutes, MOST_EARNED_A_POST * posts)
        if not past_minutes and 0 <= now - self._earned_until < LIVE_PAUSE_SECONDS:
            wanted = min(wanted, max(SPENT_IN_A_LIVE_BATCH, int(posts * SPENT_AT_ONCE)))
        self._saved, self._earned_until = min(self._saved + earned, MOST_SAVED), now
        allowed = min(int(self._saved * SPENT_AT_ONCE), wanted)
        self._saved -= allowed
        return allowed


def thin_examples(store: Store, settings: ExampleSettings, newest: int, now: float) -> None:
    """Takes out what has expired; then, while over the limit, the oldest of the most crowded."""
    if not settings.enabled:
        examples.delete_all_texts(store)
    stored_before = now - settings.seconds if settings.enabled else now
    if expired := examples.entries_before(store, stored_before, REMOVED_AT_ONCE):
        examples.remove_entries(store, expired)
    excess = min(examples.count_entries(store) - settings.max_posts, REMOVED_AT_ONCE)
    if excess > 0:
        candidates = examples.random_entries(store, CANDIDATES_FOR_EACH_REMOVAL * excess)
        least_wanted = heapq.nlargest(excess, candidates, lambda e: (e.rank + 1) * (newest - e.time + MINUTE))
        examples.remove_entries(store, least_wanted)
