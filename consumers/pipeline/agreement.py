"""The topics and the model that all consumers agree on, and how one consumer comes to hold them."""

import logging
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from models.model import Model
from models.model_file import ModelFileError, parse_model

from consumers.formats.posts import TOPIC_SEPARATOR
from consumers.store.config import Config, claim_store, read_config
from consumers.store.connection import Store
from consumers.store.fitness import check_server
from consumers.store.models import activate_model, read_model_file, write_base_model, write_model_file
from consumers.store.topics import Topics, change_topics
from consumers.store.transaction import Transaction
from consumers.topics.index import TopicIndex
from consumers.topics.neutral_words import NeutralWords
from consumers.topics.topic import MAX_TOPICS, Topic, TopicSettings, name_problem, with_settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoadedModel:
    model: Model
    file: bytes

    @classmethod
    def parse(cls, file: bytes, name: str) -> "LoadedModel":
        return cls(parse_model(file, name), file)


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


def agree(store: Store, proposal: Proposal, held: Agreement | None) -> Agreement:
    """Takes up what Redis holds, after adding the proposal at a start, or what was held if it was emptied."""
    if held is None:
        check_server(store)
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
    if held is None or emptied:
        _offer_model(store, read_config(store), proposal.base, held.active if held else proposal.base)
    return Agreement(epoch, loaded, _active_model(store, held.active if held else proposal.base))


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


def _offer_model(store: Store, config: Config, base: LoadedModel, offered: LoadedModel) -> None:
    """A model that a person or the retrain worker chose stays; one that only the settings chose gives way."""
    transaction = Transaction(store)
    write_base_model(transaction, base.model.version)
    if config.model in (None, config.base_model) and config.model != offered.model.version:
        write_model_file(transaction, offered.model.version, offered.file)
        activate_model(transaction, offered.model.version, config.model, "taken up at a start", time.time())
    transaction.commit()


def _active_model(store: Store, held: LoadedModel) -> LoadedModel:
    while (version := read_config(store).model) != held.model.version:
        try:
            return fetch_model(store, version)
        except ModelFileError as error:
            log.error("%s Keeping model %s.", error, held.model.version)
            transaction = Transaction(store)
            write_model_file(transaction, held.model.version, held.file)
            activate_model(transaction, held.model.version, version, f"refused: {error}", time.time())
            transaction.commit()
    return held


def fetch_model(store: Store, version: str | None) -> LoadedModel:
    """Raises ModelFileError if the stored file is missing, damaged or another model."""
    file = read_model_file(store, version) if version else None
    loaded = LoadedModel.parse(file or b"", f"model {version} in Redis")
    if loaded.model.version != version:
        raise ModelFileError(f"The file stored as model {version} is model {loaded.model.version}.")
    return loaded
