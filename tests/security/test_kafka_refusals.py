"""Most of these wait out a client's time-out, so they all run at once."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Thread

import pytest

from consumers.kafka.settings import KafkaSettings
from consumers.outage import Outage
from consumers.sources.kafka import KafkaSource
from models.errors import MoodwireError
from service.ingest.kafka.producer import connect
from service.local.server import free_port
from tests.security.token_server import oauth_settings, token_for, token_server
from tests.support.stack import post, produce

CLIENTS = ["kafka-python", "confluent-kafka"]
SIGNING_IN = {
    "wrong password": "refused the credentials",
    "expired token": "refused the credentials",
    "wrong client secret": "gave no token (HTTP 401)",
    "untrusted certificate": "certificate that is not trusted",
    "no client certificate": "wants a client certificate",
    "stranger's client certificate": "wants a client certificate",
    "TLS to a plain port": "doesn't use TLS on that port",
    "plain to a TLS port": "uses TLS on that port",
    "no sign-in": "wants a sign-in with OAUTHBEARER or SCRAM-SHA-512",
    "other mechanism": "SCRAM-SHA-512",
    "SASL to a port without": "SASL",
}
REFUSALS = {
    **{("consume", case): words for case, words in SIGNING_IN.items()},
    ("consume", "no grants"): "denies this user",
    ("consume", "topic only described"): "denies this user the topic posts-",
    ("consume", "group denied"): "denies this user the group posts-",
    ("ingest", "wrong password"): "refused the credentials",
    ("ingest", "untrusted certificate"): "certificate that is not trusted",
    ("ingest", "no client certificate"): "wants a client certificate",
    ("ingest", "TLS to a plain port"): "doesn't use TLS on that port",
    ("ingest", "no grants"): "Grant this user Write on it",
    ("ingest", "topic only described"): "Grant this user Write on it",
}
AWAY = ["closed port", "proxy with nothing behind", "OAuth server away"]


def consume(settings):
    with closing(KafkaSource(settings, dict)) as source:
        while not any(chunk.values for chunk in source.poll(10).chunks):
            pass


def ingest(settings):
    with closing(connect(settings, settings.topics[0], 1)) as producer:
        producer.add(["1"], [post("hello")])
        producer.flush()


def ending(role, settings, patient):
    """A busy machine may hide a refusal behind a time-out at first, which a role would wait out."""
    deadline = time.monotonic() + 90
    while True:
        try:
            return {"consume": consume, "ingest": ingest}[role](settings)
        except MoodwireError as error:
            if not (isinstance(error, Outage) and patient and time.monotonic() < deadline):
                return error


def hang_up_on_everyone(listener):
    with suppress(OSError):
        while True:
            listener.accept()[0].close()


@pytest.fixture(scope="module")
def endings(broker, tmp_path_factory):
    topic, certificates = broker.topic(), broker.certificates
    produce(broker.plain, topic, [post("hello")])
    nobody = broker.scram_user()
    expired = tmp_path_factory.mktemp("token") / "token"
    expired.write_text(token_for("late", seconds=-300))
    anonymous = broker.over_sasl(security_protocol="SSL")
    with token_server() as tokens, socket.create_server(("127.0.0.1", 0)) as proxy:
        Thread(target=hang_up_on_everyone, args=(proxy,), daemon=True).start()
        cases = {
            "wrong password": nobody | {"sasl_password": "wrong s3cret"},
            "expired token": broker.over_sasl(sasl_mechanism="OAUTHBEARER", oauth_token_file=expired),
            "wrong client secret": broker.over_sasl(**oauth_settings(tokens, "someone", "wrong s3cret")),
            "untrusted certificate": nobody | {"ssl_cafile": certificates.other_authority},
            "no client certificate": anonymous | {"bootstrap_servers": broker.mutual},
            "stranger's client certificate": anonymous
            | {"bootstrap_servers": broker.mutual}
            | certificates.other_client,
            "TLS to a plain port": nobody | {"bootstrap_servers": broker.plain},
            "plain to a TLS port": {"bootstrap_servers": broker.sasl},
            "no sign-in": anonymous,
            "other mechanism": nobody | {"sasl_mechanism": "PLAIN"},
            "SASL to a port without": nobody | {"bootstrap_servers": broker.mutual} | certificates.client,
            "no grants": nobody,
            "topic only described": broker.scram_user(
                [("Describe", "topic", topic), *[("Read", "group", f"{topic}-{c}") for c in CLIENTS]]
            ),
            "group denied": broker.scram_user([("Read", "topic", topic)]),
            "closed port": nobody | {"bootstrap_servers": f"127.0.0.1:{free_port()}"},
            "proxy with nothing behind": nobody
            | {"bootstrap_servers": f"127.0.0.1:{proxy.getsockname()[1]}"},
            "OAuth server away": broker.over_sasl(**oauth_settings(tokens, "someone"))
            | {"oauth_token_url": f"http://127.0.0.1:{free_port()}/token"},
        }
        runs = [(*run, client) for run in [*REFUSALS, *(("consume", c) for c in AWAY)] for client in CLIENTS]
        with ThreadPoolExecutor(len(runs)) as threads:
            return {
                (role, case, client): threads.submit(
                    ending,
                    role,
                    KafkaSettings(**cases[case], client=client, topics=[topic], group_id=f"{topic}-{client}"),
                    case not in AWAY,
                )
                for role, case, client in runs
            }


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize(("role", "case"), REFUSALS)
def test_a_refusal_is_one_clear_line_and_is_not_waited_out(endings, role, case, client):
    error = endings[role, case, client].result()
    assert type(error) is MoodwireError, error
    assert REFUSALS[role, case] in str(error)
    assert "\n" not in str(error) and "s3cret" not in str(error)


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("case", AWAY)
def test_a_server_that_is_away_is_an_outage(endings, case, client):
    error = endings["consume", case, client].result()
    assert isinstance(error, Outage), error
    assert "s3cret" not in str(error)
