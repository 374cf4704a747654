"""Builds a candidate and measures it against the active model. Needs no server."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import batched
from statistics import fmean

import numpy as np

from models.arrays import Bytes, Singles
from models.behaviour.suite import behaviour_cases, pass_rates
from models.evaluation import BATCH, evaluate, is_mostly_unrated
from models.model import Model
from models.text.scanner import tokenise
from service.retraining.gate import Evidence
from service.retraining.held_out import HeldOut
from service.retraining.records import Score
from service.retraining.split import (
    ANSWER,
    Answers,
    folds_needed,
    folds_of,
    groups_of,
    last_of_each,
    recall_answers,
)

Trainer = Callable[[Sequence[str], Bytes], Model]
LANGUAGE_OF_CHECKS = "en"


@dataclass(frozen=True)
class Incumbent:
    model: Model
    answers: Answers  # empty unless the worker built it


@dataclass(frozen=True)
class Candidate:
    model: Model
    answers: Answers
    evidence: Evidence


def build_candidate(
    texts: Sequence[str], labels: Bytes, train: Trainer, active: Incumbent, base: Model | None
) -> Candidate:
    """Texts come oldest first: of a text and its repeats, the last is judged. `base` is None from scratch."""
    model = train(texts, labels)
    groups = groups_of(texts)
    judged = last_of_each(groups)
    answers = np.zeros(len(judged), ANSWER)
    answers["group"], answers["label"] = groups[judged], labels[judged]
    answers["probabilities"] = _probabilities(active.model, _rows(texts, judged))
    actives, is_new = recall_answers(active.answers, answers)

    answers["probabilities"] = np.nan
    for fold in range(folds_needed(answers["group"][is_new])):
        others, inside = np.flatnonzero(folds_of(groups) != fold), folds_of(answers["group"]) == fold
        if inside.any() and len(others):
            trial = train(_rows(texts, others), labels[others])
            answers["probabilities"][inside] = _probabilities(trial, _rows(texts, judged[inside]))

    fair = ~np.isnan(answers["probabilities"] + actives["probabilities"]).any(axis=1)
    held_out = HeldOut(
        answers["label"][fair], actives["probabilities"][fair], answers["probabilities"][fair], is_new[fair]
    )
    return Candidate(model, answers, Evidence(held_out, _checks(model, active.model, base)))


def _checks(candidate: Model, active: Model, base: Model | None) -> list[Score]:
    """The general set and the behaviour suite are English, so they are not used for another language."""
    texts, labels = _general_set()
    tag = candidate.language.tag
    if tag != LANGUAGE_OF_CHECKS and (tag or is_mostly_unrated(candidate, texts)):
        return []

    def general(model: Model) -> float:
        return evaluate(model, texts, labels).macro_recall

    def behaviour(model: Model) -> float:
        return fmean(pass_rates(lambda cases: model.score(tokenise(cases)).labels.tolist()).values())

    def scores(measure: Callable[[Model], float]) -> tuple[float, float, float | None]:
        return measure(active), measure(candidate), measure(base) if base else None

    return [
        Score("general", len(texts), *scores(general)),
        Score("behaviour", len(behaviour_cases()), *scores(behaviour)),
    ]


@cache
def _general_set() -> tuple[list[str], list[str]]:
    lines = files("models").joinpath("shipped/general.tsv").read_text(encoding="utf-8").splitlines()
    rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def _probabilities(model: Model, texts: list[str]) -> Singles:
    batches = map(list, batched(texts, BATCH, strict=False))
    return np.concatenate([model.score(tokenise(batch)).probabilities for batch in batches])


def _rows(texts: Sequence[str], rows: Sequence[int] | np.ndarray) -> list[str]:
    return [texts[row] for row in rows]
