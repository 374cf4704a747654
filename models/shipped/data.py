"""The files of a data folder, and those of the supplement. docs/model-card.md says where each comes from."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from models.arrays import Bytes
from models.errors import MoodwireError
from models.label_numbers import label_numbers
from models.lines import read_lines

SUPPLEMENT = Path(__file__).with_name("supplement")
DEV_SETS = ("tweeteval_val", "semeval2016_devtest", "gop_debate", "apple")


class Row(msgspec.Struct):
    text: str
    label: str
    topic: str = ""


class LabelledSet(NamedTuple):
    texts: list[str]
    labels: Bytes
    topics: list[str]  # "" where the set gives none


def data_file(folder: Path, name: str) -> Path:
    path = folder / name
    if not path.is_file():
        raise MoodwireError(f"{path} is missing; docs/model-card.md lists the files of the data folder")
    return path


def read_set(folder: Path, name: str) -> LabelledSet:
    """`name` is such as `dev/apple`."""
    path = data_file(folder, f"{name}.jsonl")
    try:
        return labelled_set(msgspec.json.Decoder(Row).decode_lines(path.read_bytes()))
    except (msgspec.DecodeError, MoodwireError) as error:
        raise MoodwireError(f"{path}: {error}") from None


def read_dev_sets(folder: Path) -> dict[str, LabelledSet]:
    return {name: read_set(folder, f"dev/{name}") for name in DEV_SETS}


def read_tables(paths: Iterable[Path]) -> LabelledSet:
    """Files with a header, then `label<TAB>text`."""
    cells = [line.text.split("\t") for path in sorted(paths) for line in read_lines(path)[1:]]
    return labelled_set([Row(text, label) for label, text in cells])


def labelled_set(rows: list[Row]) -> LabelledSet:
    labels = label_numbers([row.label for row in rows])
    return LabelledSet([row.text for row in rows], labels, [row.topic for row in rows])


def joined(sets: Collection[LabelledSet]) -> LabelledSet:
    return LabelledSet(
        [text for part in sets for text in part.texts],
        np.concatenate([part.labels for part in sets]),
        [topic for part in sets for topic in part.topics],
    )
