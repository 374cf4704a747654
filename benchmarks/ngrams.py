"""Perplexity, size and recall of Naive Bayes with each order, smoothing and pruning."""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import get_args

import numpy as np

from consumers.files.labelled import read_labelled
from consumers.files.options import FileOptions
from models.evaluation import evaluate
from models.labels import SENTIMENTS
from models.maxent.gis import Schedule
from models.ngrams.options import NgramOptions, Smoothing
from models.text.scanner import tokenise
from models.training.fitting import Examples, fit_model
from models.training.options import Options
from models.training.start import blank_model
from models.training.survey import featurise

TRIGRAMS = NgramOptions(3, "kneser-ney")
CHOICES = [
    *((NgramOptions(order, smoothing), "") for order in (1, 2, 3) for smoothing in get_args(Smoothing)),
    (NgramOptions(binary=True), "binary counts"),
    (replace(TRIGRAMS, prune_count=1), "singletons pruned"),
    (replace(TRIGRAMS, prune_count=3), "counts up to 3 pruned"),
    (replace(TRIGRAMS, prune_entropy=1e-6), "entropy under 1e-6 pruned"),
    (replace(TRIGRAMS, prune_entropy=1e-5), "entropy under 1e-5 pruned"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data: Path = parser.parse_args().data
    texts, labels = read_labelled([data / "train" / "tweeteval_train.jsonl"], FileOptions())
    dev = {path.stem: read_labelled([path], FileOptions()) for path in data.glob("dev/*.jsonl")}
    held_out = tokenise(dev["tweeteval_val"][0])
    # Words seen once train UNK. MaxEnt plays no part.
    options = Options(min_count=2, schedule=Schedule(iterations=0))
    blank = blank_model(texts, SENTIMENTS, options)
    examples = Examples(featurise(texts, blank.space), labels.astype(np.uint8), np.ones(len(texts)))

    print("| Order | Smoothing | Perplexity | N-grams | MB | Macro recall |\n|" + " --- |" * 6)
    for choice, remark in CHOICES:
        model = fit_model(
            replace(blank, naive_bayes=replace(blank.naive_bayes, options=choice)), examples, options
        )
        ngrams = model.word_models.ngrams
        size = ngrams.keys.nbytes + ngrams.log_probabilities.nbytes + ngrams.log_backoffs.nbytes
        recall = fmean(evaluate(model, *rows, classifier="nb").macro_recall for rows in dev.values())
        name = ", ".join(filter(None, (choice.smoothing, remark)))
        print(
            f"| {choice.order} | {name} | {model.perplexity(held_out):,.0f} | {len(ngrams.keys):,} "
            f"| {size / 1e6:.1f} | {100 * recall:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
