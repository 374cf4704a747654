"""What a topic is, and how the settings file's topics join those already stored."""

from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from pydantic import Field

from consumers.section import Section

MAX_TOPICS = 5000
MAX_NAME_LENGTH = 80

Owner = Literal["built-in", "settings", "user"]


class TopicSettings(Section):
    rule: str
    neutral_words: tuple[Annotated[str, Field(max_length=100)], ...] = Field(default=(), max_length=50)


class Topic(msgspec.Struct, frozen=True):
    """A post belongs to it by its rule, or by naming it in a file's topic column."""

    name: str
    rule: str  # empty for a topic that only a column fills
    owner: Owner
    neutral_words: tuple[str, ...] = ()
    created_at: float = 0
    changed_at: float = 0  # when what it counts last changed


ALL = Topic("all", "", "built-in")


def name_problem(name: str) -> str | None:
    if name == ALL.name:
        return "it is the built-in topic of every post"
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        return f"a name has 1 to {MAX_NAME_LENGTH} characters"
    if "/" in name or not name.isprintable() or name != name.strip() or not name.strip("."):
        return "a name has no slash, control character or space at either end, and is more than dots"
    return None


def defined(name: str, definition: TopicSettings, owner: Owner, before: Topic | None, now: float) -> Topic:
    """The topic as now defined, keeping the dates of what has not changed. See `check_definition`."""
    same = before is not None and (before.rule, before.neutral_words) == (
        definition.rule,
        definition.neutral_words,
    )
    created_at = before.created_at if before else now
    changed_at = before.changed_at if before and same else now
    return Topic(name, definition.rule, owner, definition.neutral_words, created_at, changed_at)


def with_settings(
    stored: Mapping[str, Topic], named: Mapping[str, TopicSettings], now: float
) -> dict[str, Topic]:
    """The file's topics replace those that a file named before. Settings without topics change nothing."""
    kept = {name: topic for name, topic in stored.items() if topic.owner != "settings" or not named}
    return kept | {name: defined(name, named[name], "settings", stored.get(name), now) for name in named}
