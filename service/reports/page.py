"""A result as one HTML file that needs no script and no network."""

from datetime import datetime
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from service.campaigns import figures
from service.campaigns.periods import Calendar
from service.campaigns.result import ChangeView, Result
from service.reports.charts import Timeline, whiskers
from service.times import Span, zone_named

TEMPLATES = Environment(
    loader=PackageLoader("service.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals |= {"whiskers": whiskers, "figures": figures}


class Tile(NamedTuple):
    title: str
    change: ChangeView
    level: figures.Format
    shown: figures.Format


def report_page(result: Result, now: float) -> str:
    calendar = Calendar(zone_named(result.tz))

    def describe(start: datetime | None, end: datetime | None) -> str:
        span = start and end and Span(int(start.timestamp()), int(end.timestamp()))
        return calendar.describe(span) if span and span.seconds else "no data"

    tiles = [
        ("Net sentiment", result.net, figures.signed, figures.signed),
        ("Posts a day", result.volume, figures.amount, figures.percent_change),
        ("Net against rivals", result.relative_net, figures.signed, figures.signed),
        ("Share of voice", result.share_of_voice, figures.percent, figures.points),
    ]
    return TEMPLATES.get_template("report.html").render(
        result=result,
        compares=result.baseline_from is not None,
        period=describe(result.start, result.end),
        baseline=describe(result.baseline_from, result.baseline_to),
        made=calendar.name(now),
        name_time=lambda time: calendar.name(time.timestamp()),
        tiles=[Tile(title, change, level, shown) for title, change, level, shown in tiles if change],
        timeline=Timeline(result.points) if result.points else None,
    )
