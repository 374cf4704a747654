"""What a candidate is built from, besides the labels."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from consumers.files.labelled import read_labelled
from consumers.files.options import FileOptions
from models.arrays import Bytes
from models.labels import SENTIMENTS
from models.lexicons.files import read_lexicon
from models.training.options import Options
from service.retraining.labels import Label, key_of
from service.retraining.registry import Registry
from service.retraining.settings import RetrainSettings
from service.settings import Settings


@dataclass(frozen=True)
class TrainingSet:
    texts: list[str]
    labels: Bytes
    description: dict[str, Any]


def base_version(registry: Registry) -> str | None:
    """The model in the settings, unless a person has made a pushed one active."""
    entry = registry.entries.get(registry.active or "")
    root = entry and registry.entries.get(entry.base or entry.version)
    return root.version if root and root.origin == "pushed" else registry.base


def recipe_digest(settings: RetrainSettings, base: str | None) -> str:
    """Changes when the same labels would give another model. Files are known by their name and size.

    It is stored, and a worker that finds another retrains. So an upgrade must not change it.
    """
    paths = [*settings.corpora, *settings.lexicons]
    sizes = [(path.name, path.stat().st_size if path.exists() else None) for path in paths]
    return _digest([None if settings.corpora else base, sizes, settings.language])


def training_options(settings: RetrainSettings) -> Options:
    return Options(language=settings.language, lexicons=tuple(map(read_lexicon, settings.lexicons)))


def training_set(labels: Sequence[Label], settings: Settings) -> TrainingSet:
    """The corpora's rows, then the labels, which replace any row with the same text."""
    corpora = settings.retrain.corpora
    texts, numbers = read_labelled(corpora, FileOptions(fields=settings.fields))
    labelled = {key_of(label.text) for label in labels}
    rows = [row for row in zip(texts, numbers.tolist(), strict=True) if key_of(row[0]) not in labelled]
    rows += [(label.text, SENTIMENTS.index(label.label)) for label in labels]
    description = {
        "labels": {name: sum(label.label == name for label in labels) for name in SENTIMENTS},
        "corpora": [path.name for path in corpora],
        "corpus_posts": len(rows) - len(labels),
        "digest": _digest(sorted(rows)),
    }
    return TrainingSet([text for text, _ in rows], np.array([n for _, n in rows], np.uint8), description)


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
