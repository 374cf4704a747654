"""From features to each classifier's scores, and from those to probabilities and a label."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from models.arrays import Bools, Bytes, Doubles, Singles
from models.features.extraction import Features
from models.kernels import inlined, kernel
from models.labels import NEGATIVE, NEUTRAL, POSITIVE, UNRATED
from models.prefetch import AHEAD, prefetch

Classifier = Literal["nb", "maxent"]
NB, MAXENT = 0, 3  # where each classifier's three columns begin
COLUMNS = 6


@dataclass(frozen=True)
class Blend:
    """Probabilities are the softmax of (`nb_share` × NB + the rest × MaxEnt + `biases`) / `temperature`.

    A classifier asked for alone has no biases and a temperature of its own.
    """

    nb_share: float = 0.1
    temperature: float = 1.0
    biases: tuple[float, float, float] = (0.0, 0.0, 0.0)
    nb_temperature: float = 1.0
    maxent_temperature: float = 1.0

    def coefficients(self, classifier: Classifier | None) -> tuple[float, float, Doubles]:
        """What Naive Bayes' and MaxEnt's scores are multiplied by, and what is then added."""
        if classifier == "nb":
            return 1 / self.nb_temperature, 0.0, np.zeros(3)
        if classifier == "maxent":
            return 0.0, 1 / self.maxent_temperature, np.zeros(3)
        scale = 1 / self.temperature
        return self.nb_share * scale, (1 - self.nb_share) * scale, np.array(self.biases) * scale


@kernel
def add_up(features: Features, weights: Singles, nb_counts_repeats: bool, sums: Doubles) -> None:
    """`weights` is [features, COLUMNS] and `sums` [posts, COLUMNS]."""
    first_entry, ids, values = features
    for post in range(len(sums)):
        nb = maxent = (0.0, 0.0, 0.0)
        for entry in range(first_entry[post], first_entry[post + 1]):
            coming = ids[min(entry + 2 * AHEAD, len(ids) - 1)]
            prefetch(weights, coming)
            prefetch(weights, coming + 1)  # a row may lie across two cache lines
            nb = _added(nb, weights, ids[entry], NB, 1.0 if nb_counts_repeats else values[entry])
            maxent = _added(maxent, weights, ids[entry], MAXENT, values[entry])
        for label in range(3):
            sums[post, NB + label], sums[post, MAXENT + label] = nb[label], maxent[label]


@inlined
def _added(
    sums: tuple[float, float, float], weights: Singles, feature: int, column: int, value: float
) -> tuple[float, float, float]:
    return (
        sums[0] + value * weights[feature, column],
        sums[1] + value * weights[feature, column + 1],
        sums[2] + value * weights[feature, column + 2],
    )


@kernel
def decide(
    sums: Doubles,
    coefficients: tuple[float, float, Doubles],
    readable: Bools,
    labels: Bytes,
    probabilities: Singles,
    disagreements: Bools,
) -> None:
    """A class that the model lacks has the bias -inf. An unrated post's outputs are left at zero."""
    nb_factor, maxent_factor, biases = coefficients
    for post in range(len(sums)):
        if not readable[post]:
            labels[post] = UNRATED
            continue
        scores = _mixed(sums, post, nb_factor, maxent_factor, biases)
        labels[post] = _best(scores)
        top = scores[labels[post]]
        odds = np.exp(scores[0] - top), np.exp(scores[1] - top), np.exp(scores[2] - top)
        for label in range(3):
            probabilities[post, label] = odds[label] / (odds[0] + odds[1] + odds[2])
        disagreements[post] = _best(_alone(sums, post, NB, biases)) != _best(
            _alone(sums, post, MAXENT, biases)
        )


@inlined
def _mixed(sums: Doubles, post: int, nb: float, maxent: float, biases: Doubles) -> tuple[float, float, float]:
    return (
        nb * sums[post, NB] + maxent * sums[post, MAXENT] + biases[0],
        nb * sums[post, NB + 1] + maxent * sums[post, MAXENT + 1] + biases[1],
        nb * sums[post, NB + 2] + maxent * sums[post, MAXENT + 2] + biases[2],
    )


@inlined
def _alone(sums: Doubles, post: int, column: int, biases: Doubles) -> tuple[float, float, float]:
    return (
        sums[post, column] if biases[0] > -np.inf else -np.inf,
        sums[post, column + 1] if biases[1] > -np.inf else -np.inf,
        sums[post, column + 2] if biases[2] > -np.inf else -np.inf,
    )


@inlined
def _best(scores: tuple[float, float, float]) -> int:
    """A tie goes to neutral, and then to negative."""
    if scores[NEUTRAL] >= max(scores[NEGATIVE], scores[POSITIVE]):
        return NEUTRAL
    return NEGATIVE if scores[NEGATIVE] >= scores[POSITIVE] else POSITIVE
