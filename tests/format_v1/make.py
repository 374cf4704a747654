"""Makes the stored files of format version 1: `python -m tests.format_v1.make`.

After a release they must never be made again, because they stand for what users have stored.
"""

import json
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path
from threading import Event

from benchmarks.alert_speed import write_lag
from consumers.files.options import FileOptions
from consumers.sources.files import FileSource
from consumers.store.connection import Store
from consumers.store.heartbeats import forget_silent_consumers
from models.model_file import save_model
from models.text.scanner import tokenise
from models.training.train import train
from service.alerting.alerter import Alerter
from service.alerting.silences import add_silence
from service.backup.file import save_backup, take_backup
from service.consuming import build_consumer
from service.local.kafka import create_topic
from service.retraining.promotion import promote
from service.retraining.worker import Worker
from tests.format_v1 import story
from tests.support.api import client_of
from tests.support.redis_dump import dump_keys, save_dump
from tests.support.servers import running_kafka, running_redis
from tests.support.stack import kafka_section, outcomes, produce, settings_for, step_until

YEAR_2100 = 4_102_444_800


def make_model():
    pairs = [(phrase, label) for label, phrases in story.PHRASES.items() for phrase in phrases]
    model = train(*map(list, zip(*pairs * 10, strict=True)))
    save_model(model, story.MODEL)
    texts = [phrase for phrase, _ in pairs] + ["The crew is NOT wonderful", "#lovely hall, but awful desk!!"]
    probabilities = model.score(tokenise(texts)).probabilities.astype(float).round(5).tolist()
    lines = ",\n".join(f"  {json.dumps(pair)}" for pair in zip(texts, probabilities, strict=True))
    story.SCORES.write_text(f"[\n{lines}\n]\n", encoding="utf-8")


def count_posts(settings, folder):
    store, (for_kafka, for_file) = Store(settings.redis), story.records()
    create_topic(settings.kafka.bootstrap_servers, settings.kafka.topics[0], 1)
    produce(settings.kafka.bootstrap_servers, settings.kafka.topics[0], for_kafka)
    with closing(build_consumer(settings)) as consumer:
        step_until(consumer, lambda: outcomes(store).records == len(for_kafka))
    (file := folder / "posts.jsonl").write_bytes(b"\n".join([*for_file, b""]))
    source = partial(FileSource, [file], FileOptions(), on_progress=lambda *_: None)
    with closing(build_consumer(settings, source)) as consumer:
        step_until(consumer, lambda: outcomes(store).records == len(for_kafka) + len(for_file))


def fill(settings, folder):
    store, api = Store(settings.redis), client_of(settings)
    api.post("/api/v1/topics", json={"name": "zenith", "rule": story.RULES["zenith"]}).raise_for_status()
    count_posts(settings, folder)
    period = {"from": story.START + 7200, "to": story.START + 14_400}
    api.post("/api/v1/campaigns", json=story.CAMPAIGN | period).raise_for_status()
    add_silence(store, "zenith", 3600, YEAR_2100, reason="Planned work")
    end = story.START + 60 * story.MINUTES + 15
    write_lag(store, end, 0, "0")
    Alerter(store, settings.alerts).turn(end)
    forget_silent_consumers(store, YEAR_2100)
    api.post("/api/v1/labels", json=story.LABELS).raise_for_status()
    promote(store, Worker(settings).try_once(Event()).version)


def main():
    make_model()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with running_kafka(folder / "kafka") as servers, running_redis(folder / "redis") as url:
            topic = settings_for(url).redis.prefix
            kafka = kafka_section(servers, topic)
            settings = settings_for(url, {"acme": "acme"}, kafka=kafka, model={"path": story.MODEL})
            fill(settings, folder)
            save_dump(dump_keys(Store(settings.redis)), story.DUMP)
            save_backup(take_backup(Store(settings.redis)), story.BACKUP, overwrite=True)


if __name__ == "__main__":
    main()
