"""Builds a consumer from the settings."""

from collections.abc import Callable
from functools import partial

from prometheus_client import REGISTRY

from consumers.insights.recorder import Recorder
from consumers.pipeline.agreement import Proposal
from consumers.pipeline.consumer import Consumer
from consumers.pipeline.ledger import LiveLedger
from consumers.pipeline.policy import Policy
from consumers.pipeline.shared_model import LoadedModel
from consumers.sources.kafka import KafkaSource
from consumers.sources.source import Source, StoredPositions
from consumers.store.connection import Store
from consumers.store.positions import read_positions
from consumers.topics.checks import check_definition
from models.model_file import shipped_model_bytes
from service.access import access_check
from service.liveness import all_turning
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


def proposal_of(settings: Settings, generated: bool = False) -> Proposal:
    for name, definition in settings.topics.items():
        check_definition(name, definition)
    return Proposal(settings.topics, base_model(settings), generated, bool(settings.model.path))


def policy_of(settings: Settings) -> Policy:
    return Policy(settings.fields, settings.retention, settings.examples, **settings.consumer.model_dump())


def build_consumer(
    settings: Settings,
    make_source: SourceMaker | None = None,
    generated: bool = False,
    recorder: Recorder | None = None,
) -> Consumer:
    """By default it reads Kafka. Nothing connects until its first step."""
    store = Store(settings.redis)
    source = (make_source or partial(KafkaSource, settings.kafka))(partial(read_positions, store))
    ledger = LiveLedger(store, recorder or Recorder(settings.examples))
    return Consumer(source, ledger, store, proposal_of(settings, generated), policy_of(settings))


def consume(settings: Settings) -> None:
    consumer = build_consumer(settings)
    REGISTRY.register(consumer.metrics)
    with metrics_server(settings.metrics, all_turning({consumer.metrics: STUCK_SECONDS})):
        run_roles(access_check(settings, "consume"), consumer.run)
