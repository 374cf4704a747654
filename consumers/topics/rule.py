"""A topic rule as a tree."""

from dataclasses import dataclass
from typing import Literal

FilterName = Literal["lang", "from", "is", "has", "topic"]


@dataclass(frozen=True)
class Word:
    """One token. A plain word also matches a hashtag, handle or cashtag; those match only their own kind."""

    text: bytes
    kind: int
    is_prefix: bool = False


@dataclass(frozen=True)
class Filter:
    name: FilterName
    value: str


@dataclass(frozen=True)
class Phrase:
    words: tuple[Word, ...]
    slack: int = 0  # how many other tokens may stand among the words, in all


@dataclass(frozen=True)
class Not:
    part: Rule


@dataclass(frozen=True)
class And:
    parts: tuple[Rule, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Rule, ...]


Atom = Word | Filter
Rule = Word | Filter | Phrase | Not | And | Or
