"""What routes are given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Request

from consumers.remembered_counts import RememberedCounts
from consumers.store.connection import Store
from consumers.store.topics import read_topic
from consumers.topics.editing import NoSuchTopic
from consumers.topics.topic import Topic
from service.api.active_model import ActiveModel
from service.settings import Settings


@dataclass(frozen=True)
class Services:
    settings: Settings
    store: Store
    model: ActiveModel

    @cached_property
    def remembered_counts(self) -> RememberedCounts:
        return RememberedCounts(self.store)


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Context = Annotated[Services, Depends(_services)]


def known_topic(name: str, context: Context) -> Topic:
    if topic := read_topic(context.store, name):
        return topic
    raise NoSuchTopic(name)


KnownTopic = Annotated[Topic, Depends(known_topic)]
