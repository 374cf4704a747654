import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.alert_speed import write_lag, write_minutes
from consumers.buckets import Clock
from consumers.status import Status
from consumers.store import alerts as stored
from consumers.store.models import activate_model
from consumers.store.topics import change_topics
from consumers.store.transaction import Transaction
from models.errors import MoodwireError
from service.alerting.alerter import Alerter
from service.alerting.backtest import backtest_topic
from service.alerting.incident_log import read_history, read_incidents
from service.alerting.ledger import Ledger, Outcome
from service.alerting.progress import Progress
from service.alerting.settings import AlertSettings
from service.alerting.silences import add_silence
from tests.support.alerting import UNUSED_CHANNEL, Scene
from tests.support.counts import DAY, HOUR, MONDAY

FIRING, RESOLVED = ("acme", "sentiment", "firing"), ("acme", "sentiment", "resolved")


@pytest.fixture
def scene(redis_url):
    """Three calm hours have been learned, and the feed is live."""
    return Scene(redis_url).arrive(3 * HOUR).turn().live(3)


def test_an_incident_is_one_page_and_one_all_clear_though_it_shows_in_all_too(scene):
    scene.live(10, share=0.6).live(30)
    firing, resolved = scene.incidents_sent()
    assert (firing.state, resolved.state, firing.id) == ("firing", "resolved", resolved.id)
    history = {incident.topic: incident for incident in read_incidents(scene.store)}
    assert (history["acme"].ending, history["all"].folded_into) == ("recovered", firing.id)


def test_history_outlives_its_topic_but_refuses_a_name_that_never_was_one(scene):
    assert read_history(scene.store, "acme") == []
    scene.live(6, share=0.6)
    change_topics(scene.store, lambda _: {})
    assert [incident.ending for incident in read_history(scene.live(1).store, "acme")] == [
        "no longer watched"
    ]
    with pytest.raises(MoodwireError, match="no topic 'acmee'"):
        read_history(scene.store, "acmee")


def test_the_same_trouble_in_all_is_marked_as_that_without_any_channel(redis_url):
    scene = Scene(redis_url, channels={}).arrive(3 * HOUR).turn().live(6, share=0.6)
    firing = {incident.topic: incident for incident in read_incidents(scene.store)}
    assert (firing["acme"].folded_into, firing["all"].folded_into) == (None, firing["acme"].id)


def test_an_incident_is_pending_before_it_fires(scene):
    scene.live(1, share=0.9)
    assert [incident.state for incident in read_incidents(scene.store, "acme")] == ["pending"]
    scene.live(10)
    assert (read_incidents(scene.store), scene.sent()) == ([], [])


def test_restarts_and_a_second_alerter_neither_repeat_nor_lose_a_page(scene):
    second = Alerter(scene.store, scene.settings.alerts)
    for number, share in enumerate([0.6] * 8 + [0.2] * 30):
        scene.arrive(1, share=share)
        if number % 3 == 0:
            scene.restart()
        write_lag(scene.store, scene.now)
        for alerter in (scene.alerter, second)[:: 1 if number % 2 else -1]:
            alerter.turn(scene.now)
    assert scene.sent() == [FIRING, RESOLVED]


def test_of_two_alerters_in_the_same_turn_only_one_commits(scene):
    scene.live(5, share=0.6)
    [page] = scene.incidents_sent()
    ledgers = Ledger(scene.store), Ledger(scene.store)
    assert [ledger.commit(Outcome([], [("pager", page)])) for ledger in ledgers] == [True, False]
    assert scene.sent() == [FIRING]


def test_what_began_while_the_alerter_was_down_is_paged_if_it_goes_on(scene):
    scene.arrive(2 * HOUR, share=0.6).restart()
    assert scene.turn().sent() == [FIRING]


def test_the_unfinished_minute_is_not_judged(scene):
    scene.live(1, share=0.9)
    write_minutes(scene.store, ["all", "acme"], scene.minute, np.tile([40, *[0] * 7], (2, 1, 1)), scene.now)
    assert scene.turn().sent() == []
    assert Ledger(scene.store).watches["acme"].through == scene.minute


def test_a_backlog_is_not_judged_until_it_is_read_and_what_is_over_is_only_history(scene):
    scene.arrive(20, share=0.7).turn(lag=5000)
    assert read_incidents(scene.store) == []
    scene.arrive(HOUR).turn()
    assert [incident.state for incident in read_incidents(scene.store, "acme")] == ["resolved"]
    assert scene.sent() == []


def test_partitions_that_are_never_caught_up_together_still_make_progress():
    progress, ends = Progress(AlertSettings(), MONDAY), []
    for turn, lags in enumerate([{"0": 0, "1": 9}, {"0": 3, "1": 8}, {"0": 7, "1": 0}]):
        now = MONDAY + 60 * turn + 30
        status = Status({}, lags, None, now, Clock(0, now), None, [])
        ends.append(progress.complete_until(status, now))
    assert ends == [None, None, MONDAY]


def test_an_old_archive_that_ends_in_anger_pages_nobody(redis_url):
    scene = Scene(redis_url, topics={"acme": {"every_match": True}}).arrive(DAY).arrive(30, share=0.8)
    scene.minute += 300 * DAY * 60
    scene.wait(30).wait(10, lag=None)
    assert [incident.state for incident in read_incidents(scene.store, "acme")] == ["firing"]
    assert scene.sent() == []
    assert scene.live(5, rate=300, share=0.8).sent() == [("acme", "match", "firing")]


def test_an_archive_replayed_into_a_live_feed_pages_nobody(scene):
    angry = np.tile([500, *[0] * 7], (2, HOUR, 1))
    write_minutes(scene.store, ["all", "acme"], MONDAY + 3600, angry, scene.now)
    assert scene.live(5).sent() == []


@pytest.mark.parametrize("backlog", [0, 20])
def test_a_model_swap_pages_nobody(scene, backlog):
    if backlog:
        scene.arrive(5).arrive(backlog, share=0.55)
    for version, previous in ("one", None), ("two", "one"):
        transaction = Transaction(scene.store)
        activate_model(transaction, version, previous, "test", scene.now)
        transaction.commit()
    assert scene.live(40, share=0.55).sent() == []
    assert scene.live(5, share=0.95).sent() == [FIRING]


def test_a_changed_rule_closes_its_incident_and_pages_nobody(redis_url):
    scene = Scene(redis_url, off=["volume"], topics={"all": {"off": ["sentiment"]}}).arrive(3 * HOUR).turn()
    scene.live(5, share=0.6)
    change_topics(scene.store, lambda topics: {"acme": replace(topics["acme"], changed_at=scene.now)})
    scene.live(40, rate=300, share=0.8)
    assert [incident.ending for incident in scene.incidents_sent()] == [None, "rule changed"]


@pytest.mark.parametrize(("is_edited", "state"), [(True, "pending"), (False, "firing")])
def test_a_threshold_pages_for_a_new_topic_but_after_an_edit_only_for_a_fall(redis_url, is_edited, state):
    rules = {"low": {"topics": ["acme"], "net_below": -0.3, "minutes": 3}}
    scene = Scene(redis_url, rules=rules, off=["sentiment"]).arrive(10).turn()
    dates = {"changed_at": scene.now} | ({} if is_edited else {"created_at": scene.now})
    change_topics(scene.store, lambda topics: {"acme": replace(topics["acme"], **dates)})
    scene.live(3, share=0.9).restart()
    assert len(scene.live(5, share=0.9).sent()) == (not is_edited)
    assert [incident.state for incident in read_incidents(scene.store, "acme")] == [state]
    assert scene.live(5).live(5, share=0.9).sent()[-1] == ("acme", "threshold", "firing")


def test_a_backfill_is_learned_from_and_pages_nobody(redis_url):
    scene = Scene(redis_url, topics={"all": {"off": ["sentiment"]}})
    change_topics(scene.store, lambda topics: {"acme": replace(topics["acme"], filling=True)})
    scene.arrive(3 * HOUR).turn().live(6, share=0.6)
    change_topics(
        scene.store, lambda topics: {"acme": replace(topics["acme"], filling=False, filled_at=scene.now)}
    )
    assert scene.live(3, share=0.6).live(25).sent() == []
    assert len(read_incidents(scene.store, "acme")) == 1
    assert scene.live(5, share=0.6).sent() == [FIRING]


def test_a_removed_topic_closes_its_incident(redis_url):
    scene = (
        Scene(redis_url, topics={"all": {"off": ["sentiment"]}}).arrive(3 * HOUR).turn().live(5, share=0.6)
    )
    change_topics(scene.store, lambda _: {})
    assert [incident.ending for incident in scene.live(1).incidents_sent()] == [None, "no longer watched"]


def test_a_silent_feed_is_an_alert_of_its_own_and_no_recovery(scene):
    assert scene.live(5, share=0.6).sent() == [FIRING]
    assert scene.wait(4).sent() == []
    assert scene.wait(40).sent() == [("all", "silent", "firing")]
    assert scene.live(3, share=0.6).sent() == [("all", "silent", "resolved")]


def test_the_end_of_a_file_that_runs_up_to_now_is_no_silence(scene):
    scene.partition = "files"
    assert scene.live(3).wait(20).sent() == []


def test_a_dead_consumer_is_an_alert_of_its_own_and_no_recovery(scene):
    scene.live(5, share=0.6).sent()
    assert scene.wait(30, lag=None).sent() == [("all", "stuck", "firing")]
    scene.restart()
    assert scene.wait(3, lag=None).sent() == []
    assert scene.live(2, share=0.6).sent() == [("all", "stuck", "resolved")]


@pytest.mark.parametrize(
    ("lags", "stuck"), [(range(1000, 9000, 1000), True), ([500] * 8, True), (range(9000, 0, -400), False)]
)
def test_a_backlog_pages_only_if_it_does_not_shrink(scene, lags, stuck):
    for lag in lags:
        scene.wait(1, lag)
    assert scene.sent() == [("all", "stuck", "firing")] * stuck


def test_a_silence_holds_the_page_until_it_ends(scene):
    add_silence(scene.store, "*", 20 * 60, scene.now)
    assert scene.live(19, share=0.6).sent() == []
    assert scene.live(2, share=0.6).sent() == [FIRING]


def test_an_incident_within_a_silence_is_only_history(scene):
    add_silence(scene.store, "*", 3600, scene.now)
    assert scene.live(5, share=0.6).arrive(2 * HOUR).turn().sent() == []
    assert len(read_incidents(scene.store, "acme")) == 1


def test_channels_get_their_topics_and_severities(redis_url):
    routes = {"team": {"topics": ["ac*"]}, "feed": {"topics": ["all"]}, "chat": {"severities": ["info"]}}
    scene = Scene(redis_url, channels={name: UNUSED_CHANNEL | route for name, route in routes.items()})
    scene.arrive(3 * HOUR).turn().live(6, share=0.6)
    assert [scene.sent(name) for name in routes] == [[FIRING], [("all", "sentiment", "firing")], []]


def test_every_match_is_notified_at_once_and_then_rate_limited(redis_url, caplog):
    caplog.set_level("INFO", "service.alerting.alerter")
    scene = Scene(redis_url, topics={"acme": {"every_match": True}}).arrive(10, rate=0).turn()
    notified = []
    for _ in range(7):
        write_minutes(
            scene.store, ["all", "acme"], scene.minute, np.tile([0, 1, *[0] * 6], (2, 1, 1)), scene.now
        )
        scene.restart()
        notified.append([incident.posts for incident in scene.turn().turn().incidents_sent()])
        scene.minute += 60
    assert notified == [[1], [], [], [], [], [5], []]
    logged = [line.partition(":")[0] for line in caplog.messages if "match" in line]
    assert logged == ["Alert firing (acme, match)"] * 2


def test_a_backtest_of_stored_history_finds_what_was_paged_and_what_only_quarters_hold(redis_url):
    scene = Scene(redis_url).arrive(DAY).arrive(HOUR, share=0.6).arrive(4 * DAY).turn().live(8, share=0.6)
    [paged] = scene.incidents_sent()
    old, new = backtest_topic(scene.store, "acme", scene.settings.alerts)
    assert (old["fired_at"], old["state"]) == ("2026-12-29T00:00:00+00:00", "resolved")
    assert (new["id"], new["summary"]) == (paged.id, paged.summary)


def test_history_is_bounded(scene, monkeypatch):
    monkeypatch.setattr(stored, "MAX_RESOLVED", 2)
    scene.arrive(5, share=0.7).arrive(HOUR).turn()
    second_began = scene.minute
    scene.arrive(5, share=0.7).arrive(HOUR).turn()
    assert [incident.started_at >= second_began for incident in read_incidents(scene.store)] == [True, True]
