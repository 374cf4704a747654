"""Puts the worker and the labels' topic together."""

import time
from threading import Event

from consumers.store.connection import Store
from service.access import access_check
from service.metrics_server import metrics_server
from service.retraining.label_topic import LabelTopic
from service.retraining.records import Decision
from service.retraining.worker import Worker
from service.roles import Role, run_roles
from service.settings import Settings

# Longer than training from scratch on large corpora.
STUCK_SECONDS = 3600


def retraining_roles(settings: Settings, worker: Worker | None = None) -> list[Role]:
    worker = worker or Worker(settings)
    roles: list[Role] = [worker.run, worker.report_alive]
    if topic := settings.retrain.kafka_topic:
        roles.append(LabelTopic(Store(settings.redis), settings.kafka, topic).run)
    return roles


def retrain(settings: Settings) -> None:
    worker = Worker(settings)
    with metrics_server(settings.metrics, lambda: time.monotonic() - worker.turned_at < STUCK_SECONDS):
        run_roles(access_check(settings, "retrain"), *retraining_roles(settings, worker))


def retrain_once(settings: Settings) -> Decision:
    """Whether or not a retrain is due, after storing what the labels' topic holds."""
    if topic := settings.retrain.kafka_topic:
        # A group apart from the workers', so that it is given every partition.
        LabelTopic(Store(settings.redis), settings.kafka, topic, "labels-once").drain()
    worker = Worker(settings)
    while not (decision := worker.try_once(Event())):
        pass
    return decision
