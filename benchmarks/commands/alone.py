"""The commands that need no server."""

from collections.abc import Iterator

from benchmarks.commands.trial import Measured, Trial


def scoring(trial: Trial) -> Iterator[Measured]:
    posts, tenth, table = trial.size.posts, trial.size.posts // 10, trial.posts_file(".csv")
    yield "`score`, JSON Lines", posts, "posts", trial.run("score", trial.posts_file(".jsonl"))
    yield "`score`, CSV", posts, "posts", trial.run("score", table)
    yield "`score`, CSV to CSV", posts, "posts", trial.run("score", table, "--out", trial.folder / "out.csv")
    for kind in ("emoji-heavy", "other languages", "X payloads"):
        yield f"`score`, {kind}", posts, "posts", trial.run("score", trial.posts_file(".jsonl", kind=kind))
    slower: dict[str, tuple[object, ...]] = {
        "`score`, long posts": (trial.posts_file(".jsonl", tenth, "long posts"),),
        "`score`, Excel": (trial.posts_file(".xlsx", tenth),),
        "`score --explain`": (trial.posts_file(".csv", tenth), "--explain"),
    }
    for name, arguments in slower.items():
        yield name, tenth, "posts", trial.run("score", *arguments)


def training(trial: Trial) -> Iterator[Measured]:
    posts, labels, out = trial.size.training_posts, trial.size.labels, ("--out", trial.folder / "new.model")
    corpus, corrections = trial.labelled_file(posts), trial.labelled_file(labels)
    yield "`train`", posts, "posts", trial.run("train", corpus, *out)
    yield "`train --base`", labels, "posts", trial.run("train", corrections, "--base", "default", *out)
    yield "`evaluate`", posts, "posts", trial.run("evaluate", corpus)


def spelling(trial: Trial) -> Iterator[Measured]:
    lines, path = trial.size.posts // 10, trial.folder / "lines.txt"
    path.write_text("\n".join(trial.bench.tweets[:lines]), encoding="utf-8")
    yield "`spell`", lines, "lines", trial.run("spell", given=path)
