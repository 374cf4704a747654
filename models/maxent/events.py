"""Reads OpenNLP event files: on each line the features, then the outcome, with spaces between."""

import math
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from models.errors import MoodwireError
from models.lines import Line, read_lines

NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)
LARGEST_VALUE = 1e9


class Event(NamedTuple):
    features: list[str]
    outcome: str
    line: Line


def read_events(paths: Sequence[Path]) -> list[Event]:
    events = []
    for path in paths:
        lines = read_lines(path)
        if not lines:
            raise MoodwireError(f"{path} has no events")
        for line in lines:
            *features, outcome = line.text.split()
            if not features:
                raise line.fault("expected features and then an outcome, with spaces between")
            events.append(Event(features, outcome, line))
    return events


def numeric_names(events: Sequence[Event]) -> set[str]:
    """The names that always have a number after `=`. So `noun=7` is no value where there is a `noun=cat`."""
    numeric, categorical = set[str](), set[str]()
    for feature in {feature for event in events for feature in event.features}:
        name, _, value = feature.rpartition("=")
        if name:
            (numeric if NUMBER.fullmatch(value) else categorical).add(name)
    return numeric - categorical


def feature_matrix(
    events: Sequence[Event], real: Collection[str], columns: dict[str, int], grow: bool
) -> Any:
    """A feature that is not in `columns` is added to it if `grow`, and otherwise has no effect."""
    first_entry, indices, values = [0], [], []
    for event in events:
        for feature in event.features:
            name, _, written = feature.rpartition("=")
            name, value = (name, _value(name, written, event.line)) if name in real else (feature, 1.0)
            if grow or name in columns:
                indices.append(columns.setdefault(name, len(columns)))
                values.append(value)
        first_entry.append(len(indices))
    return sparse.csr_array((np.array(values, np.float32), indices, first_entry), (len(events), len(columns)))


def _value(name: str, written: str, line: Line) -> float:
    value = float(written) if NUMBER.fullmatch(written) else math.nan
    if not 0 <= value <= LARGEST_VALUE:
        raise line.fault(f"{name} needs a value from 0 to {LARGEST_VALUE:.0e}, not {written}")
    return value
