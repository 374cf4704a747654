"""Builds the shipped model from a data folder."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from models.arrays import Doubles
from models.lexicons.lexicon import Lexicon
from models.maxent.gis import Schedule
from models.model import Model
from models.shipped.data import (
    SUPPLEMENT,
    LabelledSet,
    data_file,
    joined,
    read_dev_sets,
    read_set,
    read_tables,
)
from models.shipped.encoder import word_vectors
from models.shipped.induced import induce, whitened, word_bags
from models.shipped.lexicon import merged_lexicon
from models.shipped.opinion import published_scores, supplement_scores
from models.shipped.tuning import tuned
from models.shipped.variants import variants
from models.shipped.word_list import broad_word_list, name_shares
from models.training.fitting import balanced
from models.training.options import Options
from models.training.train import train

log = logging.getLogger(__name__)

TWEETS = "tweeteval_train"
# What a negative, a neutral and a positive post weigh, once each set's classes are balanced. Labels from
# outside Twitter transfer less well, and those sets call neutral much that the tweets' annotators would not.
PUBLIC_WEIGHTS = {
    TWEETS: (1.0, 1.0, 1.0),
    "goemotions_train": (0.35, 0.15, 0.35),
    "kaggle_tse_train": (0.2, 0.1, 0.2),
    "dynasent_dev_train": (0.3, 0.15, 0.3),
}
WEIGHTS = PUBLIC_WEIGHTS | {"supplement": (1.8, 1.6, 1.5), "variants": (0.4, 1.3, 0.4)}
ENCODERS = {"google/flan-t5-base": 0.65, "intfloat/e5-small-v2": 0.35}  # and their shares of a word's value
OPTIONS = Options(
    language="en",
    spelling=True,
    min_count=2,
    balanced=False,
    variance=0.08,
    schedule=Schedule(tolerance=2e-5),
    held_out=0,
)


def build(folder: Path, cache: Path) -> Model:
    """`cache` keeps the encoders' vectors from one build to the next."""
    dev_sets, published = read_dev_sets(folder), published_scores(folder)
    sets = {name: read_set(folder, f"train/{name}") for name in PUBLIC_WEIGHTS}
    sets["supplement"] = read_tables(SUPPLEMENT.glob("*.tsv"))
    lexicon = _lexicon(sets, published, folder, cache)
    sets["variants"] = variants(joined(sets.values()), published | supplement_scores())
    posts = joined(sets.values())
    log.info("Training on %d posts", len(posts.texts))
    model = train(posts.texts, posts.labels, replace(OPTIONS, lexicons=(lexicon,)), weights=_weights(sets))
    log.info("Tuning the blend")
    recipe = {"weights": {name: list(own) for name, own in WEIGHTS.items()}, "encoders": ENCODERS}
    return tuned(replace(model, metadata=model.metadata | {"recipe": recipe}), dev_sets.values())


def _lexicon(sets: dict[str, LabelledSet], published: dict[str, float], folder: Path, cache: Path) -> Lexicon:
    posts = joined(sets.values())
    unlabelled = data_file(folder, "unlabelled_tweets.txt").read_text("utf-8").splitlines()
    words = broad_word_list(posts.texts + unlabelled)
    log.info("Inducing values for %d words", len(words))
    bags, weights = word_bags(posts.texts, words), _weights(sets)
    induced = np.zeros((len(words), 2), np.float32)
    for encoder, share in ENCODERS.items():
        induced += share * induce(whitened(word_vectors(words, encoder, cache)), bags, posts.labels, weights)
    return merged_lexicon(words, induced, name_shares(sets[TWEETS].texts), published, supplement_scores())


def _weights(sets: dict[str, LabelledSet]) -> Doubles:
    return np.concatenate(
        [
            balanced(posts.labels, np.ones(len(posts.labels))) * np.take(WEIGHTS[name], posts.labels)
            for name, posts in sets.items()
        ]
    )
