"""The options of every command that reads files of posts, declared once."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from consumers.files.options import DateOrder, FileOptions, Kind

COLUMN = "NAME"
# FileOptions' field: its type, the option's placeholder, and its help.
OPTIONS: dict[str, tuple[Any, str | None, str]] = {
    "text_column": (str, COLUMN, "The column, or JSON key or dotted path, that holds the text."),
    "id_column": (str, COLUMN, "The column of post ids."),
    "time_column": (str, COLUMN, "The column of times."),
    "language_column": (str, COLUMN, "The column of language codes."),
    "author_column": (str, COLUMN, "The column of authors."),
    "topic_column": (str, COLUMN, "A column that names each post's topics, separated by semicolons."),
    "label_column": (str, COLUMN, "The column of labels."),
    "labels": (str, "VALUES", "What labels mean: 0,1,2 for negative, neutral, positive; or 0=neg,4=pos."),
    "header": (str, "NAMES", "Comma-separated column names, for a table that has no header."),
    "timezone": (str, "ZONE", "The zone of times that name none, such as Europe/Paris; by default UTC."),
    "date_order": (DateOrder, None, "How to read a date such as 01/02/2027."),
    "encoding": (str, "NAME", "The file's encoding, if not UTF-8: cp1252, utf-16…"),
    "sheet": (str, "NAME", "The sheet of an xlsx workbook."),
    "kind": (Kind, None, "The kind of file, where its name and first lines mislead."),
}
FOR_LABELS = ("label_column", "labels")

Command = Callable[..., None]


def with_file_options(*, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Replaces a command's `file_options: FileOptions` parameter with an option for each of its fields."""
    names = [name for name in OPTIONS if name not in without]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            file_options = FileOptions(**{name: arguments.pop(name) for name in names})
            command(**arguments, file_options=file_options)

        own = [each for each in inspect.signature(command).parameters.values() if each.name != "file_options"]
        parameters = [*own, *map(parameter, names)]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def parameter(name: str) -> inspect.Parameter:
    kind, placeholder, explanation = OPTIONS[name]
    flag = "--input-format" if name == "kind" else f"--{name.replace('_', '-')}"
    option = typer.Option(flag, metavar=placeholder, help=explanation, show_default=False)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
    )
