"""What the stream peers share: match keyword topics, and add counts per topic, minute and label to Redis.

Unlike Moodwire they are at-least-once, keep one step of time, and don't look for repeated ids.
"""

import json
import re
from collections import Counter

import redis

WORD = re.compile(r"\w+")


class Counts:
    def __init__(self, redis_url: str, topics_json: str) -> None:
        self.client = redis.Redis.from_url(redis_url)
        self.topic_of = {word: name for name, words in json.loads(topics_json).items() for word in words}
        self.keywords = frozenset(self.topic_of)

    def add(self, rows: list[tuple[str, str, str]]) -> None:
        """Each row is a post's lower-case text, its ISO time and its label."""
        counts: Counter[tuple[str, str, str]] = Counter()
        for text, time, label in rows:
            minute = time[:16]
            counts["all", minute, label] += 1
            if found := self.keywords.intersection(WORD.findall(text)):
                for topic in {self.topic_of[word] for word in found}:
                    counts[topic, minute, label] += 1
        pipeline = self.client.pipeline(transaction=False)
        for (topic, minute, label), count in counts.items():
            pipeline.hincrby(f"{topic}:{minute}", label, count)
        pipeline.hincrby("{moodwire}:v1:totals", "posts", len(rows))
        pipeline.execute()
