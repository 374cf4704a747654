"""The Compose stack's Redis, roles and Prometheus on loopback, with its commands and settings."""

import json
import os
import re
import sys
import time
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import httpx
import pytest
import redis
import yaml

from consumers.sources.source import Gap
from consumers.store.connection import RedisSettings, Store
from consumers.store.positions import add_gap
from consumers.store.transaction import Transaction
from service.local.child import Child
from service.local.programs import REDIS, find_program
from service.local.server import LOOPBACK, free_port
from tests.support.deploy import DEPLOY, ROOT, compose_services, make_secrets, output_of, prometheus_program
from tests.support.stack import ANGRY, HAPPY, post, produce
from tests.support.waiting import eventually

ROLES = ("consume", "serve", "alert", "retrain")
RULES = yaml.safe_load((DEPLOY / "prometheus" / "rules.yml").read_text())["groups"][0]["rules"]
DASHBOARD = json.loads((DEPLOY / "grafana" / "moodwire.json").read_text())


def get(port, path, **query):
    return httpx.get(f"http://{LOOPBACK}:{port}{path}", params=query, trust_env=False, timeout=30)


def answers(port, path):
    with suppress(httpx.TransportError):
        return get(port, path).status_code == 200


def start_redis(folder, secrets, port):
    service, config = compose_services()["redis"], folder / "redis.conf"
    config.write_text((DEPLOY / "redis.conf").read_text() + f"bind {LOOPBACK}\nport {port}\n")
    script = service["command"][0].replace("$$", "$").replace("/run/secrets", str(secrets))
    script = script.replace("/etc/redis.conf", str(config)).replace("redis-server", str(find_program(REDIS)))
    return Child([*service["entrypoint"], script], cwd=folder)


def start_role(role, secrets, addresses):
    service = compose_services()[role]
    given = {
        name: value.replace("/run/secrets", str(secrets)) for name, value in service["environment"].items()
    }
    command = [sys.executable, "-m", "service", *service["command"]]
    return Child(command, env=os.environ | given | addresses, cwd=ROOT)


def start_prometheus(folder, secrets, ports):
    text = (DEPLOY / "prometheus" / "prometheus.yml").read_text().replace("/run/secrets", str(secrets))
    config = yaml.safe_load(text)
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    serve, others = config["scrape_configs"]
    serve["static_configs"][0]["targets"] = [f"{LOOPBACK}:{ports['serve']}"]
    others["static_configs"] = [
        {"targets": [f"{LOOPBACK}:{ports[role]}"], "labels": {"__meta_dns_name": role}}
        for role in others.pop("dns_sd_configs")[0]["names"]
    ]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=series", "--log.level=warn"]
    address = f"--web.listen-address={LOOPBACK}:{ports['prometheus']}"
    return Child([prometheus_program("prometheus"), *flags, address], cwd=folder)


@pytest.fixture
def stack(tmp_path, kafka_servers, kafka_topic):
    secrets, topic = make_secrets(tmp_path), kafka_topic(2)
    ports = {name: free_port() for name in (*ROLES, "redis", "prometheus")}
    url = f"redis://{LOOPBACK}:{ports['redis']}/0"
    addresses = {
        "MOODWIRE_CONFIG": str(DEPLOY / "moodwire.toml"),
        "MOODWIRE_KAFKA__BOOTSTRAP_SERVERS": kafka_servers,
        "MOODWIRE_KAFKA__TOPICS": json.dumps([topic]),
        "MOODWIRE_KAFKA__GROUP_ID": topic,
        "MOODWIRE_RETRAIN__KAFKA_TOPIC": kafka_topic(),
        "MOODWIRE_REDIS__URL": url,
        "MOODWIRE_API__HOST": LOOPBACK,
        "MOODWIRE_API__PORT": str(ports["serve"]),
        "MOODWIRE_METRICS__HOST": LOOPBACK,
        # It takes no topic's alerts, so nothing is ever sent.
        "MOODWIRE_ALERTS__CHANNELS": json.dumps(
            {"pager": {"type": "webhook", "url": f"http://{LOOPBACK}:{ports['serve']}/", "topics": ["none"]}}
        ),
    }
    with ExitStack() as running:
        running.enter_context(start_prometheus(tmp_path, secrets, ports))
        running.enter_context(start_redis(tmp_path, secrets, ports["redis"]))
        roles = [
            running.enter_context(
                start_role(role, secrets, addresses | {"MOODWIRE_METRICS__PORT": str(ports[role])})
            )
            for role in ROLES
        ]
        eventually(lambda: all(answers(ports[role], "/healthz") for role in ROLES), 120)
        eventually(lambda: answers(ports["prometheus"], "/-/ready") and answers(ports["serve"], "/readyz"))
        store = Store(RedisSettings(url=url, password=(secrets / "redis_password").read_text()))
        yield SimpleNamespace(ports=ports, topic=topic, store=store, roles=roles)


def test_the_stack_is_locked_answers_every_query_and_stops_cleanly(stack, kafka_servers):
    def query(expression):
        expression = expression.replace("$topic", ".*").replace("$__rate_interval", "5m")
        answer = get(stack.ports["prometheus"], "/api/v1/query", query=expression).json()
        assert answer["status"] == "success", (expression, answer)
        return [each for each in answer["data"]["result"] if each["value"][1] != "NaN"]

    assert get(stack.ports["serve"], "/metrics").status_code == 401
    with pytest.raises(redis.AuthenticationError):
        redis.Redis(LOOPBACK, stack.ports["redis"], protocol=2, retry=None).ping()
    with stack.store.redis() as client:
        assert client.config_get("appendonly") == {"appendonly": "yes"}

    eventually(lambda: query("moodwire_last_commit_timestamp_seconds > 0"), 120)
    produce(kafka_servers, stack.topic, [post(text, at=time.time()) for text in (HAPPY, HAPPY, HAPPY, ANGRY)])
    eventually(lambda: query('moodwire_recent_net{topic="all"} == 0.5'), 120)
    transaction = Transaction(stack.store)
    add_gap(transaction, "tweets:0", Gap("made up", 7), time.time())
    transaction.commit()

    panels = [target["expr"] for panel in DASHBOARD["panels"] for target in panel.get("targets", [])]
    selectors = {
        found for rule in RULES for found in re.findall(r"\b(?:moodwire_\w+|up)(?:{.*?})?", rule["expr"])
    }
    for expression in [*panels, *selectors]:
        eventually(lambda expression=expression: query(expression), 30)
    assert {rule["alert"] for rule in RULES if query(rule["expr"])} == {"MoodwireRecordsLost"}
    assert query("max(moodwire_lost_records) == 7")
    assert [role.stop() for role in stack.roles] == [0] * len(ROLES)


def test_the_prometheus_settings_are_valid():
    settings = DEPLOY / "prometheus" / "prometheus.yml"
    output_of(prometheus_program("promtool"), "check", "config", "--syntax-only", settings)


def test_the_dashboard_takes_its_data_source_from_a_variable():
    source, topic = DASHBOARD["templating"]["list"]
    assert (source["name"], source["type"]) == ("datasource", "datasource")
    users = [topic, *(panel for panel in DASHBOARD["panels"] if panel["type"] != "row")]
    assert {each["datasource"]["uid"] for each in users} == {"${datasource}"}
    assert topic["query"] == "label_values(moodwire_recent_posts, topic)"
