"""What labels gain and cost, what the gate lets through, and how long training and a swap take."""

import argparse
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from pydantic import SecretStr

from benchmarks.rig import CORES, MOODWIRE, open_rig
from consumers.files.labelled import read_labelled
from consumers.files.options import FileOptions
from consumers.insights.examples import gist_of
from consumers.pipeline.shared_model import LoadedModel
from consumers.store.connection import Store
from consumers.store.heartbeats import read_heartbeats
from consumers.store.settings import RedisSettings
from models.arrays import Bytes
from models.evaluation import evaluate
from models.model import Model
from models.model_file import dump_model, load_model
from models.text.scanner import tokenise
from models.training.train import train
from service.retraining.candidate import Candidate, Incumbent, build_candidate
from service.retraining.gate import judge
from service.retraining.promotion import promote, push
from service.retraining.settings import RetrainSettings
from service.retraining.split import ANSWER

DOMAIN = "gop_debate"
OTHERS = ("apple", "semeval2016_devtest", "tweeteval_val")
CONSUMERS = 2

Rows = list[tuple[str, int]]


@dataclass(frozen=True)
class Study:
    base: Model
    sets: dict[str, Rows]
    draws: int

    def shuffled(self, name: str, draw: int) -> Rows:
        return random.Random(draw).sample(self.sets[name], len(self.sets[name]))

    def adapted(self, texts: Sequence[str], labels: Bytes) -> Model:
        return train(texts, labels, base=self.base)

    def candidate(self, rows: Rows) -> Candidate:
        active = Incumbent(self.base, np.zeros(0, ANSWER))
        return build_candidate(*columns(rows), self.adapted, active, self.base)


def read_without_repeats(path: Path, key: Callable[[str], str]) -> Rows:
    texts, labels = read_labelled([path], FileOptions())
    return list({key(row[0]): row for row in zip(texts, labels.tolist(), strict=True)}.values())


def columns(rows: Rows) -> tuple[list[str], Bytes]:
    return [text for text, _ in rows], np.array([label for _, label in rows], np.uint8)


def points(model: Model, rows: Rows) -> float:
    return 100 * evaluate(model, *columns(rows)).macro_recall


def print_heading(*names: str) -> None:
    print(f"| {' | '.join(names)} |\n{'| --- ' * len(names)}|")


def gains(study: Study) -> None:
    print_heading("Labels", "Those labelled", f"Rest of {DOMAIN}", *OTHERS)
    before = {name: points(study.base, rows) for name, rows in study.sets.items()}
    print(f"| none | | {' | '.join(f'{value:.1f}' for value in before.values())} |")
    for size in 100, 500, 2000:
        changes = []
        for draw in range(study.draws):
            rows = study.shuffled(DOMAIN, draw)
            model, rest = study.adapted(*columns(rows[:size])), rows[size:]
            elsewhere = (points(model, study.sets[name]) - before[name] for name in OTHERS)
            here = (points(model, part) - points(study.base, part) for part in (rows[:size], rest))
            changes.append([*here, *elsewhere])
        cells = (f"{fmean(c):+.1f} ({min(c):+.1f} to {max(c):+.1f})" for c in zip(*changes, strict=True))
        print(f"| {size:,} | {' | '.join(cells)} |", flush=True)


def verdicts(study: Study) -> None:
    def mistakes(rows: Rows) -> Rows:
        given = study.base.score(tokenise(columns(rows)[0])).labels
        return [row for row, label in zip(rows, given, strict=True) if label != row[1]]

    chance = random.Random(0)
    kinds: dict[str, Callable[[Rows], Rows]] = {
        "As people gave them": list,
        "Only the model's mistakes": mistakes,
        "Flipped": lambda rows: [(text, 2 - label) for text, label in rows],
        "Random": lambda rows: [(text, chance.randrange(3)) for text, _ in rows],
    }
    sizes = 100, 300, 1000
    print_heading("Labels promoted", *(f"{size:,}" for size in sizes))
    for kind, change in kinds.items():
        pools = [change(study.shuffled(name, n)) for name in (DOMAIN, "apple") for n in range(study.draws)]
        passed = (
            sum(judge(study.candidate(pool[:size]).evidence, RetrainSettings()).promoted for pool in pools)
            for size in sizes
        )
        print(f"| {kind} | {' | '.join(f'{count} of {len(pools)}' for count in passed)} |", flush=True)


def times(study: Study) -> None:
    rows = study.shuffled(DOMAIN, 0)[:2000]
    model = study.candidate(rows).model  # which also compiles the kernels
    measured = {
        "Adapt to 2,000 labels": _seconds(lambda: study.adapted(*columns(rows))),
        "The same with trials and the gate's checks": _seconds(lambda: study.candidate(rows)),
        f"From `promote` until {CONSUMERS} consumers have the model": _swap_seconds(model),
    }
    print_heading("Step", "Seconds")
    for step, seconds in measured.items():
        print(f"| {step} | {seconds:.2f} |")


def _swap_seconds(model: Model) -> float:
    command = [*MOODWIRE, "consume", "--workers", str(CONSUMERS)]
    with open_rig() as rig:
        store = Store(RedisSettings(url=SecretStr(rig.redis_url)))
        topic = rig.filled_topic({"text": "a post to warm up on"} for _ in range(100))

        def all_have(version: str | None) -> bool:
            beats = read_heartbeats(store).values()
            return sum(bool(beat.lags) and version in (None, beat.model) for beat in beats) == CONSUMERS

        def swap() -> None:
            promote(store, model.version)
            rig.wait_until(child, partial(all_have, model.version))

        with rig.running(command, rig.environment(topic, "kafka-python", {}), set(CORES)) as child:
            rig.wait_until(child, lambda: all_have(None) and rig.counted() == 100)
            push(store, LoadedModel(model, dump_model(model)))
            return _seconds(swap)


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main() -> None:
    parts = {"gains": gains, "gate": verdicts, "times": times}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--model", type=Path, help="the base; by default the shipped model")
    parser.add_argument("--draws", type=int, default=5, help="random choices of the labels")
    parser.add_argument("--keep-reposts", action="store_true", help="remove only identical texts")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    key = str if arguments.keep_reposts else gist_of
    sets = {
        name: read_without_repeats(arguments.data / f"dev/{name}.jsonl", key) for name in (DOMAIN, *OTHERS)
    }
    study = Study(load_model(arguments.model), sets, arguments.draws)
    for name in arguments.only:
        parts[name](study)
        print()


if __name__ == "__main__":
    main()
