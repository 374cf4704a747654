"""Pages to records of one post each, keyed by id, so that Kafka sends a post's repeats to one partition."""

from contextlib import suppress
from typing import Any

import msgspec

from consumers.formats.decoder import Decoder
from consumers.formats.repair import repair_json


def split_page(record: bytes) -> list[bytes]:
    """A record for each post, with the users and posts that it refers to. Any other record stays whole."""
    # Whatever can't be split is passed on as it came, for the decoder to give the reason.
    with suppress(ValueError, RecursionError, TypeError, AttributeError):
        if parts := posts_of(msgspec.json.decode(repair_json(record))):
            return [msgspec.json.encode(part) for part in parts]
    return [record]


def posts_of(page: Any) -> list[Any]:
    if isinstance(page, list):
        if not all(isinstance(item, dict) for item in page):
            return []
        return [post for item in page for post in posts_of(item) or [item]]
    tweets = page.get("data") or page.get("statuses")
    if "text" in page or not isinstance(tweets, list):
        return []
    includes = page.get("includes") or {}
    users = {user.get("id"): user for user in includes.get("users", [])}
    related = {tweet.get("id"): tweet for tweet in includes.get("tweets") or includes.get("posts", [])}
    rest = {key: value for key, value in page.items() if key.startswith("moodwire_")}
    return [{"data": tweet, "includes": includes_of(tweet, users, related), **rest} for tweet in tweets]


def includes_of(tweet: Any, users: dict[str, Any], related: dict[str, Any]) -> dict[str, list[Any]]:
    if not isinstance(tweet, dict):
        return {}
    references = tweet.get("referenced_tweets") or tweet.get("referenced_posts") or []
    tweets = [related[reference.get("id")] for reference in references if reference.get("id") in related]
    authors = dict.fromkeys(post.get("author_id") for post in (tweet, *tweets))
    return {"users": [users[author] for author in authors if author in users], "tweets": tweets}


def keyed_records(record: bytes, decoder: Decoder) -> list[tuple[str, bytes]]:
    """Each post of the record with its id. A delete has its post's id; anything else has an empty key."""
    decoded = decoder.decode([record])
    if (
        len(decoded.posts) + decoded.skipped + len(decoded.rejected) > 1
        and len(parts := split_page(record)) > 1
    ):
        return [pair for part in parts for pair in keyed_records(part, decoder)]
    return [(next(iter(decoded.posts.ids or decoded.deleted_ids), ""), record)]
