"""Invents posts. A minute's posts depend only on that minute and the start, so the stream can be replayed."""

import math
import random
from importlib.resources import files

import msgspec
import numpy as np

from consumers.buckets import DAY, MINUTE
from consumers.topics.topic import TopicSettings
from models.labels import SENTIMENTS

DAILY_SWING = 0.4
BUSIEST_SECOND = 17 * 3600
REPOST_SHARE = 0.1
AUTHORS = 20_000


class Incident(msgspec.Struct):
    starts_minutes: int  # from the moment the stream goes live
    minutes: int
    posts_a_minute: float
    sentences: list[str]


class SampleTopic(msgspec.Struct):
    name: str
    rule: str
    brands: list[str]
    things: list[str]
    posts_a_minute: float
    shares: list[float]
    incidents: list[Incident] = []


class Phrases(msgspec.Struct):
    openers: list[str]
    endings: dict[str, list[str]]
    sentences: dict[str, list[str]]
    topics: list[SampleTopic]


PHRASES = msgspec.toml.decode(files("service.sample").joinpath("phrases.toml").read_bytes(), type=Phrases)
SAMPLE_TOPICS = {topic.name: TopicSettings(rule=topic.rule) for topic in PHRASES.topics}


def minute_of_posts(minute: int, live_minute: int) -> list[tuple[int, bytes]]:
    """The plain posts of a minute since 1970, each with its time in milliseconds, in order."""
    chance, counts = random.Random(minute), np.random.default_rng(minute)
    busyness = 1 + DAILY_SWING * math.cos(2 * math.pi * (minute * MINUTE - BUSIEST_SECOND) / DAY)
    texts = []
    for topic in PHRASES.topics:
        for label in chance.choices(
            SENTIMENTS, topic.shares, k=counts.poisson(topic.posts_a_minute * busyness)
        ):
            texts.append(_text(chance, topic, PHRASES.sentences[label], label))
        for incident in topic.incidents:
            if 0 <= minute - live_minute - incident.starts_minutes < incident.minutes:
                extra = counts.poisson(incident.posts_a_minute)
                texts += [_text(chance, topic, incident.sentences, "negative") for _ in range(extra)]
    posts = []
    for number, text in enumerate(texts):
        time = int((minute + chance.random()) * MINUTE * 1000)
        author = f"sample_{chance.randrange(AUTHORS)}"
        post = {
            "id": f"sample-{minute}-{number}",
            "text": text,
            "created_at": time,
            "lang": "en",
            "author": author,
        }
        posts.append((time, msgspec.json.encode(post)))
    return sorted(posts)


def _text(chance: random.Random, topic: SampleTopic, sentences: list[str], label: str) -> str:
    sentence = chance.choice(sentences).format(
        brand=chance.choice(topic.brands), thing=chance.choice(topic.things)
    )
    repost = f"RT @sample_{chance.randrange(50)}: " if chance.random() < REPOST_SHARE else ""
    return repost + chance.choice(PHRASES.openers) + sentence + chance.choice(PHRASES.endings[label])
