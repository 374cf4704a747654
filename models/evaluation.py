"""How well predictions agree with labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Doubles, Singles
from models.blend import Classifier
from models.errors import MoodwireError
from models.label_numbers import Labels, label_numbers
from models.labels import LABELS, UNRATED
from models.model import Model
from models.text.scanner import tokenise

BATCH = 20_000
CALIBRATION_BINS = 10


@dataclass(frozen=True)
class ClassFigures:
    precision: float
    recall: float
    f1: float
    posts: int


@dataclass(frozen=True)
class Evaluation:
    """Macro figures are means over the classes that the labels have. An unrated post counts as wrong."""

    posts: int
    accuracy: float
    macro_recall: float
    macro_f1: float
    calibration_error: float  # the gap between confidence and accuracy, averaged over ten bins by their size
    classes: dict[str, ClassFigures]
    confusion: dict[str, dict[str, int]]  # by label, then by prediction


def evaluate(
    model: Model,
    texts: Sequence[str],
    labels: Labels,
    langs: list[str] | None = None,
    classifier: Classifier | None = None,
) -> Evaluation:
    if not len(texts):
        raise MoodwireError("there are no labelled rows to evaluate on")
    parts = [slice(first, first + BATCH) for first in range(0, len(texts), BATCH)]
    scores = [
        model.score(tokenise(list(texts[part])), langs and langs[part], classifier=classifier)
        for part in parts
    ]
    predicted = np.concatenate([part.labels for part in scores])
    confidence = np.concatenate([part.probabilities.max(axis=1) for part in scores])
    return compare(label_numbers(labels), predicted, confidence, LABELS[: max(UNRATED, predicted.max() + 1)])


def is_mostly_unrated(model: Model, texts: Sequence[str]) -> bool:
    """Judged on an even sample."""
    sample = list(texts[:: len(texts) // BATCH + 1])
    return bool(np.mean(model.score(tokenise(sample)).labels == UNRATED) > 0.5)


def compare(
    labels: ArrayLike, predictions: ArrayLike, confidence: Singles | Doubles, names: Sequence[str]
) -> Evaluation:
    """Labels and predictions are positions in `names`. A confidence of 0 means that none was given."""
    truth, predicted, size = np.asarray(labels, np.int64), np.asarray(predictions, np.int64), len(names)
    matrix = np.bincount(truth * size + predicted, minlength=size * size).reshape(size, size)
    right, actual, claimed = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    classes = {
        names[label]: ClassFigures(
            precision=float(right[label] / max(claimed[label], 1)),
            recall=float(right[label] / actual[label]),
            f1=float(2 * right[label] / (actual[label] + claimed[label])),
            posts=int(actual[label]),
        )
        for label in np.flatnonzero(actual).tolist()
    }
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.int64)
    gaps = np.bincount(bins, confidence - (truth == predicted))
    return Evaluation(
        posts=len(truth),
        accuracy=float(right.sum() / len(truth)),
        macro_recall=float(np.mean([figures.recall for figures in classes.values()])),
        macro_f1=float(np.mean([figures.f1 for figures in classes.values()])),
        calibration_error=float(np.abs(gaps).sum() / max(np.count_nonzero(confidence), 1)),
        classes=classes,
        confusion={
            names[label]: dict(zip(names, matrix[label].tolist(), strict=True))
            for label in np.flatnonzero(actual).tolist()
        },
    )
