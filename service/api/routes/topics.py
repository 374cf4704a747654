"""The topics and their rules."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from consumers.insights.examples import fold
from consumers.store.backfill import read_progress
from consumers.store.topics import read_topics
from consumers.store.totals import first_post_at
from consumers.topics import editing
from consumers.topics.preview import preview_rule
from consumers.topics.topic import Owner, Topic, TopicSettings
from service.api.context import Context, KnownTopic
from service.api.views.posts import PostView, post_view
from service.times import moment

router = APIRouter(tags=["topics"])

PREVIEWED_POSTS = 20


class NewTopic(TopicSettings):
    name: str


class TopicView(BaseModel):
    name: str
    rule: str
    neutral_words: list[str]
    owner: Owner
    read_only: bool
    created_at: datetime | None
    changed_at: datetime | None
    filling: bool = Field(description="A backfill has begun, and until it ends the counts are partial")
    needs_backfill: bool = Field(description="Some posts were counted before the rule was as it is now")


class BackfillView(BaseModel):
    topics: list[str]
    records_read: int
    records_left: int | None
    updated_at: datetime | None


class TopicList(BaseModel):
    topics: list[TopicView]
    backfill: BackfillView | None


class Draft(BaseModel):
    rule: str


class Suggestion(BaseModel):
    term: str
    posts: int


class PreviewView(BaseModel):
    searched: int = Field(description="How many recent example posts the rule was tried on")
    matched: int
    posts: list[PostView]
    suggestions: list[Suggestion] = Field(description="Handles and hashtags that hold a term but don't match")


def view_of(topic: Topic, first_post_at: float | None) -> TopicView:
    return TopicView(
        name=topic.name,
        rule=topic.rule,
        neutral_words=list(topic.neutral_words),
        owner=topic.owner,
        read_only=topic.owner != "user",
        created_at=moment(topic.created_at) if topic.created_at else None,
        changed_at=moment(topic.changed_at) if topic.changed_at else None,
        filling=topic.filling,
        needs_backfill=topic.needs_backfill(first_post_at),
    )


@router.get("/topics")
def topics(context: Context) -> TopicList:
    first, backfill = first_post_at(context.store), None
    listed = [view_of(topic, first) for topic in read_topics(context.store).values()]
    if any(topic.filling for topic in listed) and (progress := read_progress(context.store)):
        backfill = BackfillView(
            topics=list(progress.job.topics),
            records_read=progress.records_read,
            records_left=progress.records_left,
            updated_at=moment(progress.updated_at) if progress.updated_at else None,
        )
    return TopicList(topics=listed, backfill=backfill)


@router.get("/topics/{name}")
def one_topic(topic: KnownTopic, context: Context) -> TopicView:
    return view_of(topic, first_post_at(context.store))


@router.post("/topics", status_code=201)
def add(topic: NewTopic, context: Context) -> TopicView:
    return view_of(editing.add_topic(context.store, topic.name, topic), first_post_at(context.store))


@router.put("/topics/{name}")
def edit(name: str, definition: TopicSettings, context: Context) -> TopicView:
    return view_of(editing.edit_topic(context.store, name, definition), first_post_at(context.store))


@router.delete("/topics/{name}", status_code=204)
def remove(name: str, context: Context) -> None:
    """Its counts go too."""
    editing.remove_topic(context.store, name)


@router.post("/rules/preview")
def preview(draft: Draft, context: Context) -> PreviewView:
    """A bad rule gets 422, with the `position` of the fault and the `problem`."""
    found = preview_rule(context.store, draft.rule)
    return PreviewView(
        searched=found.searched,
        matched=len(found.matching),
        posts=[post_view(post) for post in fold(found.matching)[:PREVIEWED_POSTS]],
        suggestions=[Suggestion(term=term, posts=posts) for term, posts in found.suggestions],
    )
