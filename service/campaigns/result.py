"""A campaign's result, as the API and the reports give it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from service.analysis.contrast import Verdict

State = Literal["planned", "running", "finished"]
PeriodName = Literal["baseline", "between", "campaign"]


class View(BaseModel):
    model_config = ConfigDict(serialize_by_alias=True)


class ChangeView(View):
    baseline: float | None
    campaign: float | None
    change: float | None = Field(description="For volumes a fraction, 0.25 being +25%; else a difference")
    low: float | None = Field(description="Of the change's 95% interval")
    high: float | None
    verdict: Verdict


class Totals(View):
    """Exact counts, with reposts."""

    topic: str
    period: PeriodName
    total: int
    negative: int
    neutral: int
    positive: int
    unrated: int
    reposts: int
    net: float | None


class Rival(View):
    topic: str
    volume: ChangeView = Field(description="The rival's own")
    net: ChangeView
    relative_volume: ChangeView = Field(description="The topic's posts for each of the rival's")
    relative_net: ChangeView = Field(description="The topic's net sentiment less the rival's")
    shared_posts: int | None = Field(description="Posts of both periods that match both topics")
    shared_share: float | None = Field(description="Of the topic's posts")
    shared_known: bool = Field(description="False if they were not counted, and so could not be left out")


class Term(View):
    term: str
    posts: int
    share: float = Field(description="Of the range's posts with this label")
    share_before: float
    against_other_labels: bool = Field(description="Too few came before, so posts with other labels stand in")


class Quote(View):
    text: str
    time: datetime
    author: str
    label: str
    repeats: int


class DriverLists(View):
    approximate: bool = True
    negative: list[Term]
    positive: list[Term]


class Point(View):
    time: datetime
    until: datetime
    period: PeriodName
    topic: str
    total: int
    negative: int
    neutral: int
    positive: int
    unrated: int
    net: float | None
    low: float | None
    high: float | None
    thin: bool


class Result(View):
    """Changes leave reposts out, unless their name says otherwise."""

    name: str
    topic: str
    state: State
    start: datetime = Field(serialization_alias="from", description="The bounds are those that were used")
    end: datetime = Field(serialization_alias="to")
    baseline_from: datetime | None
    baseline_to: datetime | None
    tz: str
    headline: str = ""
    findings: list[str] = []
    notes: list[str]
    volume: ChangeView = Field(description="Posts a day")
    net: ChangeView
    volume_with_reposts: ChangeView
    net_with_reposts: ChangeView
    relative_volume: ChangeView | None = Field(description="Against the rivals together")
    relative_net: ChangeView | None
    share_of_voice: ChangeView | None
    rivals: list[Rival]
    totals: list[Totals]
    rules: dict[str, str]
    sources: list[str] = Field(default=[], description="The files that the posts came from, if any")
    drivers: DriverLists
    examples: list[Quote]
    step: str
    points: list[Point]
