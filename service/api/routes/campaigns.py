"""Campaigns, their results, and reports."""

import time
from datetime import datetime
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict, Field

from service.api.context import Context, KnownTopic
from service.api.ranges import TIME_FORMS, Range
from service.campaigns import campaign as campaigns
from service.campaigns.campaign import Campaign
from service.campaigns.judging import judge
from service.campaigns.periods import Calendar
from service.campaigns.record import stored_span
from service.campaigns.result import Result, View
from service.reports.page import report_page
from service.times import moment, zone_named

router = APIRouter(tags=["campaigns"])

START = f"{TIME_FORMS}; in `tz` if it names no zone"
END = "Exclusive, but a date with no time includes that day"
Time = Annotated[str, Field(max_length=100)]


class Draft(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="forbid")

    name: str
    topic: str
    start: Time = Field(alias="from", description=START)
    end: Time = Field(alias="to", description=END)
    baseline_from: Time | None = Field(default=None, description="By default the same length, just before")
    baseline_to: Time | None = None
    rivals: list[str] = []
    tz: str = Field(default="UTC", max_length=64)

    def campaign(self) -> Campaign:
        calendar = Calendar(zone_named(self.tz))
        period = calendar.period(self.start, self.end, ("`from`", "`to`"))
        places = "`baseline_from`", "`baseline_to`"
        baseline = calendar.baseline_between(self.baseline_from, self.baseline_to, period, places)
        return Campaign(self.name, self.topic, period, baseline, tuple(dict.fromkeys(self.rivals)), self.tz)


class CampaignView(View):
    name: str
    topic: str
    start: datetime = Field(serialization_alias="from")
    end: datetime = Field(serialization_alias="to")
    baseline_from: datetime
    baseline_to: datetime
    rivals: list[str]
    tz: str


class CampaignList(BaseModel):
    campaigns: list[CampaignView]


def _view(campaign: Campaign) -> CampaignView:
    zone = zone_named(campaign.zone)
    start, end, baseline_from, baseline_to = (
        moment(t, zone) for t in (*campaign.period, *(campaign.baseline or ()))
    )
    return CampaignView(
        name=campaign.name,
        topic=campaign.topic,
        start=start,
        end=end,
        baseline_from=baseline_from,
        baseline_to=baseline_to,
        rivals=list(campaign.rivals),
        tz=campaign.zone,
    )


def _saved(name: str, context: Context) -> Campaign:
    return campaigns.find_campaign(context.store, name)


def _unsaved(
    topic: KnownTopic,
    start: Annotated[str, Query(alias="from", max_length=100, description=START)],
    end: Annotated[str, Query(alias="to", max_length=100, description=END)],
    baseline_from: Annotated[str | None, Query(max_length=100)] = None,
    baseline_to: Annotated[str | None, Query(max_length=100)] = None,
    rival: Annotated[list[str] | None, Query(description="Repeat it for each rival")] = None,
    tz: Annotated[str, Query(max_length=64)] = "UTC",
) -> Campaign:
    times = {"from": start, "to": end, "baseline_from": baseline_from, "baseline_to": baseline_to}
    return Draft.model_validate(
        {"name": "", "topic": topic.name, "rivals": rival or [], "tz": tz} | times
    ).campaign()


Saved = Annotated[Campaign, Depends(_saved)]
Unsaved = Annotated[Campaign, Depends(_unsaved)]


def _result(campaign: Campaign, context: Context) -> Result:
    return judge(context.store, context.model.current, campaign, time.time())


def _download(campaign: Campaign, context: Context) -> HTMLResponse:
    file_name = quote(f"{campaign.name or campaign.topic}.html", safe="")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{file_name}"}
    return HTMLResponse(report_page(_result(campaign, context), time.time()), headers=headers)


@router.get("/campaigns")
def list_campaigns(context: Context, topic: str | None = None) -> CampaignList:
    """The latest start first."""
    return CampaignList(campaigns=list(map(_view, campaigns.list_campaigns(context.store, topic))))


@router.post("/campaigns", status_code=201)
def add_campaign(draft: Draft, context: Context) -> CampaignView:
    campaigns.add_campaign(context.store, campaign := draft.campaign())
    return _view(campaign)


@router.get("/campaigns/{name}")
def read_campaign(campaign: Saved) -> CampaignView:
    return _view(campaign)


@router.put("/campaigns/{name}")
def edit_campaign(name: str, draft: Draft, context: Context) -> CampaignView:
    """Another name in the body renames it."""
    campaigns.edit_campaign(context.store, name, campaign := draft.campaign())
    return _view(campaign)


@router.delete("/campaigns/{name}", status_code=204)
def remove_campaign(name: str, context: Context) -> None:
    campaigns.remove_campaign(context.store, name)


@router.get("/campaigns/{name}/result")
def campaign_result(campaign: Saved, context: Context) -> Result:
    """What changed from the baseline, by itself and against the rivals, with 95% intervals."""
    return _result(campaign, context)


@router.get("/campaigns/{name}/report")
def campaign_report(campaign: Saved, context: Context) -> HTMLResponse:
    """The result as one self-contained HTML file."""
    return _download(campaign, context)


@router.get("/topics/{name}/comparison")
def comparison(campaign: Unsaved, context: Context) -> Result:
    """A campaign's result, without saving the campaign."""
    return _result(campaign, context)


@router.get("/topics/{name}/comparison/report")
def comparison_report(campaign: Unsaved, context: Context) -> HTMLResponse:
    return _download(campaign, context)


@router.get("/topics/{name}/report")
def topic_report(topic: KnownTopic, span: Range, context: Context) -> HTMLResponse:
    """One self-contained HTML file on a topic, with no baseline."""
    period = stored_span(context.store, span.start, span.end)
    return _download(Campaign("", topic.name, period, None, zone=str(span.zone)), context)
