"""What a campaign is, and keeping them in Redis."""

from collections.abc import Mapping

import msgspec

from consumers.store import campaigns as stored
from consumers.store.connection import Store
from consumers.store.topics import read_topics
from consumers.topics.editing import NoSuchTopic, compare_topics
from consumers.topics.topic import ALL, MAX_NAME_LENGTH, Topic, name_problem
from models.errors import MoodwireError
from service.times import Span

MAX_CAMPAIGNS = 1000
MAX_RIVALS = 10


class NoSuchCampaign(MoodwireError):
    def __init__(self, name: str) -> None:
        super().__init__(f"There is no campaign {name!r}.")


class CampaignConflict(MoodwireError):
    def __init__(self, name: str) -> None:
        super().__init__(f"There is a campaign {name!r} already. Edit it, or choose another name.")


class Campaign(msgspec.Struct, frozen=True):
    name: str  # empty for a comparison that is not saved
    topic: str
    period: Span
    baseline: Span | None  # None only in a report that describes a topic and compares nothing
    rivals: tuple[str, ...] = ()
    zone: str = "UTC"

    @property
    def topics(self) -> list[str]:
        return [self.topic, *self.rivals]


def check_rivals(topic: str, rivals: tuple[str, ...]) -> None:
    if len(rivals) > MAX_RIVALS:
        raise MoodwireError(f"That is {len(rivals)} rivals, and the limit is {MAX_RIVALS}.")
    if topic in rivals:
        raise MoodwireError(f"Topic {topic!r} can't be its own rival.")
    if rivals and ALL.name in (topic, *rivals):
        raise MoodwireError(
            "The topic 'all' holds every other topic's posts, so it has no rivals and is none. Name a topic."
        )


def check_topics(campaign: Campaign, topics: Mapping[str, Topic]) -> None:
    check_rivals(campaign.topic, campaign.rivals)
    for name in campaign.topics:
        if name not in topics:
            raise NoSuchTopic(name)


def list_campaigns(store: Store, topic: str | None = None) -> list[Campaign]:
    """The latest start first."""
    campaigns = (msgspec.json.decode(value, type=Campaign) for value in stored.read_campaigns(store))
    wanted = [campaign for campaign in campaigns if topic in (None, campaign.topic)]
    return sorted(wanted, key=lambda campaign: (-campaign.period.start, campaign.name))


def find_campaign(store: Store, name: str) -> Campaign:
    return msgspec.json.decode(_existing(store, name), type=Campaign)


def add_campaign(store: Store, campaign: Campaign) -> None:
    if len(stored.read_campaigns(store)) >= MAX_CAMPAIGNS:
        raise MoodwireError(f"There are {MAX_CAMPAIGNS:,} campaigns, which is the limit. Delete one first.")
    if not stored.swap_campaigns(store, {campaign.name: None}, _admitted(store, campaign)):
        raise CampaignConflict(campaign.name)


def edit_campaign(store: Store, name: str, campaign: Campaign) -> None:
    """Renames it too, if the names differ."""
    while True:
        before = {campaign.name: None, name: _existing(store, name)}
        if campaign.name != name and stored.read_campaign(store, campaign.name):
            raise CampaignConflict(campaign.name)
        if stored.swap_campaigns(store, before, _admitted(store, campaign)):
            return


def remove_campaign(store: Store, name: str) -> None:
    while not stored.swap_campaigns(store, {name: _existing(store, name)}, {}):
        pass


def _existing(store: Store, name: str) -> str:
    if value := stored.read_campaign(store, name):
        return value
    raise NoSuchCampaign(name)


def _admitted(store: Store, campaign: Campaign) -> dict[str, str]:
    """Checks the campaign, and has the consumers count the posts that its topics share."""
    if campaign.name != ALL.name and (problem := name_problem(campaign.name)):
        raise MoodwireError(f"{campaign.name[:MAX_NAME_LENGTH]!r} can't name a campaign: {problem}.")
    check_topics(campaign, read_topics(store))
    if campaign.rivals:
        compare_topics(store, campaign.topics)
    return {campaign.name: msgspec.json.encode(campaign).decode()}
