"""The shipped model's accuracy beside VADER, TextBlob, scikit-learn and fastText: the model card's tables."""

import argparse
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.peers import run_peer
from models.arrays import Bytes
from models.behaviour.suite import behaviour_cases, pass_rates
from models.evaluation import Evaluation, compare, evaluate
from models.labels import LABELS, UNRATED, net_sentiment
from models.model import Model
from models.model_file import load_model
from models.shipped.data import DEV_SETS, LabelledSet, joined, read_dev_sets, read_set
from models.shipped.recipe import TWEETS
from models.text.scanner import tokenise

TEST_SET = "tweeteval_test"
LEAST_TOPIC = 50  # posts; in a smaller topic, chance hides a tool's own error

Sets = dict[str, LabelledSet]
Predictions = dict[str, dict[str, Bytes]]  # by tool, then by set
Table = Iterator[Sequence[str]]  # the header first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, help="by default, the shipped model")
    parser.add_argument("--test", action="store_true", help="add the test set: for a final report only")
    arguments = parser.parse_args()
    model, sets = load_model(arguments.model), read_dev_sets(arguments.data)
    if arguments.test:
        sets[TEST_SET] = read_set(arguments.data, f"test/{TEST_SET}")
    predictions = predict(model, sets, read_set(arguments.data, f"train/{TWEETS}"))
    print(f"Model {model.version}\n")
    show(recall_table(sets, predictions))
    show(net_table(sets, predictions))
    show(confidence_table(model, sets, predictions["Moodwire"]))
    show(behaviour_table(model))


def predict(model: Model, sets: Sets, training: LabelledSet) -> Predictions:
    texts = joined(sets.values()).texts
    job = {"texts": texts, "train_texts": training.texts, "train_labels": training.labels.tolist()}
    with TemporaryDirectory() as folder:
        path = Path(folder, "job.json")
        path.write_text(json.dumps(job))
        by_tool = run_peer("accuracy_labels", path) | {"Moodwire": model.score(tokenise(texts)).labels}
    ends = np.cumsum([len(posts.texts) for posts in sets.values()])[:-1]
    return {
        tool: dict(zip(sets, np.split(np.array(labels, np.uint8), ends), strict=True))
        for tool, labels in by_tool.items()
    }


def recall_table(sets: Sets, predictions: Predictions) -> Table:
    yield "Macro recall", *DEV_SETS, "Dev mean", *(["Test", "Test macro F1"] if TEST_SET in sets else [])
    for tool, by_set in predictions.items():
        results = {name: _compared(sets[name].labels, labels) for name, labels in by_set.items()}
        dev = [results[name].macro_recall for name in DEV_SETS]
        test = [results[TEST_SET].macro_recall, results[TEST_SET].macro_f1] if TEST_SET in sets else []
        yield tool, *(f"{100 * share:.1f}" for share in (*dev, fmean(dev), *test))


def net_table(sets: Sets, predictions: Predictions) -> Table:
    """The mean distance from the labels' net sentiment. A set without topics is one topic."""
    topics = {name: _topic_rows(posts) for name, posts in sets.items()}
    yield "Net sentiment error", *(f"{name} ({len(rows)})" for name, rows in topics.items())
    for tool, by_set in predictions.items():
        errors = (
            fmean(abs(_net(by_set[name][rows]) - _net(sets[name].labels[rows])) for rows in topics[name])
            for name in sets
        )
        yield tool, *(f"{error:.2f}" for error in errors)


def confidence_table(model: Model, sets: Sets, predicted: dict[str, Bytes]) -> Table:
    yield "Moodwire", *sets
    errors = (evaluate(model, posts.texts, posts.labels).calibration_error for posts in sets.values())
    yield "Calibration error", *(f"{error:.3f}" for error in errors)
    yield "Unrated", *(f"{np.mean(predicted[name] == UNRATED):.2%}" for name in sets)
    yield "Net sentiment, model", *(f"{_net(predicted[name]):+.2f}" for name in sets)
    yield "Net sentiment, labels", *(f"{_net(posts.labels):+.2f}" for posts in sets.values())


def behaviour_table(model: Model) -> Table:
    groups = [case.group for case in behaviour_cases()]
    rates = pass_rates(lambda texts: model.score(tokenise(texts)).labels.tolist())
    yield "Behaviour", "Cases", "Passed"
    for group, rate in rates.items():
        yield group, f"{groups.count(group):,}", f"{rate:.1%}"
    yield "all", f"{len(groups):,}", f"{fmean(rates[group] for group in groups):.1%}"


def show(table: Iterable[Sequence[str]]) -> None:
    header, *rows = table
    print(*(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)), "", sep="\n")


def _compared(labels: Bytes, predicted: Bytes) -> Evaluation:
    return compare(labels, predicted, np.zeros(len(labels)), LABELS)


def _topic_rows(posts: LabelledSet) -> list[np.typing.NDArray[np.intp]]:
    topics = np.array(posts.topics)
    rows = {topic: np.flatnonzero(topics == topic) for topic in np.unique(topics)}
    return [own for topic, own in rows.items() if len(own) >= LEAST_TOPIC and (topic or len(rows) == 1)]


def _net(labels: Bytes) -> float:
    return net_sentiment(*np.bincount(labels, minlength=3)[:3].tolist()) or 0.0


if __name__ == "__main__":
    main()
