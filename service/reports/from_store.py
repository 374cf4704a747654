"""A result for a campaign or topic of a running Moodwire."""

import time

from consumers.pipeline.shared_model import fetch_model
from consumers.store.config import read_config
from consumers.store.connection import Store
from models.errors import MoodwireError
from service.campaigns.campaign import Campaign, find_campaign
from service.campaigns.judging import judge
from service.campaigns.record import stored_span
from service.campaigns.result import Result
from service.consuming import base_model
from service.reports.request import Request
from service.running import running_store
from service.settings import Settings


def result_from_store(settings: Settings, request: Request, saved: str | None) -> Result:
    for name, rule in request.rules().items():
        if rule is not None:
            raise MoodwireError(
                f"The rule for {name!r} needs a FILE of posts to match. "
                "For a stored topic give its name alone."
            )
    store = running_store(settings)
    campaign = _saved(store, saved, request) if saved else request.campaign(stored_span(store))
    version = read_config(store).model
    model = fetch_model(store, version) if version else base_model(settings)
    return judge(store, model.model, campaign, time.time())


def _saved(store: Store, name: str, request: Request) -> Campaign:
    if any([request.topics, request.rivals, request.start, request.end, request.baseline]):
        raise MoodwireError(
            "A saved --campaign has its own topic, periods and rivals. Leave those options out."
        )
    return find_campaign(store, name)
