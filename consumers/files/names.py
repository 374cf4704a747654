"""Which column, or JSON key, holds which part of a post."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

# The first that a file has is used.
USUAL_NAMES = {
    "text": ("full_text", "text", "tweet", "tweet_text", "content", "message", "body"),
    "id": ("id_str", "id", "tweet_id", "post_id", "status_id"),
    "time": ("created_at", "timestamp", "datetime", "tweet_created", "created", "date", "time"),
    "language": ("lang", "language"),
    "author": ("author", "username", "screen_name", "handle", "user", "author_id"),
    "label": ("label", "sentiment"),
}
CLOCK = "clock"  # the role of a `time` column beside a `date` column


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """`Created At`, `created_at` and `createdAt` are one name."""
    return re.sub(r"[\s_\-\ufeff]+", "", unicodedata.normalize("NFKC", name).casefold())


def find_columns(header: Sequence[str], named: Mapping[str, str]) -> dict[str, int]:
    """Each role's position. A role with no column is left out, even if the user named one."""
    folded = [fold(name[:100]) for name in header]
    found = {}
    for role, name in named.items():
        if name in header:
            found[role] = header.index(name)
        elif fold(name) in folded:
            found[role] = folded.index(fold(name))
    taken = set(found.values())
    for role, names in USUAL_NAMES.items():
        positions = (folded.index(name) for name in map(fold, names) if name in folded)
        position = next((position for position in positions if position not in taken), None)
        if role not in named and position is not None:
            found[role] = position
    if "time" in found and folded[found["time"]] == "date" and "time" in folded:
        found[CLOCK] = folded.index("time")
    return found


def no_such_column(role: str, named: Mapping[str, str], header: Sequence[str]) -> str:
    found = ", ".join(repr(name[:40]) for name in header[:30] if name) or "none"
    wanted = f"column '{named[role]}'" if role in named else f"{role} column"
    return f"no {wanted}; the columns found are {found}; name the right one with --{role}-column"
