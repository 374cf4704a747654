"""Statistics of the labels that neither the active model nor the candidate was trained on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Bools, Bytes, Doubles, Singles
from models.labels import NEGATIVE, POSITIVE, UNRATED

# A class with a smaller share weighs less than the others, so that one stray label can't swing a score.
FULL_WEIGHT_SHARE = 0.1


@dataclass(frozen=True)
class HeldOut:
    """`active` and `candidate` are probabilities, [labels, 3], and zeros for an unrated post."""

    labels: Bytes
    active: Singles
    candidate: Singles
    is_new: Bools  # since the active model was built

    def __len__(self) -> int:
        return len(self.labels)

    def new(self) -> HeldOut:
        rows = self.is_new
        return HeldOut(self.labels[rows], self.active[rows], self.candidate[rows], self.is_new[rows])

    def macro_recall(self, probabilities: Singles) -> float:
        return float(self._weights @ self._is_right(probabilities))

    def gain_z(self) -> float:
        """The candidate's lead in macro recall, in standard errors: McNemar's test with weights."""
        leads = self._weights * (self._is_right(self.candidate) - self._is_right(self.active))
        return float(leads.sum() / (np.linalg.norm(leads) or 1))

    def agreement_z(self, probabilities: Singles) -> float:
        """How far a model's agreement with the labels is from chance, in standard errors."""
        predicted = predictions(probabilities)
        chance = np.bincount(self.labels, minlength=4) @ np.bincount(predicted, minlength=4) / len(self) ** 2
        error = np.sqrt(chance * (1 - chance) / len(self))
        return float((np.mean(predicted == self.labels) - chance) / (error or 1))

    def correlation(self, probabilities: Singles) -> float:
        """Pearson's, between the labels and a model's lean from negative to positive. 0 if either is flat."""
        lean = probabilities[:, POSITIVE].astype(np.float64) - probabilities[:, NEGATIVE]
        return float(np.corrcoef(self.labels, lean)[0, 1]) if np.ptp(self.labels) and np.ptp(lean) else 0.0

    def correlation_z(self, probabilities: Singles) -> float:
        return self.correlation(probabilities) * float(np.sqrt(len(self) - 1))

    def _is_right(self, probabilities: Singles) -> Doubles:
        right: Doubles = (predictions(probabilities) == self.labels).astype(np.float64)
        return right

    @cached_property
    def _weights(self) -> Doubles:
        weights: Doubles = (
            1 / np.maximum(np.bincount(self.labels), FULL_WEIGHT_SHARE * len(self))[self.labels]
        )
        return weights / float(weights.sum())


def predictions(probabilities: Singles) -> Bytes:
    return np.where(probabilities.any(axis=1), probabilities.argmax(axis=1), UNRATED).astype(np.uint8)
