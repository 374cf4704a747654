import json
import time

import pytest

from service.alerting.alerter import Alerter
from service.alerting.delivery.courier import examples_of
from service.alerting.delivery.messages import compose
from service.alerting.incident_log import read_incidents
from service.alerting.incidents import new_incident
from service.alerting.reasons import add_reasons
from tests.support.stack import ANGRY, HAPPY, NOON, PLAIN, Stack, post, settings_for


@pytest.fixture
def stack(redis_url):
    return Stack(
        settings_for(redis_url, {"acme": "acme"}, alerts={"topics": {"acme": {"every_match": True}}})
    )


def explained(stack, kind):
    incident = new_incident("acme", kind, NOON)
    incident.fired_at = NOON
    add_reasons(stack.store, incident, NOON + 60, with_drivers=True)
    return incident


def test_an_incident_holds_ids_only_so_a_deleted_post_is_not_sent(stack):
    stack.feed([post(f"acme refund {number}: {ANGRY}", number) for number in range(1, 9)])
    incident = explained(stack, "sentiment")
    assert len(examples_of(stack.store, incident)) == 3
    assert ANGRY not in json.dumps(incident.described())
    stack.feed([json.dumps({"delete": {"status": {"id_str": incident.post_ids[0]}}}).encode()])
    assert [example.id for example in examples_of(stack.store, incident)] == incident.post_ids[1:]


@pytest.mark.parametrize("kind", ["repost", "sentiment"])
def test_one_text_repeated_is_named_as_that(stack, kind):
    copies = [post(f"acme: {ANGRY}", f"copy{number}") for number in range(30)]
    stack.feed([*copies, *(post(f"acme {number}: {ANGRY}", number, NOON + 30) for number in range(5))])
    incident = explained(stack, kind)
    lines = compose(incident, examples_of(stack.store, incident), "http://localhost").body.splitlines()
    assert "Most of the posts repeat the first one below." in lines
    assert lines[-4] == f"“acme: {ANGRY}”"


def test_a_match_brings_its_own_post(stack):
    now = int(time.time())
    alerter = Alerter(stack.store, stack.settings.alerts)
    stack.feed([post(f"acme: {HAPPY}", 1, now - 300)])
    alerter.turn(now)
    stack.feed([post(f"acme: {PLAIN}", 2, now), post(ANGRY, 3, now)])
    alerter.turn(now + 2)
    assert [(notice.kind, notice.post_ids) for notice in read_incidents(stack.store)] == [("match", ["2"])]
