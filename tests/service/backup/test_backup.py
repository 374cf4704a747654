import io
import json
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from consumers.store.backup import read_snapshot
from consumers.store.campaigns import read_campaign, swap_campaigns
from consumers.store.config import claim_store, read_config
from consumers.store.connection import RedisSettings, Store
from consumers.store.topics import read_topics
from consumers.store.totals import first_post_at
from consumers.topics.editing import add_topic, edit_topic, remove_topic
from consumers.topics.topic import TopicSettings
from models.errors import MoodwireError
from service.alerting.silences import add_silence
from service.backup.file import ENVELOPE, dump_backup, read_backup, save_backup, take_backup
from service.backup.restore import restore
from service.cli.app import app
from service.local.redis import LocalRedis
from service.retraining import promotion, registry
from service.retraining.labels import Label, add_labels, all_labels
from service.retraining.schedule import read_standing
from tests.support.labelling import small_model
from tests.support.redis_dump import dump_keys
from tests.support.stack import (
    HAPPY,
    Stack,
    empty,
    environment_of,
    outcomes,
    post,
    settings_for,
    stored_buckets,
)

BASE, CHOSEN, LATER = range(3)


@pytest.fixture
def new_settings(redis_url, tmp_path):
    (base := tmp_path / "base.model").write_bytes(small_model(BASE).file)
    return lambda topics=None: settings_for(redis_url, topics, model={"path": base})


def make_active(store, number):
    promotion.push(store, small_model(number))
    promotion.promote(store, small_model(number).version)


@pytest.fixture
def stack(new_settings, monkeypatch):
    monkeypatch.setattr("consumers.pipeline.standby.PATIENCE_SECONDS", 0)
    stack = Stack(new_settings()).feed([post(f"acme {HAPPY}", 1)])
    add_topic(stack.store, "acme", TopicSettings(rule="acme"))
    add_labels(stack.store, [Label("café 😍", "positive", 10.0), Label("meh", "neutral", 10.0)])
    swap_campaigns(stack.store, {}, {"sale": '{"name": "sale"}'})
    add_silence(stack.store, "acme", 600, time.time())
    make_active(stack.store, CHOSEN)
    return stack


def run(settings, *arguments, **options):
    return CliRunner().invoke(app, list(map(str, arguments)), env=environment_of(settings), **options)


def essence(store):
    """All but the topics' dates and the state's revision, which a restore sets."""
    rules = {name: (topic.rule, topic.owner) for name, topic in read_topics(store).items()}
    return replace(
        read_snapshot(store), topics=rules, retrain_state=replace(read_standing(store).state, revision="")
    )


def test_a_private_file_restores_everything_under_another_prefix(stack, new_settings, tmp_path):
    file, target = tmp_path / "out" / "moodwire.backup", new_settings()
    file.parent.mkdir()
    counts = {"labels": 2, "models": 2, "topics": 2, "campaigns": 1, "silences": 1, "incidents": 0}
    assert json.loads(run(stack.settings, "backup", file).stdout) == counts
    assert (list(file.parent.iterdir()), file.stat().st_mode & 0o777) == ([file], 0o600)
    assert json.loads(run(target, "restore", "--check", file).stdout) == counts
    assert dump_keys(Store(target.redis)) == {}
    assert json.loads(run(target, "restore", file).stdout)["labels"] == {"added": 2, "replaced": 0, "kept": 0}
    assert essence(Store(target.redis)) == essence(stack.store)
    assert read_config(Stack(target).feed().store).model == small_model(CHOSEN).version


def test_a_backup_goes_through_a_pipe_and_a_second_restore_changes_nothing(stack, new_settings):
    file, target = run(stack.settings, "backup", "-").stdout_bytes, new_settings()
    assert run(target, "restore", "-", input=file).exit_code == 0
    once = dump_keys(Store(target.redis))
    again = json.loads(run(target, "restore", "-", input=file).stdout)
    assert not any(count for part in again.values() for count in part.values())
    assert dump_keys(Store(target.redis)) == once


def test_later_work_stays_and_is_named_unless_overwritten(stack, tmp_path):
    store, file = stack.store, tmp_path / "backup"
    save_backup(take_backup(store), file)
    edit_topic(store, "acme", TopicSettings(rule="acme OR emca"))
    add_topic(store, "zenith", TopicSettings(rule="zenith"))
    add_labels(store, [Label("meh", "negative", 20), Label("new", "neutral", 20)])
    swap_campaigns(store, {}, {"sale": "edited"})
    make_active(store, LATER)
    before = read_snapshot(store)

    result = run(stack.settings, "restore", file)
    assert read_snapshot(store) == before
    assert "topics: left out 1 (acme)" in result.stderr
    kept = {part for part, counts in json.loads(result.stdout).items() if counts["kept"]}
    assert kept == {"topics", "labels", "campaigns", "active_model"}

    run(stack.settings, "restore", "--overwrite", file)
    assert {name: topic.rule for name, topic in read_topics(store).items() if topic.rule} == {
        "acme": "acme",
        "zenith": "zenith",
    }
    assert [each.label for each in all_labels(store)] == ["positive", "neutral", "neutral"]
    assert read_campaign(store, "sale") == '{"name": "sale"}'
    models = registry.read_registry(store)
    assert (models.active, models.previous) == (small_model(CHOSEN).version, small_model(LATER).version)


def test_an_earlier_label_gives_way_and_the_tallies_follow(stack, new_settings):
    target = Store(new_settings().redis)
    add_labels(target, [Label("meh", "negative", 5)])
    assert len(restore(target, read_snapshot(stack.store))["labels"].replaced) == 1
    assert read_standing(target).by_label == {"negative": 0, "neutral": 1, "positive": 1}


def test_a_rollback_after_the_backup_holds_and_so_does_one_in_it(stack, new_settings):
    saved = read_snapshot(stack.store)
    promotion.roll_back(stack.store)
    restore(stack.store, saved)
    assert read_config(stack.store).model == small_model(BASE).version
    target = Stack(new_settings()).feed().store
    restore(target, read_snapshot(stack.store))
    assert read_standing(target).held


def test_a_running_consumer_takes_up_the_restored_topic_and_model(stack, new_settings):
    target = Stack(new_settings()).feed([post("acme", 1)])
    restore(target.store, read_snapshot(stack.store))
    target.feed([post("acme", 2)])
    assert read_config(target.store).model == small_model(CHOSEN).version
    assert (
        sum(
            n
            for (topic, step, *_), n in stored_buckets(target.store).items()
            if (topic, step) == ("acme", 60)
        )
        == 1
    )
    assert outcomes(target.store).posts == 2
    assert read_topics(target.store)["acme"].needs_backfill(first_post_at(target.store))


@pytest.mark.parametrize("consumer_first", [True, False])
def test_an_emptied_redis_is_restored_under_its_consumer(stack, consumer_first):
    saved = read_snapshot(stack.feed().store)
    empty(stack.store)
    if consumer_first:
        stack.feed()
    restore(stack.store, saved)
    stack.feed()
    models = registry.read_registry(stack.store)
    assert (models.active, models.previous) == (small_model(CHOSEN).version, small_model(BASE).version)
    assert models.entries[models.active].origin == "pushed"
    assert (outcomes(stack.store).posts, len(all_labels(stack.store))) == (1, 2)


def test_the_settings_file_keeps_its_topics(stack, new_settings):
    target = Stack(new_settings({"acme": "other"})).feed().store
    assert restore(target, read_snapshot(stack.store), overwrite=True)["topics"].kept == ["acme"]
    assert read_topics(target)["acme"].rule == "other"


def test_a_removed_topic_comes_back(stack):
    saved = read_snapshot(stack.store)
    remove_topic(stack.store, "acme")
    assert restore(stack.store, saved)["topics"].added == ["acme"]


def test_a_cut_damaged_newer_or_foreign_file_writes_nothing(stack, new_settings, tmp_path):
    whole, target, file = dump_backup(take_backup(stack.store)), new_settings(), tmp_path / "bad"
    for content, complaint in [
        (whole[:10], "cut short"),
        (whole[:-1], "cut short"),
        (whole + b"\n", "damaged"),
        (whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:], "damaged"),
        (ENVELOPE.magic + struct.pack("<I", 2) + whole[len(ENVELOPE.magic) + 4 :], "upgrade"),
        (b"", "not a Moodwire backup"),
        (b"REDIS0011", "not a Moodwire backup"),
        (small_model().file, "not a Moodwire backup"),
    ]:
        file.write_bytes(content)
        error = run(target, "restore", file).exception
        assert isinstance(error, MoodwireError)
        assert complaint in str(error)
    assert dump_keys(Store(target.redis)) == {}


def test_what_would_stop_the_consumers_is_refused_before_any_write(stack, new_settings):
    saved, target = read_snapshot(stack.store), Store(new_settings().redis)
    bad_rule = {"acme": saved.topics["acme"].replace(b'"rule":"acme"', b'"rule":"(acme"')}
    bad_models = [replace(model, file=model.file[:-1]) for model in saved.models]
    for bad in replace(saved, topics=bad_rule), replace(saved, models=bad_models):
        with pytest.raises(MoodwireError):
            restore(target, bad)
    assert dump_keys(target) == {}


def test_the_sample_stream_and_real_posts_never_mix(stack, new_settings):
    sample = Store(new_settings().redis)
    claim_store(sample, generated=True)
    add_labels(sample, [Label("made up", "neutral", 1)])
    for source, target in (stack.store, sample), (sample, stack.store):
        with pytest.raises(MoodwireError, match="Use another redis"):
            restore(target, read_snapshot(source))


def test_a_good_file_outlives_a_repeat_an_empty_redis_and_a_failed_write(
    stack, new_settings, tmp_path, monkeypatch
):
    (file := tmp_path / "out" / "backup").parent.mkdir()
    file.write_bytes(b"good")
    assert "--overwrite" in str(run(stack.settings, "backup", file).exception)
    assert "nothing to back up" in str(run(new_settings(), "backup", "--overwrite", file).exception)

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    assert "No space" in str(run(stack.settings, "backup", "--overwrite", file).exception)
    assert [each.read_bytes() for each in file.parent.iterdir()] == [b"good"]


def test_a_backup_is_of_one_instant_while_labels_arrive(new_settings):
    store, stop = Store(new_settings().redis), Event()

    def keep_labelling():
        for number in range(1_000_000):
            add_labels(store, [Label(f"text {number}", "neutral", 1)])
            if stop.is_set():
                return

    with ThreadPoolExecutor(1) as thread:
        thread.submit(keep_labelling)
        try:
            snapshots = [read_snapshot(store)]
            while len(snapshots[-1].labels) < 200:
                snapshots.append(read_snapshot(store))
        finally:
            stop.set()
    assert all(len(snapshot.labels) == snapshot.label_changes for snapshot in snapshots)


def test_many_labels_are_backed_up_from_a_full_redis(new_settings, tmp_path):
    labels = [Label(f"text {number}", "neutral", number) for number in range(9000)]
    with LocalRedis(tmp_path / "redis") as server:
        store = Store(RedisSettings(url=server.url))
        add_labels(store, labels)
        with store.redis() as client:
            client.config_set("maxmemory", 1)
        file = dump_backup(take_backup(store))
    target = Store(new_settings().redis)
    restore(target, read_backup(io.BytesIO(file), "the backup").snapshot)
    assert all_labels(target) == labels
