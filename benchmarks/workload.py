"""The posts and topics that the speed benchmarks share: real tweets, with fresh ids and times."""

import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path

import msgspec

FIRST_ID = 1_870_000_000_000_000_000
KEYWORDS = 1000
# Below the words that nearly every post has. The next thousand match a post about once on average.
COMMONEST_KEYWORD_RANK = 1500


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
