"""Measures speed through each interface, beside the peers, and prints Markdown tables. Needs Linux."""

import argparse
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench
from benchmarks.latency import latency
from benchmarks.scoring import over_http, scoring, starting
from benchmarks.stream import CLIENTS, full_windows, headline, other_streams

BESIDE = ("Measured", "Beside")
PARTS = {
    "scoring": (scoring, BESIDE),
    "stream": (headline, CLIENTS),
    "full-windows": (full_windows, CLIENTS),
    "other-streams": (other_streams, (*CLIENTS, "Peak memory")),
    "latency": (latency, CLIENTS),
    "http": (over_http, BESIDE),
    "starting": (starting, BESIDE),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, ExitStack() as resources:
        bench = Bench(arguments.data, arguments.posts, Path(folder), resources)
        for name in arguments.only:
            measure, columns = PARTS[name]
            print(f"\n| {name} | {' | '.join(columns)} |\n|{' --- |' * (1 + len(columns))}")
            for row in measure(bench):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
