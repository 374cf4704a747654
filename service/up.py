"""`moodwire up`: every role in one process, on local servers."""

import logging
import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from prometheus_client import REGISTRY

from consumers.backfill.replay import FileReplay, KafkaReplay, Replay
from consumers.files.options import FileOptions
from consumers.formats.fields import Fields
from consumers.sources.files import FileSource
from consumers.store.heartbeats import forget_silent_consumers
from models.errors import MoodwireError
from service.alerting.role import alerting_roles
from service.api.server import ApiServer
from service.consuming import SourceMaker, build_consumer
from service.file_progress import FileProgress
from service.filling import keep_filling
from service.ingest.live.feeds import open_feed
from service.ingest.live.metrics import LiveMetrics
from service.ingest.live.source import LiveSource
from service.ingest.via_kafka import ViaKafka
from service.local.kafka import LocalKafka
from service.local.redis import LocalRedis
from service.retraining.role import retraining_roles
from service.roles import Role, run_roles
from service.running import announced, with_local_kafka, with_redis_url
from service.sample.posts import SAMPLE_TOPICS
from service.sample.source import SampleStream
from service.settings import Settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class UpOptions:
    files: Sequence[Path]
    file_options: FileOptions
    data_dir: Path
    port: int | None
    live_service: str | None = None
    via_kafka: bool = False

    @property
    def is_sample(self) -> bool:
        return not (self.files or self.live_service)


def up(settings: Settings, options: UpOptions) -> None:
    for path in options.files:
        if not path.is_file():
            raise MoodwireError(
                f"{path} is not a file. `up` reads files that it can read again after a restart."
            )
    make_source, replay = _source(settings, options)
    with ExitStack() as stack:
        folder = options.data_dir
        if options.is_sample:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="moodwire-sample-")))
            settings = settings.model_copy(
                update={"topics": SAMPLE_TOPICS | settings.topics, "fields": Fields()}
            )
            log.info("With no file, the posts are generated. They are kept apart, and deleted at the end.")
        redis = stack.enter_context(LocalRedis(folder / "redis"))
        settings = with_redis_url(settings, redis.url)
        if options.via_kafka:
            kafka = stack.enter_context(LocalKafka(folder / "kafka"))
            settings = with_local_kafka(settings, kafka.bootstrap_servers)
            make_source = partial(ViaKafka, make_source, settings)
            replay = KafkaReplay(settings.kafka)
            if settings.retrain.kafka_topic:
                kafka.create_topic(settings.retrain.kafka_topic)
        api = ApiServer(settings, options.port)
        # Only now: a second `up` that finds the port taken must leave the first one's address in place.
        stack.enter_context(announced(options.data_dir, redis.url))
        # The last run's consumer must not be heard saying that it has caught up.
        forget_silent_consumers(api.services.store, since=math.inf)
        consumer = build_consumer(settings, make_source, generated=options.is_sample)
        REGISTRY.register(consumer.metrics)
        roles: list[Role] = [
            api.run,
            consumer.run,
            *alerting_roles(settings, api.url, generated=options.is_sample),
            *retraining_roles(settings),
        ]
        if replay:
            roles.append(partial(keep_filling, settings, replay, options.is_sample))
        print(f"Dashboard: {api.url}\nRedis: {redis.url}", flush=True)
        if options.via_kafka and not options.is_sample:
            print(f"Kafka: {settings.kafka.bootstrap_servers}", flush=True)
        run_roles(*roles)


def _source(settings: Settings, options: UpOptions) -> tuple[SourceMaker, Replay | None]:
    """The source, and the way to read it again, if there is one."""
    if options.live_service:
        metrics = LiveMetrics(options.live_service)
        REGISTRY.register(metrics)
        return partial(LiveSource, open_feed(options.live_service, settings), metrics), None
    if options.is_sample:
        sample = SampleStream()
        return sample.source, sample
    make_source = partial(FileSource, options.files, options.file_options, on_progress=FileProgress())
    return make_source, FileReplay(options.files, options.file_options)
