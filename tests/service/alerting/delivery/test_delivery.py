import json
import logging
from contextlib import contextmanager
from datetime import UTC, datetime
from threading import Event, Thread

import pytest
from apprise.plugins.pagerduty import PAGERDUTY_API_LOOKUP
from apprise.plugins.slack import NotifySlack
from msgspec.structs import replace
from typer.testing import CliRunner

from benchmarks.receiver import Receiver
from consumers.store.alerts import count_waiting, delivery_lease
from models.errors import MoodwireError
from service.alerting.delivery.channels import DeliveryError, open_channel
from service.alerting.delivery.courier import Courier
from service.alerting.delivery.messages import Example, as_plain_text, compose
from service.alerting.incidents import new_incident
from service.alerting.role import alerting_roles, couriers
from service.alerting.settings import ChannelSettings
from service.cli.app import app
from tests.support.alerting import Scene
from tests.support.counts import HOUR, MONDAY
from tests.support.waiting import eventually

LINK = "https://mood.example"
MARKUP = "@channel <!here> <@U1> *now* `x` <b>hi</b> [pay](https://bad.example) &lt;\n\u202eok"
FIRING = replace(
    new_incident("acme air", "sentiment", MONDAY),
    fired_at=MONDAY + 120,
    observed=0.52,
    expected=0.2,
    posts=90,
    drivers=["checkout", "@here"],
)
RESOLVED = replace(FIRING, resolved_at=MONDAY + 1800, ending="recovered")


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


def send(incident, **channel):
    open_channel("test", ChannelSettings(**channel)).send(compose(incident, [Example("7", MARKUP)], LINK))


def paged_scene(redis_url, **channels):
    return Scene(redis_url, channels=channels).arrive(3 * HOUR).turn().live(5, share=0.6)


def courier_of(scene, name):
    return Courier(scene.store, name, open_channel(name, scene.settings.alerts.channels[name]), LINK)


@contextmanager
def running(roles):
    stop = Event()
    threads = [Thread(target=role, args=(stop,)) for role in roles]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def test_a_message_says_what_changed_why_and_where_to_look():
    message = compose(FIRING, [Example("1", "checkout is broken")], LINK + "/")
    assert message.title == "Moodwire: acme air: negative posts are up"
    assert message.body.splitlines() == [
        "52% of the last 90 posts are negative, against a usual 20%.",
        "Since 2026-12-28 00:00 UTC.",
        "Drivers: checkout, ＠here",
        "“checkout is broken”",
        message.link,
    ]
    assert message.link == f"{LINK}/?topic=acme+air&from={MONDAY - 3600}&to={MONDAY + 3720}"


def test_a_post_mentions_nobody_formats_nothing_and_is_short():
    assert as_plain_text(MARKUP) == "＠channel ‹!here› ‹＠U1› ∗now∗ ˋxˋ ‹b›hi‹/b› ［pay］((link) ＆lt; ok"
    assert len(as_plain_text("long " * 20_000)) == 240


def test_a_webhook_gets_one_id_for_both_messages_and_the_post_as_data(receiver):
    for incident in FIRING, RESOLVED:
        send(incident, type="webhook", url=receiver.url, token="sesame")
    assert [(body["id"], body["state"]) for body in receiver.bodies] == [
        (FIRING.id, "firing"),
        (FIRING.id, "resolved"),
    ]
    _, headers, body = receiver.accepted[0]
    assert (headers["Authorization"], headers["Idempotency-Key"]) == ("Bearer sesame", f"{FIRING.id}-firing")
    assert body["examples"] == [{"id": "7", "text": MARKUP}]
    assert "@channel" not in body["text"]


def test_slack_gets_a_post_as_text(receiver, monkeypatch):
    monkeypatch.setattr(NotifySlack, "webhook_url", receiver.url)
    send(FIRING, url="slack://T000/B000/XXXX")
    [text] = [attachment["text"] for attachment in receiver.bodies[0]["attachments"]]
    assert "＠channel ‹!here›" in text
    assert not {"@", "<"} & set(text)


def test_pagerduty_is_told_to_resolve_the_incident_that_was_opened(receiver, monkeypatch):
    for region in PAGERDUTY_API_LOOKUP:
        monkeypatch.setitem(PAGERDUTY_API_LOOKUP, region, receiver.url)
    for incident in FIRING, RESOLVED:
        send(incident, url="pagerduty://integration@key")
    events = [(body["event_action"], body["dedup_key"]) for body in receiver.bodies]
    assert events == [("trigger", FIRING.id), ("resolve", FIRING.id)]
    assert receiver.bodies[0]["payload"]["severity"] == "critical"


def test_alertmanager_is_reminded_of_what_fires_and_told_of_its_end(redis_url, receiver):
    scene = paged_scene(redis_url, am={"type": "alertmanager", "url": receiver.url})
    courier = courier_of(scene, "am")
    for _ in range(2):
        assert courier.deliver_one()
        courier.repeat_firing()
        scene.live(30)
    assert {path for path, _, _ in receiver.accepted} == {"/api/v2/alerts"}
    [first], [reminder], [last] = receiver.bodies
    assert first["labels"] == reminder["labels"] == last["labels"]
    assert datetime.fromisoformat(reminder["endsAt"]) > datetime.now(UTC)
    assert last["startsAt"] < last["endsAt"] < "2026-12-28T04"


def test_messages_wait_in_order_for_a_failing_channel_and_a_hanging_one_holds_up_no_other(
    redis_url, receiver
):
    with Receiver() as failing, Receiver() as hanging:
        failing.status = 503
        hanging.awake.clear()
        receivers = {"hanging": hanging, "failing": failing, "well": receiver}
        scene = paged_scene(
            redis_url, **{name: {"type": "webhook", "url": r.url} for name, r in receivers.items()}
        )
        scene.live(30)
        with running([courier.run for courier in couriers(scene.store, scene.settings.alerts, LINK)] * 2):
            eventually(lambda: len(receiver.accepted) == 2 and failing.refused)
            assert hanging.accepted == failing.accepted == []
            failing.status = 200
            hanging.awake.set()
            eventually(lambda: not any(count_waiting(scene.store, list(receivers)).values()))
    for each in receivers.values():
        assert [body["state"] for body in each.bodies] == ["firing", "resolved"]


def test_a_channel_that_another_alerter_is_sending_to_is_left_alone(redis_url, receiver):
    scene = paged_scene(redis_url, hook={"type": "webhook", "url": receiver.url})
    with delivery_lease(scene.store, "hook", 30):
        assert not courier_of(scene, "hook").deliver_one()
    assert courier_of(scene, "hook").deliver_one()


@pytest.mark.parametrize("kind", ["apprise", "webhook", "alertmanager"])
def test_a_failure_does_not_show_the_address(receiver, kind, caplog):
    receiver.status = 403
    scheme = "json" if kind == "apprise" else "http"
    with caplog.at_level(logging.INFO), pytest.raises(DeliveryError) as failure:
        send(FIRING, type=kind, url=f"{scheme}://{receiver.address}/sesame")
    assert receiver.refused
    assert "sesame" not in caplog.text + str(failure.value)


@pytest.mark.parametrize("channel", [{"url": "slak://sesame"}, {"type": "webhook", "url": "sesame"}])
def test_a_wrong_address_is_refused_at_the_start(channel):
    with pytest.raises(MoodwireError, match=r"alerts\.channels\.ops\.url") as refusal:
        open_channel("ops", ChannelSettings(**channel))
    assert "sesame" not in str(refusal.value)


def test_generated_posts_get_no_courier(redis_url):
    settings = Scene(redis_url).settings
    assert [len(alerting_roles(settings, LINK, generated)) for generated in (True, False)] == [1, 2]


def test_one_command_tests_every_channel_and_fails_if_one_does(receiver):
    with Receiver() as failing:
        failing.status = 500
        channels = {
            "chat": {"url": f"json://{receiver.address}"},
            "hook": {"type": "webhook", "url": failing.url},
        }
        environment = {"MOODWIRE_ALERTS__CHANNELS": json.dumps(channels)}
        result = CliRunner().invoke(app, ["alert", "test"], env=environment)
    assert (result.exit_code, result.stdout) == (1, "chat: delivered\nhook: the receiver answered 500\n")
    assert "test notification" in receiver.bodies[0]["title"]


def test_commands_silence_a_topic_and_show_its_history(redis_url):
    scene = Scene(redis_url).arrive(3 * HOUR).turn().live(5, share=0.6)
    environment = {"MOODWIRE_REDIS__URL": redis_url, "MOODWIRE_REDIS__PREFIX": scene.settings.redis.prefix}

    def run(*arguments):
        return CliRunner().invoke(app, ["alert", *arguments], env=environment, catch_exceptions=False).stdout

    added = run("silence", "acme", "--for", "1h30m", "--kind", "volume", "--reason", "launch")
    assert run("silences") == added != ""
    run("unsilence", added.split()[0])
    assert run("silences") == ""
    assert json.loads(run("history", "acme"))["state"] == "firing"
    with pytest.raises(MoodwireError, match="no duration"):
        run("silence", "acme", "--for", "90")
