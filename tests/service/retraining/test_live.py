"""From posted corrections to changed labels in running consumers on real Kafka, and back."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from threading import Event

from consumers.store.connection import Store
from consumers.store.heartbeats import read_heartbeats
from service.consuming import build_consumer
from service.retraining.role import retraining_roles
from tests.support.api import client_of
from tests.support.labelling import lesson
from tests.support.stack import kafka_section, outcomes, post, produce, settings_for
from tests.support.waiting import eventually

SENTENCE = "the concert on friday was zorpish"


@contextmanager
def running(*roles):
    stop = Event()
    with ThreadPoolExecutor(len(roles)) as threads:
        futures = [threads.submit(role, stop) for role in roles]
        try:
            yield
        finally:
            stop.set()
            for future in futures:
                future.result()


def test_corrections_change_the_labels_and_a_rollback_changes_them_back(
    redis_url, kafka_servers, kafka_topic
):
    topic = kafka_topic(2)
    settings = settings_for(redis_url, kafka=kafka_section(kafka_servers, topic))
    store, api = Store(settings.redis), client_of(settings)
    consumers = [build_consumer(settings) for _ in range(2)]
    keys, sent = count(), []

    def negatives_after_sending(posts):
        # No ids, so a record that was read twice would count twice.
        produce(kafka_servers, topic, [(b"%d" % next(keys), post(SENTENCE)) for _ in range(posts)])
        sent.append(posts)
        eventually(lambda: outcomes(store).posts >= sum(sent))
        return api.get("/api/v1/topics/all/summary").json()["negative"]

    def models():
        return api.get("/api/v1/models").json()

    def all_on(version):
        return [beat.model for beat in read_heartbeats(store).values()] == [version] * 2

    with running(*(consumer.run for consumer in consumers), *retraining_roles(settings)):
        assert negatives_after_sending(20) == 0
        base = models()["active"]
        eventually(lambda: all_on(base))
        assert api.post("/api/v1/labels", json=lesson("zorpish", "negative")).json()["until_retrain"] == 0
        [decision] = eventually(lambda: models()["decisions"])
        assert decision["promoted"], decision
        eventually(lambda: all_on(decision["version"]))
        assert {consumer.standby.loaded.version for consumer in consumers} == {decision["version"]}
        assert negatives_after_sending(30) == 30

        assert api.post("/api/v1/models/rollback").json() == {"active": base, "previous": None}
        assert negatives_after_sending(40) == 30
        assert models()["held"]
        assert api.post("/api/v1/models/nothing/promote").status_code == 404
        assert api.post(f"/api/v1/models/{decision['version']}/promote").json()["previous"] == base
        assert api.post("/api/v1/score", json={"text": SENTENCE}).json()["label"] == "negative"
        assert not models()["held"]
        assert api.post("/api/v1/retrain").json() == {"worker_running": True}
    assert outcomes(store) == (90, 0, 0, 0)
