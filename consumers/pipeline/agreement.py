"""The topics and the model that all consumers agree on, and how one consumer comes to hold them."""

import logging
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from consumers.formats.posts import TOPIC_SEPARATOR
from consumers.pipeline.shared_model import LoadedModel, active_model, offer_base, write_back
from consumers.store.config import claim_store, read_config
from consumers.store.connection import Store
from consumers.store.fitness import check_server
from consumers.store.topics import Topics, change_topics
from consumers.topics.index import TopicIndex
from consumers.topics.neutral_words import NeutralWords
from consumers.topics.topic import MAX_TOPICS, Topic, TopicSettings, name_problem, with_settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoadedTopics:
    version: str
    topics: Topics
    index: TopicIndex
    neutral_words: NeutralWords


@dataclass(frozen=True)
class Agreement:
    epoch: str
    topics: LoadedTopics
    active: LoadedModel


@dataclass(frozen=True)
class Proposal:
    """What this process's settings ask for."""

    topics: Mapping[str, TopicSettings]
    base: LoadedModel
    generated: bool = False
    base_is_named: bool = False  # by `model.path`


def agree(
    store: Store, proposal: Proposal, held: Agreement | None, standby: LoadedModel | None = None
) -> Agreement:
    """Takes up what Redis holds, after adding the proposal at a start, or what was held if it was emptied."""
    if held is None:
        check_server(store)
    while True:
        agreement = _take_up(store, proposal, held, standby)
        # Emptied in the middle of that, Redis would have seemed to hold no topics, and ours would be lost.
        if read_config(store).epoch == agreement.epoch:
            return agreement


def _take_up(
    store: Store, proposal: Proposal, held: Agreement | None, standby: LoadedModel | None
) -> Agreement:
    epoch = claim_store(store, proposal.generated)
    emptied = held is not None and held.epoch != epoch
    if emptied:
        log.warning("Redis was emptied. Writing back the topics and the model, and counting again.")

    def merge(stored: Topics) -> Topics:
        if held is None:
            return with_settings(stored, proposal.topics, time.time())
        return held.topics.topics | stored if emptied else stored

    version, topics = change_topics(store, merge)
    if held and held.topics.version == version:
        loaded = held.topics
    else:
        listed = list(topics.values())
        loaded = LoadedTopics(version, topics, TopicIndex(listed), NeutralWords(listed))
    if held is None:
        offer_base(store, proposal.base, proposal.base_is_named)
    elif emptied:
        write_back(store, proposal.base, held.active)
    return Agreement(epoch, loaded, active_model(store, held.active if held else proposal.base, standby))


def add_column_topics(store: Store, known: Topics, cells: Collection[str]) -> bool:
    """Makes a topic of each new name in a file's topic column. True if there was one."""
    new = {name for cell in set(cells) for name in cell.split(TOPIC_SEPARATOR)} - known.keys()
    names = sorted(name for name in new if not name_problem(name))[: MAX_TOPICS - len(known)]
    if names:
        now = time.time()
        change_topics(
            store, lambda stored: {name: Topic(name, "", "user", (), now, now) for name in names} | stored
        )
    return bool(names)
