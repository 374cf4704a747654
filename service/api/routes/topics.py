"""The topics and their rules."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel

from consumers.store.topics import read_topics
from consumers.topics.topic import Owner, Topic
from service.api.context import Context
from service.times import moment

router = APIRouter(tags=["topics"])


class TopicView(BaseModel):
    name: str
    rule: str
    neutral_words: list[str]
    owner: Owner
    read_only: bool
    created_at: datetime | None
    changed_at: datetime | None


class TopicList(BaseModel):
    topics: list[TopicView]


def view_of(topic: Topic) -> TopicView:
    return TopicView(
        name=topic.name,
        rule=topic.rule,
        neutral_words=list(topic.neutral_words),
        owner=topic.owner,
        read_only=topic.owner != "user",
        created_at=moment(topic.created_at) if topic.created_at else None,
        changed_at=moment(topic.changed_at) if topic.changed_at else None,
    )


@router.get("/topics")
def topics(context: Context) -> TopicList:
    return TopicList(topics=[view_of(topic) for topic in read_topics(context.store).values()])
