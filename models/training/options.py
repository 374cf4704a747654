"""Everything that can be chosen about training."""

import re
from dataclasses import dataclass, field, fields
from typing import Any

import msgspec

from models.errors import MoodwireError
from models.language.tags import primary_language
from models.lexicons.lexicon import Lexicon
from models.maxent.gis import Schedule
from models.ngrams.options import NgramOptions


@dataclass(frozen=True)
class Options:
    language: str | None = None  # a tag; by default it is told from the texts
    lexicons: tuple[Lexicon, ...] = ()
    spelling: bool = False  # correct the English words that the vocabulary lacks
    min_count: int = 1  # rarer words are UNK, unless a lexicon has them
    min_bigram_count: int | None = None  # by default 2, or 1 when adapting to a modest number of posts
    balanced: bool = True  # each class weighs the same, however many posts it has
    ngrams: NgramOptions = field(default_factory=NgramOptions)  # Naive Bayes' language models
    variance: float = 0.1  # of MaxEnt's Gaussian prior; infinity for none
    schedule: Schedule = field(default_factory=lambda: Schedule(tolerance=1e-4))
    held_out: float = 0.1  # the share of texts on which a first fit is blended and calibrated; 0 for neither

    def __post_init__(self) -> None:
        rules = {
            "the minimum counts must be 1 or more": self.min_count >= 1
            and (self.min_bigram_count is None or self.min_bigram_count >= 1),
            f"the language must be a code such as en, pt-BR or ru, not {self.language!r}": re.fullmatch(
                "([a-z]{2,3})?", primary_language(self.language or "")
            ),
            "the variance must be above 0": self.variance > 0,
            "the held-out share must be from 0 to 0.5": 0 <= self.held_out <= 0.5,
        }
        for rule, holds in rules.items():
            if not holds:
                raise MoodwireError(rule)

    def record(self) -> dict[str, Any]:
        """For a model's metadata."""
        values = {option.name: getattr(self, option.name) for option in fields(self)}
        return dict(
            msgspec.msgpack.decode(
                msgspec.msgpack.encode(values | {"lexicons": [lexicon.name for lexicon in self.lexicons]})
            )
        )
