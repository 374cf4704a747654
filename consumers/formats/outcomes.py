"""What one record, or one post of a page, can turn out to be."""

from datetime import datetime
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct, field

from consumers.formats.limits import MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS

# Keys that only Moodwire writes, when it turns a file's rows into records.
TOPICS_KEY = "moodwire_topics"
ERROR_KEY = "moodwire_error"

Text = Annotated[str, Meta(max_length=MAX_TEXT_CHARACTERS)]
Name = Annotated[str, Meta(max_length=MAX_NAME_CHARACTERS)]


class Post(Struct, gc=False, omit_defaults=True):
    """The plain post, which every payload is reduced to."""

    text: Text
    id: Name | int | None = None
    created_at: datetime | float | None = None  # a number counts from 1970
    lang: Name | None = None
    author: Name | int | None = None
    topics: Name = field(default="", name=TOPICS_KEY)
    flags: Annotated[int, Meta(ge=0, le=15)] = field(default=0, name="moodwire_flags")


class Skip(NamedTuple):
    """A valid frame that is not a new post."""

    deleted_id: str = ""


class Unreadable(NamedTuple):
    reason: str


Outcome = Post | Skip | Unreadable
