"""Records to posts. Each record's payload is recognised by itself, with no setting."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import batched, count
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
import numpy as np

from consumers.formats.bare import NOT_UTF8, read_bare
from consumers.formats.columns import Columns
from consumers.formats.fields import Fields
from consumers.formats.limits import (
    MAX_NAME_CHARACTERS,
    MAX_RECORD_BYTES,
    MAX_TEXT_CHARACTERS,
    RECORD_TOO_LONG,
)
from consumers.formats.mapped import look_up, read_mapped
from consumers.formats.outcomes import Outcome, Post, Skip, Unreadable
from consumers.formats.posts import Decoded, Rejected
from consumers.formats.repair import repair_json
from consumers.formats.services import is_notice, read_service

RECORDS_AT_ONCE = 500
JSON_LIST = re.compile(rb'\[\s*+(?:[\[{"]|[-\d\s,.]*+\]?$)')


class PlainPost(Post, gc=False):
    """Fails to decode at the first key of a service's payload, long before that payload's end."""

    id_str: None = None
    full_text: None = None
    extended_tweet: None = None
    retweeted_status: None = None
    user: str | None = None
    data: None = None
    author_id: None = None
    note_tweet: None = None
    note_post: None = None
    referenced_tweets: None = None
    referenced_posts: None = None
    edit_history_tweet_ids: None = None
    edit_history_post_ids: None = None
    time_us: None = None
    account: str | None = None


PLAIN = msgspec.json.Decoder(PlainPost)


class Decoder:
    """Never raises on bad input, and no record's result depends on another's."""

    def __init__(self, fields: Fields) -> None:
        self.fields = fields
        self.zone = ZoneInfo(fields.timezone)
        self.own_paths = list(fields.own_paths.values())

    def decode(self, records: Iterable[bytes | None]) -> Decoded:
        """None stands for a tombstone."""
        columns = Columns(self.zone)
        rejected: list[Rejected] = []
        skips: list[Skip] = []
        for first, some in zip(count(0, RECORDS_AT_ONCE), batched(records, RECORDS_AT_ONCE, strict=False)):
            if plain := self._plain_posts(some):
                columns.add(plain, np.arange(first, first + len(some)))
                continue
            posts: list[Post] = []
            holders: list[int] = []
            for index, record in enumerate(some, first):
                for outcome in self._plain_posts([record]) or self.read(record):
                    if isinstance(outcome, Post):
                        posts.append(outcome)
                        holders.append(index)
                    elif isinstance(outcome, Skip):
                        skips.append(outcome)
                    else:
                        rejected.append(Rejected(index, outcome.reason))
            columns.add(posts, holders)
        deleted_ids = [skip.deleted_id for skip in skips if skip.deleted_id]
        return Decoded(columns.as_posts(), len(skips), rejected, deleted_ids)

    def from_posts(self, posts: list[Post]) -> Decoded:
        """For records that are known to be one post each, within the limits."""
        columns = Columns(self.zone)
        columns.add(posts, np.arange(len(posts)))
        return Decoded(columns.as_posts(), 0, [], [])

    def _plain_posts(self, records: Sequence[Any]) -> list[Post] | None:
        """None unless every record is one."""
        try:
            if not self.own_paths and max(map(len, records)) <= MAX_RECORD_BYTES:
                return list(map(PLAIN.decode, records))
        except ValueError, RecursionError, TypeError:  # the last for a tombstone
            pass
        return None

    def read(self, record: bytes | None) -> list[Outcome]:
        """One outcome, or one for each post of a page."""
        if not record:
            return [Skip()]
        if len(record) > MAX_RECORD_BYTES:
            return [Unreadable(RECORD_TOO_LONG)]
        record = record.removeprefix(BOM_UTF8).strip()
        try:
            try:
                outcomes = self.recognise(record)
            except msgspec.DecodeError:
                record.decode()  # the wrong encoding is a more useful cause than the JSON that it breaks
                outcomes = self.recognise(repair_json(record))
        except UnicodeError:
            return [Unreadable(NOT_UTF8)]
        except ValueError as error:
            return [Unreadable(f"broken JSON: {error}")]
        except RecursionError:
            return [Unreadable("the JSON is nested too deeply")]
        return [within_limits(outcome) for outcome in outcomes]

    def recognise(self, record: bytes) -> list[Outcome]:
        if record.startswith(b"{"):
            return self.read_object(record)
        if JSON_LIST.match(record):
            items = msgspec.json.decode(record, type=list[msgspec.Raw])
            return [outcome for item in items for outcome in self.read_item(bytes(item))] or [Skip()]
        if record.startswith(b'"'):
            # A producer that serialises everything as JSON quotes bare text, and JSON that was already text.
            with suppress(msgspec.DecodeError):
                record = msgspec.json.decode(repair_json(record), type=str).encode().strip()
            if record.startswith(b"{"):
                return self.read_object(repair_json(record))
        return [read_bare(record)]

    def read_item(self, item: bytes) -> list[Outcome]:
        if item.startswith(b"{"):
            return self.read_object(item)
        msgspec.json.decode(item)  # too deep a list is reported as that
        return [Unreadable("an item of this JSON list is not an object")]

    def read_object(self, record: bytes) -> list[Outcome]:
        """Paths that the user set come first, for a record that has any of them."""
        if self.own_paths:
            document = msgspec.json.decode(record)
            has_own_shape = any(look_up(document, path) is not None for path in self.own_paths)
            if has_own_shape and isinstance(look_up(document, self.fields.text), str):
                return [read_mapped(document, self.fields)]
        if outcomes := read_service(record):
            return outcomes
        document = msgspec.json.decode(record)
        return [Skip() if is_notice(document) else read_mapped(document, self.fields)]


def within_limits(outcome: Outcome) -> Outcome:
    if not isinstance(outcome, Post):
        return outcome
    if len(outcome.text) > MAX_TEXT_CHARACTERS:
        return Unreadable(f"the text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters")
    for name in (outcome.id, outcome.lang, outcome.author, outcome.topics):
        if isinstance(name, str) and len(name) > MAX_NAME_CHARACTERS:
            return Unreadable(
                f"an id, language, author or topic exceeds the limit of {MAX_NAME_CHARACTERS:,} characters"
            )
    return outcome
