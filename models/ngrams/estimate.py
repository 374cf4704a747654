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
    if word_count > MAX_WORDS:
        raise MoodwireError(f"the vocabulary has {word_count:,} words; an n-gram model holds {MAX_WORDS:,}")
    found = positions(sentences, options.order, word_count)
    post_weights = np.ones(len(classes)) if weights is None else weights
    size = word_count + (options.order > 1)

    def counted(chosen: Bools | slice) -> list[Level]:
        part = Positions(found.keys[chosen], found.posts[chosen], found.is_word[chosen])
        return count(part, classes, post_weights, class_count, options.order, size, options.binary)

    levels = counted(slice(None))
    match options.smoothing:
        case "laplace":
            smoothed = smoothing.add_k(levels, 1.0)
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
        case "interpolation":
            held_out = (np.random.default_rng(0).random(len(classes)) < HELD_OUT_SHARE)[found.posts]
            trust = fit_trust(counted(~held_out), found.keys[held_out], classes[found.posts[held_out]])
            smoothed = smoothing.interpolation(levels, trust)
    return build_model(levels, smoothed, options)
