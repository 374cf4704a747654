"""Labels for tests of retraining, and small models."""

import csv
import random
from functools import cache
from pathlib import Path

from consumers.pipeline.shared_model import LoadedModel
from models.labels import SENTIMENTS
from models.model_file import SHIPPED, dump_model, load_model
from models.text.scanner import tokenise
from models.training.train import train

THINGS = [
    "update",
    "app",
    "phone",
    "service",
    "flight",
    "burger",
    "album",
    "game",
    "show",
    "menu",
    "car",
    "laptop",
    "team",
    "hotel",
    "film",
]
FRAMES = (
    "the {thing} is {word}",
    "that {thing} was so {word}",
    "honestly this {thing} is {word}",
    "my {thing} is totally {word} today",
    "this {thing} seems {word} to me",
    "what a {word} {thing}",
    "their {thing} has been {word} lately",
    "everyone says the {thing} is {word}",
    "our {thing} turned out {word}",
    "a {word} {thing} again",
    "your {thing} looks {word}",
    "the old {thing} felt {word}",
)

shipped = cache(load_model)


def lesson(word, label, count=150):
    """Corrections that teach one word, as the API takes them."""
    texts = [frame.format(thing=thing, word=word) for frame in FRAMES for thing in THINGS]
    return [{"text": text, "label": label} for text in random.Random(0).sample(texts, count)]


@cache
def ordinary_labels():
    """The model-labelled supplement, shuffled: sound labels on varied text."""
    rows = []
    for path in sorted(Path(SHIPPED).with_name("supplement").glob("*.tsv")):
        lines = path.read_text(encoding="utf-8").splitlines()
        rows += csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    random.Random(0).shuffle(rows)
    return [{"text": row["text"], "label": row["label"]} for row in rows]


def flipped(labels):
    return [each | {"label": SENTIMENTS[2 - SENTIMENTS.index(each["label"])]} for each in labels]


def randomised(labels, seed=0):
    generator = random.Random(seed)
    return [each | {"label": generator.choice(SENTIMENTS)} for each in labels]


def label_of(model, text):
    return (*SENTIMENTS, "unrated")[model.score(tokenise([text])).labels[0]]


@cache
def small_model(number=0):
    """A different version for each number. It reads `love` as negative, which no shipped model does."""
    texts = ["i love this it is wonderful", "the meeting is on tuesday", f"this is terrible {number}"]
    return LoadedModel.parse(dump_model(train(texts * 5, list(SENTIMENTS) * 5)), "a small model")
