"""An example post as the API gives it."""

from datetime import datetime

from pydantic import BaseModel, Field

from consumers.formats.posts import REPOST
from consumers.insights.examples import Folded
from models.labels import LABELS
from service.times import moment


class PostView(BaseModel):
    id: str = Field(description='Begins with "~" if the post had none')
    text: str
    time: datetime
    author: str
    lang: str
    label: str
    repost: bool
    repeats: int = Field(description="How many of the kept posts looked at have this text")


def post_view(post: Folded) -> PostView:
    example = post.example
    return PostView(
        id=example.id,
        text=example.text,
        time=moment(example.time),
        author=example.author,
        lang=example.lang,
        label=LABELS[post.label],
        repost=bool(example.flags & REPOST),
        repeats=post.repeats,
    )
