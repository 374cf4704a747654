"""Times every endpoint, page and reading command at three sizes, and prints a Markdown table. Needs Linux."""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.endpoints.commands import command_seconds
from benchmarks.endpoints.deployment import SIZES, deployment
from benchmarks.endpoints.open_dashboards import load_rows
from benchmarks.endpoints.pages import page_seconds
from benchmarks.endpoints.requests import request_seconds
from benchmarks.rig import OTHER_CORES, on_cores
from benchmarks.workload import real_tweets

PARTS = ("requests", "pages", "commands", "open-dashboards")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--screenshots", type=Path, help="a folder for a picture of each page")
    arguments = parser.parse_args()
    tweets, rows = real_tweets(arguments.data), defaultdict(list)
    for name in arguments.sizes:
        print(f"Measuring {name}: {SIZES[name]}", file=sys.stderr)
        with deployment(SIZES[name], tweets) as made:
            timings = {
                "requests": request_seconds(made),
                "pages": page_seconds(made, arguments.screenshots and arguments.screenshots / name),
                "commands": command_seconds(made),
            }
            for part in arguments.only:
                for row, seconds in timings.get(part, ()):
                    rows[row].append(seconds * 1000)
            if "open-dashboards" in arguments.only:
                with on_cores(OTHER_CORES):
                    for row, value in load_rows(made.store, ["all", *made.rules], f"{made.url}/api/v1"):
                        rows[row].append(value)
    print(f"| Milliseconds | {' | '.join(arguments.sizes)} |\n|{' --- |' * (1 + len(arguments.sizes))}")
    for row, values in rows.items():
        print(f"| {row} | {' | '.join(f'{value:,.0f}' for value in values)} |")


if __name__ == "__main__":
    main()
