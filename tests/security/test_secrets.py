"""Every secret here holds the word s3cret, so one search finds any that is shown."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from consumers.store.settings import RedisSettings
from models.errors import MoodwireError
from service.local.server import free_port
from service.settings import Settings, load_settings
from tests.security.documented import redis_commands
from tests.support.api import client_of
from tests.support.stack import post

OAUTH = "[kafka]\nsecurity_protocol = 'SASL_SSL'\nsasl_mechanism = 'OAUTHBEARER'\n"
CLIENT = "oauth_client_id = 'a'\noauth_client_secret = 's3cret'\n"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"/?#@:%[]&= \\é", "123", "s3cret"]), max_size=6).map("".join))
def test_no_part_of_a_password_in_the_url_is_taken_for_the_address(password):
    try:
        address = RedisSettings(url=f"redis://user:{password}@127.0.0.1:1/0").address
    except ValidationError as error:
        assert "Percent-encode" in str(error) and "s3cret" not in str(error)
    else:
        assert address == "127.0.0.1:1"


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("[redis]\nurl = 'redis://:s3cret/x@127.0.0.1'", "Percent-encode"),
        ("[redis]\nurl = 's3cret@127.0.0.1'", "must look like"),
        ("[redis]\npasword = 's3cret'", "the nearest is redis.password"),
        ("[redis]\npassword = ['s3cret']", "redis.password"),
        ("[redis]\npassword = s3cret", "not TOML"),
        ("[redis]\npassword_file = 's3cret'", "password_file can't be read"),
        ("[redis]\npassword_file = '{binary}'", "password_file is not UTF-8"),
        ("[redis]\nssl_cafile = '{authority}'", "rediss://"),
        ("[kafka]\nbootstrap_servers = 'user:s3cret@127.0.0.1:9092'", "must look like host:9092"),
        ("[kafka]\nsasl_password = 's3cret'", "needs security_protocol"),
        ("[kafka]\nssl_cafile = '{ssl_keyfile}'", "ssl_cafile can't be read as PEM"),
        ("[kafka]\nssl_certfile = '{ssl_certfile}'\nssl_keyfile = '{ssl_keyfile}'", "the key's password"),
        (OAUTH, "either oauth_token_url or oauth_token_file"),
        (f"{OAUTH}{CLIENT}oauth_token_url = 'http://login.example/token'", "must be https"),
        (f"{OAUTH}{CLIENT}oauth_token_url = 'https://a:s3cret@login.example/'", "no password in it"),
    ],
)
def test_bad_settings_are_explained_without_their_secrets(tmp_path, certificates, toml, words):
    (binary := tmp_path / "binary").write_bytes(b"\xffs3cret")
    file = tmp_path / "moodwire.toml"
    file.write_text(toml.format(binary=binary, authority=certificates.authority, **certificates.client))
    with pytest.raises(MoodwireError) as raised:
        load_settings(file)
    assert words in str(raised.value) and "s3cret" not in str(raised.value)


def test_no_page_or_metric_shows_a_secret_while_redis_serves_refuses_or_is_away(deployments, caplog):
    user = deployments["alone"].user(redis_commands("serve"), "pages")
    closed = f"127.0.0.1:{free_port()}"
    others = {
        "api": {"token": "api-s3cret"},
        "x": {"bearer_token": "x-s3cret"},
        "kafka": {"options": {"sasl.password": "s3cret"}},
        "alerts": {
            "channels": {"a": {"type": "webhook", "url": f"http://{closed}/s3cret", "token": "s3cret"}}
        },
    }
    cases = {
        200: user,
        422: user | {"password": "wrong s3cret"},
        503: {"url": f"redis://:s3cret%2F@{closed}"},
    }
    for status, redis in cases.items():
        configured = Settings(redis=redis, **others)
        api = client_of(configured)
        api.headers["Authorization"] = "Bearer api-s3cret"
        assert api.get("/api/v1/status").status_code == status
        routes = {path.replace("{name}", "all") for path in api.app.openapi()["paths"]} - {"/api/v1/live"}
        for path in (*routes, "/", "/docs", "/openapi.json"):
            answer = api.get(path)
            assert "s3cret" not in answer.text + str(answer.headers), path
        assert "s3cret" not in repr(configured) + caplog.text


def test_refused_commands_exit_with_one_line_and_log_no_secret_at_debug(broker, deployments, tmp_path):
    (posts := tmp_path / "posts.jsonl").write_bytes(post("hello"))
    good = deployments["alone"].user(redis_commands("consume"), "commands")
    wrong_redis = good | {"password": "wrong s3cret"}
    wrong_kafka = broker.scram_user() | {"sasl_password": "wrong s3cret"}
    runs = [
        (["consume"], good, wrong_kafka, "refused the credentials"),
        (
            ["ingest", str(posts)],
            good,
            wrong_kafka | {"client": "confluent-kafka"},
            "refused the credentials",
        ),
        (["serve"], wrong_redis, wrong_kafka, "refused the credentials"),
        (["alert"], good, wrong_kafka, "Add +del +lrem +rpush to its ACL"),
    ]

    def run(arguments, redis, kafka, words):
        sections = {"redis": redis, "kafka": kafka, "logs": {"level": "debug"}}
        sections |= {"api": {"port": 0}, "metrics": {"port": 0}}
        environment = {f"MOODWIRE_{name.upper()}": json.dumps(section) for name, section in sections.items()}
        done = subprocess.run(
            [sys.executable, "-m", "service", *arguments],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=200,
        )
        [line] = [line for line in done.stderr.splitlines() if not line.startswith("{")]
        assert done.returncode == 1 and line.startswith("moodwire: ") and words in line
        assert "s3cret" not in done.stdout + done.stderr

    with ThreadPoolExecutor(len(runs)) as threads:
        list(threads.map(run, *zip(*runs, strict=True)))
