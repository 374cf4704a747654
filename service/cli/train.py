"""`moodwire train`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from consumers.files.options import FileOptions
from models.errors import MoodwireError
from models.ngrams.options import NgramOptions
from service.cli.file_options import with_file_options
from service.cli.method_options import (
    AddK,
    Algorithm,
    Binary,
    Events,
    Iterations,
    Order,
    PriorStrength,
    PruneCount,
    PruneEntropy,
    RealValues,
    SmoothingName,
    Spelling,
    TargetError,
    Tolerance,
    are_events,
    chosen_smoothing,
)
from service.cli.options import Config

if TYPE_CHECKING:
    from models.maxent.gis import Iteration, Schedule


@with_file_options()
def train(
    files: Annotated[list[Path], typer.Argument(help="Files of posts with labels, or OpenNLP event files.")],
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    base: Annotated[str | None, typer.Option(metavar="MODEL", help="Adapt this model, or `default`.")] = None,
    language: Annotated[
        str | None, typer.Option(help="The texts' language; by default told from them.")
    ] = None,
    lexicon: Annotated[list[Path] | None, typer.Option(help="A lexicon file; may be repeated.")] = None,
    min_count: Annotated[int | None, typer.Option(help="Rarer words are unknown; by default 1.")] = None,
    min_bigram_count: Annotated[
        int | None, typer.Option(help="Rarer bigrams are dropped; by default 2, or 1 with --base.")
    ] = None,
    balanced: Annotated[bool, typer.Option(help="Give each class the same weight.")] = True,
    variance: Annotated[float | None, typer.Option(help="Of MaxEnt's Gaussian prior; inf for none.")] = None,
    held_out: Annotated[
        float | None, typer.Option(help="The share of posts to calibrate on; by default 0.1.")
    ] = None,
    spelling: Spelling = False,
    order: Order = 1,
    smoothing: SmoothingName = None,
    binary: Binary = False,
    add_k: AddK = None,
    prior_strength: PriorStrength = None,
    prune_count: PruneCount = 0,
    prune_entropy: PruneEntropy = 0.0,
    algorithm: Algorithm = "scgis",
    iterations: Iterations = 100,
    tolerance: Tolerance = 1e-4,
    target_error: TargetError = 0.0,
    events: Events = None,
    real_values: RealValues = True,
    config: Config = None,
    *,
    file_options: FileOptions,
) -> None:
    """Build a model from labelled posts, or adapt one to them."""
    from consumers.files.labelled import read_labelled
    from models.evaluation import is_mostly_unrated
    from models.lexicons.files import read_lexicon
    from models.maxent.gis import Schedule
    from models.model_file import load_model, save_model
    from models.training.options import Options
    from models.training.train import train as train_model
    from service.settings import load_settings

    _check_output(out, [*files, *(lexicon or ())])
    if base and held_out:
        raise MoodwireError("an adapted model keeps its base's blend, so --held-out doesn't apply")
    options = Options(
        spelling=spelling,
        ngrams=NgramOptions(
            order,
            chosen_smoothing(smoothing, order, add_k, prior_strength),
            binary,
            prune_count=prune_count,
            prune_entropy=prune_entropy,
            **_given(add_k=add_k, prior_strength=prior_strength),
        ),
        schedule=Schedule(algorithm, iterations, tolerance, target_error),
        language=language,
        lexicons=tuple(map(read_lexicon, lexicon or ())),
        balanced=balanced,
        **_given(
            min_count=min_count, min_bigram_count=min_bigram_count, variance=variance, held_out=held_out
        ),
    )
    if are_events(files, events, file_options):
        if base or options != Options(schedule=options.schedule, variance=options.variance):
            raise MoodwireError("with event files, only MaxEnt's options and --real-values apply")
        _train_events(files, out, options.schedule, variance, real_values)
        return
    if not real_values:
        raise MoodwireError("--no-real-values is for event files")
    base_model = load_model(base) if base else None
    texts, labels = read_labelled(files, replace(file_options, fields=load_settings(config).fields))
    if base_model and is_mostly_unrated(base_model, texts):
        raise MoodwireError("most texts are in a language that the base can't read; train without --base")
    with _progress(f"Reading the features of {len(texts):,} posts") as on_iteration:
        model = train_model(texts, labels, options, base_model, on_iteration=on_iteration)
    data = model.metadata["data"] | {"files": [file.name for file in files]}
    model = replace(model, metadata=model.metadata | {"data": data})
    save_model(model, out)
    print(
        f"Wrote {out}: model {model.version}, {len(texts):,} posts, "
        f"language {model.language.tag or 'unknown'}, classes {', '.join(model.classes)}"
    )


def _train_events(
    files: list[Path], out: Path, schedule: Schedule, variance: float | None, real_values: bool
) -> None:
    from models.maxent.event_model import save_event_model, train_events
    from models.maxent.events import read_events

    events = read_events(files)
    with _progress(f"Reading the features of {len(events):,} events") as on_iteration:
        model = train_events(events, schedule, variance, real_values, on_iteration)
    save_event_model(model, out)
    print(
        f"Wrote {out}: {len(events):,} events, {len(model.features):,} features "
        f"({len(model.real):,} with real values), {len(model.outcomes):,} outcomes"
    )


def _given(**values: object) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _check_output(out: Path, inputs: list[Path]) -> None:
    """Before the work, rather than after it."""
    if out.is_dir() or not out.parent.is_dir():
        raise MoodwireError(f"cannot write {out}: --out must name a file in a folder that exists")
    if out.resolve() in [path.resolve() for path in inputs]:
        raise MoodwireError(f"{out} is one of the inputs; give --out another name")


@contextmanager
def _progress(first_step: str) -> Iterator[Callable[[Iteration], None]]:
    from rich.console import Console

    with Console(stderr=True).status(first_step) as status:

        def report(step: Iteration) -> None:
            status.update("Fitting MaxEnt")
            print(
                f"iteration {step.number}: log-likelihood {step.log_likelihood:.3f}, "
                f"squared error {step.squared_error:.3f}",
                file=sys.stderr,
            )

        yield report
