"""The public form of scores, for the CLI and the API."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from models.labels import LABELS, UNRATED
from models.model import Scores

DECIMALS = 6
SCALE = np.float64(10**DECIMALS)


class Probabilities(Struct, gc=False):
    negative: float
    neutral: float
    positive: float


class Results(NamedTuple):
    labels: list[str]
    probabilities: list[Probabilities | None]  # None for an unrated post


def result_columns(scores: Scores) -> Results:
    by_class = (np.rint(scores.probabilities.T * SCALE) / SCALE).tolist()
    probabilities: list[Probabilities | None] = list(map(Probabilities, *by_class, strict=True))
    labels = scores.labels.tolist()
    if UNRATED in labels:
        probabilities = [
            None if label == UNRATED else own for label, own in zip(labels, probabilities, strict=True)
        ]
    return Results([LABELS[label] for label in labels], probabilities)
