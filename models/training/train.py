"""Builds a model from labelled texts, or adapts one to them."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Bools, Bytes
from models.errors import MoodwireError
from models.label_numbers import Labels, label_numbers
from models.labels import SENTIMENTS
from models.model import Model
from models.training.calibration import calibrate
from models.training.fitting import Examples, OnIteration, balanced, fit_model
from models.training.options import Options
from models.training.start import blank_model, widened_model
from models.training.survey import featurise

LEAST_HELD_OUT = 20  # posts of each class; with fewer, the blend keeps its defaults


def train(
    texts: Sequence[str],
    labels: Labels,
    options: Options | None = None,
    base: Model | None = None,
    *,
    weights: ArrayLike = 1.0,
    on_iteration: OnIteration | None = None,
) -> Model:
    """Labels are names or numbers. Adapting keeps the base's classes, language, smoothing and blend."""
    options = options or Options()
    numbers = label_numbers(labels)
    classes = _checked_classes(texts, numbers, base)
    start = widened_model(base, texts, options) if base else blank_model(texts, classes, options)
    examples = Examples(featurise(texts, start.space), numbers, np.ones(len(texts)) * np.asarray(weights))
    if base is None:
        start = _calibrated(start, texts, examples, options, on_iteration)
    metadata = {
        "data": {"posts": dict(zip(SENTIMENTS, np.bincount(numbers, minlength=3).tolist(), strict=True))},
        "settings": (_with_inherited(options, start) if base else options).record(),
        "base": base.version if base else None,
    }
    return replace(fit_model(start, examples, options, on_iteration), metadata=metadata)


def held_out(texts: Sequence[str], share: float) -> Bools:
    """A split by text alone: it never changes, and keeps repeats together."""
    hashes = [zlib.crc32(text.encode("utf-8", "surrogatepass")) for text in texts]
    return np.array(hashes, np.int64) < share * 2**32


def _with_inherited(options: Options, adapted: Model) -> Options:
    return replace(
        options,
        language=adapted.language.tag or None,
        spelling=adapted.space.vocabulary.speller is not None,
        ngrams=adapted.naive_bayes.options,
        held_out=0,
    )


def _checked_classes(texts: Sequence[str], labels: Bytes, base: Model | None) -> tuple[str, ...]:
    if len(texts) != len(labels):
        raise ValueError(f"{len(texts)} texts but {len(labels)} labels")
    if not len(texts):
        raise MoodwireError("there are no labelled rows to train on")
    classes = tuple(SENTIMENTS[label] for label in np.unique(labels).tolist())
    if base and (lacking := [name for name in classes if name not in base.classes]):
        raise MoodwireError(f"the base model has no class {lacking[0]}; drop those rows or train without it")
    if not base and len(classes) == 1:
        raise MoodwireError(f"the data has only one class, {classes[0]}; training needs at least two")
    return classes


def _calibrated(
    start: Model, texts: Sequence[str], examples: Examples, options: Options, on_iteration: OnIteration | None
) -> Model:
    aside = held_out(texts, options.held_out) & (examples.weights > 0)
    for part in (aside, ~aside):
        if np.count_nonzero(np.bincount(examples.labels[part]) >= LEAST_HELD_OUT) < len(start.classes):
            return start
    trial = fit_model(start, examples.only(~aside), options, on_iteration)
    labels, weights = examples.labels[aside], examples.weights[aside]
    weights = balanced(labels, weights) if options.balanced else weights
    return replace(start, blend=calibrate(trial, list(compress(texts, aside)), labels, weights))
