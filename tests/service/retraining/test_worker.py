import json
import math
import time
from dataclasses import replace
from itertools import cycle, product
from threading import Event

import pytest
from typer.testing import CliRunner

from consumers.formats.fields import Fields
from consumers.outage import Outage
from consumers.pipeline.shared_model import fetch_model, offer_base
from consumers.store.config import read_config
from consumers.store.connection import Store
from consumers.store.models import read_entries, read_swaps
from models.model_file import save_model
from models.training.options import Options
from models.training.train import train
from service.cli.app import app
from service.retraining import attempt
from service.retraining.labels import add_labels, parse_labels
from service.retraining.promotion import promote, push, roll_back
from service.retraining.recipe import recipe_digest
from service.retraining.records import State, read_decisions, read_report
from service.retraining.role import retrain_once
from service.retraining.schedule import Standing, is_due, request_retrain
from service.retraining.settings import RetrainSettings
from service.retraining.worker import Worker
from tests.support.api import client_of
from tests.support.labelling import flipped, label_of, lesson, ordinary_labels, shipped, small_model
from tests.support.stack import environment_of, settings_for

LESSON = lesson("zorpish", "negative", 40)


class Scene:
    def __init__(self, redis_url, **retrain):
        self.settings = settings_for(redis_url, retrain=retrain)
        self.store = Store(self.settings.redis)
        self.worker = Worker(self.settings)

    def send(self, labels):
        add_labels(self.store, parse_labels(labels, time.time()))
        return self

    def once(self):
        return retrain_once(self.settings)

    def turn(self):
        """Two steps, since the first that sees new labels waits for more."""
        return self.worker.step(time.time(), Event()) or self.worker.step(time.time(), Event())

    def run(self, *arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), env=environment_of(self.settings))
        assert result.exit_code == 0, result.exception
        return result.stdout

    @property
    def active(self):
        return read_config(self.store).model


@pytest.fixture
def scene(redis_url, monkeypatch):
    monkeypatch.setattr("service.logs.start_logging", lambda settings: None)
    return Scene(redis_url, after_labels=30)


@pytest.mark.parametrize(
    ("state", "changes", "now", "due"),
    [
        (State(), 99, 3599, False),
        (State(), 100, 0, True),
        (State(), 1, 3600, True),
        (State(at=100, changes=50, recipe="r"), 149, 3600, False),
        (State(at=100, changes=50, recipe="r"), 50, 9999, False),
        (State(at=100, changes=50, recipe="old"), 50, 100, True),
        (State(at=100, changes=50, recipe="old", rolled_back=True), 50, 9999, False),
        (State(at=100, changes=50, recipe="r", rolled_back=True), 51, 9999, True),
        (State(requested=True), 0, 0, True),
    ],
)
def test_a_retrain_is_due_by_count_schedule_recipe_or_request(state, changes, now, due):
    standing = Standing(state, None, {"neutral": changes}, changes)
    assert is_due(standing, "r", RetrainSettings(), now, started_at=0) == due


def test_too_few_labels_are_recorded_and_enough_start_a_retrain(scene):
    assert scene.send(LESSON[:5]).turn() is None
    request_retrain(scene.store)
    assert "and has 5." in scene.turn().reason
    decision = scene.send(LESSON).turn()
    assert (decision.promoted, decision.version) == (True, scene.active)
    assert scene.turn() is None
    assert "same labels" in scene.once().reason
    assert [each.promoted for each in read_decisions(scene.store)] == [False, True, False]


def test_each_retrain_starts_from_the_base_so_a_withdrawn_lesson_is_forgotten(scene):
    scene.send(LESSON).once()
    assert scene.send(lesson("zorpish", "neutral", 40)).once().promoted
    assert read_entries(scene.store)[scene.active].base == shipped().version
    assert label_of(fetch_model(scene.store, scene.active).model, "the bus is zorpish") == "neutral"


def test_a_refused_candidate_is_kept_for_a_person_to_promote(scene):
    decision = scene.send(flipped(ordinary_labels()[:100])).once()
    assert (decision.promoted, scene.active) == (False, shipped().version)
    promote(scene.store, decision.version[:8])
    assert scene.active == decision.version


def test_a_rollback_holds_until_there_are_new_labels(scene):
    scene.send(LESSON).once()
    roll_back(scene.store)
    assert scene.send(LESSON).turn() is None
    assert "rollback holds" in scene.once().reason
    assert scene.send(lesson("zorpish", "negative", 41)).once().promoted


def test_of_two_workers_only_one_publishes(scene, monkeypatch):
    def other_finishes_first(*_):
        monkeypatch.undo()
        assert scene.once().promoted

    monkeypatch.setattr(attempt, "prepare_consumers", other_finishes_first)
    assert scene.send(LESSON).worker.try_once(Event()) is None
    assert len(read_swaps(scene.store)) == len(read_decisions(scene.store)) == 1


def test_a_worker_that_dies_just_before_publishing_leaves_nothing_and_the_work_still_due(scene, monkeypatch):
    def die(*_):
        raise Outage("gone")

    with monkeypatch.context() as patch, pytest.raises(Outage):
        patch.setattr(attempt, "write_state", die)
        scene.send(LESSON).turn()
    assert (list(read_entries(scene.store)), read_decisions(scene.store)) == ([shipped().version], [])
    assert scene.turn().promoted


def test_a_stop_ends_training_with_nothing_written(scene):
    (stop := Event()).set()
    with pytest.raises(attempt.Stopped):
        scene.send(LESSON).worker.try_once(stop)
    assert read_decisions(scene.store) == []


def test_a_fault_in_training_is_recorded_and_not_tried_again_at_once(scene, monkeypatch):
    monkeypatch.setattr(attempt, "train", lambda *_, **__: 1 / 0)
    with pytest.raises(attempt.RetrainFailed):
        scene.send(LESSON).turn()
    assert "division by zero" in read_decisions(scene.store)[0].reason
    assert scene.turn() is None


def test_after_an_upgrade_the_labels_are_applied_to_the_new_base(scene):
    adapted = scene.send(LESSON).once().version
    upgraded = attempt.LoadedModel.parse(attempt.dump_model(replace(shipped(), metadata={})), "new")
    offer_base(scene.store, upgraded, named=False)
    assert scene.active == adapted
    assert scene.turn().promoted
    assert read_entries(scene.store)[scene.active].base == upgraded.version


def test_a_pushed_model_that_a_person_promoted_is_what_gets_adapted(scene):
    scene.once()
    push(scene.store, small_model())
    promote(scene.store, small_model().version)
    version = scene.send(LESSON).once().version
    assert read_entries(scene.store)[version].base == small_model().version


def test_a_pushed_model_shows_the_data_and_settings_in_its_file(scene, tmp_path):
    save_model(train(["good", "bad"], [2, 0], Options(variance=math.inf)), tmp_path / "mine")
    version = scene.run("models", "push", tmp_path / "mine").strip()
    shown = client_of(scene.settings).get(f"/api/v1/models/{version}").json()
    assert (shown["data"]["posts"]["positive"], shown["settings"]["min_count"]) == (1, 1)
    assert json.loads(scene.run("models", "show", version)) == shown


def test_corpora_train_a_model_for_another_language_from_scratch(redis_url, tmp_path):
    words = {"negative": "horrible", "neutral": "azul", "positive": "estupendo"}
    rows = [
        {"text": f"creo que el coche de la calle {n} es muy {word} para nosotros", "label": name}
        for name, word in words.items()
        for n in range(20)
    ]
    (corpus := tmp_path / "es.jsonl").write_text("\n".join(map(json.dumps, rows)))
    scene = Scene(redis_url, corpora=[corpus])
    assert scene.turn().promoted
    assert read_entries(scene.store)[scene.active].origin == "scratch"
    assert label_of(fetch_model(scene.store, scene.active).model, "el coche es muy estupendo") == "positive"

    corpus.unlink()
    with pytest.raises(attempt.RetrainFailed, match=r"es\.jsonl"):
        scene.turn()
    assert "es.jsonl" in read_decisions(scene.store)[0].reason
    assert scene.turn() is None


def test_corpora_are_read_where_fields_say(redis_url, tmp_path):
    rows = [{"message": {"said": row["text"]}, "label": row["label"]} for row in ordinary_labels()[:60]]
    (corpus := tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, rows)))
    scene = Scene(redis_url, corpora=[corpus])
    scene.worker = Worker(scene.settings.model_copy(update={"fields": Fields(text="message.said")}))
    assert read_report(scene.store, scene.turn().version).data["corpus_posts"] == 60


def test_the_digest_of_a_recipe_is_the_one_that_earlier_releases_stored(tmp_path):
    (corpus := tmp_path / "posts.csv").write_text("text,label\n")
    assert recipe_digest(RetrainSettings(), "0123456789ab") == "e7717a38afec63ff"
    assert (
        recipe_digest(RetrainSettings(corpora=[corpus], language="es"), "0123456789ab") == "6b041481bf77e1b9"
    )


def test_a_language_with_no_list_of_common_words_is_not_judged_on_english(redis_url, tmp_path):
    names = ["".join(letters) for letters in product("bdgklmtvz", "aeiou", "bdgklmtvz", "aeiou")]
    words = {"negative": "rossz", "neutral": "kedd", "positive": "remek"}
    rows = [
        f"szerintem {name}k nagyon {word},{label}" for name, (label, word) in zip(names, cycle(words.items()))
    ]
    (corpus := tmp_path / "hu.csv").write_text("\n".join(["text,label", *rows[:600]]))
    decision = Scene(redis_url, corpora=[corpus]).once()
    assert decision.promoted, decision.reason


def test_import_finds_the_text_where_the_settings_say(scene, tmp_path):
    (config := tmp_path / "moodwire.toml").write_text('[fields]\ntext = "message.said"\n')
    (file := tmp_path / "labels.jsonl").write_text('{"message": {"said": "so zorpish"}, "label": "negative"}')
    scene.run("labels", "import", file, "--config", config)
    assert json.loads(scene.run("labels", "export"))["text"] == "so zorpish"


def test_exported_labels_are_imported_as_the_same_texts(scene, tmp_path):
    texts = ["fish &amp; chips &lt;3", "RT @a: two\nlines", ' "quoted" ', "=1+1", "null", "a\u2028b", "{}"]
    scene.send([{"text": text, "label": "neutral"} for text in texts])
    (file := tmp_path / "labels.jsonl").write_text(scene.run("labels", "export"))
    assert json.loads(scene.run("labels", "import", file)) == {"accepted": len(texts), "changed": 0}


def test_the_commands_from_import_to_rollback(scene, tmp_path):
    (file := tmp_path / "labels.csv").write_text("text,label\n" + "".join(f"{x['text']},0\n" for x in LESSON))
    assert json.loads(scene.run("labels", "import", file, "--labels", "0,1,2"))["changed"] == 40
    version = json.loads(scene.run("retrain", "--once"))["version"]
    listed = [json.loads(line) for line in scene.run("models", "list").splitlines()]
    assert [(row["origin"], row["active"]) for row in listed] == [("adapted", True), ("base", False)]
    shown = json.loads(scene.run("models", "show"))
    assert [score["name"] for score in shown["scores"]] == ["labels", "general", "behaviour"]
    assert (shown["data"]["labels"]["negative"], "variance" in shown["settings"]) == (40, True)

    scene.run("models", "pull", version, "--out", tmp_path / "pulled")
    assert json.loads(scene.run("models", "rollback"))["active"] == shipped().version
    assert scene.run("models", "push", tmp_path / "pulled").strip() == version
    assert json.loads(scene.run("models", "promote", version))["active"] == version

    (backup := tmp_path / "backup.jsonl").write_text(scene.run("labels", "export"))
    assert scene.run("labels", "remove", "--since", "2999-01-01") == ""
    assert scene.run("labels", "remove", "--since", "2020-01-01T00:00Z") == backup.read_text()
    assert json.loads(scene.run("labels", "import", backup))["changed"] == 40
