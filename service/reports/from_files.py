"""A result straight from files: the real pipeline counts them into a Redis that lasts only for the report."""

import difflib
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from consumers.buckets import DAY, POSTS, Retention
from consumers.files.options import FileOptions
from consumers.files.rows import topic_names
from consumers.store.connection import Store
from consumers.store.dead_letters import read_dead_letters
from consumers.store.topics import change_topics, read_topics
from consumers.store.totals import read_totals
from consumers.timeline import summarise
from consumers.topics.checks import check_definition
from consumers.topics.preview import preview_rule
from consumers.topics.topic import ALL, Topic, TopicSettings
from models.errors import MoodwireError
from service.campaigns.judging import judge
from service.campaigns.record import stored_span
from service.campaigns.result import Result
from service.consuming import base_model
from service.local.redis import LocalRedis
from service.reports.counting import count_files
from service.reports.request import Request
from service.running import with_redis_url
from service.settings import Settings
from service.times import Span

# Quarter-hours are what a zone's days are made of, so none is dropped, however long the archive.
KEEP_EVERYTHING = Retention(quarter_days=365 * 300)
# A handle or hashtag that a rule misses is worth a note from this many posts, and this share of its matches.
FEWEST_MISSED, MISSED_SHARE = 5, 0.1
NOT_DURABLE = ("--appendonly", "no")


def result_from_files(
    settings: Settings,
    request: Request,
    paths: Sequence[Path],
    options: FileOptions,
) -> Result:
    for path in paths:
        if not path.is_file():
            raise MoodwireError(
                f"{path} is not a file. For stored data, use --campaign or --topic with no FILE."
            )
    ruled, from_column = _topics(settings, request, options)
    outline = request.campaign(Span(0, int(time.time())))  # mistakes show before the long part
    with (
        TemporaryDirectory(prefix="moodwire-report-") as folder,
        LocalRedis(folder, extra_args=NOT_DURABLE) as redis,
    ):
        settings = with_redis_url(settings, redis.url).model_copy(
            update={"topics": ruled, "retention": KEEP_EVERYTHING}
        )
        store = Store(settings.redis)
        # Made first, so that they are compared with each other however many values the column has.
        change_topics(store, lambda _: {name: Topic(name, "", "user") for name in from_column})
        count_files(settings, paths, options, outline)
        _check_found(store, from_column, options)
        notes = list(_file_notes(store, paths))
        stored = stored_span(store)
        result = judge(store, base_model(settings).model, request.campaign(stored), time.time())
        if len(result.totals) < len(result.rules) * (2 if request.start else 1):
            notes.append(f"The posts are from {request.calendar.describe(stored)}.")
        notes += _rule_notes(store, ruled)
    return result.model_copy(update={"notes": result.notes + notes, "sources": [path.name for path in paths]})


def _topics(
    settings: Settings, request: Request, options: FileOptions
) -> tuple[dict[str, TopicSettings], list[str]]:
    """A name alone is a topic of the settings, or else a value of the topic column, or else its own rule."""
    ruled, from_column = {}, []
    for name, rule in request.rules().items():
        if rule is None and name == ALL.name:
            continue
        if rule is None and name in settings.topics:
            ruled[name] = settings.topics[name]
        elif rule is None and options.topic_column:
            from_column.append(name)
        else:
            ruled[name] = TopicSettings(rule=name if rule is None else rule)
    for name, definition in ruled.items():
        check_definition(name, definition)
    return ruled, from_column


def _check_found(store: Store, names: list[str], options: FileOptions) -> None:
    others = {name.casefold(): name for name in read_topics(store) if name not in (ALL.name, *names)}
    for name, counts in zip(names, summarise(store, names).counts, strict=True):
        if not counts.any():
            nearest = difflib.get_close_matches(topic_names(name).casefold(), others, n=5, cutoff=0)
            hint = f" The nearest are {', '.join(repr(others[each]) for each in nearest)}." if nearest else ""
            raise MoodwireError(
                f"No post has {name!r} in the column {options.topic_column!r}.{hint} "
                "To match the text instead, write NAME=RULE."
            )


def _file_notes(store: Store, paths: Sequence[Path]) -> Iterator[str]:
    """Whatever was not counted. Raises if that is everything."""
    outcomes, files = read_totals(store)[0], ", ".join(path.name for path in paths)
    undated = int(summarise(store, [ALL.name], 0, DAY).counts[0, POSTS].sum())
    fault = next((f"{letter.position}: {letter.reason}" for letter in reversed(read_dead_letters(store))), "")
    if not outcomes.posts:
        raise MoodwireError(f"{files} has no post that can be read. {fault}".strip())
    if undated == outcomes.posts:
        raise MoodwireError(
            f"No post in {files} has a time in the past, and a report needs times. "
            "Name their column with --time-column."
        )
    if outcomes.dead_letters:
        yield (
            f"Left out, as unreadable: {outcomes.dead_letters:,} of {outcomes.records:,} rows, "
            f"such as {fault.rstrip('.')}."
        )
    if undated:
        yield f"Left out, for a missing or future time: {undated:,} of {outcomes.posts:,} posts."
    if outcomes.duplicates:
        yield (
            "Left out, for repeating an earlier post's id: "
            f"{outcomes.duplicates:,} of {outcomes.records:,} rows."
        )


def _rule_notes(store: Store, ruled: dict[str, TopicSettings]) -> Iterator[str]:
    for name, definition in ruled.items():
        if not summarise(store, [name]).counts.any():
            yield f"The rule of {name}, {definition.rule}, matches no post."
        preview = preview_rule(store, definition.rule)
        least = max(FEWEST_MISSED, MISSED_SHARE * len(preview.matching))
        if missed := [term for term, posts in preview.suggestions[:3] if posts >= least]:
            yield (
                f"The rule of {name} misses posts that write {', '.join(missed)}. "
                "Add those with OR if they belong."
            )
