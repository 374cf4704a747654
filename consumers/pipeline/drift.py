"""Perplexity costs too much to work out for every post, so it is done on a sample, when asked for."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from models.arrays import Bytes
from models.labels import UNRATED
from models.model import Model
from models.text.scanner import tokenise

SAMPLE_POSTS = 1000
POSTS_A_BATCH = 100
SAMPLE_CHARACTERS = 1000


def sample_of(texts: Sequence[str], labels: Bytes) -> list[str]:
    """Rated posts only: another language would be surprising without being drift."""
    rated = np.flatnonzero(labels != UNRATED)
    spread = rated[:: len(rated) // POSTS_A_BATCH + 1]
    return [texts[post][:SAMPLE_CHARACTERS] for post in spread.tolist()]


class RecentPosts:
    def __init__(self) -> None:
        self._texts: deque[str] = deque(maxlen=SAMPLE_POSTS)

    def add(self, sample: Sequence[str]) -> None:
        self._texts.extend(sample)

    def perplexity(self, model: Model) -> float | None:
        """May be called from another thread."""
        texts = list(self._texts)
        return model.perplexity(tokenise(texts)) if texts else None
