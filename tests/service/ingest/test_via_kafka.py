import signal
import sys
import time
from contextlib import closing, contextmanager, suppress
from functools import partial

import httpx
import pytest

from consumers.files.options import FileOptions
from consumers.outage import Outage
from consumers.sources.files import FileSource
from consumers.status import read_status
from consumers.store.connection import Store
from service.consuming import build_consumer
from service.ingest.via_kafka import ViaKafka
from service.local.child import Child
from service.local.server import free_port
from tests.support.live_servers import STALL, jetstream_server, skeet
from tests.support.stack import kafka_section, outcomes, settings_for, step_until
from tests.support.waiting import eventually


@pytest.fixture
def settings(kafka_servers, kafka_topic, redis_url):
    kafka = kafka_section(kafka_servers, kafka_topic(3))
    return settings_for(redis_url, kafka=kafka, consumer={"batch_records": 40})


@contextmanager
def reading(file, settings):
    def origin(stored):
        return FileSource([file], FileOptions(), stored, lambda *_: None)

    with closing(build_consumer(settings, partial(ViaKafka, origin, settings))) as consumer:
        yield consumer


def when_caught_up(consumer, settings):
    store = Store(settings.redis)
    step_until(consumer, lambda: read_status(store, time.time()).caught_up)
    return outcomes(store)


def test_caught_up_means_all_counted_and_a_second_run_sends_only_new_rows(settings, tmp_path):
    file = tmp_path / "posts.txt"
    for rows in (100, 130):
        file.write_text("great\n" * rows)
        with reading(file, settings) as consumer:
            assert when_caught_up(consumer, settings) == (rows, 0, 0, 0)


def test_rows_that_are_sent_again_after_a_fault_count_once(settings, tmp_path, monkeypatch):
    def fail(*_):
        raise Outage("dropped")

    file = tmp_path / "posts.txt"
    file.write_text("great\n" * 100)
    with reading(file, settings) as consumer:
        with monkeypatch.context() as patch, pytest.raises(Outage):
            patch.setattr("service.ingest.via_kafka.move_position", fail)
            consumer.step()
        assert when_caught_up(consumer, settings) == (100, 40, 0, 0)


def test_up_counts_bluesky_through_kafka_and_stops_cleanly(tmp_path):
    port, config = free_port(), tmp_path / "moodwire.toml"

    def posts():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/api/v1/status").json().get("posts")

    with jetstream_server([skeet(1), skeet(2)], [skeet(2), skeet(3), STALL]) as server:
        config.write_text(f'bluesky.url = "{server.url}"')
        options = [
            "--source=bluesky",
            "--kafka",
            f"--config={config}",
            f"--data-dir={tmp_path}",
            f"--port={port}",
        ]
        with Child([sys.executable, "-m", "service", "up", *options]) as up:
            eventually(lambda: up.poll() is not None or posts() == 3, seconds=180)
            assert "moodwire_live_connected" in httpx.get(f"http://127.0.0.1:{port}/metrics").text
            up.send_signal(signal.SIGINT)
            assert up.wait(60) == 0
