"""The shipped model's one lexicon: induced values, mixed with the scores that word lists give."""

from collections.abc import Mapping, Sequence

import numpy as np

from models.arrays import Doubles, Singles
from models.lexicons.lexicon import Lexicon

CATEGORIES = ("negative", "positive", "not negative", "not positive")
PUBLISHED_SHARE, SUPPLEMENT_SHARE = 0.1, 0.5  # of a word's value, where the encoder also gives one
NAME_DISCOUNT = 0.7  # How people felt about a name in the training posts says little about today.


def merged_lexicon(
    words: Sequence[str],
    induced: Singles,
    names: Mapping[str, float],
    published: Mapping[str, float],
    supplement: Mapping[str, float],
) -> Lexicon:
    """A listed word with no induced value, such as an emoji, gets the one that is usual for its score."""
    values = {
        word: pair * (1 - NAME_DISCOUNT * names.get(word, 0))
        for word, pair in zip(words, induced, strict=True)
    }
    scores = {**published, **supplement}
    shared = [word for word in scores if word in values]
    usual, *_ = np.linalg.lstsq([_sides(scores[word]) for word in shared], [values[word] for word in shared])
    for word, score in scores.items():
        listed = _sides(score) @ usual
        share = SUPPLEMENT_SHARE if word in supplement else PUBLISHED_SHARE
        values[word] = share * listed + (1 - share) * values.get(word, listed)
    return Lexicon("induced", {word: _by_category(*pair) for word, pair in values.items()})


def _sides(score: float) -> Doubles:
    return np.array([max(-score, 0), max(score, 0)])


def _by_category(negative: float, positive: float) -> dict[str, float]:
    signed = (negative, positive, -negative, -positive)
    return {category: float(value) for category, value in zip(CATEGORIES, signed, strict=True) if value > 0}
