"""Labels to and from files."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

from consumers.files.labelled import read_labelled
from consumers.files.options import FileOptions
from models.labels import SENTIMENTS
from service.retraining.labels import Label
from service.spreadsheet import as_csv
from service.times import moment

Export = Literal["jsonl", "csv"]


def read_label_files(paths: Sequence[Path], options: FileOptions) -> list[Label]:
    texts, labels = read_labelled(paths, options)
    now = time.time()
    return [Label(text, SENTIMENTS[label], now) for text, label in zip(texts, labels, strict=True)]


def export_labels(labels: Sequence[Label], kind: Export) -> bytes:
    """JSON Lines keeps every text exactly; CSV guards those that a spreadsheet would run."""
    rows = [
        {"text": label.text, "label": label.label, "labelled_at": moment(label.at).isoformat("T", "seconds")}
        for label in labels
    ]
    return msgspec.json.Encoder().encode_lines(rows) if kind == "jsonl" else as_csv(rows)
