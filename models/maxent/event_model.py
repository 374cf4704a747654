"""A MaxEnt model of OpenNLP events, with any outcomes. It knows nothing of text, so it cannot score posts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from models.arrays import Doubles
from models.encoding import decode, encode
from models.errors import MoodwireError
from models.evaluation import Evaluation, compare
from models.maxent import gis
from models.maxent.events import Event, feature_matrix, numeric_names
from models.model_file import OF_EVENTS, ModelFileError, read_model_file, unpack, write_model_file

# Textbook GIS has no prior, as in OpenNLP.
DEFAULT_VARIANCE = {"gis": math.inf, "scgis": 1.0}


@dataclass(frozen=True, eq=False)
class EventModel:
    outcomes: list[str]  # in the order first seen, which settles ties
    features: list[str]
    real: list[str]  # the features written as `name=value`
    weights: Doubles  # [features, outcomes]

    def probabilities(self, events: Sequence[Event]) -> Doubles:
        columns = {name: column for column, name in enumerate(self.features)}
        return gis.probabilities(feature_matrix(events, set(self.real), columns, grow=False), self.weights)


def train_events(
    events: Sequence[Event],
    schedule: gis.Schedule,
    variance: float | None = None,
    real_values: bool = True,
    on_iteration: Callable[[gis.Iteration], None] | None = None,
) -> EventModel:
    """Without a prior, only the feature-outcome pairs that occur get a weight."""
    outcomes: dict[str, int] = {}
    truth = [outcomes.setdefault(event.outcome, len(outcomes)) for event in events]
    if len(outcomes) < 2:
        raise MoodwireError(
            f"the events have only one outcome, {events[0].outcome}; training needs two or more"
        )
    real = numeric_names(events) if real_values else set()
    columns: dict[str, int] = {}
    features = feature_matrix(events, real, columns, grow=True)
    variance = DEFAULT_VARIANCE[schedule.algorithm] if variance is None else variance
    fit = gis.fit(
        features,
        truth,
        len(outcomes),
        schedule,
        variance=variance,
        observed_only=math.isinf(variance),
        on_iteration=on_iteration,
    )
    return EventModel(list(outcomes), list(columns), sorted(real), fit.weights)


def evaluate_events(model: EventModel, events: Sequence[Event]) -> Evaluation:
    """An outcome that training never saw counts as wrong."""
    numbers = {name: number for number, name in enumerate(model.outcomes)}
    truth = [numbers.setdefault(event.outcome, len(numbers)) for event in events]
    probabilities = model.probabilities(events)
    return compare(truth, probabilities.argmax(axis=1), probabilities.max(axis=1), list(numbers))


def save_event_model(model: EventModel, path: Path) -> None:
    write_model_file(OF_EVENTS.seal(encode(model)), path)


def load_event_model(path: Path) -> EventModel:
    content, _ = unpack(read_model_file(path), str(path), OF_EVENTS)
    try:
        model = decode(content, EventModel)
    except (msgspec.DecodeError, RecursionError, ValueError) as error:
        raise ModelFileError(f"{path} is not a valid model: {error}") from None
    shape = len(set(model.features)), len(model.outcomes)
    if model.weights.shape != shape or not np.isfinite(model.weights).all():
        raise ModelFileError(f"{path} is not a valid model: faults in its weights")
    return model
