"""Each role's probe fails while any of its loops hangs, and passes again once that loop goes on."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
import pytest

from consumers.outage import Outage
from service import consuming
from service.alerting import role as alerting
from service.local.server import free_port
from service.retraining import role as retraining
from tests.support.stack import kafka_section, settings_for
from tests.support.waiting import eventually

CHANNEL = {"type": "webhook", "url": "http://127.0.0.1/never-sent-to"}


@pytest.mark.parametrize(
    ("module", "role", "hanging"),
    [
        (consuming, consuming.consume, "consumers.sources.kafka.KafkaSource.poll"),
        (alerting, alerting.alert, "service.alerting.alerter.read_status"),
        (alerting, alerting.alert, "service.alerting.delivery.courier.count_waiting"),
        (retraining, retraining.retrain, "service.retraining.worker.read_standing"),
        (retraining, retraining.retrain, "consumers.sources.kafka.KafkaSource.poll"),
    ],
    ids=["consumer", "alerter", "courier", "retrain worker", "labels' topic"],
)
def test_the_probe_follows_the_loop(
    module, role, hanging, redis_url, kafka_servers, kafka_topic, monkeypatch
):
    port, topic, hung, released, stop = free_port(), kafka_topic(), Event(), Event(), Event()
    settings = settings_for(
        redis_url,
        kafka=kafka_section(kafka_servers, topic),
        metrics={"port": port},
        alerts={"channels": {"pager": CHANNEL}},
        retrain={"kafka_topic": topic},
    )

    def hang(*_):
        hung.set()
        released.wait()
        raise Outage("The server is away.")  # which is no reason for a restart

    def status():
        return httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).status_code

    def probing(*loops):
        with ThreadPoolExecutor(len(loops)) as threads:
            running = [threads.submit(loop, stop) for loop in loops]
            try:
                assert hung.wait(120)
                eventually(lambda: status() == 503)
                released.set()
                eventually(lambda: status() == 200)
            finally:
                released.set()
                stop.set()
        for each in running:
            each.result()

    monkeypatch.setattr(hanging, hang)
    monkeypatch.setattr(module, "run_roles", probing)
    monkeypatch.setattr("service.consuming.REGISTRY.register", lambda _: None)
    # The other loops turn far more often than this, so that only the hung one can fail the probe.
    monkeypatch.setattr("service.alerting.alerter.TURN_SECONDS", 0.02)
    monkeypatch.setattr("service.alerting.delivery.courier.POLL_SECONDS", 0.02)
    monkeypatch.setattr("service.retraining.worker.CHECK_SECONDS", 0.02)
    for each in consuming, alerting, retraining:
        monkeypatch.setattr(each, "STUCK_SECONDS", 1)
    role(settings)
