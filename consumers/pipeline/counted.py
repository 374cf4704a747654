"""What a batch comes to before it is committed."""

from dataclasses import dataclass

from consumers.buckets import Clock, Sums
from consumers.pipeline.admission import Admitted
from consumers.topics.matching import Matches
from models.arrays import Bytes
from models.model import Scores
from models.text.tokens import Tokens


@dataclass(frozen=True)
class Counted:
    admitted: Admitted
    tokens: Tokens
    scores: Scores
    matches: Matches
    labels: Bytes  # [matches]
    minutes: Sums
    steps: dict[int, Sums]  # what is stored, by step
    clock: Clock
