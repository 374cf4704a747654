"""Labelled posts. One bad row is an error here: a result on part of a file would mislead."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from consumers.files.batch import FileBatch
from consumers.files.json_objects import as_cell, parse_object, values_by_role
from consumers.files.labels import fold_label, label_meanings, unknown_label
from consumers.files.names import no_such_column
from consumers.files.options import FileOptions
from consumers.files.reader import read_batches
from models.arrays import Integers
from models.errors import MoodwireError

BATCH_SIZE = 10_000


def read_labelled(paths: Iterable[Path], options: FileOptions) -> tuple[list[str], Integers]:
    """The texts, and each one's position in `models.labels.SENTIMENTS`."""
    return read_labelled_with_languages(paths, options)[:2]


def read_labelled_with_languages(
    paths: Iterable[Path], options: FileOptions
) -> tuple[list[str], Integers, list[str]]:
    meanings = label_meanings(options.labels)
    texts: list[str] = []
    labels: list[int] = []
    languages: list[str] = []
    for path in paths:
        before = len(texts)
        for batch in read_batches(path, options, BATCH_SIZE, for_counting=False):
            labels += labels_of(batch, options, meanings)
            texts += batch.decode().posts.texts
            languages += batch.decode().posts.langs
        if len(texts) == before:
            raise MoodwireError(f"{path}: the file holds no posts")
    return texts, np.array(labels, np.int64), languages


def labels_of(batch: FileBatch, options: FileOptions, meanings: dict[str, int]) -> list[int]:
    """One for each of the batch's posts."""
    decoded = batch.decode()
    for record, reason in decoded.rejected:
        raise fault(batch, record, reason)
    labels = []
    for record in decoded.posts.records.tolist():
        written = written_label(batch, record, options)
        label = meanings.get(written)
        if label is None and (label := meanings.get(fold_label(written))) is None:
            raise fault(batch, record, unknown_label(written))
        labels.append(label)
    return labels


def written_label(batch: FileBatch, record: int, options: FileOptions) -> str:
    if batch.header:
        if "label" not in batch.header.columns:
            raise MoodwireError(
                f"{batch.name}: {no_such_column('label', options.columns, batch.header.names)}"
            )
        return batch.cells[record][batch.header.columns["label"]]
    document = parse_object(batch.objects[record]) if batch.objects else None
    if document is None:
        raise fault(batch, record, "plain text has no labels; use CSV or JSON Lines with `text` and `label`")
    if "label" in document and not options.label_column:
        return as_cell(document["label"])
    values = values_by_role(document, options.columns)
    if "label" not in values:
        raise fault(batch, record, no_such_column("label", options.columns, list(document)))
    return as_cell(values["label"])


def fault(batch: FileBatch, record: int, cause: str) -> MoodwireError:
    return MoodwireError(f"{batch.name}, line {batch.lines[record]}: {cause}")
