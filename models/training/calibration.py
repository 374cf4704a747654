"""Chooses the blend and temperatures that make held-out labels likeliest."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from models.arrays import Bytes, Doubles
from models.blend import MAXENT, NB, Blend
from models.labels import SENTIMENTS
from models.model import Model
from models.text.scanner import tokenise

# Bounds on what a classifier's scores are multiplied by. Separable data would drive the factor to infinity.
LEAST_FACTOR, GREATEST_FACTOR = 0.001, 4.0


def calibrate(model: Model, texts: Sequence[str], labels: Bytes, weights: Doubles) -> Blend:
    sums = np.concatenate([stretch.sums for stretch in model.stretches(tokenise(list(texts)))])
    columns = np.array([SENTIMENTS.index(name) for name in model.classes])
    nb, maxent = sums[:, NB + columns], sums[:, MAXENT + columns]
    truth = np.searchsorted(columns, labels)
    nb_factor, maxent_factor = _likeliest_factors([nb, maxent], truth, weights)
    return Blend(
        nb_share=nb_factor / (nb_factor + maxent_factor),
        temperature=1 / (nb_factor + maxent_factor),
        nb_temperature=1 / _likeliest_factors([nb], truth, weights)[0],
        maxent_temperature=1 / _likeliest_factors([maxent], truth, weights)[0],
    )


def _likeliest_factors(scores: list[Doubles], truth: np.typing.ArrayLike, weights: Doubles) -> list[float]:
    stacked = np.stack(scores, axis=-1)

    def loss(factors: Doubles) -> float:
        right = log_softmax(stacked @ factors, axis=1)[np.arange(len(weights)), truth]
        return -float(np.average(right, weights=weights))

    bounds = [(LEAST_FACTOR, GREATEST_FACTOR)] * len(scores)
    return list(minimize(loss, np.full(len(scores), 0.5), bounds=bounds).x.tolist())
