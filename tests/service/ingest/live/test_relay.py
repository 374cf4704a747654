import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import httpx
import pytest

from consumers.files.options import FileOptions
from consumers.store.connection import Store
from consumers.store.cursors import read_cursor
from models.errors import MoodwireError
from service.ingest.files.sending import ingest_file
from service.ingest.live.feeds import open_feed
from service.ingest.live.relay import Relay
from service.local.child import Child
from service.local.kafka import LocalKafka
from service.local.server import free_port
from tests.support.live_servers import STALL, jetstream_server, micros, skeet, tweet, x_server
from tests.support.stack import settings_for
from tests.support.topic_reading import read_topic
from tests.support.waiting import eventually

CLIENTS = ("kafka-python", "confluent-kafka")


def relay_settings(servers, redis_url, client="kafka-python", **others):
    return settings_for(redis_url, kafka={"bootstrap_servers": servers, "client": client}, **others)


@contextmanager
def relaying(settings, topic):
    stop, relay = Event(), Relay(open_feed("bluesky", settings), settings, topic)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(relay.run, stop)
        try:
            yield
        finally:
            stop.set()
        running.result()


def saved_cursor(settings, topic):
    return read_cursor(Store(settings.redis), f"bluesky:{topic}")


def keys_in(servers, topic):
    return [record.key.decode().rpartition("/")[2] for record in read_topic(servers, topic)]


def test_a_restart_goes_on_from_the_saved_cursor(kafka_servers, kafka_topic, redis_url):
    topic = kafka_topic()
    second_run = [skeet(20), skeet(30), skeet(10, operation="delete"), STALL]
    with jetstream_server([skeet(10), skeet(20), STALL], second_run) as server:
        settings = relay_settings(kafka_servers, redis_url, bluesky={"url": server.url})
        for count in (2, 5):
            with relaying(settings, topic):
                eventually(lambda count=count: len(keys_in(kafka_servers, topic)) == count)
    assert server.requests[1]["query"]["cursor"] == str(micros(15))
    assert keys_in(kafka_servers, topic) == ["k10", "k20", "k20", "k30", "k10"]
    assert saved_cursor(settings, topic) == micros(30)


def test_while_kafka_is_away_no_cursor_moves_and_nothing_is_lost(tmp_path, redis_url, caplog):
    """Also shows that the local Kafka keeps its records through a kill."""
    killed = Event()
    script = [skeet(10), killed, skeet(20), STALL]
    file = tmp_path / "posts.jsonl"
    file.write_text('{"id": 1, "text": "hi"}\n')
    with LocalKafka(tmp_path / "a földer") as kafka, jetstream_server(script, script) as server:
        servers = kafka.bootstrap_servers
        bluesky = {"url": server.url, "idle_seconds": 600}  # a slow start must not drop the script
        relays = {name: relay_settings(servers, redis_url, name, bluesky=bluesky) for name in CLIENTS}

        def cursors():
            return {saved_cursor(settings, topic) for topic, settings in relays.items()}

        with relaying(relays[CLIENTS[0]], CLIENTS[0]), relaying(relays[CLIENTS[1]], CLIENTS[1]):
            eventually(lambda: cursors() == {micros(10)})
            kafka.kill()
            killed.set()
            with pytest.raises(MoodwireError, match=f"Kafka at {servers} is not available"):
                ingest_file(file, FileOptions(), relays[CLIENTS[0]], "file")
            eventually(lambda: "has not acknowledged" in caplog.text and "is not available" in caplog.text)
            assert cursors() == {micros(10)}
            kafka.start()
            eventually(lambda: cursors() == {micros(20)}, seconds=120)
        for topic in CLIENTS:
            kafka.create_topic(topic)  # one that exists is left as it is
            assert set(keys_in(servers, topic)) == {"k10", "k20"}


def test_the_command_relays_x_serves_metrics_and_stops_cleanly(
    kafka_servers, kafka_topic, redis_url, tmp_path
):
    topic, port, log = kafka_topic(), free_port(), tmp_path / "log"
    with x_server([tweet(1), tweet(2), STALL]) as server, log.open("wb") as output:
        (tmp_path / "moodwire.toml").write_text(
            f'kafka = {{bootstrap_servers = "{kafka_servers}", topics = ["{topic}"]}}\n'
            f'redis = {{url = "{redis_url}", prefix = "{topic}"}}\n'
            f'x = {{url = "{server.url}", bearer_token = "s3cret"}}\n'
            f"metrics.port = {port}\n"
        )
        command = [sys.executable, "-m", "service", "ingest", "x", "--config", tmp_path / "moodwire.toml"]
        with Child(command, output=output) as child:
            eventually(lambda: keys_in(kafka_servers, topic) == ["1", "2"])
            delivered = 'moodwire_live_delivered_total{source="x"} 2.0'
            eventually(lambda: delivered in httpx.get(f"http://127.0.0.1:{port}/metrics").text)
            child.send_signal(signal.SIGTERM)
            assert child.wait(30) == 0
    assert "s3cret" not in log.read_text()
