"""Who is told of an incident, and when."""

from collections.abc import Callable, Sequence
from copy import copy

from consumers.buckets import POSTS, REPOSTS
from consumers.topics.topic import ALL
from models.arrays import Integers
from models.labels import NEGATIVE, UNRATED
from service.alerting.incidents import Incident
from service.alerting.settings import AlertSettings
from service.alerting.silences import Silence

MEASURES = {"sentiment": "share", "volume": "number", "repost": "number"}

# Given an incident of `all` and one of a topic, whether they are the same trouble.
SameTrouble = Callable[[Incident, Incident], bool]


def is_due(
    incident: Incident, seen_until: float, silences: Sequence[Silence], now: float, settings: AlertSettings
) -> bool:
    """Only what has just begun, or is still going on, is worth a page. The rest is history."""
    if incident.state != "firing" or any(silence.covers(incident, now) for silence in silences):
        return False
    is_new = settings.is_fresh(incident.fired_at or 0, now) and not incident.announced
    return is_new or (settings.is_fresh(seen_until, now) and not incident.easing)


def announce(
    incident: Incident, firing: Sequence[Incident], same_trouble: SameTrouble, settings: AlertSettings
) -> list[tuple[str, Incident]]:
    """Messages for the channels that have heard neither of the incident nor of its twin.

    A large topic's trouble shows in `all` too. A channel hears of whichever came first, and of the other only
    if that outlasts it.
    """
    channels = [
        name for name in settings.routes(incident.topic, incident.severity) if name not in incident.channels
    ]
    twin = next((other for other in firing if other.id == incident.folded_into), None)
    if not twin and (channels or not incident.announced):
        twin = next(
            (other for other in firing if other.announced and _are_twins(incident, other, same_trouble)), None
        )
    if twin:
        incident.folded_into = twin.id
        channels = [name for name in channels if name not in twin.channels]
    incident.announced = True
    incident.channels = [*incident.channels, *channels]
    return [(channel, copy(incident)) for channel in channels]


def _are_twins(one: Incident, other: Incident, same_trouble: SameTrouble) -> bool:
    whole, part = (one, other) if one.topic == ALL.name else (other, one)
    is_alike = one.kind in MEASURES and MEASURES[one.kind] == MEASURES.get(other.kind)
    return is_alike and whole.topic == ALL.name != part.topic and same_trouble(whole, part)


def explains(whole: Incident, part: Incident, counts: Integers, minutes: float) -> bool:
    """Whether the topic makes up half of what is unusual in `all`. `counts` has a row for each."""
    if whole.kind == "sentiment":
        originals = counts[:, POSTS] - counts[:, REPOSTS]
        excess = originals[:, NEGATIVE] - whole.expected * originals[:, :UNRATED].sum(axis=1)
    else:
        excess = counts[:, POSTS].sum(axis=1) - [whole.expected * minutes, part.expected * minutes]
    return bool(0 < excess[0] <= 2 * excess[1])
