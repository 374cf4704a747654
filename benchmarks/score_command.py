"""`moodwire score` on a large file, as a whole process, beside a plain Python loop with VADER."""

import argparse
import csv
import os
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec
import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from benchmarks.peers import peer_command
from benchmarks.rig import MOODWIRE, TESTED_CORE, on_cores
from benchmarks.workload import plain_posts, real_tweets

COLUMNS = ["id", "text", "created_at", "lang", "author"]


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float


def write_posts(path: Path, posts: Iterable[Mapping[str, Any]]) -> None:
    if path.suffix == ".xlsx":
        write_workbook(path, posts)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, COLUMNS)
            writer.writeheader()
            writer.writerows(posts)
        else:
            file.writelines(msgspec.json.encode(post).decode() + "\n" for post in posts)


def write_workbook(path: Path, posts: Iterable[Mapping[str, Any]]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(COLUMNS)
    for post in posts:
        sheet.append([ILLEGAL_CHARACTERS_RE.sub("", post[name]).lstrip("=") for name in COLUMNS])
    book.save(path)


def run(command: Sequence[str], output: Path, rows: int) -> Run:
    """Fails unless the command wrote a line for every row."""
    with output.open("wb") as file:
        before, began = os.times(), time.perf_counter()
        subprocess.run(command, stdout=file, check=True)
        seconds, after = time.perf_counter() - began, os.times()
    with output.open("rb") as file:
        if (written := sum(1 for _ in file)) != rows:
            raise RuntimeError(f"{command} wrote {written} lines for {rows} rows")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(seconds, cpu)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    tweets = real_tweets(arguments.data)
    subprocess.run([*MOODWIRE, "score"], input=b"compile the kernels", stdout=subprocess.DEVNULL, check=True)
    print(f"| {arguments.rows:,} rows | Moodwire | Its CPU time | VADER loop | Ratio | Ratio on one core |")
    print("| --- | --- | --- | --- | --- | --- |")
    with TemporaryDirectory() as folder:
        output = Path(folder, "output")
        for kind, name in {"JSON Lines": "posts.jsonl", "CSV": "posts.csv"}.items():
            path = Path(folder, name)
            write_posts(path, plain_posts(tweets, arguments.rows))
            command = [*MOODWIRE, "score", str(path)]
            ours = run(command, output, arguments.rows)
            with on_cores(TESTED_CORE):
                confined = run(command, output, arguments.rows)
            theirs = run(peer_command("vader_loop", path), output, arguments.rows)
            print(
                f"| {kind} | {ours.seconds:.1f} s | {ours.cpu_seconds:.1f} s "
                f"| {theirs.seconds:.1f} s ({theirs.cpu_seconds:.1f} s of CPU) "
                f"| {theirs.seconds / ours.seconds:.1f}× | {theirs.seconds / confined.seconds:.1f}× |",
                flush=True,
            )


if __name__ == "__main__":
    main()
