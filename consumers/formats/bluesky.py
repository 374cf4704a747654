"""Bluesky Jetstream's events, in both versions."""

from datetime import datetime

import msgspec
from msgspec import Raw, Struct, field

from consumers.formats.outcomes import Outcome, Post, Skip, Unreadable
from consumers.formats.posts import LINKS, QUOTE, REPLY

POSTS = "app.bsky.feed.post"


class Commit(Struct, gc=False):
    """The first version's `commit`, or the second's `payload`, which also holds account and time."""

    operation: str = ""
    collection: str = ""
    rkey: str = ""
    record: Raw = Raw(b"null")  # any shape at all, outside POSTS
    did: str = ""
    time: str = ""


class Typed(Struct, gc=False):
    type: str = field(default="", name="$type")


class Facet(Struct, gc=False):
    features: list[Typed] = []


class Record(Struct, gc=False):
    text: str
    langs: list[str] | None = None
    reply: Typed | None = None
    embed: Typed | None = None
    facets: list[Facet] | None = None


RECORD = msgspec.json.Decoder(Record)


def read_commit(commit: Commit | None, did: str, time: datetime | float | None) -> Outcome:
    """`time` is the server's: the record's own `createdAt` is whatever its author chose."""
    if commit is None or commit.collection != POSTS:
        return Skip()
    uri = f"at://{did}/{POSTS}/{commit.rkey}"
    if commit.operation == "delete":
        return Skip(deleted_id=uri)
    if commit.operation != "create":
        return Skip()
    try:
        record = RECORD.decode(commit.record)
    except msgspec.ValidationError as error:
        return Unreadable(f"not a Bluesky post: {error}")
    return Post(
        text=record.text,
        id=uri,
        created_at=time,
        lang=record.langs[0] if record.langs else None,
        author=did,
        flags=flags_of(record),
    )


def flags_of(record: Record) -> int:
    embed = record.embed.type if record.embed else ""
    features = (feature.type for facet in record.facets or () for feature in facet.features)
    has_link = embed == "app.bsky.embed.external" or "app.bsky.richtext.facet#link" in features
    return (
        (REPLY if record.reply else 0)
        | (QUOTE if embed.startswith("app.bsky.embed.record") else 0)
        | (LINKS if has_link else 0)
    )
