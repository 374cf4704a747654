"""Templated checks of how a model reads language, after CheckList (Ribeiro et al., 2020)."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import product
from statistics import fmean

from models.labels import SENTIMENTS


@dataclass(frozen=True)
class BehaviourCase:
    group: str
    text: str
    accepted: frozenset[int]


def behaviour_cases() -> list[BehaviourCase]:
    """Every template with every combination of its fillers, in the order of the file."""
    suite = tomllib.loads(files("models.behaviour").joinpath("templates.toml").read_text(encoding="utf-8"))
    return [
        BehaviourCase(group, text, frozenset(map(SENTIMENTS.index, block["accept"])))
        for group, blocks in suite["groups"].items()
        for block in blocks
        for template in block["templates"]
        for text in _fill(template, suite["fillers"])
    ]


def pass_rates(label: Callable[[list[str]], Sequence[int]]) -> dict[str, float]:
    """The share of each group's cases that `label` gets right. An unrated case fails."""
    cases = behaviour_cases()
    passed: defaultdict[str, list[bool]] = defaultdict(list)
    for case, given in zip(cases, label([case.text for case in cases]), strict=True):
        passed[case.group].append(given in case.accepted)
    return {group: fmean(results) for group, results in passed.items()}


def _fill(template: str, fillers: Mapping[str, Sequence[str]]) -> Iterator[str]:
    slots = list(dict.fromkeys(re.findall(r"\{(\w+)\}", template)))
    for words in product(*(fillers[slot] for slot in slots)):
        yield template.format_map(dict(zip(slots, words, strict=True)))
