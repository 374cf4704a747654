"""The public form of scores, for the CLI and the API."""

from typing import Any

import numpy as np

from models.labels import LABELS, SENTIMENTS, UNRATED
from models.model import Scores

DECIMALS = 6


def public_results(scores: Scores) -> list[dict[str, Any]]:
    """For each post its `label`, and its `probabilities` by name, or None when it is unrated."""
    negative, neutral, positive = SENTIMENTS
    rows = np.round(scores.probabilities.astype(np.float64), DECIMALS).tolist()
    return [
        {
            "label": LABELS[label],
            "probabilities": None if label == UNRATED else {negative: row[0], neutral: row[1], positive: row[2]},
        }
        for label, row in zip(scores.labels.tolist(), rows, strict=True)
    ]
