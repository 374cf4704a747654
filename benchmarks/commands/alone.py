"""The commands that need no server."""

from collections.abc import Iterator

from benchmarks.commands.trial import Measured, Trial

KINDS = {"JSON Lines": ".jsonl", "CSV": ".csv", "Excel": ".xlsx"}


def scoring(trial: Trial) -> Iterator[Measured]:
    posts = trial.size.posts
    files = {kind: trial.posts_file(suffix, posts) for kind, suffix in KINDS.items()}
    for kind, path in files.items():
        yield f"`score`, {kind}", posts, "posts", trial.run("score", path)
    out = trial.folder / "scored.csv"
    yield "`score`, CSV to CSV", posts, "posts", trial.run("score", files["CSV"], "--out", out)
    fewer = posts // 10
    yield (
        "`score --explain`",
        fewer,
        "posts",
        trial.run("score", trial.posts_file(".csv", fewer), "--explain"),
    )


def training(trial: Trial) -> Iterator[Measured]:
    posts, labels, out = trial.size.training_posts, trial.size.labels, trial.folder / "new.model"
    corpus, corrections = trial.labelled_file(posts), trial.labelled_file(labels)
    yield "`train`", posts, "posts", trial.run("train", corpus, "--out", out)
    yield (
        "`train --base`",
        labels,
        "posts",
        trial.run("train", corrections, "--base", "default", "--out", out),
    )
    yield "`evaluate`", posts, "posts", trial.run("evaluate", corpus)


def spelling(trial: Trial) -> Iterator[Measured]:
    lines, path = trial.size.posts // 10, trial.folder / "lines.txt"
    path.write_text("\n".join(trial.bench.tweets[:lines]), encoding="utf-8")
    yield "`spell`", lines, "lines", trial.run("spell", given=path)
