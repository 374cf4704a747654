"""The public form of scores, for the CLI and the API."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from models.labels import LABELS, UNRATED
from models.model import Scores

DECIMALS = 6


class Probabilities(Struct, gc=False):
    negative: float
    neutral: float
    positive: float


class Results(NamedTuple):
    labels: list[str]
    probabilities: list[Probabilities | None]  # None for an unrated post


def result_columns(scores: Scores) -> Results:
    by_class = np.round(scores.probabilities.astype(np.float64), DECIMALS).T.tolist()
    probabilities: list[Probabilities | None] = list(map(Probabilities, *by_class, strict=False))
    for post in np.flatnonzero(scores.labels == UNRATED).tolist():
        probabilities[post] = None
    return Results([LABELS[label] for label in scores.labels.tolist()], probabilities)
