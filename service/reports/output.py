"""Writes a result in the form that a file's suffix asks for."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from models.errors import MoodwireError
from service.campaigns.result import ChangeView, Result, Rival
from service.reports.page import report_page
from service.spreadsheet import as_csv

COLUMNS = ("section", "topic", "measure", "rival", *ChangeView.model_fields, "text")


def _rows(result: Result) -> Iterator[dict[str, Any]]:
    """One table: a row for each change, total, driver and sentence."""
    own = {"topic": result.topic}
    yield {"section": "headline", **own, "text": result.headline}
    bounds = {"from": (result.baseline_from, result.start), "to": (result.baseline_to, result.end)}
    for measure, (baseline, campaign) in bounds.items():
        times = {"baseline": baseline and baseline.isoformat(), "campaign": campaign.isoformat()}
        yield {"section": "period", **own, "measure": measure, **times, "text": result.tz}
    parts: list[Result | Rival] = [result, *result.rivals]
    for part in parts:
        for measure, change in part:
            if isinstance(change, ChangeView):
                is_relative = part is not result and measure.startswith("relative")
                about = own | {"rival": part.topic} if is_relative else {"topic": part.topic}
                yield {"section": "change", **about, "measure": measure, **change.model_dump()}
    for rival in result.rivals:
        yield {
            "section": "both_periods",
            **own,
            "measure": "shared_posts",
            "rival": rival.topic,
            "text": rival.shared_posts,
        }
    counts: dict[tuple[str, str], dict[str, Any]] = {}
    for totals in result.totals:
        for measure, value in totals.model_dump(exclude={"topic", "period"}).items():
            counts.setdefault((totals.topic, measure), {})[totals.period] = value
    for (topic, measure), values in counts.items():
        yield {"section": "count", "topic": topic, "measure": measure, **values}
    for label, terms in [("negative", result.drivers.negative), ("positive", result.drivers.positive)]:
        for term in terms:
            yield {
                "section": "driver",
                **own,
                "measure": label,
                "baseline": term.share_before,
                "campaign": term.share,
                "text": term.term,
            }
    for quote in result.examples:
        yield {"section": "example", **own, "measure": quote.label, "text": quote.text}
    for section, sentences in [("finding", result.findings), ("note", result.notes)]:
        yield from ({"section": section, **own, "text": sentence} for sentence in sentences)


def _html(result: Result) -> bytes:
    return report_page(result, time.time()).encode()


def _json(result: Result) -> bytes:
    return result.model_dump_json(indent=2).encode() + b"\n"


def _csv(result: Result) -> bytes:
    return as_csv([dict.fromkeys(COLUMNS) | row for row in _rows(result)])


FORMS: dict[str, Callable[[Result], bytes]] = {".html": _html, ".htm": _html, ".json": _json, ".csv": _csv}


def form_for(out: Path, inputs: Sequence[Path]) -> Callable[[Result], bytes]:
    """Refuses a place that can't be written, before any work is done."""
    if out.suffix.lower() not in FORMS:
        raise MoodwireError(f"--out {out} must end in .html, .json or .csv.")
    if not out.parent.is_dir():
        raise MoodwireError(f"--out {out}: there is no folder {out.parent}.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise MoodwireError(f"--out {out} would overwrite the posts. Choose another name.")
    return FORMS[out.suffix.lower()]
