"""Which labels a model is judged on, so that neither side of a comparison was trained on them.

A published model is trained on every label, or some corrections would never take effect. Trials stand in for
it: each is trained without one fold and answers for that fold. The answers are stored with the model, and
stand in for it again when it is the active one.
"""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from consumers.insights.examples import gist_of
from models.arrays import Bools, Hashes, Integers

FOLDS = 5
# Folds are tried until this many new labels have been held out, or all have.
ENOUGH_HELD_OUT = 350

# A stored format: a row for each group that the model was trained on. NaN if no trial held it out.
ANSWER = np.dtype([("group", "<u8"), ("label", "u1"), ("probabilities", "<f2", 3)])
Answers = NDArray[np.void]


def groups_of(texts: Sequence[str]) -> Hashes:
    """A number that depends on the text alone, and that its repeats share."""
    digests = (hashlib.sha256(gist_of(text).encode(errors="ignore")).digest()[:8] for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")


def folds_of(groups: Hashes) -> Integers:
    return (groups % FOLDS).astype(np.int64)


def last_of_each(groups: Hashes) -> Integers:
    """The place of each group's last member, in the order of the groups."""
    places: Integers = len(groups) - 1 - np.unique(groups[::-1], return_index=True)[1]
    return places


def folds_needed(groups: Hashes) -> int:
    held_out = np.bincount(folds_of(groups), minlength=FOLDS).cumsum()
    return min(int(np.searchsorted(held_out, ENOUGH_HELD_OUT)) + 1, FOLDS)


def recall_answers(stored: Answers, now: Answers) -> tuple[Answers, Bools]:
    """`now` with the stored answers for the groups that were trained on; and which labels are new since."""
    _, there, here = np.intersect1d(stored["group"], now["group"], assume_unique=True, return_indices=True)
    answers, is_new = now.copy(), np.ones(len(now), np.bool_)
    answers["probabilities"][here] = stored["probabilities"][there]
    is_new[here] = stored["label"][there] != now["label"][here]
    return answers, is_new
