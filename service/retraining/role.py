"""Puts the worker and the labels' topic together."""

from threading import Event

from consumers.store.connection import Store
from service import consuming
from service.access import access_check
from service.liveness import Loop, all_turning
from service.metrics_server import metrics_server
from service.retraining.label_topic import LabelTopic
from service.retraining.records import Decision
from service.retraining.worker import Worker
from service.roles import Role, run_roles
from service.settings import Settings

# Longer than training from scratch on large corpora.
STUCK_SECONDS = 3600


def retraining_roles(settings: Settings) -> list[Role]:
    return _roles_and_loops(settings)[0]


def retrain(settings: Settings) -> None:
    roles, patience = _roles_and_loops(settings)
    with metrics_server(settings.metrics, all_turning(patience)):
        run_roles(access_check(settings, "retrain"), *roles)


def _roles_and_loops(settings: Settings) -> tuple[list[Role], dict[Loop, float]]:
    worker = Worker(settings)
    roles: list[Role] = [worker.run, worker.report_alive]
    patience: dict[Loop, float] = {worker: STUCK_SECONDS}
    if topic := settings.retrain.kafka_topic:
        reader = LabelTopic(Store(settings.redis), settings.kafka, topic)
        roles.append(reader.run)
        patience[reader] = consuming.STUCK_SECONDS
    return roles, patience


def retrain_once(settings: Settings) -> Decision:
    """Whether or not a retrain is due, after storing what the labels' topic holds."""
    if topic := settings.retrain.kafka_topic:
        # A group apart from the workers', so that it is given every partition.
        LabelTopic(Store(settings.redis), settings.kafka, topic, "labels-once").drain()
    worker = Worker(settings)
    while not (decision := worker.try_once(Event())):
        pass
    return decision
