"""The options of `moodwire train` that choose among the methods."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from consumers.files.options import FileOptions
from models.errors import MoodwireError
from models.ngrams.options import Smoothing

EVENT_SUFFIXES = (".dat", ".events")

Order = Annotated[int, typer.Option(help="Of Naive Bayes' n-grams, 1 to 3.")]
SmoothingName = Annotated[
    Smoothing | None, typer.Option(help="By default laplace, and kneser-ney above order 1.")
]
Binary = Annotated[bool, typer.Option("--binary", help="Naive Bayes counts an n-gram once in a post.")]
AddK = Annotated[float | None, typer.Option(help="What add-k smoothing adds; by default 0.5.")]
PriorStrength = Annotated[float | None, typer.Option(help="Of the unigram prior; by default 1000.")]
PruneCount = Annotated[int, typer.Option(help="Drop n-grams seen this often or less; 1 drops singletons.")]
PruneEntropy = Annotated[float, typer.Option(help="Drop n-grams worth less relative entropy, such as 1e-6.")]
Algorithm = Annotated[
    Literal["scgis", "gis"], typer.Option(help="MaxEnt's: sequential conditional GIS, or textbook GIS.")
]
Iterations = Annotated[int, typer.Option(min=1, help="The most that MaxEnt runs.")]
Tolerance = Annotated[float, typer.Option(min=0, help="Stop when the objective gains less than this share.")]
TargetError = Annotated[float, typer.Option(min=0, help="Stop when the total squared error is down to this.")]
Spelling = Annotated[bool, typer.Option("--spelling", help="Correct unknown English words.")]
Events = Annotated[
    bool | None,
    typer.Option("--events/--posts", help="OpenNLP event files; by default, .dat and .events are."),
]
RealValues = Annotated[bool, typer.Option(help="In events, read `name=number` as a value.")]


def chosen_smoothing(
    named: Smoothing | None, order: int, add_k: float | None, prior_strength: float | None
) -> Smoothing:
    """A method's parameter selects that method."""
    implied: dict[Smoothing, float | None] = {"add-k": add_k, "unigram-prior": prior_strength}
    methods = {name for name, value in implied.items() if value is not None} | ({named} if named else set())
    if len(methods) > 1:
        raise MoodwireError(
            f"the options ask for both {' and '.join(sorted(methods))} smoothing; "
            "--add-k is for add-k, and --prior-strength for unigram-prior"
        )
    return methods.pop() if methods else "laplace" if order == 1 else "kneser-ney"


def are_events(files: list[Path], chosen: bool | None, file_options: FileOptions) -> bool:
    kinds = {file.suffix.lower() in EVENT_SUFFIXES if chosen is None else chosen for file in files}
    if len(kinds) > 1:
        raise MoodwireError("some files are named like event files and some are not; say --events or --posts")
    if True in kinds and file_options != FileOptions():
        raise MoodwireError("options for columns, labels and encodings don't apply to event files")
    return kinds.pop()
