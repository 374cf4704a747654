"""What is chosen on the dev sets: the blend, two class biases and the temperatures."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax, softmax

from models.arrays import Doubles
from models.blend import MAXENT, NB
from models.features.space import BIAS
from models.model import Model
from models.shipped.data import LabelledSet, joined
from models.text.scanner import tokenise
from models.training.calibration import calibrate
from models.training.fitting import balanced

SOFTNESS = 0.08  # Recall jumps from post to post. Softened this much, its peak is not one of chance.
NB_SHARES = (0.01, 0.5)


def tuned(model: Model, dev_sets: Collection[LabelledSet]) -> Model:
    """The blend is for macro recall and the temperatures for likelihood, with each set counting the same."""
    texts, labels, _ = joined(dev_sets)
    shares = [np.full(len(dev.labels), 1 / len(dev.labels)) for dev in dev_sets]
    by_set = np.concatenate(shares)
    by_class = np.concatenate(
        [balanced(dev.labels, share) for dev, share in zip(dev_sets, shares, strict=True)]
    )
    sums = np.concatenate([stretch.sums for stretch in model.stretches(tokenise(texts))])
    truth = np.arange(len(labels)), labels

    def blended(choice: Doubles) -> Doubles:
        nb_share, *biases = choice
        maxent = sums[:, MAXENT:] + np.insert(biases, 1, 0)
        return np.asarray(nb_share * sums[:, NB:MAXENT] + (1 - nb_share) * maxent)

    best = minimize(
        lambda choice: -by_class @ softmax(blended(choice) / SOFTNESS, axis=1)[truth],
        [0.05, 0, 0],
        bounds=[NB_SHARES, (-2, 2), (-2, 2)],
    ).x.round(3)
    temperature = minimize_scalar(
        lambda heat: -by_set @ log_softmax(blended(best) / heat, axis=1)[truth], bounds=(0.2, 5)
    ).x
    # In MaxEnt's own weights, the biases are learnt afresh when the model is adapted.
    weights = model.maxent.copy()
    weights[BIAS] += np.insert(best[1:], 1, 0)
    model = replace(model, maxent=weights)
    alone = calibrate(model, texts, labels, by_set)
    return replace(
        model, blend=replace(alone, nb_share=float(best[0]), temperature=round(float(temperature), 3))
    )
