"""`report`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from consumers.files.options import FileOptions
from service.cli.file_options import FOR_LABELS, with_file_options
from service.cli.options import Config

TOPIC = (
    "The topic to judge; by default all posts. A NAME alone is a stored topic, "
    "a value of --topic-column, or the word to match. Further ones are rivals."
)
RIVAL = "A topic to compare with, in the forms of --topic. Repeat it for each."
FROM = "The campaign's start, such as 2027-01-31 or 2027-01-31T10:00. Without it nothing is compared."
TO = "Its end, or a length such as 7d; by default the last post's day. A date with no time includes that day."
BASELINE = "START..END, or a length before --from such as 14d; by default as long as the campaign."


@with_file_options(without=FOR_LABELS)
def report(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", show_default=False)] = None,
    topic: Annotated[list[str] | None, typer.Option(metavar="NAME[=RULE]", help=TOPIC)] = None,
    rival: Annotated[list[str] | None, typer.Option(metavar="NAME[=RULE]", help=RIVAL)] = None,
    start: Annotated[str | None, typer.Option("--from", metavar="TIME", help=FROM)] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="TIME", help=TO)] = None,
    baseline: Annotated[str | None, typer.Option(metavar="PERIOD", help=BASELINE)] = None,
    campaign: Annotated[
        str | None, typer.Option(metavar="NAME", help="A saved campaign; with a FILE, the title.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The file to write: .html, .json or .csv.")] = Path("report.html"),
    config: Config = None,
    *,
    file_options: FileOptions,
) -> None:
    """Write a report on a campaign or topic: from files, with nothing running, or from stored counts."""
    from service.campaigns.periods import Calendar
    from service.logs import start_logging
    from service.reports.from_files import result_from_files
    from service.reports.from_store import result_from_store
    from service.reports.output import form_for
    from service.reports.request import Request
    from service.settings import load_settings
    from service.times import zone_named

    settings = load_settings(config)
    start_logging(settings.logs)
    form = form_for(out, files or [])
    calendar = Calendar(
        zone_named(file_options.timezone or settings.fields.timezone), file_options.date_order
    )
    request = Request(topic or [], rival or [], start, end, baseline, campaign or "", calendar)
    if files:
        options = replace(file_options, fields=settings.fields)
        result = result_from_files(settings, request, files, options)
    else:
        result = result_from_store(settings, request, campaign)
    out.write_bytes(form(result))
    print(result.headline, *result.findings, *(f"Note: {note}" for note in result.notes), sep="\n")
    typer.echo(f"Wrote {out}.", err=True)
