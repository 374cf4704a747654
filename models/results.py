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
    by_class = scores.probabilities.astype(np.float64).round(DECIMALS).T.tolist()
    probabilities: list[Probabilities | None] = list(map(Probabilities, *by_class, strict=True))
    for post in (scores.labels == UNRATED).nonzero()[0].tolist():
        probabilities[post] = None
    return Results([LABELS[label] for label in scores.labels.tolist()], probabilities)
