"""Posts, whatever payload they came in, to the columns that the pipeline reads."""

import re
import unicodedata
from datetime import tzinfo
from itertools import repeat

import numpy as np

from consumers.formats.outcomes import Post
from consumers.formats.posts import REPOST, Posts
from consumers.formats.times import milliseconds
from models.arrays import Indices

# What a spreadsheet leaves of a long id, such as 5.7E+17. Many posts share it, so it is no id.
SCIENTIFIC = re.compile(r"\d([.,]\d+)?[eE]\+\d+")
LANGUAGE_NAMES = {"english": "en", "eng": "en", "unknown": "", "none": "", "null": "", "nan": "", "n/a": ""}


def language_code(tag: str | None) -> str:
    """`en-GB`, `EN` and `English` are all `en`."""
    letters = re.match(r"[\w/]*", unicodedata.normalize("NFKC", tag or "").strip().lower().replace("_", "-"))
    code = letters[0] if letters else ""
    return LANGUAGE_NAMES.get(code, code)


def to_columns(posts: list[Post], records: Indices, zone: tzinfo) -> Posts:
    ids = _as_text([post.id for post in posts])
    if "+" in "".join(ids):
        ids = ["" if SCIENTIFIC.fullmatch(post_id) else post_id for post_id in ids]
    tags = [post.lang for post in posts]
    codes = {tag: language_code(tag) for tag in set(tags)}
    texts = [post.text for post in posts]
    flags = np.frombuffer(bytes([post.flags for post in posts]), np.uint8)
    reposts = np.frombuffer(bytes(map(str.startswith, texts, repeat("RT @"))), np.uint8)
    return Posts(
        ids=ids,
        texts=texts,
        times=milliseconds([post.created_at for post in posts], zone),
        langs=[codes[tag] for tag in tags],
        authors=_as_text([post.author for post in posts]),
        flags=flags | reposts * REPOST,
        records=records,
        topics=[post.topics for post in posts],
    )


def _as_text(names: list[str | int | None]) -> list[str]:
    return [name if type(name) is str else "" if name is None else str(name) for name in names]
