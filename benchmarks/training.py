"""MaxEnt training beside scikit-learn and OpenNLP, in CPU seconds, and the memory for a million tweets.

Needs Linux, a JDK and Debian's libopennlp-maxent-java.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.peers import SCRIPTS, run_peer
from benchmarks.workload import real_tweets
from consumers.files.labelled import read_labelled
from consumers.files.options import FileOptions
from models.arrays import Integers
from models.labels import SENTIMENTS
from models.lexicons.files import read_lexicon
from models.maxent import gis
from models.maxent.event_model import evaluate_events, train_events
from models.maxent.events import read_events
from models.training.options import Options
from models.training.start import blank_model
from models.training.survey import featurise

OPENNLP = Path("/usr/share/java/maxent.jar")
LEXICONS = ("vader_lexicon.txt", "liu-positive-words.txt", "liu-negative-words.txt")
Row = tuple[str, str, str]


def attachment(data: Path, _: Path) -> Iterator[Row]:
    model = train_events(read_events([data / "maxent" / "ppa_training.dat"]), gis.Schedule("gis", 100))
    result = evaluate_events(model, read_events([data / "maxent" / "ppa_devset.dat"]))
    right = f"{result.accuracy * result.posts:,.0f} of {result.posts:,}"
    yield "Attachment events right after 100 iterations of textbook GIS", right, ""


def million(data: Path, folder: Path) -> Iterator[Row]:
    """Each post joins halves of two real tweets, so nearly all differ. Random labels take as much memory."""
    tweets, choose = [tweet.split() for tweet in real_tweets(data)], random.Random(0).choice
    with (folder / "million.jsonl").open("w") as file:
        for _ in range(1_000_000):
            first, second = choose(tweets), choose(tweets)
            text = " ".join(first[: len(first) // 2] + second[len(second) // 2 :])
            print(json.dumps({"text": text, "label": choose(SENTIMENTS)}), file=file)
    command = [
        sys.executable,
        "-m",
        "service",
        "train",
        file.name,
        f"--out={folder / 'model'}",
        "--iterations=3",
    ]
    command += [f"--lexicon={data / 'lexicons' / name}" for name in LEXICONS]
    subprocess.run(command, check=True, stdout=sys.stderr)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    yield "Peak memory of `train` on a million tweets", f"{peak / 1e9:.1f} GB", ""


def peers(data: Path, folder: Path) -> Iterator[Row]:
    texts, outcomes = read_labelled([data / "train" / "tweeteval_train.jsonl"], FileOptions())
    options = Options(lexicons=tuple(read_lexicon(data / "lexicons" / name) for name in LEXICONS))
    features = featurise(texts, blank_model(texts, SENTIMENTS, options).space).values
    features = features[:, np.unique(features.indices)]
    print(f"{features.shape[0]:,} tweets, {features.shape[1]:,} features", file=sys.stderr)
    _write_for_peers(features, outcomes, folder)
    gis.fit(features[:100], outcomes[:100], 3)  # compiles

    history = _history(
        features, outcomes, gis.Schedule(iterations=300, tolerance=1e-7), variance=options.variance
    )
    goal = history[-1][1].objective * 1.001
    seconds = next(seconds for seconds, step in history if step.objective >= goal)
    peer = run_peer("lbfgs", folder, options.variance, goal)
    yield _race("To within 0.1% of the optimum", seconds, "scikit-learn's L-BFGS", peer["seconds"])

    java = ["java", "-cp", str(OPENNLP), str(SCRIPTS / "OpenNlpGis.java"), str(folder / "events.txt")]
    peer = json.loads(subprocess.check_output(java).splitlines()[-1])
    history = _history(features, outcomes, gis.Schedule(iterations=20), observed_only=True)
    seconds = next(seconds for seconds, step in history if step.log_likelihood >= peer["log_likelihood"])
    yield _race("To OpenNLP's log-likelihood after 100 iterations", seconds, "OpenNLP", peer["seconds"])


def _history(
    features: Any, outcomes: Integers, schedule: gis.Schedule, **prior: Any
) -> list[tuple[float, gis.Iteration]]:
    history, start = [], time.process_time()

    def record(step: gis.Iteration) -> None:
        history.append((time.process_time() - start, step))

    gis.fit(features, outcomes, 3, schedule, on_iteration=record, **prior)
    return history


def _write_for_peers(features: Any, outcomes: Integers, folder: Path) -> None:
    sparse.save_npz(folder / "features.npz", features, compressed=False)
    np.save(folder / "outcomes.npy", outcomes)
    entries = [f"{column} {value}" for column, value in zip(features.indices, features.data, strict=True)]
    rows = zip(outcomes, pairwise(features.indptr), strict=True)
    lines = (f"{outcome} {' '.join(entries[first:last])}\n" for outcome, (first, last) in rows)
    (folder / "events.txt").write_text("".join(lines))


def _race(goal: str, seconds: float, peer: str, peer_seconds: float) -> Row:
    return goal, f"{seconds:.2f} s", f"{peer}: {peer_seconds:.2f} s, {peer_seconds / seconds:.1f}× as long"


# Memory comes first: a child's peak counts what its parent held when it started.
PARTS = {"million": million, "attachment": attachment, "peers": peers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    print("| Training | Measured | Beside |\n| --- | --- | --- |")
    with TemporaryDirectory() as folder:
        for name, measure in PARTS.items():
            for row in measure(arguments.data, Path(folder)) if name in arguments.only else ():
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
