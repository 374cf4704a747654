"""Every role's work, over TLS, as a user with only the commands that the docs list."""

import re
import time
from pathlib import Path
from typing import get_args

import pytest
from msgspec.structs import replace
from redis.crc import key_slot

import consumers.store
from benchmarks.receiver import Receiver
from consumers.store.connection import Store
from consumers.store.cursors import read_cursor, write_cursor
from consumers.store.labels import mark_worker_alive
from consumers.store.permissions import CALLS, RoleName, check_permissions, commands_of
from consumers.store.settings import RedisSettings
from consumers.store.updates import read_updates, updates_after
from models.errors import MoodwireError
from service.alerting.alerter import Alerter
from service.alerting.role import couriers
from service.backup.file import take_backup
from service.backup.restore import restore
from service.doctor.redis import check_redis
from service.retraining.promotion import push
from service.retraining.role import retrain_once
from service.settings import Settings
from tests.security.documented import redis_commands
from tests.support.api import client_of
from tests.support.labelling import lesson, small_model
from tests.support.stack import ANGRY, HAPPY, Stack, outcomes, post

ROLES = get_args(RoleName)


def on_the_second_node(kind):
    """A prefix whose keys are not on the node that the URL names."""
    return next(name for n in range(99) if key_slot((name := f"{kind}-{n}").encode()) >= 8192)


@pytest.mark.parametrize("kind", ["alone", "cluster"])
def test_every_role_works_with_its_documented_commands(deployments, kind):
    deployment, prefix, now = deployments[kind], on_the_second_node(kind), time.time()
    users = {role: deployment.user(redis_commands(role), prefix) for role in (*ROLES, "ingest", "backup")}
    users["restore"] = deployment.user(redis_commands("restore"), on_the_second_node(f"restored-{kind}"))
    with Receiver() as receiver:
        alerts = {
            "topics": {"acme": {"every_match": True}},
            "channels": {"hook": {"type": "webhook", "url": receiver.url}},
        }
        settings = {
            role: Settings(redis=user, topics={"acme": {"rule": "acme"}}, alerts=alerts)
            for role, user in users.items()
        }
        stores = {role: Store(each.redis) for role, each in settings.items()}
        for role in ROLES:
            check_permissions(stores[role], role)
        assert stores["consume"].server_facts()["maxmemory_policy"] == "noeviction"

        stack = Stack(settings["consume"]).feed([post(HAPPY, 0, now - 400 * 86_400)])
        alerter = Alerter(stores["alert"], settings["alert"].alerts)
        alerter.turn(now)
        posts = [
            post(f"acme {text}", n + 1, now, author=f"a{n}") for n, text in enumerate([HAPPY, ANGRY] * 9)
        ]
        stack.feed([*posts, posts[0], b"{broken", b'{"delete":{"status":{"id_str":"2"}}}'])
        assert outcomes(stores["consume"]) == (19, 1, 1, 1)

        alerter.turn(time.time() + 30)
        [courier] = couriers(stores["alert"], settings["alert"].alerts, "http://127.0.0.1")
        assert courier.deliver_one()
        assert len(receiver.bodies) == 1

    use_the_api(settings["serve"], stores["serve"], now)
    mark_worker_alive(stores["retrain"])
    assert retrain_once(settings["retrain"]).reason
    saved = take_backup(stores["backup"]).snapshot
    assert restore(stores["restore"], saved)["labels"].added
    relabelled = {key: label.replace(b'"negative"', b'"neutral"') for key, label in saved.labels.items()}
    other = replace(saved, labels=relabelled, active_model=small_model().version)
    assert restore(stores["restore"], other, overwrite=True)["active_model"].replaced
    restore(stores["serve"], take_backup(stores["serve"]).snapshot, overwrite=True)
    stack.feed([post(HAPPY, 100, now)]).consumer.close()
    write_cursor(stores["ingest"], "bluesky", 7)
    assert read_cursor(stores["ingest"], "bluesky") == 7
    assert "fault" not in {finding.level for finding in check_redis(stores["alert"], ["alert"])}
    # redis-py names itself to the server, and carries on if it may not.
    assert set().union(*map(deployment.denials, users.values())) <= {"client|setinfo"}


def use_the_api(settings, store, now):
    api = client_of(settings)

    def ask(method, path, body=None):
        answer = api.request(method, f"/api/v1{path}", json=body)
        assert answer.is_success, (path, answer.text)
        return answer

    assert ask("GET", "/topics/acme/summary").json()["total"] == 18
    ask("POST", "/topics", {"name": "love", "rule": "love"})
    assert "moodwire_redis_memory_bytes" in api.get("/metrics").text
    ask("POST", "/rules/preview", {"rule": "love"})
    period = {"from": str(int(now) - 3600), "to": str(int(now) + 3600)}
    ask("POST", "/campaigns", {"name": "spring", "topic": "acme", "rivals": ["love"]} | period)
    silence = ask("POST", "/silences", {"topic": "*", "minutes": 1}).json()
    ask("POST", "/labels", [*lesson("zorpish", "negative", 40), {"text": "meh", "label": "neutral"}])
    ask("POST", "/labels/delete", {"text": "meh"})
    ask("POST", "/retrain")
    pushed = small_model()
    push(store, pushed)
    ask("POST", f"/models/{pushed.version}/promote")
    ask("POST", "/models/rollback")
    for view in ("series", "examples", "examples?order=typical", "drivers", "authors", "report"):
        ask("GET", f"/topics/acme/{view}")
    pages = "status overview alerts channels dead-letters labels labels/export labels/suggestions models"
    for page in (*pages.split(), "campaigns/spring/result"):
        ask("GET", f"/{page}")
    for thing in (f"silences/{silence['id']}", "campaigns/spring", "topics/love"):
        ask("DELETE", f"/{thing}")
    first, *later = read_updates(store, "0-0")
    assert later and updates_after(store, first.id, 100) == later


def test_posts_are_counted_on_the_master_that_a_secured_sentinel_names(deployments):
    stack = Stack(Settings(redis=deployments["sentinel"].user(redis_commands("consume"), "watched")))
    assert outcomes(stack.feed([post(HAPPY)]).store).posts == 1


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_the_commands_of_serve_cover_backup_and_restore(command):
    assert {*redis_commands(command)} <= {*redis_commands("serve")}


@pytest.mark.parametrize("role", ROLES)
def test_each_documented_command_is_named_at_the_start_when_it_is_missing(deployments, role):
    listed = redis_commands(role)
    checked = {f"+{name.lower()}" for name in commands_of(role)}
    assert checked == {*listed} - {"+info", "+evalsha", "+script|load"}
    for missing in {*listed} - {"+info"}:
        deployments["alone"].admins[0].script_flush()
        user = deployments["alone"].user([rule for rule in listed if rule != missing], "missing")
        with pytest.raises(MoodwireError, match=rf"denies this user.*[+']{re.escape(missing[1:])}[ ']"):
            check_permissions(Store(RedisSettings(**user)), role)


def test_every_command_in_the_store_s_code_is_in_some_role_s_list():
    code = "".join(path.read_text() for path in Path(consumers.store.__file__).parent.glob("*.py"))
    written = re.findall(r'\.write(?:_many)?\(\s*"(\w+)"', code)
    called = re.findall(r"\b(?:client|pipeline)\.([a-z]+)(?:_iter)?\(", code)
    used = {name.upper() for name in written + called} - {"PIPELINE", "EXECUTE", "LOCK", "INFO"}
    assert used <= {name for role in ROLES for name in commands_of(role)} == CALLS.keys()
