"""The choices in estimating an n-gram model."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from models.errors import MoodwireError

Smoothing = Literal["laplace", "add-k", "katz", "interpolation", "unigram-prior", "good-turing", "kneser-ney"]
MAX_ORDER = 3


@dataclass(frozen=True)
class NgramOptions:
    order: int = 1
    smoothing: Smoothing = "laplace"
    binary: bool = False  # an n-gram counts once per post
    add_k: float = 0.5
    prior_strength: float = 1000.0  # of the unigram prior, in words
    discounts: tuple[float, ...] = ()  # Kneser-Ney's, from unigrams up; by default estimated from the counts
    prune_count: int = 0  # drop n-grams seen this often or less in a class; 1 drops the singletons
    prune_entropy: float = 0.0  # drop n-grams whose loss adds less relative entropy than this

    def __post_init__(self) -> None:
        if not 1 <= self.order <= MAX_ORDER:
            raise MoodwireError(f"the n-gram order must be 1, 2 or 3, not {self.order}")
        if self.smoothing not in get_args(Smoothing):
            raise MoodwireError(f"no smoothing {self.smoothing!r}: choose {', '.join(get_args(Smoothing))}")
        if not (0 < self.add_k < math.inf and 0 < self.prior_strength < math.inf):
            raise MoodwireError("add-k and the unigram prior's strength must be numbers above 0")
        if not (self.prune_count >= 0 and self.prune_entropy >= 0):
            raise MoodwireError("a pruning threshold cannot be negative")
