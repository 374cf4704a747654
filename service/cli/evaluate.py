"""`moodwire evaluate`."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from consumers.files.options import FileOptions
from models.errors import MoodwireError
from service.cli.file_options import with_file_options
from service.cli.method_options import Events, are_events
from service.cli.options import ClassifierOption, Config, ModelPath

if TYPE_CHECKING:
    from models.evaluation import Evaluation


@with_file_options()
def evaluate(
    file: Annotated[Path, typer.Argument(help="A file of posts with labels, or an OpenNLP event file.")],
    model: ModelPath = None,
    classifier: ClassifierOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    events: Events = None,
    config: Config = None,
    *,
    file_options: FileOptions,
) -> None:
    """Measure a model against labelled posts."""
    if are_events([file], events, file_options):
        if model is None or classifier == "nb":
            raise MoodwireError("an event file needs --model, naming a MaxEnt model trained on event files")
        evaluation = _on_events(file, model)
    else:
        evaluation = _on_posts(file, model, classifier, config, file_options)
    print(json.dumps(asdict(evaluation)) if as_json else as_table(evaluation))


def _on_events(file: Path, model: Path) -> Evaluation:
    from models.maxent.event_model import evaluate_events, load_event_model
    from models.maxent.events import read_events

    return evaluate_events(load_event_model(model), read_events([file]))


def _on_posts(
    file: Path, model: Path | None, classifier: ClassifierOption, config: Config, options: FileOptions
) -> Evaluation:
    from consumers.files.labelled import read_labelled_with_languages
    from models.evaluation import evaluate
    from models.model_file import load_model
    from service.settings import load_settings

    settings = load_settings(config)
    loaded = load_model(model or settings.model.path)
    texts, labels, languages = read_labelled_with_languages([file], replace(options, fields=settings.fields))
    return evaluate(loaded, texts, labels, languages, classifier)


def as_table(evaluation: Evaluation) -> str:
    totals = ("accuracy", "macro_recall", "macro_f1", "calibration_error")
    lines = [
        f"{'posts':<18}{evaluation.posts}",
        *(f"{name:<18}{getattr(evaluation, name):.4f}" for name in totals),
    ]
    by_class = [["", "precision", "recall", "f1", "posts"]] + [
        [name, f"{own.precision:.4f}", f"{own.recall:.4f}", f"{own.f1:.4f}", str(own.posts)]
        for name, own in evaluation.classes.items()
    ]
    confusion = [["label \\ predicted", *next(iter(evaluation.confusion.values()))]] + [
        [name, *map(str, row.values())] for name, row in evaluation.confusion.items()
    ]
    for table in (by_class, confusion):
        lines += ["", *(f"{row[0]:<18}" + "".join(f" {cell:>10}" for cell in row[1:]) for row in table)]
    return "\n".join(lines)
