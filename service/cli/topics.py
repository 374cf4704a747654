"""`topics`."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from service.cli.options import Config, open_store

if TYPE_CHECKING:
    from consumers.topics.topic import Topic, TopicSettings

app = typer.Typer(help="List, try, add, edit, remove and backfill topics.", no_args_is_help=True)

NeutralWords = Annotated[
    list[str] | None,
    typer.Option("--neutral-word", help="A word or phrase with no sentiment here. May be repeated."),
]


@app.command("list")
def list_topics(config: Config = None) -> None:
    """One JSON line for each topic."""
    from consumers.store.topics import read_topics

    for topic in read_topics(open_store(config)).values():
        _show(topic)


@app.command()
def preview(rule: str, config: Config = None) -> None:
    """Try a rule on recent posts, and find handles and hashtags that it nearly matches."""
    from consumers.topics.preview import preview_rule

    found = preview_rule(open_store(config), rule)
    summary = {
        "searched": found.searched,
        "matched": len(found.matching),
        "suggestions": dict(found.suggestions),
    }
    print(
        json.dumps(
            summary | {"posts": [post.text for post, _ in found.matching[:10]]}, ensure_ascii=False, indent=2
        )
    )


@app.command()
def add(name: str, rule: str, neutral_words: NeutralWords = None, config: Config = None) -> None:
    """Add a topic. It is counted from now on."""
    from consumers.topics.editing import add_topic

    _show(add_topic(open_store(config), name, _definition(rule, neutral_words or ())))


@app.command()
def edit(name: str, rule: str, neutral_words: NeutralWords = None, config: Config = None) -> None:
    """Change a topic's rule. Its neutral words stay unless some are given; --neutral-word '' clears them."""
    from consumers.store.topics import read_topic
    from consumers.topics.editing import edit_topic

    store = open_store(config)
    before = read_topic(store, name)
    _show(
        edit_topic(store, name, _definition(rule, neutral_words or (before.neutral_words if before else ())))
    )


@app.command()
def remove(name: str, config: Config = None) -> None:
    """Remove a topic and its counts."""
    from consumers.topics.editing import remove_topic

    remove_topic(open_store(config), name)


@app.command()
def backfill(name: str, config: Config = None) -> None:
    """Count a new or edited topic in all that Kafka still has. If cut short, run it again to resume."""
    from functools import partial

    from service.filling import fill_from_kafka
    from service.logs import start_logging
    from service.roles import run_roles
    from service.running import running_settings
    from service.settings import load_settings

    settings = running_settings(load_settings(config))
    start_logging(settings.logs)
    run_roles(partial(fill_from_kafka, settings, name))


def _definition(rule: str, neutral_words: Sequence[str]) -> TopicSettings:
    from pydantic import ValidationError

    from consumers.topics.topic import TopicSettings

    try:
        return TopicSettings(rule=rule, neutral_words=tuple(filter(None, neutral_words)))
    except ValidationError as error:
        raise typer.BadParameter(error.errors()[0]["msg"], param_hint="--neutral-word") from error


def _show(topic: Topic) -> None:
    shown = {
        "name": topic.name,
        "rule": topic.rule,
        "neutral_words": topic.neutral_words,
        "owner": topic.owner,
    }
    print(json.dumps(shown, ensure_ascii=False))
