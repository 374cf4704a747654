"""The posts and topics that the speed benchmarks share: real tweets, with fresh ids and times."""

import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from itertools import batched, cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

FIRST_ID = 1_870_000_000_000_000_000
KEYWORDS = 1000
# Below the words that nearly every post has. The next thousand match a post about once on average.
COMMONEST_KEYWORD_RANK = 1500
YEAR = 365 * 86_400
EMOJI = " 😂😂 ❤️ 👍🏽 🔥 👨‍👩‍👧 🇬🇧"
OTHER_LANGUAGES = [
    "今日は電車が遅れて会社に間に合いませんでした。明日はもっと早く家を出ようと思います。",
    "Сегодня поезд опять опоздал, и я не успел на работу. Завтра выйду из дома пораньше.",
    "Hoy el tren llegó tarde otra vez y no llegué al trabajo. Mañana saldré de casa más temprano.",
]


class Kind(NamedTuple):
    make: Callable[[list[str], int], Iterable[Mapping[str, Any]]]  # from the tweets and a count
    fewer_by: int = 1  # so that runs take about as long


KINDS = {
    "plain posts": Kind(lambda tweets, count: plain_posts(tweets, count)),
    "X payloads": Kind(lambda tweets, count: map(as_x_payload, plain_posts(tweets, count)), fewer_by=2),
    "emoji-heavy": Kind(lambda tweets, count: plain_posts([tweet + EMOJI for tweet in tweets], count)),
    "other languages": Kind(lambda _, count: (p | {"lang": ""} for p in plain_posts(OTHER_LANGUAGES, count))),
    "long posts": Kind(
        lambda tweets, count: plain_posts(list(map(" ".join, batched(tweets, 20, strict=False))), count),
        fewer_by=8,
    ),
    "a year's backlog": Kind(lambda tweets, count: plain_posts(tweets, count, YEAR)),
}


def real_tweets(data: Path) -> list[str]:
    """Some 165,000 tweets, in a fixed shuffled order."""
    tweets = (data / "unlabelled_tweets.txt").read_text(encoding="utf-8").split("\n")
    for path in [data / "train" / "tweeteval_train.jsonl", *sorted((data / "dev").glob("*.jsonl"))]:
        tweets += [row["text"] for row in msgspec.json.Decoder().decode_lines(path.read_bytes())]
    random.Random(0).shuffle(tweets)
    return [tweet for tweet in tweets if tweet.strip()]


def keyword_topics(tweets: list[str], count: int) -> dict[str, list[str]]:
    """The same keywords whatever the count, so that matches per post stay nearly the same."""
    words = Counter(word for tweet in tweets for word in re.findall(r"\b[a-z]{3,}\b", tweet.lower()))
    keywords = [word for word, _ in words.most_common(COMMONEST_KEYWORD_RANK + KEYWORDS)[-KEYWORDS:]]
    return {f"topic{number}": keywords[number::count] for number in range(count)}


def plain_posts(texts: list[str], count: int, seconds: float = 60) -> Iterator[dict[str, str]]:
    """In order of time, spread over the last so many seconds."""
    start = time.time() - seconds
    for number, text in enumerate(islice(cycle(texts), count)):
        yield {
            "id": str(FIRST_ID + number),
            "text": text,
            "created_at": datetime.fromtimestamp(start + seconds * number / count, UTC).strftime(
                "%Y-%m-%dT%H:%M:%SZ"
            ),
            "lang": "en",
            "author": f"user{number * 7919 % 200_003}",
        }


def as_x_payload(post: dict[str, str]) -> dict[str, object]:
    """The post as X's v2 stream sends it with the usual fields and expansions, about 1.7 kB."""
    counts = dict.fromkeys(
        ("retweet_count", "reply_count", "like_count", "quote_count", "impression_count"), 0
    )
    link = {
        "start": 0,
        "end": 23,
        "url": "https://t.co/abcdefghij",
        "expanded_url": "https://example.org/a/page",
    }
    tweet = {
        **{key: post[key] for key in ("id", "text", "created_at", "lang")},
        "author_id": "1234567890",
        "conversation_id": post["id"],
        "edit_history_tweet_ids": [post["id"]],
        "entities": {
            "urls": [link],
            "annotations": [{"start": 0, "end": 4, "probability": 0.9, "type": "Other"}],
        },
        "context_annotations": [{"domain": {"id": "47", "name": "Brand", "description": "Brands" * 10}}] * 3,
        "possibly_sensitive": False,
        "public_metrics": counts,
        "reply_settings": "everyone",
    }
    user = {
        "id": "1234567890",
        "username": post["author"],
        "name": post["author"],
        "description": post["text"],
        "profile_image_url": "https://example.org/profile_images/1234567890/picture_normal.jpg",
        "entities": {"url": {"urls": [link]}},
        "public_metrics": counts,
    }
    return {"data": tweet, "includes": {"users": [user]}, "matching_rules": [{"id": "1", "tag": "brands"}]}
