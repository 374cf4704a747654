"""Why a topic's counts are what they are: examples, drivers and authors."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from consumers.buckets import POSTS, REPOSTS
from consumers.insights.authors import count_authors
from consumers.insights.drivers import read_drivers
from consumers.insights.examples import fold, newest_examples, typical_examples
from consumers.store.clock import read_clock
from consumers.store.connection import Store
from consumers.timeline import Summary, day_span, summarise
from models.labels import LABELS, NEGATIVE, POSITIVE
from service.api.context import Context, KnownTopic
from service.api.ranges import Range, TimeRange
from service.api.views.posts import PostView, post_view
from service.campaigns.result import Term
from service.times import moment

router = APIRouter(tags=["insights"])

Label = Literal["negative", "neutral", "positive", "unrated"]
FOLDED_FROM = 500


class Examples(BaseModel):
    enabled: bool = Field(description="False if `examples.enabled` is off, so that no text is kept")
    posts: list[PostView]


class Drivers(BaseModel):
    approximate: bool = True
    enabled: bool
    negative: list[Term]
    positive: list[Term]


class AuthorsView(BaseModel):
    approximate: bool = True
    start: datetime = Field(serialization_alias="from")
    end: datetime = Field(serialization_alias="to")
    authors: int | None = Field(description="Null if the posts name none, or the range is too old")
    posts: int = Field(description="Within the same bounds")
    repost_share: float | None


def _stored_part(store: Store, topic: str, span: TimeRange) -> Summary:
    """Samples are spread over the range, so it is cut where the stored days end."""
    found = summarise(store, [topic], span.start, span.end)
    return found._replace(end=max(min(found.end, day_span(read_clock(store))[1]), found.start))


@router.get("/topics/{name}/examples")
def examples(
    topic: KnownTopic,
    span: Range,
    context: Context,
    label: Label | None = None,
    order: Literal["newest", "typical"] = "newest",
    term: Annotated[
        str, Query(max_length=200, description="Only posts that contain it, such as a driver")
    ] = "",
    limit: Annotated[int, Query(ge=1, le=200)] = 20,
) -> Examples:
    """Kept posts with repeats folded. `typical` samples the whole range and puts the most repeated first."""
    labels = [LABELS.index(label)] if label else range(len(LABELS))
    bounds = _stored_part(context.store, topic.name, span)
    start, end = bounds.start, bounds.end
    if order == "newest":
        posts = fold(newest_examples(context.store, topic.name, labels, start, end, FOLDED_FROM))
    else:
        samples = (
            (n, typical_examples(context.store, topic.name, n, start, end, FOLDED_FROM)) for n in labels
        )
        posts = fold([(example, n) for n, sample in samples for example in sample])
        posts.sort(key=lambda post: (-post.repeats, hash(post.example.id)))
    wanted = [post for post in posts if term.casefold() in post.example.text.casefold()]
    return Examples(enabled=context.settings.examples.enabled, posts=list(map(post_view, wanted[:limit])))


@router.get("/topics/{name}/drivers")
def drivers(
    topic: KnownTopic, span: Range, context: Context, limit: Annotated[int, Query(ge=1, le=50)] = 10
) -> Drivers:
    """What sets the range's negative and positive posts apart from the time before, strongest first."""
    found = _stored_part(context.store, topic.name, span)

    def of(label: int) -> list[Term]:
        terms = read_drivers(
            context.store, context.model.current, topic.name, label, found.start, found.end, limit=limit
        )
        return [Term(posts=round(term.share * found.counts[0, label]), **term._asdict()) for term in terms]

    return Drivers(enabled=context.settings.examples.enabled, negative=of(NEGATIVE), positive=of(POSITIVE))


@router.get("/topics/{name}/authors")
def authors(topic: KnownTopic, span: Range, context: Context) -> AuthorsView:
    """Distinct authors, to about 2%, over the range widened to quarter-hours or, further back, days."""
    asked = summarise(context.store, [topic.name], span.start, span.end)
    start, end, count = count_authors(context.store, topic.name, asked.start, asked.end)
    [counts] = summarise(context.store, [topic.name], start, end).counts
    posts = int(counts[POSTS].sum())
    return AuthorsView(
        start=moment(start, span.zone),
        end=moment(end, span.zone),
        authors=count and min(count, posts),
        posts=posts,
        repost_share=counts[REPOSTS].sum() / posts if posts else None,
    )
