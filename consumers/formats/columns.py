"""Posts, whatever payload they came in, to the columns that the pipeline reads."""

import re
import unicodedata
from datetime import tzinfo
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from consumers.formats.outcomes import Post
from consumers.formats.posts import REPOST, Posts
from consumers.formats.times import milliseconds

# What a spreadsheet leaves of a long id, such as 5.7E+17. Many posts share it, so it is no id.
SCIENTIFIC = re.compile(r"\d([.,]\d+)?[eE]\+\d+")
LANGUAGE_NAMES = {"english": "en", "eng": "en", "unknown": "", "none": "", "null": "", "nan": "", "n/a": ""}


@lru_cache(256)
def language_code(tag: str | None) -> str:
    """`en-GB`, `EN` and `English` are all `en`."""
    letters = re.match(r"[\w/]*", unicodedata.normalize("NFKC", tag or "").strip().lower().replace("_", "-"))
    code = letters[0] if letters else ""
    return LANGUAGE_NAMES.get(code, code)


class Columns:
    """Takes posts a few at a time, so that they are read, and freed, while the processor's cache has them."""

    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone
        self._ids: list[str] = []
        self._texts: list[str] = []
        self._langs: list[str] = []
        self._authors: list[str] = []
        self._topics: list[str] = []
        self._times, self._flags, self._records = bytearray(), bytearray(), bytearray()

    def add(self, posts: list[Post], records: ArrayLike) -> None:
        """`records` says which record held each post."""
        self._records += np.asarray(records, np.int32).tobytes()
        ids = _as_text([post.id for post in posts])
        if "+" in "".join(ids):
            ids = ["" if SCIENTIFIC.fullmatch(post_id) else post_id for post_id in ids]
        self._ids += ids
        self._texts += [post.text for post in posts]
        tags = [post.lang for post in posts]
        self._langs += map({tag: language_code(tag) for tag in set(tags)}.__getitem__, tags)
        self._authors += _as_text([post.author for post in posts])
        self._topics += [post.topics for post in posts]
        self._times += milliseconds([post.created_at for post in posts], self._zone).tobytes()
        self._flags += bytes(
            [post.flags | REPOST if post.text.startswith("RT @") else post.flags for post in posts]
        )

    def as_posts(self) -> Posts:
        records = np.frombuffer(self._records, np.int32)
        times, flags = np.frombuffer(self._times, np.int64), np.frombuffer(self._flags, np.uint8)
        return Posts(self._ids, self._texts, times, self._langs, self._authors, flags, records, self._topics)


def _as_text(names: list[str | int | None]) -> list[str]:
    return [name if type(name) is str else "" if name is None else str(name) for name in names]
