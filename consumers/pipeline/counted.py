"""What a batch comes to before it is committed."""

from dataclasses import dataclass

from consumers.buckets import Clock, Sums
from consumers.pipeline.admission import Admitted
from consumers.topics.matching import Matches
from models.arrays import Bytes
from models.model import Scores


@dataclass(frozen=True)
class Counted:
    admitted: Admitted
    scores: Scores
    matches: Matches
    labels: Bytes  # [matches]
    minutes: Sums
    steps: dict[int, Sums]  # what is stored, by step
    clock: Clock
