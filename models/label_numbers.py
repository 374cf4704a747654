"""Labels as callers have them, by name or by number, to the array that training and evaluation use."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Bytes, Integers
from models.errors import MoodwireError
from models.labels import SENTIMENTS

Labels = Sequence[str] | Sequence[int] | Bytes | Integers
NUMBERS: dict[object, int] = {key: number for number, name in enumerate(SENTIMENTS) for key in (number, name)}


def label_numbers(labels: Labels) -> Bytes:
    for row, label in enumerate(labels, start=1):
        if label not in NUMBERS:
            raise MoodwireError(f"row {row} has the unknown label {label!r}; use {', '.join(SENTIMENTS)}")
    return np.array([NUMBERS[label] for label in labels], np.uint8)
