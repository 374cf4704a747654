"""What a topic is, and how the settings file's topics join those already stored."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Literal

import msgspec
from pydantic import Field

from consumers.section import Section

MAX_TOPICS = 5000
MAX_NAME_LENGTH = 80
COMPARED_UNASKED = 50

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
    created_at: float = 0.0
    changed_at: float = 0.0  # when what it counts last changed
    filling: bool = False  # a backfill has begun on its counts, and not finished
    filled_at: float = 0.0
    compared_since: float | None = None  # since when its overlaps with other compared topics are counted

    def needs_backfill(self, first_post_at: float | None) -> bool:
        is_late = first_post_at is not None and self.changed_at > max(first_post_at, self.filled_at)
        return self.filling or (bool(self.rule) and is_late)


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
    topic = before or Topic(name, "", owner, created_at=now)
    same = (topic.rule, topic.neutral_words) == (definition.rule, definition.neutral_words)
    changes = (
        {}
        if same
        else {"rule": definition.rule, "neutral_words": definition.neutral_words, "changed_at": now}
    )
    return msgspec.structs.replace(topic, owner=owner, **changes)


def with_first_compared(topics: Mapping[str, Topic], new: Iterable[str]) -> dict[str, Topic]:
    """Pairs grow with the square of the topics, so only the first few are compared without being asked."""
    room = COMPARED_UNASKED - sum(topic.compared_since is not None for topic in topics.values())
    chosen = sorted(name for name in new if topics[name].compared_since is None and name != ALL.name)[
        : max(room, 0)
    ]
    return {
        **topics,
        **{
            name: msgspec.structs.replace(topics[name], compared_since=topics[name].created_at)
            for name in chosen
        },
    }


def with_settings(
    stored: Mapping[str, Topic], named: Mapping[str, TopicSettings], now: float
) -> dict[str, Topic]:
    """The file's topics replace those that a file named before. Settings without topics change nothing."""
    kept = {name: topic for name, topic in stored.items() if topic.owner != "settings" or not named}
    return kept | {name: defined(name, named[name], "settings", stored.get(name), now) for name in named}
