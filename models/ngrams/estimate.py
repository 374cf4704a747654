"""From labelled posts to a language model for each class."""

import numpy as np

from models.arrays import Bools, Doubles, Indices
from models.errors import MoodwireError
from models.ngrams import smoothing
from models.ngrams.backoff import build_model
from models.ngrams.counts import Level, count
from models.ngrams.held_out import fit_trust
from models.ngrams.keys import MAX_WORDS, Positions, Sentences, positions
from models.ngrams.model import NgramModel
from models.ngrams.options import NgramOptions

HELD_OUT_SHARE = 0.1


def estimate(
    sentences: Sentences,
    classes: Indices,
    class_count: int,
    word_count: int,
    options: NgramOptions,
    weights: Doubles | None = None,
) -> NgramModel:
    """`classes` and `weights` have an entry per post. Order 1 is multinomial Naive Bayes."""
    _check_size(word_count)
    found = positions(sentences, options.order, word_count)
    post_weights = np.ones(len(classes)) if weights is None else weights
    size = word_count + (options.order > 1)

    def counted(chosen: Bools | slice) -> list[Level]:
        part = Positions(found.keys[chosen], found.posts[chosen])
        return count(part, classes, post_weights, class_count, options.order, size, options.binary)

    if options.smoothing != "interpolation":
        return _smoothed(counted(slice(None)), options)
    aside = (np.random.default_rng(0).random(len(classes)) < HELD_OUT_SHARE) & (post_weights > 0)
    held_out = aside[found.posts]
    trust = fit_trust(counted(~held_out), found.keys[held_out], classes[found.posts[held_out]])
    levels = counted(slice(None))
    return build_model(levels, smoothing.interpolation(levels, trust), options)


def estimate_unigrams(counts: Doubles, options: NgramOptions) -> NgramModel:
    """From [words, classes] counts, which are enough for every smoothing but interpolation."""
    _check_size(len(counts))
    below = np.zeros(len(counts), np.int64)
    return _smoothed([Level(np.arange(1, len(counts) + 1), counts, below, below)], options)


def _smoothed(levels: list[Level], options: NgramOptions) -> NgramModel:
    match options.smoothing:
        case "add-k":
            smoothed = smoothing.add_k(levels, options.add_k)
        case "unigram-prior":
            smoothed = smoothing.unigram_prior(levels, options.prior_strength)
        case "good-turing":
            smoothed = smoothing.good_turing(levels)
        case "katz":
            smoothed = smoothing.katz(levels)
        case "kneser-ney":
            smoothed = smoothing.kneser_ney(levels, options)
        case _:  # Laplace; also interpolation, until there are posts to fit it to.
            smoothed = smoothing.add_k(levels, 1.0)
    return build_model(levels, smoothed, options)


def _check_size(word_count: int) -> None:
    if word_count > MAX_WORDS:
        raise MoodwireError(
            f"the texts have {word_count:,} words and a model holds {MAX_WORDS:,}; raise the minimum count"
        )
