"""Posts that match two topics, counted as if the pair were a topic, so a comparison can leave them out."""

from collections.abc import Sequence

import numpy as np

from consumers.buckets import MINUTE, Sums
from consumers.pipeline.counted import Counted
from consumers.pipeline.sums import by_step, sum_minutes
from consumers.store.counts import overlap_name
from consumers.topics.matching import Matches
from consumers.topics.topic import Topic

# A post that names more compared topics than this is counted only for neighbouring pairs of them.
MOST_TOPICS_A_POST = 16


def sum_overlaps(counted: Counted, topics: Sequence[Topic]) -> tuple[dict[int, str], dict[int, Sums]]:
    """The pairs' names by number, and their sums by quarter-hour and day. Only compared topics make pairs."""
    rows = np.flatnonzero(
        np.array([topic.compared_since is not None for topic in topics])[counted.matches.topics]
    )
    posts = counted.matches.posts[rows]
    lefts, rights = [rows[:0]], [rows[:0]]
    for distance in range(1, MOST_TOPICS_A_POST):
        same_post = np.flatnonzero(posts[distance:] == posts[:-distance])
        if not len(same_post):
            break
        lefts.append(rows[same_post])
        rights.append(rows[same_post + distance])
    left, right = np.concatenate(lefts), np.concatenate(rights)
    one, other = counted.matches.topics[left], counted.matches.topics[right]
    pairs = Matches(
        counted.matches.posts[left], np.minimum(one, other) * len(topics) + np.maximum(one, other)
    )
    # Where neutral words make the two topics read a post differently, their reading is the better one.
    plain = counted.scores.labels[pairs.posts]
    labels = np.where(counted.labels[left] != plain, counted.labels[left], counted.labels[right])
    minutes = sum_minutes(pairs, labels, counted.admitted.seconds, counted.admitted.posts.flags)
    names = {
        pair: overlap_name(topics[pair // len(topics)].name, topics[pair % len(topics)].name)
        for pair in np.unique(minutes.topics).tolist()
    }
    return names, {step: sums for step, sums in by_step(minutes, counted.clock).items() if step != MINUTE}
