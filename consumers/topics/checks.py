"""Whether a topic can be stored: nothing may reach Redis that would stop the consumers."""

from consumers.topics.parser import RuleError, parse_rule
from consumers.topics.topic import MAX_NAME_LENGTH, TopicSettings, name_problem
from models.errors import MoodwireError


def check_definition(name: str, definition: TopicSettings) -> None:
    if problem := name_problem(name):
        raise MoodwireError(f"{name[:MAX_NAME_LENGTH]!r} can't name a topic: {problem}.")
    try:
        parse_rule(definition.rule)
    except RuleError as error:
        error.args = (f"Topic {name}: {error}",)
        raise
