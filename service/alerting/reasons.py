"""Why an incident happened: its driver terms and example posts."""

import logging
from functools import lru_cache
from statistics import mode

from consumers.insights.drivers import read_drivers
from consumers.insights.examples import Folded, fold, newest_examples
from consumers.outage import Outage
from consumers.pipeline.shared_model import fetch_model
from consumers.store.config import read_config
from consumers.store.connection import Store
from models.errors import MoodwireError
from models.labels import LABELS, NEGATIVE, UNRATED
from service.alerting.incidents import Incident

log = logging.getLogger(__name__)

EXAMPLES, DRIVERS = 3, 5
CANDIDATES = 200
FEWEST_COPIES = 10

_model = lru_cache(maxsize=1)(fetch_model)


def add_reasons(store: Store, incident: Incident, end: int, with_drivers: bool) -> None:
    if incident.kind in ("silent", "stuck"):
        return
    start = int(incident.started_at)
    labels = [NEGATIVE] if incident.kind in ("sentiment", "threshold") else range(len(LABELS))
    limit = min(incident.posts, CANDIDATES) if incident.kind == "match" else CANDIDATES
    found = newest_examples(store, incident.topic, labels, start, end, limit)
    posts = fold(found)
    if found and incident.kind != "match":
        label = mode(label for _, label in found)
        if with_drivers and label != UNRATED:
            incident.drivers = _drivers(store, incident.topic, label, start, end)
        incident.copied = max(post.repeats for post in posts) >= max(FEWEST_COPIES, len(found) / 2)
    posts.sort(key=lambda post: _merit(post, incident), reverse=True)
    incident.post_ids = [post.example.id for post in posts[:EXAMPLES]]


def _merit(post: Folded, incident: Incident) -> tuple[int, ...]:
    if incident.kind == "match":
        return (post.label == NEGATIVE,)
    if incident.kind == "repost" or incident.copied:
        return (post.repeats,)
    text = post.example.text.casefold()
    return *(term in text for term in incident.drivers[:1]), post.repeats


def _drivers(store: Store, topic: str, label: int, start: int, end: int) -> list[str]:
    try:
        model = _model(store, read_config(store).model or "").model
    except Outage:
        raise
    except MoodwireError as error:
        log.warning("The alert goes out without driver terms: %s", error)
        return []
    return [driver.term for driver in read_drivers(store, model, topic, label, start, end, limit=DRIVERS)]
