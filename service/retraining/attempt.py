"""One attempt to retrain: read, build, judge, then record everything in one transaction."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event

import numpy as np

from consumers.outage import Outage
from consumers.pipeline.shared_model import LoadedModel, fetch_model
from consumers.pipeline.standby import prepare_consumers
from consumers.store.config import expect_models
from consumers.store.connection import Store
from consumers.store.models import activate_model, read_note, trim_models, write_note
from consumers.store.transaction import Transaction
from models.arrays import Bytes
from models.errors import MoodwireError
from models.model import Model
from models.model_file import dump_model
from models.training.train import train
from service.retraining.candidate import Incumbent, build_candidate
from service.retraining.gate import judge, too_few
from service.retraining.labels import Label, all_labels
from service.retraining.recipe import base_version, recipe_digest, training_options, training_set
from service.retraining.records import (
    Decision,
    Report,
    State,
    read_report,
    write_decision,
    write_report,
    write_state,
)
from service.retraining.registry import Registry, read_registry
from service.retraining.schedule import read_standing
from service.retraining.split import ANSWER, Answers, groups_of
from service.settings import Settings

log = logging.getLogger(__name__)

ANSWERS = "answers"
HELD = "The rollback holds until there are new labels or a person promotes a model."


class Stopped(Exception):
    """The process is ending. Nothing was written."""


class RetrainFailed(MoodwireError):
    """Already recorded as a decision."""


@dataclass(frozen=True)
class Built:
    loaded: LoadedModel
    base: str | None
    report: Report
    answers: Answers


def attempt(store: Store, settings: Settings, stop: Event) -> Decision | None:
    """None if another worker, a person or a new base came first; nothing was written then."""
    # The tally is read before the labels, so one that arrives between the two still counts as new.
    standing, registry, labels = read_standing(store), read_registry(store), all_labels(store)
    recipe = recipe_digest(settings.retrain, registry.base)
    outcome: Built | str
    failure = None
    try:
        outcome = HELD if standing.held else _build(store, settings, registry, labels, stop)
    except Outage, Stopped:
        raise
    # Under `up` the consumer shares this process, and no fault in training should stop the counting.
    except Exception as error:
        if not isinstance(error, MoodwireError | OSError):
            log.exception("Unexpected fault in training")
        outcome = failure = f"Retraining failed: {error}"

    transaction = Transaction(store)
    expect_models(transaction, registry.active, registry.base)
    if isinstance(outcome, str):
        decision = Decision(time.time(), False, outcome, None, len(labels))
    else:
        decision = _publish(store, transaction, outcome)
    write_decision(transaction, decision)
    state = State(at=decision.at, changes=standing.changes, recipe=recipe, rolled_back=standing.held)
    write_state(transaction, standing.written, state)
    if not transaction.commit():
        return None
    trim_models(store)
    if failure:
        raise RetrainFailed(failure)
    return decision


def _build(
    store: Store, settings: Settings, registry: Registry, labels: Sequence[Label], stop: Event
) -> Built | str:
    """The candidate, or why there is none."""
    data, retrain = training_set(labels, settings), settings.retrain
    if shortage := too_few(len(np.unique(groups_of(data.texts))), retrain):
        return shortage
    active = fetch_model(store, registry.active).model
    adapted_from = None if retrain.corpora else base_version(registry)
    base = None if retrain.corpora else fetch_model(store, adapted_from).model
    description = data.description | {"recipe": recipe_digest(retrain, adapted_from)}
    if (report := read_report(store, active.version)) and report.data == description:
        return "The active model was built from these same labels."
    options = training_options(retrain)

    def check_stop(_: object = None) -> None:
        if stop.is_set():
            raise Stopped

    def train_on(texts: Sequence[str], numbers: Bytes) -> Model:
        check_stop()
        return train(texts, numbers, options, base, on_iteration=check_stop)

    incumbent = Incumbent(active, np.frombuffer(read_note(store, active.version, ANSWERS) or b"", ANSWER))
    candidate = build_candidate(data.texts, data.labels, train_on, incumbent, base)
    promoted, reason, scores = judge(candidate.evidence, retrain)
    used = candidate.model.metadata["settings"]
    report = Report(len(labels), description, used, active.version, scores, promoted, reason)
    # Read back from its file, so that what is published is known to load.
    loaded = LoadedModel.parse(dump_model(candidate.model), "the candidate")
    return Built(loaded, adapted_from, report, candidate.answers)


def _publish(store: Store, transaction: Transaction, built: Built) -> Decision:
    """A refused candidate is stored too, for a person to look at or promote."""
    version, report = built.loaded.version, built.report
    built.loaded.add_to(transaction, "adapted" if built.base else "scratch", built.base)
    write_report(transaction, version, report)
    write_note(transaction, version, ANSWERS, built.answers.tobytes())
    if report.promoted:
        prepare_consumers(store, built.loaded.file)
        activate_model(transaction, version, report.compared_with, "retrained", time.time())
    return Decision(time.time(), report.promoted, report.reason, version, report.labels)
