"""What decoding a batch of records gives."""

from dataclasses import dataclass
from typing import NamedTuple

from models.arrays import Bytes, Indices, Integers

NO_TIME = -1
REPOST, REPLY, QUOTE, LINKS = 1, 2, 4, 8
TOPIC_SEPARATOR = ";"


@dataclass(frozen=True)
class Posts:
    """A batch of posts as columns of equal length. A missing id, language or author is the empty string."""

    ids: list[str]  # an edit has the id of its first version
    texts: list[str]
    times: Integers  # milliseconds since 1970, or NO_TIME
    langs: list[str]
    authors: list[str]  # the handle where the payload has one, else the account's id
    flags: Bytes  # REPOST, REPLY, QUOTE and LINKS, as bits; LINKS only for one that the text may not show
    records: Indices  # which of the batch's records held the post; never decreasing
    topics: list[str]  # the names that a file gave the post, joined by TOPIC_SEPARATOR; usually empty

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Indices | Integers) -> Posts:
        chosen = rows.tolist()
        return Posts(
            ids=[self.ids[row] for row in chosen],
            texts=[self.texts[row] for row in chosen],
            times=self.times[rows],
            langs=[self.langs[row] for row in chosen],
            authors=[self.authors[row] for row in chosen],
            flags=self.flags[rows],
            records=self.records[rows],
            topics=[self.topics[row] for row in chosen],
        )


class Rejected(NamedTuple):
    """A record, or one post of a page, that can't be read."""

    record: int
    reason: str


@dataclass(frozen=True)
class Decoded:
    """Every record, and every post of a page, is one of: a post, skipped, rejected."""

    posts: Posts
    skipped: int  # valid frames that are not new posts, deletes included
    rejected: list[Rejected]
    deleted_ids: list[str]
