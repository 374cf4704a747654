"""Corrections: sending, listing and exporting them, and which posts to label next."""

import time
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Response
from pydantic import BaseModel, Field

from consumers.store.labels import is_worker_alive
from consumers.topics.topic import ALL
from service.api.context import Context, known_topic
from service.api.views.posts import PostView, post_view
from service.retraining.label_files import Export, export_labels
from service.retraining.labels import add_labels, all_labels, newest_labels, parse_labels, remove_labels
from service.retraining.schedule import read_standing
from service.retraining.suggestions import suggest
from service.times import moment

router = APIRouter(tags=["labels"])

EXAMPLE = {"text": "the new update is sick", "label": "positive"}
MEDIA_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv"}


class Progress(BaseModel):
    total: int
    new: int = Field(description="Changes since the last retrain or rollback")
    until_retrain: int = Field(description="More labels that would start a retrain; 0 if one is due")
    worker_running: bool
    by_label: dict[str, int]


class Changed(Progress):
    changed: int = Field(description="Texts that are new, gone, or have another label now")


class Accepted(Changed):
    accepted: int


class LabelView(BaseModel):
    text: str
    label: str
    at: datetime


class Labels(Progress):
    labels: list[LabelView]


class SuggestionView(PostView):
    probabilities: dict[str, float]
    reason: str


class Suggestions(BaseModel):
    enabled: bool = Field(description="False if `examples.enabled` is off, so that no text is kept")
    posts: list[SuggestionView]


def _progress(context: Context) -> dict[str, Any]:
    standing = read_standing(context.store)
    return {
        "total": standing.total,
        "new": standing.new,
        "until_retrain": standing.until_retrain(context.settings.retrain),
        "worker_running": is_worker_alive(context.store),
        "by_label": standing.by_label,
    }


@router.post("/labels")
def send_labels(
    body: Annotated[Any, Body(examples=[EXAMPLE, [EXAMPLE], {"labels": [EXAMPLE]}])], context: Context
) -> Accepted:
    """One label, or up to 10,000 as a list or under `labels`. If one is bad, none is stored."""
    labels = parse_labels(body, time.time())
    changed = add_labels(context.store, labels)
    return Accepted(accepted=len(labels), changed=changed, **_progress(context))


@router.get("/labels")
def list_labels(context: Context, limit: Annotated[int, Query(ge=0, le=1000)] = 20) -> Labels:
    """How many there are, and the newest."""
    newest = newest_labels(context.store, limit)
    views = [LabelView(text=each.text, label=each.label, at=moment(each.at)) for each in newest]
    return Labels(labels=views, **_progress(context))


@router.post("/labels/delete")
def delete_label(text: Annotated[str, Body(embed=True)], context: Context) -> Changed:
    """The text goes in the body, to keep it out of access logs."""
    return Changed(changed=remove_labels(context.store, [text]), **_progress(context))


@router.get("/labels/export", response_class=Response)
def export(context: Context, kind: Annotated[Export, Query(alias="as")] = "jsonl") -> Response:
    """All labels, oldest first, as `moodwire train` and `moodwire labels import` read them."""
    headers = {"Content-Disposition": f'attachment; filename="labels.{kind}"'}
    return Response(export_labels(all_labels(context.store), kind), 200, headers, MEDIA_TYPES[kind])


@router.get("/labels/suggestions")
def suggestions(
    context: Context, topic: str = ALL.name, limit: Annotated[int, Query(ge=1, le=200)] = 20
) -> Suggestions:
    """Recent posts with no label yet that the model is least sure of, or that are much repeated."""
    name = known_topic(topic, context).name
    posts = [
        SuggestionView(**dict(post_view(post)), probabilities=probabilities, reason=reason)
        for post, probabilities, reason in suggest(context.store, context.model.current, name, limit)
    ]
    return Suggestions(enabled=context.settings.examples.enabled, posts=posts)
