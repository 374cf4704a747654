from urllib.parse import quote

import pytest

from consumers.outage import Outage
from consumers.store import connection
from consumers.store.connection import Store
from consumers.store.permissions import check_permissions
from consumers.store.settings import RedisSettings
from models.errors import MoodwireError
from service.local.server import free_port
from tests.security.documented import redis_commands
from tests.security.redis_servers import PASSWORD
from tests.security.test_redis_roles import on_the_second_node

NO_CERTIFICATE = {"ssl_certfile": None, "ssl_keyfile": None, "ssl_password": None}
KINDS = ["alone", "cluster", "sentinel"]


def user_of(deployment):
    return deployment.user(redis_commands("consume"), on_the_second_node("refusals"))


def failure(section):
    with pytest.raises(MoodwireError) as raised:
        check_permissions(Store(RedisSettings(**section)), "consume")
    assert "s3cret" not in str(raised.value) and "\n" not in str(raised.value)
    return raised.value


def assert_refused(section, words):
    error = failure(section)
    assert not isinstance(error, Outage), error
    assert words in str(error)


@pytest.mark.parametrize("kind", KINDS)
def test_a_refusal_is_one_clear_line_and_is_not_waited_out(deployments, certificates, kind):
    user = user_of(deployments[kind])
    plain = {"url": user["url"].replace("rediss", "redis"), "ssl_cafile": None}
    assert_refused(user | {"password": "wrong s3cret"}, "refused the credentials")
    assert_refused(user | {"username": None, "password": None}, "refused the credentials")
    assert_refused(user | {"ssl_cafile": certificates.other_authority}, "certificate that is not trusted")
    assert_refused(user | NO_CERTIFICATE, "wants a client certificate")
    assert_refused(user | NO_CERTIFICATE | certificates.other_client, "wants a client certificate")
    assert_refused(user | NO_CERTIFICATE | plain, "uses TLS on that port")
    assert_refused(user | {"prefix": "other"}, "Add ~{other}:* to its ACL")


def test_a_certificate_for_another_name_is_not_trusted(deployments):
    user = user_of(deployments["alone"])
    assert_refused(user | {"url": user["url"].replace("127.0.0.1", "localhost")}, "Hostname mismatch")


def test_tls_to_a_plain_port_is_named(redis_url, monkeypatch):
    monkeypatch.setattr(connection, "TIMEOUT_SECONDS", 0.5)
    assert_refused({"url": redis_url.replace("redis:", "rediss:")}, "doesn't use TLS on that port")


def test_a_wrong_sentinel_password_is_named(deployments):
    user = user_of(deployments["sentinel"])
    assert_refused(user | {"sentinel_password": "wrong s3cret"}, "redis.sentinel_password")


def test_the_wrong_mode_is_named(deployments):
    assert_refused(user_of(deployments["cluster"]) | {"cluster": False}, "Set redis.cluster = true")
    everything = deployments["alone"].user(["+@all"], "mode") | {"prefix": "mode"}
    assert_refused(everything | {"cluster": True}, "Remove redis.cluster")


@pytest.mark.parametrize("kind", KINDS)
def test_a_server_that_is_away_is_an_outage(deployments, kind):
    closed = f"127.0.0.1:{free_port()}"
    away = {"sentinels": [closed]} if kind == "sentinel" else {"url": f"rediss://{closed}"}
    assert isinstance(failure(user_of(deployments[kind]) | away), Outage)


def test_an_odd_password_works_percent_encoded_in_the_url_or_from_a_file(deployments, tmp_path):
    user = user_of(deployments["alone"])
    (tmp_path / "password").write_text(f"{user.pop('password')}\n", encoding="utf-8")
    check_permissions(Store(RedisSettings(**user, password_file=tmp_path / "password")), "consume")
    url = user["url"].replace("//", f"//{user.pop('username')}:{quote(PASSWORD, safe='')}@")
    check_permissions(Store(RedisSettings(**user | {"url": url})), "consume")
