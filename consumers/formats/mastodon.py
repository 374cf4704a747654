"""Mastodon's statuses, alone or inside its streaming events."""

import html
import re

import msgspec
from msgspec import Struct

from consumers.formats.outcomes import Outcome, Post, Skip
from consumers.formats.posts import QUOTE, REPLY, REPOST
from consumers.formats.repair import repair_json
from consumers.formats.times import parse_time

STATUS_EVENTS = {"update", "status.update"}
OTHER_EVENTS = {
    "announcement",
    "announcement.delete",
    "announcement.reaction",
    "conversation",
    "encrypted_message",
    "filters_changed",
    "notification",
    "notifications_merged",
}
EVENTS = STATUS_EVENTS | OTHER_EVENTS | {"delete"}

# Servers sanitise content down to a few tags and escape every other "<", so no HTML parser is needed.
BLOCK_END = re.compile(r"</(?:p|blockquote|pre|ul|ol|h\d)>\s*", re.IGNORECASE)
LINE_END = re.compile(r"<br\s*/?>|</li>", re.IGNORECASE)
TAG = re.compile(r"<[^<>]*>")


class Account(Struct, gc=False):
    id: str | int | None = None
    acct: str | None = None
    username: str | None = None


class Quote(Struct, gc=False):
    """Only its presence matters."""


class Status(Struct, gc=False):
    content: str = ""
    id: str | int | None = None
    created_at: str = ""
    language: str | None = None
    account: Account | None = None
    reblog: Status | None = None
    in_reply_to_id: str | int | None = None
    quote: Quote | None = None


STATUS = msgspec.json.Decoder(Status)


def plain_text(content: str) -> str:
    spaced = LINE_END.sub("\n", BLOCK_END.sub("\n\n", content))
    return html.unescape(TAG.sub("", spaced)).strip()


def read_status(record: bytes) -> Post:
    status = STATUS.decode(record)
    original = status.reblog or status
    account = status.account or Account()
    return Post(
        text=plain_text(original.content),
        id=status.id,
        created_at=parse_time(status.created_at),
        lang=original.language,
        author=account.acct or account.username or account.id,
        flags=(REPOST if status.reblog else 0)
        | (REPLY if status.in_reply_to_id else 0)
        | (QUOTE if original.quote else 0),
    )


def read_event(event: str, payload: bytes) -> Outcome:
    """On a WebSocket the payload is a string: a status as JSON, or the bare id of a deleted one."""
    if event in OTHER_EVENTS:
        return Skip()
    if event == "delete":
        return Skip(deleted_id=str(msgspec.json.decode(payload, type=str | int)))
    if payload.startswith(b'"'):
        payload = repair_json(msgspec.json.decode(payload, type=str).encode())
    return read_status(payload)
