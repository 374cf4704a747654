"""Adding, changing and removing the topics that belong to users."""

import time
from collections.abc import Collection

from msgspec.structs import replace

from consumers.store.connection import Store
from consumers.store.counts import drop_topic_data
from consumers.store.topics import Topics, change_topics
from consumers.store.transaction import Transaction
from consumers.topics.checks import check_definition
from consumers.topics.topic import Topic, TopicSettings, defined
from models.errors import MoodwireError


class NoSuchTopic(MoodwireError):
    def __init__(self, name: str) -> None:
        super().__init__(f"There is no topic {name!r}.")


class TopicConflict(MoodwireError):
    pass


def add_topic(store: Store, name: str, definition: TopicSettings) -> Topic:
    check_definition(name, definition)

    def add(topics: Topics) -> Topics:
        if name in topics:
            raise TopicConflict(f"There is a topic {name!r} already. Edit it, or choose another name.")
        return topics | {name: defined(name, definition, "user", None, time.time())}

    return change_topics(store, add)[1][name]


def edit_topic(store: Store, name: str, definition: TopicSettings) -> Topic:
    """Counts so far stay, until a backfill replaces them."""

    def edit(topics: Topics) -> Topics:
        before = _editable(topics, name)
        check_definition(name, definition)
        return topics | {name: defined(name, definition, "user", before, time.time())}

    return change_topics(store, edit)[1][name]


def remove_topic(store: Store, name: str) -> None:
    """With its counts. Once the topic is gone, any commit that would add to them is refused."""

    def remove(topics: Topics) -> Topics:
        del topics[_editable(topics, name).name]
        return topics

    change_topics(store, remove)
    while True:
        transaction = Transaction(store)
        drop_topic_data(store, transaction, [name])
        if transaction.commit():
            return


def compare_topics(store: Store, names: Collection[str]) -> Topics:
    """From now on, posts that match two of these topics are counted, if they were not already."""
    now = time.time()

    def mark(topics: Topics) -> Topics:
        unmarked = (topics[name] for name in names if name in topics and topics[name].compared_since is None)
        return topics | {topic.name: replace(topic, compared_since=now) for topic in unmarked}

    return change_topics(store, mark)[1]


def _editable(topics: Topics, name: str) -> Topic:
    if name not in topics:
        raise NoSuchTopic(name)
    if topics[name].owner == "settings":
        raise TopicConflict(f"Topic {name!r} belongs to the settings file. Change it there, and restart.")
    if topics[name].owner == "built-in":
        raise TopicConflict(f"Topic {name!r} is built in, and can't be changed.")
    return topics[name]
