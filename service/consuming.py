"""Builds a consumer from the settings."""

import time
from collections.abc import Callable
from functools import partial

from models.model_file import shipped_model_bytes
from prometheus_client import REGISTRY

from consumers.pipeline.agreement import LoadedModel, Proposal
from consumers.pipeline.consumer import Consumer
from consumers.pipeline.policy import Policy
from consumers.sources.kafka import KafkaSource
from consumers.sources.source import Source, StoredPositions
from consumers.store.connection import Store
from consumers.store.positions import read_positions
from consumers.topics.checks import check_definition
from service.metrics_server import metrics_server
from service.roles import run_roles
from service.settings import Settings

# Longer than compiling the kernels on a slow machine, or any time-out.
STUCK_SECONDS = 120

SourceMaker = Callable[[StoredPositions], Source]


def base_model(settings: Settings) -> LoadedModel:
    path = settings.model.path
    return LoadedModel.parse(
        path.read_bytes() if path else shipped_model_bytes(), str(path or "the shipped model")
    )


def build_consumer(
    settings: Settings, make_source: SourceMaker | None = None, generated: bool = False
) -> Consumer:
    """By default it reads Kafka. Nothing connects until its first step."""
    for name, definition in settings.topics.items():
        check_definition(name, definition)
    store = Store(settings.redis)
    source = (make_source or partial(KafkaSource, settings.kafka))(partial(read_positions, store))
    policy = Policy(
        settings.fields, settings.retention, settings.consumer.id_window, settings.consumer.batch_records
    )
    return Consumer(source, store, Proposal(settings.topics, base_model(settings), generated), policy)


def consume(settings: Settings) -> None:
    consumer = build_consumer(settings)
    REGISTRY.register(consumer.metrics)
    with metrics_server(
        settings.metrics, lambda: time.monotonic() - consumer.metrics.turned_at < STUCK_SECONDS
    ):
        run_roles(consumer.run)
